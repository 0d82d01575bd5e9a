"""What is checked in is what the generators write."""

import sys
from functools import cache

import pytest
from support import run

from kemforge.files import LIBRARY, ROOT
from kemforge.generate import generate, generators

_generate = cache(generate)
SLOW = ("ntru", "round5", "round5_short")


@pytest.mark.parametrize(
    "generator", [pytest.param(name, marks=[pytest.mark.long] * (name in SLOW)) for name in generators()]
)
def test_files_regenerate_byte_for_byte(generator):
    files = _generate(generator)
    stale = [path for path, text in files.items() if not (ROOT / path).is_file() or _differs(path, text)]
    assert files
    assert not stale, "run `make generate`"


def _differs(path, text):
    return (ROOT / path).read_bytes() != text.encode()


@pytest.mark.long
def test_all_assembly_comes_from_a_generator():
    written = [path for generator in generators() for path in _generate(generator)]
    assert len(written) == len(set(written))
    assert not {path.relative_to(ROOT).as_posix() for path in LIBRARY.rglob("*.S")} - set(written)


def test_unknown_generator_is_refused():
    done = run(sys.executable, "-m", "kemforge.generate", "nothing", status=2)
    assert "choose from" in done.stderr
