"""The search index: for each block of cases, its distinct words and which cases have each.

A text without a space is in a case exactly if it is in one of the case's words, so the index answers as a scan would.
It may lack any block, whose cases are then scanned. SQLite's own indexes find only whole words or their beginnings,
or take ten times as long as the import to build. A server has no index, which would have to cross the network.
"""

import re
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, groupby, islice

from sqlalchemy import ColumnElement, Connection, bindparam, case, func, literal, select

from redreview.domain.label import new_id
from redreview.store.bulk import on_server
from redreview.store.index import last_pk
from redreview.store.tables import case_index, case_texts, word_blocks

# Both are part of the stored format. A block is several rows, so that a search reads the cases of few other words.
BLOCK = 4096  # Pks.
_ROWS = 16
_ROW_WORDS = 2000  # At least.
_MOST_WORDS = 3000  # Of a block that hold a text. Past that, a scan is quicker.
_MOST_BYTES = 50_000_000  # In memory, of a block's words. Texts with so few repeats gain nothing from an index.
_FEW = 20_000  # Cases that are quicker to look up than to pick out from all.
_NO, _YES, _LOOK = b"0", b"1", b"2"
_TO_LOOK = bytes.maketrans(_YES, _LOOK)
_row = word_blocks.c
_BUILT = select(_row.number, _row.words).where(_row.words.is_not(None), _row.number.between(0, bindparam("last")))
_PLACES = select(_row.ends, _row.places).where(_row.number == bindparam("number"))
Block = list[dict[str, bytes]]


def _within(number: ColumnElement[int], block: int, size: int) -> ColumnElement[bool]:
    return number.between(block * size, (block + 1) * size - 1)


def missing(connection: Connection) -> list[int]:
    """The blocks that could be built. The last is left out until it is full, since each new case would undo it."""
    if on_server(connection):
        return []
    built = {number // _ROWS for number in connection.scalars(select(_row.number).where(_row.claim == ""))}
    return [block for block in range((last_pk(connection) + 1) // BLOCK) if block not in built]


def claim(connection: Connection, block: int) -> str | None:
    """Before its texts are read. If any of them is erased meanwhile, the claim goes too, and nothing is stored."""
    own = select(_row.number).where(_row.number == block * _ROWS, _row.claim == "")
    if connection.scalar(own) is not None or (block + 1) * BLOCK - 1 > last_pk(connection):
        return None
    forget(connection, [block * BLOCK])
    connection.execute(word_blocks.insert().values(number=block * _ROWS, claim=(token := new_id())))
    return token


def built(connection: Connection, block: int) -> Block:
    found, size = defaultdict[bytes, list[int]](list), 0
    query = select(*case_texts.c).where(_within(case_texts.c.case_pk, block, BLOCK))
    for pk, text in connection.execute(query.execution_options(yield_per=64)):
        place, before = pk % BLOCK, len(found)
        for word in set(text.encode().split(b" ")):
            found[word].append(place)
        new = len(found) - before
        if (size := size + 150 * new + sum(map(len, islice(reversed(found), new)))) > _MOST_BYTES:
            return []
    rows, words, each = [], sorted(found), max(len(found) // _ROWS + 1, _ROW_WORDS)
    for start in range(0, len(words), each):
        places = [_packed(found[word]) for word in words[start : start + each]]
        ends = struct.pack(f"<{len(places) + 1}I", 0, *accumulate(map(len, places)))
        rows.append(
            {"words": b" %b " % b" ".join(words[start : start + each]), "ends": ends, "places": b"".join(places)}
        )
    return rows


def _packed(places: list[int]) -> bytes:
    """Two bytes for each case that has the word, or a bit for every case if that is no longer."""
    if 2 * len(places) < BLOCK // 8:
        return struct.pack(f"<{len(places)}H", *places)
    return _bits(places).to_bytes(BLOCK // 8)


def _bits(places: Iterable[int]) -> int:
    digits, yes = bytearray(_NO * BLOCK), _YES[0]
    for place in places:
        digits[place] = yes
    return int(digits, 2)


def store(connection: Connection, block: int, token: str, rows: Block) -> int:
    """Returns how many cases the block has, or 0 if its claim is gone."""
    if not connection.execute(word_blocks.delete().where(_row.number == block * _ROWS, _row.claim == token)).rowcount:
        return 0
    numbered = [{"number": number, "claim": "", **row} for number, row in enumerate(rows or [{}], block * _ROWS)]
    connection.execute(word_blocks.insert(), numbered)
    return connection.execute(select(func.count()).where(_within(case_index.c.case_pk, block, BLOCK))).scalar_one()


def forget(connection: Connection, pks: Iterable[int]) -> None:
    """In the transaction that adds, changes or deletes these cases' texts."""
    for block in {pk // BLOCK for pk in pks}:
        connection.execute(word_blocks.delete().where(_within(_row.number, block, _ROWS)))


def _words_with(words: bytes, part: bytes) -> Iterator[int]:
    """The numbers of the words that hold the part, which may be tied to a word's start or end by a space."""
    number, counted, lead = -1, 0, int(part.startswith(b" "))
    while (at := words.find(part, max(counted - lead, 0))) >= 0:
        number += words.count(b" ", counted, at + lead)
        counted = words.index(b" ", at + lead) + 1
        yield number
        number += 1


def _cases_of(connection: Connection, hits: dict[int, list[int]]) -> int:
    """A bit for each case that has any of these words, which are given by row."""
    found, listed = 0, bytearray()
    for number, words in hits.items():
        ends, places = connection.execute(_PLACES, {"number": number}).one()
        for word in words:
            start, end = struct.unpack_from("<2I", ends, 4 * word)
            if end - start == BLOCK // 8:
                found |= int.from_bytes(places[start:end])
            else:
                listed += places[start:end]
    return found | _bits(struct.unpack(f"<{len(listed) // 2}H", listed))


def _answer(connection: Connection, rows: list[tuple[int, bytes]], parts: list[bytes]) -> bytes:
    """A byte for each pk of a block. A phrase's words may be in a case without standing together."""
    found = (1 << BLOCK) - 1
    for part in parts:
        hits = {number: own for number, words in rows if (own := [*islice(_words_with(words, part), _MOST_WORDS)])}
        if not hits:
            return _NO * BLOCK
        if sum(map(len, hits.values())) < _MOST_WORDS:
            found &= _cases_of(connection, hits)
        elif len(parts) == 1:
            return _LOOK * BLOCK
    return f"{found:0{BLOCK}b}".encode().translate(_TO_LOOK if parts[1:] else None)


def _answers(connection: Connection, text: str, last: int) -> bytes:
    parts = sorted(text.encode().replace(b" ", b" \0 ").split(b"\0"), key=len, reverse=True)
    blocks = [_LOOK * BLOCK] * (last // BLOCK + 1)
    rows = connection.execute(_BUILT.order_by(_row.number), {"last": len(blocks) * _ROWS - 1})
    for block, own in groupby(rows, lambda row: row[0] // _ROWS):
        # A damaged block is as good as none.
        with suppress(struct.error, ValueError, IndexError, TypeError, AttributeError):
            blocks[block] = _answer(connection, [(number, words) for number, words in own], parts)
    return b"".join(blocks)


def holding(connection: Connection, text: str, until: int | None = None) -> ColumnElement[bool]:
    """The condition that a row of `case_index` has this folded text. Cases past the pk `until` are scanned."""
    pk = case_index.c.case_pk
    folded = select(case_texts.c.folded).where(case_texts.c.case_pk == pk).scalar_subquery()
    scan = folded.contains(text, autoescape=True)
    if not text or until == 0 or on_server(connection) or (last := last_pk(connection)) < BLOCK - 1:
        return scan
    answers = _answers(connection, text, last if until is None else min(last, until))
    holds = case(
        (literal(_NO), False), (literal(_YES), True), value=func.substr(literal(answers), pk + 1, 1), else_=scan
    )
    if len(answers) <= last or len(answers) - answers.count(_NO) > _FEW:
        return holds
    few = [found.start() for found in re.finditer(b"[^0]", answers)]
    return pk.in_(bindparam(None, few, expanding=True, literal_execute=True, type_=pk.type)) & holds
