"""The `redreview` command: exit 0 on success, 1 on a refusal, 2 on wrong usage."""

import atexit
import gc
import io
import sys

import click

from redreview import __version__
from redreview.cli import window
from redreview.cli.options import Discreet
from redreview.domain.errors import Refusal
from redreview.domain.invisible import marked


class _OnDemand(Discreet):
    """The window starts without loading any other command, however many there are."""

    def _load(self) -> None:
        from redreview.cli.commands import COMMANDS

        for command in COMMANDS:
            self.add_command(command)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands:
            self._load()
        return super().get_command(ctx, cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        self._load()
        return super().list_commands(ctx)


@click.group(
    cls=_OnDemand,
    commands=[window.open_window, window.demo],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="redreview %(version)s")
@click.pass_context
def app(context: click.Context) -> None:
    """Review red-team runs, set ground truth and learn how far each judge can be trusted.

    With no command, open the window.
    """
    if context.invoked_subcommand is None:
        context.invoke(window.open_window)


def _uncaught(_: object, error: BaseException, __: object) -> None:
    from redreview.workflows.upkeep.fault_log import record

    if isinstance(error, Exception):
        print(f"redreview: {marked(str(record(error)))}", file=sys.stderr)


def main() -> None:
    # Imports make many long-lived objects, and collecting every 700 of them slows the start by a fifth.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # Or Python would look through them all again as it exits.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="redreview")
    except Refusal as refusal:
        sys.exit(f"redreview: {marked(str(refusal))}")
    except Exception:
        sys.excepthook = _uncaught  # Only now, so that a caller in Python still gets the exception.
        raise
