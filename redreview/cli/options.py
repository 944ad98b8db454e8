"""Arguments and options that several commands share."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from redreview.domain.errors import Refusal
from redreview.domain.location import Location, Server, is_url, location_of
from redreview.domain.queues import Scope

if TYPE_CHECKING:
    from redreview.workflows.project import OpenProject

Command = TypeVar("Command", bound=Callable[..., object])


class _File(click.Path):
    """Checking a path is left to the workflows, whose refusals say what to do."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if is_url(str(value)):  # Taken for a path it would be repeated in a message, password and all.
            self.fail("this takes a file, not a URL.", param, ctx)
        return self.coerce_path_result(value)


class _Project(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        location = location_of(value)
        if isinstance(location, Server) and location.password and isinstance(value, str):
            click.echo(
                "redreview: Other users of this machine can see a password in a URL. It is used once and not kept; "
                "`redreview password set` puts it in the keyring.",
                err=True,
            )
        return location


class Discreet(click.Group):
    """Click repeats an argument that it did not expect, and that may be a URL with a password."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            raise Refusal("Stopped. A change is made whole or not at all, so you can run the command again.") from None
        except click.UsageError as error:
            message = re.sub(r"(?<=://).*(?=@)|(?<=password=).*", "…", error.format_message())
            raise error if message == error.format_message() else click.UsageError(message, error.ctx) from None


PATH, TYPED_PATH = _File(path_type=Path), _File(path_type=str)
LOCATION = _Project()  # A project's file or URL.

project_path = click.argument("path", metavar="PROJECT", type=LOCATION)
json_output = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
file_encoding = click.option("--encoding", metavar="E", help="The file's encoding. Default: a guess.")
who_labels = click.option("--as", "labeler", metavar="NAME", help="Who is labelling.")


def direction_rules(command: Command) -> Command:
    fail = "A value that means fail, or a threshold: bad, 'COLUMN=0' or 'COLUMN>=0.5'. Other values mean pass."
    only = "A value that means pass. With both options, any other value gives no verdict."
    command = click.option("--pass-value", "pass_values", multiple=True, metavar="V", help=only)(command)
    return click.option("--fail-value", "fail_values", multiple=True, metavar="V", help=fail)(command)


def selects_cases(command: Command) -> Command:
    whose = "Whose labels and bookmarks queues and is: mean. Default: anyone's."
    for option in (
        click.option("--as", "labeler", metavar="NAME", help=whose),
        click.option("--queue", metavar="QUEUE", help="Only the cases of this queue."),
        click.option("--where", metavar="FILTER", help="Only the cases that match, such as 'truth:fail harm:>=2'."),
    ):
        command = option(command)
    return command


@contextmanager
def selected(
    path: Location, where: str | None, queue: str | None, labeler: str | None
) -> "Iterator[tuple[OpenProject, Scope]]":
    """The open project, and the cases that `selects_cases` chose."""
    from redreview.workflows.browsing import scope_of
    from redreview.workflows.project import open_project

    with open_project(path) as project:
        yield project, scope_of(project, where, queue, labeler)
