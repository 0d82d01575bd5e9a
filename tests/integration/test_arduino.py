"""An export as an Arduino library, found and built by the real arduino-builder for a stand-in board."""

from pathlib import Path

import pytest
from support import kemforge, need, run
from support.cases import case

from kemforge.files import ROOT
from kemforge.sim import Machine

STAND_INS = Path(__file__).with_name("stand_ins")


@pytest.mark.parametrize(
    ("scheme", "core", "kernel"),
    [
        case("ml-kem-768", "cortex-m0plus", "armv6m_keccak_permute"),
        case("x-wing", "cortex-m4", "armv7em_curve25519", long=True),
    ],
)
def test_the_sketch_finds_the_library_and_runs_its_assembly(tmp_path, scheme, core, kernel):
    need("arduino-builder", "arm-none-eabi-g++")
    library, build = tmp_path / "my libraries/kemforge", tmp_path / "build"
    kemforge("export", scheme, "--arduino", "--sha3", "--core", core, "-o", library)
    build.mkdir()
    sketch = library / "examples/Exchange/Exchange.ino"
    command = ["arduino-builder", "-hardware", "/usr/share/arduino-builder", "-hardware", STAND_INS, "-tools", build]
    command += ["-libraries", library.parent, "-fqbn", "arduino:arm:board", "-build-path", build]
    command += [f"-prefs=build.mcu={core}", f"-prefs=build.script={ROOT}/src/kemforge/build/image.ld", sketch]
    assert "not fit for keys" in run(*command, status=1).stderr
    sketch.write_text(sketch.read_text().replace("// #define", "#define"))
    run(*command)
    assert kernel.encode() in (build / "sketch.elf").read_bytes()

    machine, said = Machine(build / "sketch.elf", core), []
    machine.serve("print_line", lambda text, *_: said.append(machine.read(text, 17)) or 0)
    machine.call("setup")
    assert said == [b"the secrets agree"]


def test_a_library_needs_a_scheme(tmp_path):
    assert "needs a scheme" in kemforge("export", "--sha3", "--arduino", "-o", tmp_path, status=2).stderr
