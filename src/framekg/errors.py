"""The errors that framekg raises. Each message says what is wrong, where, and what to do."""

from collections.abc import Collection


class FramekgError(Exception):
    """Base of every error that framekg raises on purpose."""


class InputError(FramekgError):
    """A file or an option cannot be used."""


class BuildError(FramekgError):
    """A build folder is missing, damaged, or of a newer format."""


class OutputError(FramekgError):
    """A result cannot be written."""


class UnknownWordError(FramekgError):
    """The graph has no such word, frame or cluster."""


class QueryError(FramekgError):
    """A SPARQL query is malformed or was refused."""


class StoreError(FramekgError):
    """A triple store failed, or gave an answer that cannot be trusted."""


def require_choice(name: str, value: object, allowed: Collection[str]) -> None:
    if value not in allowed:
        raise InputError(f"{name} must be one of {', '.join(allowed)}; got {value!r}.")


def require_at_least(name: str, value: float | None, least: float) -> None:
    if value is not None and value < least:
        raise InputError(f"{name} must be at least {least}; got {value}.")
