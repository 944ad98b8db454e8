"""The commands that check, back up and restore a project."""

from functools import partial
from pathlib import Path

import click

from redreview.cli import output
from redreview.cli.options import PATH, TYPED_PATH, json_output, project_path
from redreview.domain.errors import Refusal
from redreview.domain.location import Location


@click.command()
@project_path
@click.option("--rebuild", is_flag=True, help="Work derived data out again where it is wrong.")
@json_output
def check(path: Location, rebuild: bool, as_json: bool) -> None:
    """Verify a project's file, links and derived data. Exits with 1 if anything is wrong."""
    from redreview.workflows.upkeep.checking import check_at

    found = output.with_progress("Checking", partial(check_at, path, rebuild=rebuild))
    said = "\n".join(found.sentences())
    if as_json or not found.problems:
        output.answer(as_json, found.to_json(), said)
    if found.problems:
        raise Refusal(said)


@click.command()
@project_path
@click.argument("out", type=TYPED_PATH)
@json_output
def backup(path: Location, out: str, as_json: bool) -> None:
    """Copy a project, even one in use, to the new file OUT, or into the folder OUT under a dated name."""
    from redreview.workflows.project import open_project
    from redreview.workflows.upkeep.backups import back_up, destination

    with open_project(path) as project:
        made = output.with_progress("Backing up", partial(back_up, project, destination(out)))
    output.answer(as_json, made.to_json(), made.sentence())


@click.command("backups")
@project_path
@json_output
def list_backups(path: Location, as_json: bool) -> None:
    """List the backups of a project that this computer knows of."""
    from redreview.workflows.upkeep.backups import known

    if (found := known(path)) and not as_json:
        output.table(["Made", "Holds", "File"], ([each.when, each.holds, str(each.path)] for each in found))
    else:
        output.answer(as_json, [each.to_json() for each in found], f"This computer knows of no backup of {path}")


@click.command()
@project_path
@click.option("--from", "copy", metavar="FILE", type=PATH, help="A whole backup. Default: the latest, if needed.")
@json_output
def restore(path: Location, copy: Path | None, as_json: bool) -> None:
    """Bring back labels from the backups, and rebuild a project that is damaged or gone. It only adds."""
    from redreview.workflows.upkeep import restoring

    restored = output.with_progress("Restoring", partial(restoring.restore, path, copy))
    output.answer(as_json, restored.to_json(), "\n".join(restored.sentences()))


COMMANDS: list[click.Command] = [check, backup, list_backups, restore]
