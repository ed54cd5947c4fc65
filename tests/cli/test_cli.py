import json
import subprocess
import sys

import pytest
from conftest import DATA, run
from typer.testing import CliRunner

import framekg
from framekg.cli import app

TABLES = [
    *("show kill", "show knife", "query verb-frame", "query evokes", "query verb-subgraph"),
    *("overlap buy sell", "overlap buy sell --scores", "overlap --all", "similar buy"),
    *("communities", "compare cut", "roles --specific", "selectivity --least", "gaps"),
]


def invoke(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("command", TABLES)
def test_each_table_comes_in_every_format(command, small):
    name, *rest = command.split()
    rows = json.loads(invoke(name, small.path, *rest, "--format", "json"))
    assert rows
    for form, separator in (("csv", ","), ("tsv", "\t")):
        header, *lines = invoke(name, small.path, *rest, "--format", form).splitlines()
        assert (header.split(separator), len(lines)) == (list(rows[0]), len(rows))
    assert invoke(name, small.path, *rest).strip()


def test_show_sets_text_beside_visual_and_takes_any_form(small):
    shown = invoke("show", small.path, "Cutting")
    assert shown == invoke("show", small.path, "cut")
    assert ["Role", "Text", "Visual"] in [line.split() for line in shown.splitlines()]
    assert "(with," in next(line for line in shown.splitlines() if line.startswith("Instrument"))
    assert invoke("show", small.path, "took off").startswith("take off (verb)")
    assert invoke("show", small.path, "knives").startswith("knife (noun)")


def test_a_word_cannot_style_the_terminal(small):
    shown = invoke("query", small.path, r'SELECT ?x { BIND ("[bold]\u001b[31m" AS ?x) }')
    assert "[bold]\ufffd[31m" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("build missing.txt", "missing.txt does not exist"),
        ("build STORY --clusters 999", "999 clusters cannot be made"),
        ("count STORY -o counts.xls", "End it in .parquet, .csv or .tsv"),
        ("show nowhere kill", "nowhere does not exist"),
        ("show . kill", "is not a build folder"),
        ("show GRAPH kil", "Did you mean: kill"),
        ("query GRAPH SELECT{", "syntax error at line 1"),
        ("query GRAPH evokes --set verb", "--set takes VAR=VALUE"),
        ("overlap GRAPH buy bought", "two or more different verbs"),
        ("export GRAPH -o graph.docx", "Cannot tell the format"),
        ("export GRAPH -o graph.ttl --frame Nothing", "has the frame 'Nothing'"),
        ("validate STORY", "is not an RDF file"),
    ],
)
def test_errors_are_one_message_and_a_failing_exit(arguments, message, small, tmp_path):
    words = [
        {"GRAPH": small.path, "STORY": DATA / "story.txt"}.get(word, word)
        for word in arguments.split()
    ]
    done = run(*words, ok=False, cwd=tmp_path)
    assert (message in done.stderr, done.stdout) == (True, "")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments",
    ["--help", "show GRAPH Killed", "show GRAPH knife", "query GRAPH evokes", "similar GRAPH buy"],
)
def test_look_ups_import_no_heavy_library(arguments, small):
    words = [small.path if word == "GRAPH" else word for word in arguments.split()]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "framekg", *words],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"spacy", "sklearn", "rdflib", "scipy", "networkx"}


def test_counts_from_an_earlier_run_are_not_counted_again(tmp_path):
    (tmp_path / "a.txt").write_text("The dog chased the cat.")
    run("count", tmp_path, "-o", tmp_path / "counts.csv")
    assert (
        "both read and replaced"
        in run("count", tmp_path, "-o", tmp_path / "counts.csv", ok=False).stderr
    )


def test_every_public_name_can_be_imported():
    assert [getattr(framekg, name).__name__ for name in framekg.__all__] == framekg.__all__
