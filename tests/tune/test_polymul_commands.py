"""`polymul` and `explore` as a user runs them."""

import csv
import json
import re
import shlex

import pytest
from support import kemforge

from kemforge.cli import main
from kemforge.tune.explore import Row, crossovers, early_leaders


def test_the_header_tells_the_truth_and_its_command_writes_the_same_file(tmp_path):
    request = ["--n", "50", "--q", "8192", "--ring", "Cyclic", "--plan", "toeplitz(toom3(auto))", "--max-flash", "3000"]
    figures = json.loads(kemforge("polymul", *request, "--name", "f", "-o", tmp_path / "a.S", "--json").stdout)
    text = (tmp_path / "a.S").read_text()
    assert "void f(uint16_t *r, const uint16_t *a, const uint16_t *b);" in text
    for key in ("plan", "cycles", "stack", "flash"):
        assert re.search(rf"{key.title()}: +(\S+)", text)[1] == str(figures[key])
    kemforge(*shlex.split(re.search(r"Command: kemforge (.*)", text)[1]), cwd=tmp_path)
    assert (tmp_path / "f.S").read_text() == text


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ("--n 0", "from 1 to 2048"),
        ("--n 2049", "from 1 to 2048"),
        ("--q 1", "power of two"),
        ("--q 12", "power of two"),
        ("--q 33554432", "2^24"),
        ("--n 21 --ring trinomial", "even n"),
        ("--q 131072 --plan schoolbook", "in 16 bits"),
        ("--small 0", "from 1 to"),
        ("--ring round", "choose from"),
        ("--core cortex-m8", "cortex-m4"),
        ("--max-stack -1", "0 or more"),
        ("--max-flash 8", "would work"),
        ("--terms 0", "from 1 to"),
        ("--plan 'toom4(toom4(schoolbook))'", "bits"),
        ("--q 17 --small 1 --plan schoolbook", "power of two"),
        ("--name 1st", "identifier"),
        ("--name int", "identifier"),
        ("--name 'f\n'", "identifier"),
        ("--name 'f; .word 0'", "identifier"),
        ("--name __ARM_FP", "macro"),
    ],
)
def test_a_bad_request_leaves_the_file_alone(change, advice, tmp_path, capsys):
    (path := tmp_path / "f.S").write_text("precious")
    with pytest.raises(SystemExit) as stop:
        main(["polymul", "--n", "20", "--q", "8192", "-o", str(path), *shlex.split(change)])
    assert stop.value.code == 2
    assert advice in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_explore_writes_tables_and_plots(tmp_path):
    done = kemforge("explore", "--min-n", "22", "--max-n", "64", "--q", "32768", "-o", tmp_path, "--json")
    report = json.loads(done.stdout)
    assert "n = 64" in done.stderr
    assert report == json.loads((tmp_path / "explore.json").read_text())
    assert {row["method"] for row in report["sweep"]} == {"schoolbook", "karatsuba", "toom3"}
    assert 24 <= report["crossovers"]["karatsuba"] <= 40
    for name in ("sweep", "front"):
        written = list(csv.DictReader((tmp_path / f"{name}.csv").read_text().splitlines()))
        assert written == [{key: str(value) for key, value in row.items()} for row in report[name]]
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")


def test_explore_sweeps_the_plans_that_it_is_given():
    done = kemforge("explore", "--max-n", "4", "--ring", "cyclic", "--plan", "horner", "--csv")
    assert [row["n"] + row["method"] for row in csv.DictReader(done.stdout.splitlines())] == [
        f"{n}horner" for n in range(1, 5)
    ]


@pytest.mark.parametrize("change", ["--step 0", "--min-n 9 --max-n 8", "--max-n 4096", "--front 0", "--csv --json"])
def test_explore_refuses_before_it_starts(change, capsys):
    with pytest.raises(SystemExit) as stop:
        main(["explore", *change.split()])
    assert stop.value.code == 2
    assert "[1/" not in capsys.readouterr().err


def test_a_crossover_ignores_a_stray_win_and_a_stray_loss():
    lines = {"old": [10] * 9, "new": [11, 9, 11, 11, 9, 9, 11, 9, 9], "never": [12] * 9}
    table = [Row(n, method, "", cycles, 0, 0) for method, line in lines.items() for n, cycles in enumerate(line)]
    assert crossovers(table) == {"new": 4}
    assert (crossovers(later := [row for row in table if row.n >= 4]), early_leaders(later)) == ({}, {"new": 4})
