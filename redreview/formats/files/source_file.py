"""A file that is being read, and the one place where its bytes become text."""

import codecs
import gzip
import hashlib
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

from redreview.domain.advice import encoding_title
from redreview.domain.errors import Refusal

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile  # Inspect compresses its logs with zstd.

MAX_ROW = 50_000_000  # Characters, in one row or one text.
FREE_EXPANSION, MAX_EXPANSION = 200_000_000, 200  # Bytes that any archive may give, and how many times its size more.
# With every encoding on offer, a short Western file is often taken for Hebrew or Arabic.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 mac-roman cp1251 cp932 gb18030 cp949"
_CHUNK = 8_000_000  # Bytes. After each, a thread that hashes must wait for its turn.
_BLOCK, _SAMPLE = 1 << 16, 200_000
_BAD_BYTE, _END = re.compile("[\udc80-\udcff]"), "\n"
# The last is for an unknown version of zip.
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, ZstdError, NotImplementedError)
# The content's hash, and its encoding as told by its start and whatever is not ASCII. None if binary.
_Scan = tuple[str, str | None]
_AHEAD: dict[Path, Future[_Scan]] = {}


def _drop_cut_character(error: UnicodeError) -> tuple[str, int]:
    if isinstance(error, UnicodeDecodeError) and error.reason in ("unexpected end of data", "truncated data"):
        return "", error.end
    raise error


codecs.register_error("redreview-cut", _drop_cut_character)


def _sample_from(chunk: bytearray, rest_of_line: bytes, sample: bytearray) -> None:
    if len(sample) >= _SAMPLE or (sample and chunk.isascii() and rest_of_line.isascii()):
        return
    lines = io.BytesIO(chunk + rest_of_line)
    while len(sample) < _SAMPLE and (block := lines.read(_BLOCK) + lines.readline(_BLOCK)):
        if not (sample and block.isascii()):
            sample += block


class SourceFile:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path, self._named = path, encoding
        self.on_read: Callable[[int], None] = lambda position: None  # Told how far into the file reading has come.
        self.guessed_encoding = ""

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"on_read": int}  # Nobody watches a copy in another process.

    def refusal(self, problem: str, where: str = "") -> Refusal:
        return Refusal(f"{self.path}{where and ', ' + where}: {problem}")

    @contextmanager
    def stored(self) -> Iterator[io.BufferedReader]:
        """The bytes as they are on disk."""
        if self.path.exists() and not self.path.is_file():
            raise self.refusal("this is not an ordinary file. Name the file to read.")
        try:
            with self.path.open("rb") as file:
                yield file
        except _DAMAGE as error:
            raise self.refusal("the archive is damaged or was cut off. Copy it again.") from error
        except OSError as error:
            raise self.refusal(f"{error.strerror}. Check the path and that you may read the file.") from error

    def starts_with(self, *signatures: bytes) -> bool:
        with self.stored() as file:
            return file.read(8).startswith(signatures)

    def size(self) -> int:
        with self.stored() as file:
            return file.seek(0, io.SEEK_END)

    def check_expansion(self, expanded: int) -> None:
        if expanded > FREE_EXPANSION and expanded > FREE_EXPANSION + MAX_EXPANSION * self.size():
            raise self.refusal(f"it unpacks to over {MAX_EXPANSION} times its size. If you trust it, unpack it first.")

    @contextmanager
    def _unpacked(self) -> Iterator[tuple["io.BufferedReader[Any]", Callable[[], None]]]:
        with self.stored() as file:
            stream = io.BufferedReader(gzip.GzipFile(fileobj=file)) if file.peek(2).startswith(b"\x1f\x8b") else file
            yield stream, lambda: self.on_read(file.tell())

    @contextmanager
    def scanned_ahead(self) -> Iterator[None]:
        """Another thread hashes it, for whoever first reads the same path in this block, who also gets any refusal."""
        with ThreadPoolExecutor(1) as ahead:
            _AHEAD[self.path] = ahead.submit(self._scanned)
            try:
                yield
            finally:
                _AHEAD.pop(self.path, None)

    @cached_property
    def _scan(self) -> _Scan:
        return ahead.result() if (ahead := _AHEAD.pop(self.path, None)) else self._scanned()

    def _scanned(self) -> _Scan:
        import chardet

        digest, sample, chunk = hashlib.sha256(), bytearray(), bytearray(min(_CHUNK, _BLOCK + self.size()))
        with self._unpacked() as (stream, _):
            while size := stream.readinto(chunk):
                del chunk[size:]
                rest = stream.readline(_BLOCK)
                self.check_expansion(stream.tell())
                self.on_read(0)
                _sample_from(chunk, rest, sample)
                digest.update(chunk)
                digest.update(rest)
        found = chardet.detect(sample, include_encodings=_ENCODINGS.split(), no_match_encoding="utf-8")
        return digest.hexdigest(), found["encoding"]

    def sha256(self) -> str:
        return self._scan[0]

    @cached_property
    def encoding(self) -> str:
        if self._named:
            try:
                "".encode(self._named)
            except LookupError as error:
                raise Refusal(f'There is no encoding "{self._named}". Try utf-8, cp1252 or mac-roman.') from error
            return "utf-8-sig" if codecs.lookup(self._named).name == "utf-8" else self._named
        name = codecs.lookup(self._scan[1] or "utf-8").name.replace("ascii", "utf-8")
        self.guessed_encoding = "" if name in ("utf-8", "utf-8-sig", "utf-16", "utf-32") else name
        return name

    @contextmanager
    def text(self, *, may_be_cut: bool = False, start: int = 0) -> Iterator[tuple[TextIO, Callable[[], None]]]:
        """The text, and a function to call now and then, which reports progress and may cancel.

        `start` counts bytes, and is only for UTF-8.
        """
        encoding, errors = "utf-8" if start else self.encoding, "redreview-cut" if may_be_cut else "strict"
        try:
            with self._unpacked() as (stream, tick):
                stream.seek(start)
                with io.TextIOWrapper(stream, encoding, errors) as text:
                    yield text, tick
        except UnicodeError as error:
            if self._scan[1] is None:
                raise self.refusal("this is not text, nor any format that redreview reads. Check the file.") from error
            raise self.refusal(
                f"the file is not {encoding_title(encoding.removesuffix('-sig'))} text. Save it as UTF-8, or "
                "choose its encoding (as in --encoding cp1252 for Windows, or --encoding mac-roman).",
                self._first_bad_line() if encoding.startswith("utf-8") else "",
            ) from error

    def _first_bad_line(self) -> str:
        line = 1
        with self._unpacked() as (stream, tick), io.TextIOWrapper(stream, "utf-8", "surrogateescape") as text:
            while block := text.read(_BLOCK):
                tick()
                if not block.isascii() and (bad := _BAD_BYTE.search(block)):
                    return f"line {line + block.count(_END, 0, bad.start())}"
                line += block.count(_END)
        return ""

    @property
    def is_zip(self) -> bool:
        return self.starts_with(b"PK\x03\x04")

    @property
    def is_text(self) -> bool:
        return not self.starts_with(b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0")

    @contextmanager
    def archive(self) -> Iterator[zipfile.ZipFile]:
        """A zip file's members. None gives more bytes than it declares, so the check holds."""
        with self.stored() as file, zipfile.ZipFile(file) as archive:
            self.check_expansion(sum(member.file_size for member in archive.infolist()))
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise self.refusal("the archive has a password. Save it without one.")
            yield archive
