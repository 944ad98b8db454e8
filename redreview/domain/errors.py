"""Failures that the user can do something about."""

from pathlib import Path


class Refusal(Exception):
    """An operation changed nothing. The message says what went wrong, where, and what to do."""


class Gone(Refusal):
    def __init__(self) -> None:
        super().__init__("The case was removed with its dataset.")


class Cancelled(Refusal):
    def __init__(self) -> None:
        super().__init__("Cancelled. Nothing was changed.")


class TooMany(Refusal):
    """The same operation works on fewer cases."""


class Unavailable(Refusal):
    """The project cannot be used just now. The same operation may well work later."""


class Disconnected(Unavailable):
    """The server is out of reach. A commit that was under way may or may not have happened."""


class FileTrouble(Refusal):
    """A project's file, or the disk under it, is in the way. The same operation works once that is put right."""


class Damaged(Refusal):
    def __init__(self, message: str, path: Path | None = None) -> None:
        super().__init__(message)
        self.path = path  # Of the project to restore.


class Fault(Refusal):
    """A bug that is in the log already, as the user is told of it."""


class PasswordNeeded(Refusal):
    """The server was given no password, or a wrong one."""


class NotProject(Refusal):
    """The file is of another kind, or has lost the mark of a project."""


class NoProject(Refusal):
    """The place is free for a new project."""
