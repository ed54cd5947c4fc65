"""Results to standard output; messages and progress to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any

from framekg.cli.options import TableFormat
from framekg.spreadsheet import as_text, delimited

if TYPE_CHECKING:
    import polars as pl
    from rich.console import Console

_TABLE_ROWS = 25
_WRAPPED_UP_TO = 300  # rows; Rich's layout is too slow for more


def harmless(text: str) -> str:
    """A corpus must not be able to send escape codes to the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def say(message: str) -> None:
    sys.stderr.write(harmless(message) + "\n")


def write(text: str) -> None:
    sys.stdout.write(harmless(text) + "\n")


def console() -> "Console":
    from rich.console import Console

    return Console(
        markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 120
    )


def cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(cell, value))
    if isinstance(value, float):
        return f"{value:.3f}"
    return (
        ""
        if value is None
        else harmless(str(value).lower() if isinstance(value, bool) else str(value))
    )


def print_grid(
    columns: Sequence[str], rows: Sequence[Sequence[Any]], *, ruled: bool = False
) -> None:
    """Cells are values, or Rich texts or tables."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(
        box=box.HORIZONTALS if ruled else box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        show_lines=ruled,
    )
    for at, name in enumerate(columns):
        numeric = any(type(row[at]) in (int, float) for row in rows)
        table.add_column(
            Text(harmless(name)), justify="right" if numeric else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(
            *(value if isinstance(value, Text | Table) else Text(cell(value)) for value in row)
        )
    with (screen := console()).capture() as drawn:
        screen.print(table)
    sys.stdout.write("".join(line.rstrip() + "\n" for line in drawn.get().splitlines()))


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], form: TableFormat) -> None:
    if form == "json":
        opening = "["  # held back, so that an error before the first row prints nothing
        for row in rows:
            finite = (None if value != value else value for value in row)
            record = json.dumps(
                dict(zip(columns, finite, strict=True)), ensure_ascii=False, default=str
            )
            sys.stdout.write(f"{opening}\n{record}")
            opening = ","
        sys.stdout.write(opening.strip(",") + "\n]\n")
    elif form != "table":
        sys.stdout.write(delimited(columns, rows, "," if form == "csv" else "\t"))
    elif len(first := list(islice(rows := iter(rows), _WRAPPED_UP_TO + 1))) <= _WRAPPED_UP_TO:
        print_grid(columns, first)
    else:
        lines = [list(columns), *([*map(cell, row)] for row in (*first, *rows))]
        widths = [min(max(len(line[at]) for line in lines), 60) for at in range(len(columns))]
        sys.stdout.writelines(
            "   ".join(map(str.ljust, line, widths)).rstrip() + "\n" for line in lines
        )


def print_tables(
    tables: Iterable["pl.DataFrame"], columns: Sequence[str], form: TableFormat
) -> None:
    if form in ("csv", "tsv"):
        sys.stdout.writelines(as_text(tables, "," if form == "csv" else "\t"))
    else:
        print_rows(columns, (row for table in tables for row in table.iter_rows()), form)


def print_table(table: "pl.DataFrame", form: TableFormat) -> None:
    print_tables([table], table.columns, form)


def print_first(table: "pl.DataFrame", form: TableFormat, limit: int | None) -> None:
    """For long rankings, of which a terminal shows the top."""
    shown = table.head(limit or (_TABLE_ROWS if form == "table" else table.height))
    print_table(shown, form)
    if shown.height < table.height and limit is None:
        say(f"The first {shown.height} of {table.height:,} rows. Use --limit or --format for more.")


@contextmanager
def progress() -> Iterator[Callable[[str, float], None]]:
    """A bar in a terminal; elsewhere a line for each stage, and now and then during a long one."""
    if not sys.stderr.isatty():
        import time

        last = ("", time.monotonic())

        def log(stage: str, share: float) -> None:
            nonlocal last
            if stage != last[0] or time.monotonic() - last[1] > 20:
                say(f"{stage}..." if stage != last[0] else f"{stage}: {share:.0%}")
                last = (stage, time.monotonic())

        yield log
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn

    with Progress(
        SpinnerColumn(),
        *Progress.get_default_columns(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # or results meant for a file would reach the terminal
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda stage, share: bar.update(task, description=stage, completed=min(share, 0.999))
