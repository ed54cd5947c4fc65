"""What a table holds, and in which column: counts, tags, captions or text."""

import re

from framekg.readers import counted, pictures
from framekg.readers.sources import NotACorpusError
from framekg.readers.tables import Table, heading

_CAPTIONS = ("caption", "captions")
_TEXTS = ("text", "full_text", "sentence", "sentences", "paragraph", "body", "content")
_OTHERS = ("id", "image", "image_id", "description", "review", "comment", "abstract")
KNOWN = (
    *counted.REQUIRED,
    *_CAPTIONS,
    *_TEXTS,
    *_OTHERS,
    *pictures.TAG_COLUMNS,
    *pictures.OWNER_COLUMNS,
)
_MEDIA = re.compile(r"\.(jpe?g|png|gif|webp|avi|mp4|mov|webm)(#\d+)?$", re.IGNORECASE)


def _choices(table: Table, columns: list[int] | None = None) -> str:
    names = [table.columns[at] for at in columns] if columns else table.columns
    return ", ".join(names[:30]) + ", ..." * (len(names) > 30)


def chosen(table: Table, column: str) -> int:
    """By its name, its number, or the end of its dotted path."""
    found = table.named([heading(column)])
    if not found and column.isdecimal() and 0 < int(column) <= len(table.columns):
        return int(column) - 1
    if len(found) == 1:
        return found[0]
    raise NoColumnError(
        table,
        f"without {'a' if not found else 'just one'} column {column!r}",
        _choices(table, found),
    )


class NoColumnError(NotACorpusError):
    def __init__(self, table: Table, reason: str, choices: str) -> None:
        super().__init__(table.source.name, f"a table {reason}", f"Give --column: {choices}.")


def _prose_columns(table: Table, words: float) -> list[int]:
    samples = enumerate(map(table.sample, range(min(len(table.columns), 200))))
    filled = ((at, [cell for cell in cells if cell.strip()]) for at, cells in samples)
    return [
        at for at, cells in filled if cells and len(" ".join(cells).split()) >= words * len(cells)
    ]


def of_text(table: Table) -> int:
    if table.text is not None:
        return table.text
    named = table.named(_CAPTIONS + _TEXTS)
    found = named or _prose_columns(table, 3) or _prose_columns(table, 1.5)
    if len(table.columns) == 1:
        return 0
    # What lies deeper in a record may well be its metadata, so it is read only by name.
    if len(found) == 1 and (named or table.separator or "." not in table.columns[found[0]]):
        return found[0]
    if not found:
        raise NoColumnError(table, "without text", _choices(table))
    raise table.source.error(
        f"cannot tell which column holds the text. Give --column: {_choices(table, found)}."
    )


def holds_captions(table: Table, column: int) -> bool:
    """Captions come in a layout of captions, are named so, or follow the names of media files."""
    if table.visual or table.columns[column].rpartition(".")[2] in _CAPTIONS:
        return True
    return bool(column) and any(_MEDIA.search(key.strip()) for key in table.sample(0))


def holds_tags(table: Table) -> bool:
    if table.has_header:
        has_text = table.find(_CAPTIONS + _TEXTS) is not None or table.text is not None
        tags = table.find(pictures.TAG_COLUMNS)
        return tags is not None and not has_text and set(_prose_columns(table, 3)) <= {tags}
    cells = " ".join(table.sample(len(table.columns) - 1))
    return len(re.findall(r",\S", cells)) > cells.count(" ") / 2 and len(table.columns) in (2, 3)


def is_bare_tags(table: Table) -> bool:
    """Whether a headerless table's separators only part tags, with no id or owner before them."""
    if table.has_header or table.separator in "\t":
        return False
    if any(re.search("[,;|]| .* ", cell) for cell in table.sample(len(table.columns) - 1)):
        return False
    ids = table.sample(0)
    if len(table.columns) > 1 and all(re.search(r"\d", key) for key in ids):
        raise table.source.error(
            "cannot tell ids and owners from tags. Add a header: id,user,tags."
        )
    return True


def of_tags(table: Table) -> int:
    named = table.find(pictures.TAG_COLUMNS)
    lists = [at for at in range(len(table.columns)) if "," in "".join(table.sample(at))]
    named = lists[0] if named is None and len(lists) == 1 else named
    if named is None and len(table.columns) > (1 if table.has_header else 3):
        raise table.source.error(
            f"cannot tell which column holds the tags. Give --column: {', '.join(table.columns)}."
        )
    return len(table.columns) - 1 if named is None else named
