"""Where the packaged files and the user's cache are."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent
DATA = PACKAGE / "data"


def shipped(folder: str) -> Path:
    """`ontology` or `queries`: inside an installed wheel, at the root of a checkout."""
    return PACKAGE / folder if (PACKAGE / folder).is_dir() else PACKAGE.parents[1] / folder


def cache_folder(kind: str) -> Path:
    """A folder of things that can be made again; private, as they come from the user's text."""
    from platformdirs import user_cache_dir

    folder = Path(os.environ.get("FRAMEKG_CACHE") or user_cache_dir("framekg")) / kind
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder
