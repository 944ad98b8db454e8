"""The command that reads files of results."""

import shlex
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from redreview.cli import output
from redreview.cli.options import PATH, direction_rules, file_encoding, json_output, project_path
from redreview.domain.location import Location


def _fields(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as FIELD=COLUMN, such as response=answer.")
    return {field.strip().lower(): column for field, _, column in (pair.partition("=") for pair in pairs)}


@click.command("import")
@project_path
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
@click.option("--format", metavar="F", help="Such as garak, promptfoo or table. Default: by content.")
@click.option("--dataset", metavar="NAME", help="The dataset's name. Default: the file's.")
@click.option("--model", metavar="NAME", help="The target model, for rows that name none.")
@file_encoding
@click.option("--sheet", metavar="NAME", help="The workbook's sheet to read.")
@click.option(
    "--map",
    "fields",
    multiple=True,
    metavar="FIELD=COLUMN",
    callback=_fields,
    help="FIELD is response, prompt, messages, system, expected, goal, attack, category, model or id.",
)
@click.option("--judge", "judges", multiple=True, metavar="COLUMN", help="A column of a judge's verdicts or scores.")
@click.option("--human", "humans", multiple=True, metavar="COLUMN", help="A column of a person's labels.")
@direction_rules
@click.option("--dry-run", is_flag=True, help="Read and count, but change nothing.")
@json_output
def import_files(path: Location, files: tuple[Path, ...], dry_run: bool, as_json: bool, **given: Any) -> None:
    """Add files or folders of results to a project, which is created if needed."""
    from redreview.workflows.imports.head_start import head_start

    click.get_current_context().with_resource(head_start(files[0], path))

    from redreview.domain.mapping import Mapping
    from redreview.workflows import importing
    from redreview.workflows.project import find_project, open_or_draft

    mapping = Mapping(given.pop("fields"), given.pop("judges"), given.pop("humans"))
    options = importing.Options(mapping=mapping, **given)
    if dry_run:
        with find_project(path) or nullcontext() as existing:
            imported = importing.dry_run(existing, files, options)
    else:
        with open_or_draft(path) as project:
            imported = output.with_progress(
                "Importing", lambda bar: importing.import_files(project, files, options, bar)
            )
    lines = [imported.sentence(), imported.findings(), *imported.skips(), *imported.directions(), *imported.notes]
    waiting = [pair for pair in imported.raters if pair[1].undirected]
    if not dry_run and (open := waiting or [pair for pair in imported.raters if not pair[1].fixed]):
        dataset, rater = open[0]
        command = ["redreview", "dataset", "direction", str(path), dataset]
        how = ["--fail-value", rater.example()] if waiting else ["--flip", rater.name]
        lines.append(f"To {'give' if waiting else 'correct'} a direction, as in: {shlex.join(command + how)}")
    output.answer(as_json, imported.to_json(), "\n".join(lines))


@click.command("index")
@project_path
@json_output
def index(path: Location, as_json: bool) -> None:
    """Index a large project's words, so that searches are quick. A window does this by itself."""
    from redreview.domain.text import counted
    from redreview.workflows.indexing import build_index
    from redreview.workflows.project import open_project

    with open_project(path) as project:
        cases = output.with_progress("Indexing", lambda bar: build_index(project, bar))
    output.answer(
        as_json, {"cases": cases}, f"Indexed {counted(cases, 'case')}." if cases else "Nothing needs indexing."
    )
