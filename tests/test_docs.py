"""The manual's examples run, and it mentions everything."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import DATA, ROOT, program
from typer.main import get_command

import framekg
from framekg.cli import app

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
MANUAL = "".join(path.read_text("utf-8") for path in PAGES.values())


def blocks(page, language):
    return "\n".join(
        re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text("utf-8"), re.M | re.S)
    )


@pytest.mark.parametrize(
    ("page", "language"),
    [(page, language) for page in PAGES for language in ("sh", "python") if blocks(page, language)],
)
def test_the_examples_run(page, language, english, tmp_path):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    (tmp_path / "exports").mkdir()
    (tmp_path / "exports/english").symlink_to(english.path)
    shell = [program("bash"), "-e"] if language == "sh" else [sys.executable]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [*shell, "-c", blocks(page, language)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def test_each_command_has_an_example_in_its_help_and_in_the_manual():
    for name, command in get_command(app).commands.items():
        assert f"Example: framekg {name} " in command.help
        assert f"framekg {name}" in MANUAL


def test_each_public_function_is_in_the_manual():
    page = PAGES["python.md"].read_text("utf-8")
    assert [
        name for name in framekg.__all__ if name not in page and not name.endswith("Error")
    ] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", PAGES[page].read_text("utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
