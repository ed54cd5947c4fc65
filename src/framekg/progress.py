"""How a long job tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, float], None]  # what is being done, and the share of it that is done


def silent(stage: str, share: float) -> None:
    """For a caller who did not ask."""
