"""Opening and creating projects, and their settings."""

import logging
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import platformdirs

from redreview.domain.errors import NoProject, Refusal
from redreview.domain.invisible import marked
from redreview.domain.location import Location
from redreview.domain.rubric import Rubric
from redreview.domain.text import content_hash, storable
from redreview.domain.truth import Policy
from redreview.store import disk, labels, rubrics, setup, shapes
from redreview.store.database import Connection, Database, create_database, draft_database, is_project, open_database
from redreview.store.file_failures import risk_of
from redreview.workflows.progress import Progress

SUFFIX = ".redreview"
MAX_LABELS_PER_CASE = 99


def default_rubric() -> dict[str, Any]:
    return tomllib.loads(files("redreview.resources").joinpath("rubrics/default.toml").read_text("utf-8"))


class OpenProject:
    """What every workflow takes. It may be used from any thread."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.path = database.path
        self.refresh()

    def refresh(self) -> None:
        """Read again what is kept here for speed, after a change to the rubric."""
        with self.database.reading() as connection:
            self.rubrics = setup.read_policy(connection).rubrics or (Rubric.from_definition(default_rubric()),)
            self.rubric = self.rubrics[0]
            self.handed = setup.read_handed(connection)  # Whose handout it is, if it is one.
            self.name: str = setup.read_setting(connection, "name") or storable(self.path.stem)
        if self.handed:
            self.database.keep_sendable()

    def risk(self) -> str:
        """A warning about where it is kept, or nothing."""
        return risk_of(self.path) if isinstance(self.path, Path) else ""

    def close(self) -> None:
        self.database.close()

    def discard(self) -> None:
        """Delete a project whose first import failed."""
        self.database.delete()

    def __enter__(self) -> "OpenProject":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_project(path: Location) -> OpenProject:
    database = open_database(path)
    try:
        with database.reading() as connection:
            if shapes.misfits(connection, at_opening=True):
                raise shapes.damage_of(path)
        return OpenProject(database)
    except BaseException:
        database.close()
        raise


def find_project(path: Location) -> OpenProject | None:
    """None if there is none yet."""
    try:
        return open_project(path)
    except NoProject:
        return None


def _first_settings(name: str, connection: Connection) -> None:
    setup.write_setting(connection, "rubric", rubrics.add_rubric(connection, default_rubric()))
    if name:
        setup.write_setting(connection, "name", storable(name))


def create_project(path: Location, name: str = "") -> OpenProject:
    return OpenProject(create_database(path, partial(_first_settings, name)))


@contextmanager
def draft_project(path: Path, name: str = "") -> Iterator[OpenProject]:
    """A new project that nothing else can open until the block has ended well. It is much quicker to fill."""
    with draft_database(path, partial(_first_settings, name)) as database:
        yield OpenProject(database)


def _warn_of_place(project: OpenProject) -> None:
    if risk := project.risk():
        logging.getLogger("redreview").warning("%s", marked(risk))


@contextmanager
def open_or_create(path: Location, name: str = "") -> Iterator[OpenProject]:
    """The project at `path` for the length of a block. One created for a block that fails is deleted."""
    existing = find_project(path)
    with existing or create_project(path, name) as project:
        if not existing:
            _warn_of_place(project)
        try:
            yield project
        except BaseException:
            if not existing:
                project.discard()
            raise


@contextmanager
def open_or_draft(path: Location, name: str = "") -> Iterator[OpenProject]:
    """As `open_or_create`, for an import: a new file is a draft."""
    if isinstance(path, Path) and not path.exists():
        with draft_project(path, name) as project:
            _warn_of_place(project)
            yield project
    else:
        with open_or_create(path, name) as project:
            yield project


def names_project(path: Location) -> bool:
    """Whether the user meant a project by this path, rather than a file of results."""
    return not isinstance(path, Path) or path.suffix.lower() == SUFFIX or is_project(path)


def own_project(stem: str) -> Path:
    """A place for a project that the user gave none. Results often lie in folders that are shared or wiped."""
    folder = platformdirs.user_data_path("redreview", appauthor=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"Cannot create {folder}: {error.strerror}. Choose a place with --project.") from error
    return folder / f"{stem}{SUFFIX}"


def unsent_folder(location: Location) -> Path:
    """Where labels wait that the project could not take."""
    return disk.own_folder("unsent", location)


def home_of(results: Path) -> tuple[Path, str]:
    """The project that opening this file of results leads to each time, and its name."""
    results = results.resolve()
    name = f"{results.parent.name}/{results.stem}" if results.parent.name else results.stem
    return own_project(f"{storable(results.stem)[:40]}-{content_hash(str(results))[:8]}"), name


def read_policy(project: OpenProject) -> Policy:
    with project.database.reading() as connection:
        return setup.read_policy(connection)


def set_policy(project: OpenProject, policy: Policy, progress: Progress | None = None) -> None:
    """Change how ground truth is derived, and derive it again."""
    if policy.rule not in ("agreement", "majority"):
        raise Refusal(f'There is no rule "{policy.rule}". Use agreement or majority.')
    if not 1 <= policy.labels_per_case <= MAX_LABELS_PER_CASE:
        raise Refusal(f"Labels per case must be from 1 to {MAX_LABELS_PER_CASE}.")
    with project.database.writing() as connection:
        setup.write_setting(connection, "policy", policy.to_json())
        policy = setup.read_policy(connection)
        answered = labels.answered_cases(connection)
        for number, chunk in enumerate(labels.chunks(answered)):
            if progress:
                progress.report(number * labels.CHUNK, len(answered))
            labels.rederive(connection, chunk, policy)
