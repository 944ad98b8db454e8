"""Where a project is kept: in a file, or in a database of a PostgreSQL server."""

import re
from dataclasses import field
from os import PathLike
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from redreview.domain.errors import Refusal
from redreview.domain.frozen import frozen
from redreview.domain.text import listed, storable

EXAMPLE = "postgresql://USER@HOST:PORT/DATABASE"
# libpq's other options could run over the settings that saving relies on, or hold a secret.
OPTIONS = (
    *("channel_binding", "connect_timeout", "gssencmode", "krbsrvname", "passfile", "require_auth"),
    *("sslcert", "sslcrl", "sslkey", "sslmode", "sslnegotiation", "sslrootcert"),
)
# One slash will do, because a `Path` makes one of two. One letter is a drive on Windows.
_URL = re.compile(r"\s*(?:jdbc:)?(?:(postgres(?:ql)?(?:\+\w+)?):/{1,2}|[a-z][a-z0-9+]+://)", re.IGNORECASE)


@frozen
class Server:
    """A database on a PostgreSQL server. An empty part is left to libpq. As text it never has the password."""

    host: str
    port: int | None
    database: str
    user: str = ""
    options: tuple[tuple[str, str], ...] = ()
    password: str | None = field(default=None, repr=False, compare=False)

    @property
    def address(self) -> str:
        host = f"[{self.host}]" if ":" in self.host and "/" not in self.host else quote(self.host, safe="")
        return f"{host}:{self.port}" if self.port else host

    @property
    def stem(self) -> str:
        """What to call the project, as a file's stem does."""
        return self.database

    def __str__(self) -> str:
        user = f"{quote(self.user, safe='')}@" if self.user else ""
        query = "&".join(f"{name}={quote(value)}" for name, value in self.options)
        return f"postgresql://{user}{self.address}/{quote(self.database, safe='')}{'?' * bool(query)}{query}"


Location = Path | Server


def is_url(text: str) -> bool:
    return bool(_URL.match(text))


def _misread(problem: str) -> Refusal:
    # The URL is not repeated: where it cannot be read, any part of it may be a password.
    return Refusal(f"The URL {problem}. Write it as {EXAMPLE}.")


def server_at(url: str) -> Server:
    scheme = _URL.match(url)
    if not (scheme and scheme[1]):
        raise _misread("does not start with postgresql://")
    rest = url[scheme.end() :].strip()
    if "#" in rest or "@" in re.sub(r"^[^/?]*|[?&]user=[^&]*", "", rest):
        raise _misread("has a /, ?, # or @ out of place, as it would in a password, which belongs in the keyring")
    try:
        parts = urlsplit(f"//{rest}")
        port = parts.port
    except ValueError:
        raise _misread("does not have one host and at most one port, from 1 to 65535") from None
    # Not `hostname`, which would put a socket's folder in lower case.
    host = unquote(re.sub(r":\d*$", "", parts.netloc.rpartition("@")[2]).strip("[]"))
    query = {unquote(k): unquote(v) for k, _, v in (pair.partition("=") for pair in parts.query.split("&") if pair)}
    host, user = query.pop("host", host), query.pop("user", unquote(parts.username or ""))
    database = query.pop("dbname", unquote(parts.path.strip("/")))
    password = query.pop("password", unquote(parts.password or ""))
    number = query.pop("port", "" if port is None else str(port))
    if "," in host or (number and not (re.fullmatch("[0-9]{1,5}", number) and 0 < int(number) < 2**16)):
        raise _misread("does not have one host and at most one port, from 1 to 65535")
    if not database:
        raise _misread("names no database")
    if query.keys() - OPTIONS:
        raise Refusal(f"The URL has an option that redreview does not take. It takes {listed(OPTIONS)}.")
    if storable(whole := "".join([host, user, database, password, *query.values()])) != whole:
        raise _misread("has a character that is not text")
    host = host if "/" in host else host.lower()
    return Server(host, int(number) if number else None, database, user, tuple(sorted(query.items())), password or None)


def location_of(given: str | PathLike[str] | Server) -> Location:
    """What the user meant by a path or a URL."""
    if isinstance(given, Server):
        return given
    text = given if isinstance(given, str) else str(Path(given))
    return server_at(text) if is_url(text) else Path(text)


def absolute(location: Location) -> Location:
    """The form that names the same project from any folder."""
    return location.resolve() if isinstance(location, Path) else location
