"""The library on RV32: every scheme, each compiler, the choice of kernels, and ML-KEM's limits."""

import json
import re

import pytest
from support import kem, kemforge, need, toolchain
from support.cases import case, one_of_each_family
from support.riscv import CORES, EVERYTHING

from kemforge import kat
from kemforge.catalogue import SCHEMES, find_scheme
from kemforge.catalogue.answers import known_digests
from kemforge.errors import RequestError
from kemforge.files import LIBRARY

ML_KEM = find_scheme("ml-kem-768")


def check_known_answer(scheme, core, profile, offset=0, **options):
    built = kem(scheme, core, profile, **options)
    assert kat.digest([built.exchange(kat.seeds(1)[0], offset=offset).case]) == known_digests(scheme)[1]
    return built


def _schemes():
    """Each set takes one core and profile. Of FrodoKEM's, which are slow to simulate, one stands for all."""
    for n, scheme in enumerate(s for s in SCHEMES if s.family != "frodo" or s.name == "frodokem-640-shake"):
        quick = scheme in one_of_each_family() and scheme.family in ("saber", "round5")
        core = "rv32imc" if scheme.family == "frodo" else CORES[n % 2]
        yield case(scheme, core, ("speed", "small")[n // 2 % 2], long=not quick)


@pytest.mark.parametrize(("scheme", "core", "profile"), list(_schemes()))
def test_known_answer_at_odd_addresses(scheme, core, profile):
    check_known_answer(scheme, core, profile, offset=1)


@pytest.mark.parametrize(
    ("core", "cc", "cflags"),
    [
        case("hazard3", "zig", f"-Os {EVERYTHING}", long=False),
        case("hazard3", "gcc", "-O2 -march=rv32imac_zicsr_zifencei_zba_zbb_zbs_zbkb", long=True),  # the Pico SDK's
        case("rv32imc", "gcc", "-Os -march=rv32im -flto", long=True),
        case("rv32imc", "gcc", "-O2 -fPIC", long=True),
        case("hazard3", "gcc", "-O2 -fno-omit-frame-pointer", long=False),  # GCC would store below sp
        case("rv32imc", "gcc", "-Og -fno-omit-frame-pointer", long=True),
        case("rv32imc", "gcc", "-O0 -fno-omit-frame-pointer", long=True),
        case("hazard3", "clang", "-O2 -fno-omit-frame-pointer", long=True),
        case("rv32imc", "clang", "-Os -flto -mno-relax", long=True),
    ],
)
def test_compilers_and_flags(core, cc, cflags):
    built = check_known_answer(ML_KEM, core, "speed", cc=cc, cflags=cflags)
    assert "kf_mod3329_forward_roots" in built.machine.image.symbols


@pytest.mark.parametrize(
    ("core", "profile", "cycles", "stack", "flash"),
    [
        ("hazard3", "speed", (465_000, 493_000, 537_000), 5120, 20480),
        ("rv32imc", "speed", (607_000, 639_000, 685_000), 5120, 22528),
        ("rv32imc", "small", (700_000, 753_000, 824_000), 2752, 15360),
    ],
)
def test_ml_kem_keeps_its_limits(core, profile, cycles, stack, flash):
    need("riscv64-unknown-elf-gcc")
    (result,) = json.loads(kemforge("bench", ML_KEM.name, "--core", core, "--profile", profile, "--json").stdout)
    for operation, limit in zip(("keypair", "encaps", "decaps"), cycles, strict=True):
        assert result[operation]["cycles"] <= limit
        assert result[operation]["stack"] <= stack
    assert result["flash"] <= flash


@pytest.mark.parametrize(
    ("flags", "folder"),
    [
        ("-march=rv32imac_zba_zbb_zbkb", "rv32im_zb"),
        ("-march=rv32imc_zba_zbb", "rv32im"),
        ("-march=rv32im", "rv32im"),
        ("-march=rv32ic", None),
        ("-march=rv32emc -mabi=ilp32e", None),
        ("-march=rv64imac -mabi=lp64", None),
    ],
)
def test_the_compiler_s_macros_choose_the_kernels(flags, folder, tmp_path):
    tools = toolchain("rv32imc")
    chosen = {
        source.parents[1].name
        for source in LIBRARY.glob("arch/rv32*/keccak/lanes.S")
        if "kf_keccak_absorb"
        in tools.compile_to(tmp_path / "out", source, ["-E", f"-I{LIBRARY}/include", *flags.split()]).read_text()
    }
    assert chosen == {folder} - {None}


def test_kernels_leave_gp_and_tp_alone_and_name_no_absolute_address():
    sources = sorted(LIBRARY.glob("arch/rv32*/**/*.S"))
    assert sources
    assert not [source for source in sources if re.search(r"\b[gt]p\b|%hi|%lo|\bla\b", source.read_text())]


@pytest.mark.parametrize(
    ("core", "flag", "advice"),
    [
        ("rv32imc", "-march=rv32imac_zba_zbb_zbkb", "give --core hazard3"),
        ("hazard3", "-march=rv32imac", "give --core rv32imc"),
        ("rv32imc", "-march=rv32imafc", "leave the flag out"),
        ("rv32imc", "-mcpu=cortex-m4", "give --core cortex-m4"),
    ],
)
def test_flags_may_not_contradict_the_core(core, flag, advice):
    with pytest.raises(RequestError, match=advice):
        toolchain(core, "zig", flag)
