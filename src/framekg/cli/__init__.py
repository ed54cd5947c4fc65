"""The `framekg` command. Commands import what they need when they run, to start quickly."""

import os
import signal
import sys
from typing import Annotated

import typer

from framekg.cli import analysing, building, evaluating, looking, publishing
from framekg.cli.output import say
from framekg.errors import FramekgError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (building, looking, analysing, publishing, evaluating):
    for command in module.COMMANDS:
        app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"framekg {version('framekg')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Learn verbs' semantic roles from text, captions and tags, as a FrameNet-aligned RDF graph.

    Start with: framekg build --show kill
    """


def _terminate(number: int, frame: object) -> None:
    raise SystemExit(128 + number)  # unwinds, so that workers end and half-written files go


def _interrupt(number: int, frame: object) -> None:
    # Polars raises for a Ctrl-C itself, and a second error would break into the cleaning up.
    if not isinstance(sys.exception(), KeyboardInterrupt | GeneratorExit):
        raise KeyboardInterrupt


def main() -> None:
    signal.signal(signal.SIGINT, _interrupt)
    signal.signal(signal.SIGTERM, _terminate)
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        try:
            app(prog_name="framekg")
        finally:
            sys.stdout.flush()
    except (FramekgError, MemoryError) as error:
        say(f"Error: {error}" if isinstance(error, FramekgError) else "Error: out of memory.")
        sys.exit(1)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flushes again
        if not isinstance(error, BrokenPipeError):
            say(f"Error: {error.filename or 'the output'}: {error.strerror or error}.")
        sys.exit(1)
