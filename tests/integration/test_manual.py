"""The manual's commands run, its C compiles, and its links lead somewhere.

A page's blocks are taken in order, in a copy of the checkout. A block whose first line is a comment with a file's
name alone is saved under that name. `sh` blocks are run, but for the lines that set up or test the project itself.
"""

import os
import re
import sys
from pathlib import Path

import pytest
from support import need, run, toolchain
from support.tools import copy_checkout

from kemforge.build import Source
from kemforge.files import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
QUICK = ("getting-started", "interface")
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
_FILE_NAME = re.compile(r"(?:#|/\*|//) ([\w/-]+\.\w+)(?: \*/)?\n")
_SET_UP = re.compile(
    r"^(?:pip |python3? -m (?:venv|pip) |\. |source |git clone |cd kemforge|sudo |make\b).*", re.MULTILINE
)
_TOOLS = ("arm-none-eabi-gcc", "cmake", "qemu-system-arm", "qemu-system-riscv32", "clang")


def _blocks(page):
    return _BLOCK.findall(page.read_text())


def _anchors(page):
    headings = re.findall(r"^#+ (.*)", _BLOCK.sub("", page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def _pages_with_code():
    for page in PAGES:
        if any(language in ("sh", "c") for language, _ in _blocks(page)):
            yield pytest.param(page, id=page.stem, marks=[] if page.stem in QUICK else [pytest.mark.long])


def _environment(folder):
    """One in which `kemforge` and `python` are those under test."""
    folder.mkdir()
    for name, words in {"kemforge": "-m kemforge", "fusesoc": "-m fusesoc.main", "python": ""}.items():
        Path(folder, name).write_text(f'#!/bin/sh\nexec "{sys.executable}" {words} "$@"\n')
        Path(folder, name).chmod(0o755)
    return os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.parametrize("page", list(_pages_with_code()))
def test_commands_run_and_examples_compile(tmp_path, page):
    folder, environment = copy_checkout(tmp_path / "kemforge"), _environment(tmp_path / "bin")
    for language, text in _blocks(page):
        if name := _FILE_NAME.match(text):
            (folder / name[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / name[1]).write_text(text)
        elif language == "c":
            toolchain().compile(Source("example.c", text), ["-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'lib'}"])
        elif language == "sh":
            need(*(tool for tool in _TOOLS if tool in text))
            need(*(tool for word, tool in (("fusesoc", "verilator"), ("kemforge synth", "yosys")) if word in text))
            run("bash", "-e", "-o", "pipefail", "-c", _SET_UP.sub("", text), cwd=folder, env=environment, input="")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_make_targets_exist(page):
    text = page.read_text()
    prose = re.sub(r"`[^`]*`", "", _BLOCK.sub("", text))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in _anchors(target), f"{path} has no heading for #{anchor}"
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert not set(re.findall(r"(?:`|^)make ([a-z-]+)(?=`|$| +#| [A-Z]+=)", text, re.MULTILINE)) - set(targets)
