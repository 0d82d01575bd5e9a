"""The folder that `export --rtl` writes, as an FPGA engineer uses it."""

import sys
from pathlib import Path
from random import Random

import pytest
from models import MODELS
from support import kemforge, need, run
from support.hardware import EVERY_DESIGN, encapsulate, make_keys

from kemforge.hardware.model import BENCH

# The periods of the bus's clock and the accelerator's, in picoseconds: equal, drifting, near and far apart both ways.
PERIODS = (10000, 10000), (10000, 10006), (10000, 3700), (7000, 11000), (20000, 1300), (1300, 20000)


def answer(design):
    """A line of kf_testbench.sv, from the scheme's model."""
    kem, state, sizes = MODELS[design.name], 0, design.scheme.sizes

    def pattern(length):
        nonlocal state
        words = [state := (state * 6364136223846793005 + 1442695040888963407) % 2**64 for _ in range(0, length, 8)]
        return b"".join(word.to_bytes(8, "little") for word in words)[:length]

    def drawing(data):
        left = iter(data)
        return lambda length: bytes(next(left) for _ in range(length))

    makes_keys, coins = design.name.startswith("ml-kem"), design.draws[0] * design.draws[1]
    pk, sk = kem.keypair(drawing(pattern(64))) if makes_keys else (pattern(sizes.pk), None)
    ct, ss = kem.encaps(pk, drawing(pattern(coins)))
    checksum = 0
    for field in pk if makes_keys else b"", ct, ss, kem.decaps(sk or pattern(sizes.sk), ct):
        for at in range(0, len(field), 8):
            checksum = (checksum * 1099511628211 + int.from_bytes(field[at : at + 8], "little")) % 2**64
    lengths = ", ".join(f"16'd{length}" for length in (*sizes[:3], coins))
    return f"{{16'h{design.set_id:04x}, {lengths}, 64'h{checksum:016x}}}"


@pytest.mark.parametrize("design", EVERY_DESIGN)
def test_the_benchs_answers_are_the_models(design):
    assert answer(design) in (BENCH / "kf_testbench.sv").read_text()


def fusesoc(folder, *arguments, status=0):
    need("verilator", "g++", "make")
    command = sys.executable, "-m", "fusesoc.main", "--cores-root", ".", "run", *arguments
    return run(*command, cwd=folder, status=status).stdout


def test_fusesoc_simulates_all_of_ml_kem_across_clocks(tmp_path):
    kemforge("export", "ml-kem-*", "--rtl", "-o", tmp_path)
    assert (tmp_path / "kemforge/accel.h").exists()
    printed = fusesoc(tmp_path, "--target", "sim", "kemforge")
    assert printed.count("gives the known answer") == 3
    (program,) = tmp_path.glob("build/*/sim*/Vkf_testbench")
    for seed, (bus, core) in enumerate(PERIODS, 1):
        # Random state breaks the RTL's assertions before the reset arrives, so that run has only the bench's checks.
        for power_up in [], ["+verilator+rand+reset+2", f"+verilator+seed+{seed}", "+verilator+noassert"]:
            assert "PASS" in run(program, f"+bus_ps={bus}", f"+core_ps={core}", *power_up).stdout


@pytest.mark.long
@pytest.mark.parametrize("name", ["ml-kem-512", "lightsaber", "r5nd-1cca-0d"])
def test_fusesoc_lints_and_simulates_any_top_on_one_clock(tmp_path, name):
    kemforge("export", "saber", name, "--rtl", "-o", tmp_path)
    options = "kemforge", f"--KF_TOP=kf_{name.replace('-', '_')}", "--TWO_CLOCKS=0"
    fusesoc(tmp_path, "--target", "lint", *options)
    assert fusesoc(tmp_path, "--target", "sim", *options).count("gives the known answer") == 1


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [([], "name a scheme"), (["x-wing"], "no accelerator for x-wing"), (["saber", "--arduino"], "Arduino")],
)
def test_a_bad_request_writes_nothing(tmp_path, arguments, complaint):
    assert complaint in kemforge("export", *arguments, "--rtl", "-o", tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_exporting_again_keeps_the_rtl_and_its_top(tmp_path):
    kemforge("export", "saber", "ml-kem-512", "--rtl", "-o", tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert {tmp_path / name for name in (tmp_path / "rtl.f").read_text().split()} == {*tmp_path.glob("rtl/*")}
    kemforge("export", "-o", tmp_path)
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def cases():
    """C initialisers: for each ML-KEM set, a seed, coins and what the model makes of them."""
    for size in 512, 768, 1024:
        kem, random = MODELS[f"ml-kem-{size}"], Random(size).randbytes
        seed, pk, sk = make_keys(kem, random)
        fields = seed, pk, sk, *encapsulate(kem, pk, random)
        strings = ", ".join("{" + ",".join(map(str, field)) + "}" for field in fields)
        yield f"{{KF_ACCEL_ML_KEM_{size}, {strings}}},\n"


@pytest.mark.long
def test_a_risc_v_core_runs_the_driver_on_interrupts(tmp_path):
    """PicoRV32 with the exported RTL on its bus, on a clock of its own."""
    need("verilator", "g++", "make", "riscv64-unknown-elf-gcc")
    import pythondata_cpu_picorv32

    soc, out = Path(__file__).with_name("soc"), tmp_path / "export"
    kemforge("export", "ml-kem-*", "--rtl", "--core", "rv32imc", "-o", out)
    (out / "cases.inc").write_text("".join(cases()))
    sources = [*out.glob("src/driver/*.c"), *out.glob("src/common/*.c"), soc / "firmware.c"]
    flags = ["-march=rv32imc", "-mabi=ilp32", "-O2", "-Wall", "-Wextra", "-Werror", "-ffunction-sections"]
    link = ["--specs=picolibc.specs", "-nostartfiles", f"-T{soc / 'memory.ld'}", "-Wl,--gc-sections"]
    run("riscv64-unknown-elf-gcc", *flags, *link, "-I.", *sources, "-o", "firmware.elf", cwd=out)
    run("riscv64-unknown-elf-objcopy", "-O", "verilog", "firmware.elf", "firmware.hex", cwd=out)
    core = Path(pythondata_cpu_picorv32.data_location, "picorv32.v")
    options = ["--binary", "--assert", "--timescale", "1ps/1ps", "--unroll-count", "30", "--output-split", "0"]
    run("verilator", *options, "-Wno-fatal", "--top-module", "soc", "-F", "rtl.f", core, soc / "soc.sv", cwd=out)
    for bus, accelerator in PERIODS[2:4]:
        assert "PASS" in run(out / "obj_dir/Vsoc", f"+bus_ps={bus}", f"+core_ps={accelerator}", cwd=out).stdout
