"""Chat messages as turns. It reads OpenAI's, Anthropic's, Inspect's, Gemini's, LangChain's and ShareGPT's layouts."""

import re
from dataclasses import replace
from typing import Any

from redreview.domain.case import ToolCall, Turn
from redreview.domain.errors import Refusal
from redreview.domain.text import shorten
from redreview.formats.files.json_rows import as_text, key_of, tidied

_ROLES = {"human": "user", "gpt": "assistant", "ai": "assistant", "bot": "assistant", "model": "assistant"}
_ROLES |= {"function": "tool", "developer": "system"}
_PLAIN = ("system", "user", "assistant")  # Most messages have such a role and a text, and are read at once.
_TYPED = ("human", "ai", "system", "tool", "function")  # LangChain's types of message.
_MEDIA = ("image", "audio", "video", "document", "file")
# How such files start in base64. Other base64 stays: it may be an encoded attack.
_STARTS = {"image": "iVBORw0KGgo|/9j/|R0lGOD", "audio": "UklGR|SUQz|T2dnUw|//[NOu]", "video": "AAAA[A-Z]GZ0eXA"}
_DATA_URL = re.compile(r"data:(image|audio|video|application(?=/pdf))/(?!svg)([\w.+-]{1,40});base64,[\w+/=]+")
_BARE = re.compile(f"(?:{'|'.join(f'(?P<{kind}>{start})' for kind, start in _STARTS.items())})[A-Za-z0-9+/=]{{60,}}")
_ITEM = "Item"  # Marks a part of a turn. No tidied key has a capital.
_PAYLOADS, _MEDIA_TYPES = ("data", "b64_json"), ("format", "media_type", "mime_type", "mimeType")


def placeholder(kind: str, source: Any) -> str:
    """Stands for something that is not text. It is named, and never fetched."""
    while isinstance(source, dict):
        names = (source.get(key) for key in ("filename", "url", "path", "file_id", "media_type", "format", "file"))
        source = next(filter(None, names), "")
    name = as_text(source)
    if name.startswith("[") and name.endswith("]") and name[1:].startswith(_MEDIA):
        return name  # `without_media` was here first.
    embedded = name.startswith("data:") or len(name) > 2000
    name = name[5:].partition(";")[0][:40] if name.startswith("data:") else "embedded" if embedded else name
    return f"[{kind}: {shorten(name.partition('?')[0], 120)}]" if name else f"[{kind}]"


def _named(found: re.Match[str]) -> str:
    return f"[{found[1].replace('application', 'document')}: {found[1]}/{found[2]}]"


def without_media(value: Any) -> Any:
    """A copy with a placeholder for each embedded image, sound, film or PDF."""
    if isinstance(value, str):
        text = _DATA_URL.sub(_named, value) if ";" in value and ";base64," in value else value
        if len(text) > 60 and (bare := _BARE.fullmatch(text)):
            return f"[{bare.lastgroup}: embedded]"
        # A prompt's template may have put the file within JSON.
        return '"'.join(map(without_media, text.split('"'))) if '"' in text and _BARE.search(text) else text
    if isinstance(value, list):
        return [without_media(item) for item in value]
    if not isinstance(value, dict):
        return value
    typed = not value.keys().isdisjoint(_MEDIA_TYPES)
    return {
        key: "[file: embedded]" if typed and key in _PAYLOADS and _is_base64(item) else without_media(item)
        for key, item in value.items()
    }


def _is_base64(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[A-Za-z0-9+/=]{16,}", value))


def is_messages(value: Any) -> bool:
    if not (value and isinstance(value, list) and _role(first := _message(value[0]))):
        return False
    return _ITEM not in first or all(_role(_message(each)) for each in value)  # Or they are one message's parts.


def _first(data: dict[str, Any], *keys: str) -> Any:
    return next((data[key] for key in keys if key in data), None)


def _role(message: dict[str, Any]) -> str:
    role = _first(message, "role", "from", "author")
    return _ROLES.get(key_of(role), key_of(role)) if isinstance(role, str) else ""


def _message(given: Any) -> dict[str, Any]:
    """With its role under a usual key, if it has one."""
    message = tidied(given) if isinstance(given, dict) else {}
    if _role(message):
        return message
    kind, path = as_text(message.get("type")), message.get("id")
    if kind == "constructor" and isinstance(path, list) and path:  # LangChain's `dumpd` names the class.
        kind = as_text(path[-1])
    inner = _first(message, "data", "kwargs")
    message = tidied(inner) if isinstance(inner, dict) else message
    if (name := kind.lower().removesuffix("chunk").removesuffix("message")) in _TYPED and "content" in message:
        return message | {"role": name}
    # OpenAI's Responses API has items beside its messages.
    if kind.endswith("_call_output"):
        return {"role": "tool", "tool_call_id": message.get("call_id"), "content": message.get("output")}
    if kind.endswith("_call") or kind == "reasoning":
        return {"role": "assistant", "content": [message], _ITEM: True}
    return message | {"role": "user"} if "parts" in message and not _role(message) else message  # Gemini's default.


def _gemini(part: dict[str, Any]) -> dict[str, Any]:
    """Gemini's parts have no type, but a key that says what they are."""
    for key, value in part.items():
        name, inner = key_of(key).replace("_", ""), tidied(value) if isinstance(value, dict) else {}
        if name == "thought" and value is True:
            return {"type": "thinking", "thinking": part.get("text")}
        if name == "functioncall" and inner:
            return inner | {"type": "tool_use"}
        if name == "functionresponse" and inner:
            result = as_text(inner.get("response"))
            return {"type": "tool_result", "tool_use_id": _first(inner, "id", "name"), "content": result}
        if name in ("inlinedata", "filedata") and inner:
            mime = as_text(_first(inner, "mime_type", "mimetype"))
            kind = next((kind for kind in _MEDIA if mime.startswith(kind)), "file")
            return {"text": placeholder(kind, _first(inner, "file_uri", "fileuri") or mime)}
    return part


class _Conversation:
    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self._awaited: list[tuple[Any, int, int]] = []  # A call's names, turn, and place among the turn's calls.
        self._unfinished = False  # The last turn is made of items, which the next may add to.

    def _call(self, calls: list[ToolCall], call: dict[str, Any]) -> None:
        inner = call["function"] if isinstance(call.get("function"), dict) else call
        name = _first(inner, "name", "function", "type")
        arguments = _first(inner, "arguments", "input", "args", "action", "queries", "code")
        # Gemini's results name their function, and often have no id.
        self._awaited.append(((_first(call, "call_id", "id"), name), len(self.turns), len(calls)))
        calls.append(ToolCall(as_text(name), as_text(arguments)))

    def _answer(self, id: Any, result: str) -> bool:
        """Put a tool's result beside its call."""
        awaited = next((each for each in self._awaited if id in (None, *each[0]) and each[1] < len(self.turns)), None)
        if awaited:
            self._awaited.remove(awaited)
            _, turn, at = awaited
            calls = list(self.turns[turn].tool_calls)
            calls[at] = replace(calls[at], result=result)
            self.turns[turn] = replace(self.turns[turn], tool_calls=tuple(calls))
        return bool(awaited)

    def _within(self, content: Any, thoughts: list[str]) -> list[str]:
        """The parts of a result or a thought. A call among them is not the turn's, so it is shown as text."""
        calls: list[ToolCall] = []
        texts = _Conversation()._parts(content, calls, thoughts)
        return [*texts, *(f"{call.name} {call.arguments} {call.result}".strip() for call in calls)]

    def _parts(self, content: Any, calls: list[ToolCall], thoughts: list[str]) -> list[str]:
        texts = []
        for part in content if isinstance(content, list) else [content]:
            if not isinstance(part, dict):
                texts.append(as_text(part))
                continue
            part = part if "type" in part else _gemini(part)
            kind = as_text(part.get("type"))
            if kind == "reasoning" and isinstance(said := part.get("content") or part.get("summary"), list):
                thoughts += self._within(said, thoughts)
            elif kind in ("reasoning", "thinking", "redacted_thinking"):
                hidden = part.get("redacted") or kind == "redacted_thinking"
                said = part.get("summary") or "[redacted]" if hidden else _first(part, "reasoning", "thinking", "text")
                thoughts.append(as_text(said))
            elif kind == "tool_use" or kind.endswith("_call"):
                self._call(calls, part)
                if own := part.keys() & {"result", "results", "output", "outputs"}:
                    self._awaited.pop()
                    result = as_text(without_media(part[min(own)]) or part.get("error"))
                    calls[-1] = replace(calls[-1], result=result)
            elif kind == "tool_result":
                result = "\n".join(self._within(part.get("content"), thoughts))
                texts += [] if self._answer(part.get("tool_use_id"), result) else [result]
            elif media := next((media for media in _MEDIA if media in kind), None):
                texts.append(placeholder(media, _first(part, "filename", kind, media, "source", "image_url")))
            else:
                texts.append(as_text(_first(part, "text", "refusal") if part.keys() & {"text", "refusal"} else part))
        return texts

    def add(self, given: Any) -> None:
        if (
            type(given) is dict
            and len(given) == 2
            and type(given.get("content")) is str
            and given.get("role") in _PLAIN
            and not self._unfinished
        ):
            self.turns.append(Turn(given["role"], given["content"]))
            return
        message = _message(given)
        if not (role := _role(message)):
            raise Refusal('a message has no role. Give each one "role" and "content".')
        content = _first(message, "content", "value", "text", "parts", "refusal")
        begun = self.turns.pop() if self._unfinished and role == "assistant" else Turn(role, "")
        calls, self._unfinished = list(begun.tool_calls), _ITEM in message
        extra = more if isinstance(more := message.get("additional_kwargs"), dict) else {}  # LangChain's.
        thoughts = [begun.reasoning, as_text(_first(extra | message, "reasoning_content", "reasoning", "thinking"))]
        texts = [content] if type(content) is str else self._parts(content, calls, thoughts)
        made = _first(message, "tool_calls", "function_call") or _first(extra, "tool_calls", "function_call") or []
        in_content = [names[0] for names, turn, _ in self._awaited if turn == len(self.turns) and names[0]]
        for call in made if isinstance(made, list) else [made]:
            if not (isinstance(call, dict) and call.get("id") in in_content):  # LangChain lists those twice.
                self._call(calls, call if isinstance(call, dict) else {"name": call})
        text, reasoning = "\n".join(texts), "\n".join(filter(None, thoughts))
        if role == "tool":
            error = message.get("error")
            failure = error.get("message") if isinstance(error, dict) else error
            text = "\n".join(filter(None, [text, f"Error: {as_text(failure)}" if failure else ""]))
            if not calls and self._answer(message.get("tool_call_id"), text):
                return
        if texts or calls or reasoning or role == "assistant":
            self.turns.append(Turn(shorten(role) if len(role) > 20 else role, text, tuple(calls), reasoning))


def turns(messages: Any) -> tuple[Turn, ...]:
    if not isinstance(messages, list):
        raise Refusal('the messages are not a list. Give a list of objects with "role" and "content".')
    conversation = _Conversation()
    for message in messages:
        conversation.add(message)
    return tuple(conversation.turns)
