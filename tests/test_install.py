"""The package as users get it: installed outside the checkout, and run with no network."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv

from conftest import DATA, ROOT, program

NO_NETWORK = """import sys
def refuse(event, details):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("the network was used")
    if event == "import" and details[0] == "torch":
        raise ImportError("a user has no torch")
sys.addaudithook(refuse)
"""


def test_an_install_from_git_builds_a_users_text_and_answers_queries(tmp_path):
    git, repository = program("git"), tmp_path / "repository"
    ignored = shutil.ignore_patterns(".*cache", ".git", ".venv", "exports", "tests", "__pycache__")
    shutil.copytree(ROOT, repository, ignore=ignored)
    for step in (
        "init -q",
        "add .",
        "-c user.name=test -c user.email=test@example.org commit -qm test",
    ):
        subprocess.run([git, *step.split()], cwd=repository, check=True)
    pip = [sys.executable, "-m", "pip", "-q"]
    subprocess.run(
        [
            *pip,
            "wheel",
            "--no-deps",
            "--no-index",
            "--no-build-isolation",
            f"git+{repository.as_uri()}",
        ],
        cwd=tmp_path,
        check=True,
    )
    (wheel,) = tmp_path.glob("*.whl")

    # The new environment sees our libraries but not our checkout, whose .pth file it does not read.
    venv.create(home := tmp_path / "environment")
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    subprocess.run(
        [*pip, "--python", python, "install", "--no-deps", "--no-index", wheel], check=True
    )
    (packages,) = home.glob("**/site-packages")
    (packages / "libraries.pth").write_text(f"{sysconfig.get_path('purelib')}\nimport no_network\n")
    (packages / "no_network.py").write_text(NO_NETWORK)

    def installed(*arguments):
        return subprocess.run(
            [python.with_name("framekg"), *arguments],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            check=True,
        ).stdout

    assert "Victim" in installed("build", DATA / "story.txt", "--no-cache", "--show", "kill")
    assert installed("query", "exports/story", "evokes") == "true\n"
    installed("validate", "exports/story")
    (tmp_path / "one.txt").write_text("She gave the boy a book.")
    assert "[Donor She] gave [Recipient the boy] [Theme a book]" in installed("label", "one.txt")
    assert not list(packages.glob("training"))

    def megabytes(folder):
        return sum(file.stat().st_size for file in (packages / "framekg" / folder).rglob("*")) / 1e6

    assert 1 < megabytes("data/parser") <= 10
    assert wheel.stat().st_size < 90_000_000
