"""`kemforge report`, as a browser shows it."""

import html
import json
import random
import re
from itertools import combinations, product

import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from support import kemforge, need, run, toolchain

from kemforge import plotting
from kemforge.errors import RequestError
from kemforge.report import read_results, recorded_results, render

MARKUP = '</title></svg><img src=x onerror="window.ran=1"><script>window.ran=1</script>&amp; $x^{$'

# Loads the page in a frame, uses it as a reader would, and prints what it saw.
VISITOR = """<iframe src="report.html" width=400></iframe><pre></pre><script>
onload = () => {
  const frame = frames[0], page = frame.document, table = page.querySelector("#figures table");
  const texts = (nodes) => [...nodes].map((node) => node.textContent);
  const sorted = (name) => {
    const heading = [...table.querySelectorAll("th")].find((cell) => cell.textContent == name);
    heading.firstChild.click();
    return texts([...table.tBodies[0].rows].map((row) => row.cells[heading.cellIndex]));
  };
  document.querySelector("pre").textContent = JSON.stringify({
    sections: texts(page.querySelectorAll("h2")),
    up: sorted("keypair"), down: sorted("keypair"), names: sorted("Scheme"), statuses: sorted("Status"),
    cells: texts(page.querySelectorAll("td")),
    points: texts([...page.querySelectorAll("svg title")].filter((title) => title.parentNode.getBBox().width > 0)),
    injected: Boolean(frame.ran || page.querySelector("img") || page.scripts.length != 1),
    fetched: frame.performance.getEntriesByType("resource").length,
    overflows: page.documentElement.scrollWidth > frame.innerWidth,
  });
};
</script>"""


def result(scheme="mine", cycles=1000, **changes):
    operation = {"cycles": cycles, "stack": 100, "functions": {MARKUP: cycles - 1, "tiny": 1}}
    row = {"scheme": scheme, "core": "cortex-m4", "profile": None, "compiler": "cc", "flags": MARKUP, "flash": 5000}
    return row | dict.fromkeys(("keypair", "encaps", "decaps"), operation) | changes


def visit(folder):
    need("chromium")
    (folder / "visitor.html").write_text(VISITOR)
    flags = ["--headless", "--no-sandbox", "--allow-file-access-from-files", f"--user-data-dir={folder / 'browser'}"]
    flags += ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
    seen = run("chromium", *flags, "--dump-dom", (folder / "visitor.html").as_uri()).stdout
    return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", seen, re.DOTALL)[1]))


def test_in_a_browser(tmp_path):
    toolchain()
    rows = [result(MARKUP, 900, core=MARKUP), result("set-1024", 20_000_000), result("set-512", 10_000)]
    (tmp_path / "<b>.json").write_text(json.dumps(rows))
    done = kemforge("report", "saber", "--results", tmp_path / "<b>.json", "-o", tmp_path / "report.html")
    assert not done.stdout
    assert not re.search(r"https?:|\bsrc=\"", (tmp_path / "report.html").read_text())

    seen = visit(tmp_path)
    assert seen["sections"] == [
        "Real parts",
        "Figures",
        "Cycles against size",
        "Rivals",
        "Profiles",
        "Hardware ranking",
    ]
    assert "stm32h743" in seen["cells"]
    assert (seen["up"][:2], seen["up"][-1], seen["down"]) == (["900", "10,000"], "20,000,000", seen["up"][::-1])
    assert seen["names"] == [MARKUP, "saber", "set-512", "set-1024"]
    assert seen["statuses"] == ["alternative", "", "", ""]
    assert {MARKUP, "<b>.json", "kf_keccak_permute", "all others", "ntruhps4096821"} <= set(seen["cells"])
    assert f"{MARKUP}, <b>.json: 2,700 cycles, 100 bytes of stack" in seen["points"]
    assert any("pqm4" in point for point in seen["points"])
    assert (seen["injected"], seen["fetched"], seen["overflows"]) == (False, 0, False)


def test_each_result_from_a_file_is_named_beside_a_mark_of_its_own(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([result("_one"), result("saber"), result("\u4e09 $x^$")]))
    texts = re.findall(r">([^<>]*)</text>", render(read_results(tmp_path / "a.json")))
    assert {"_one (a.json)", "saber (a.json)", "\u4e09 $x^$ (a.json)"} <= set(texts)


@pytest.mark.parametrize("binary", [False, True])
def test_every_axis_has_enough_ticks(binary):
    for low, ratio in product((1, 37, 990, 4100, 1_300_000), (1.01, 1.2, 1.9, 3, 9, 150, 1e7)):
        ticks = plotting.log_ticks(low, low * ratio, binary)
        assert 3 <= len(set(map(plotting.count, ticks))) == len(ticks) <= 10


def test_labels_of_crowded_points_do_not_collide():
    axes, chance = Figure(figsize=(8, 6)).subplots(), random.Random(1)
    axes.set(xlim=(0, 10), ylim=(0, 10))
    plotting.label_points(axes, [(f"scheme-{n}", (chance.uniform(4, 6), chance.uniform(4, 6))) for n in range(10)])
    axes.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in axes.texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_the_same_results_give_the_same_page(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([result(flash=0)]))
    results = [*recorded_results(), *read_results(tmp_path / "a.json")]
    assert render(results) == render(results)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    (tmp_path / "a.json").write_text(json.dumps([result("é\ud800")], indent=1), encoding, newline="\r\n")
    [read] = read_results(tmp_path / "a.json")
    assert (read.scheme, read.cycles, read.stack) == ("é\ufffd", (1000, 1000, 1000), 100)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "line 1 column 1"),
        ("[" * 100_000, "recursion"),
        ("{}", "a list of 1 to 1000"),
        ("[7]", "in result 1, it must be an object"),
        (json.dumps([result(), {"scheme": "x"}]), "result 2 has no `keypair`"),
        (json.dumps([result(flash="12")]), "`flash` must be a whole number"),
        (json.dumps([result(cycles=0)]), "`cycles` must be a whole number from 1"),
        (json.dumps([result(cycles=1e999)]), "`cycles` must be a whole number"),
        (json.dumps([result(scheme=[])]), "`scheme` must be text"),
    ],
    ids=range(9),
)
def test_bad_results(tmp_path, text, complaint):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(RequestError, match=complaint):
        read_results(tmp_path / "a.json")


def test_results_are_never_overwritten(tmp_path):
    path = tmp_path / "a.json"
    path.write_text(text := json.dumps([result()]))
    assert "one of the results" in kemforge("report", "--results", path, "-o", path, status=2).stderr
    assert path.read_text() == text
