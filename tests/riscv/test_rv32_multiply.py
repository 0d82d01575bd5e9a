"""RV32 with no multiplier, or with one that ends early: lib/common/multiply.h."""

import random
import re

import pytest
from support import kem, kemforge, machine, run, toolchain
from support.cases import case

from kemforge.build import Source, scheme_sources
from kemforge.catalogue import SCHEMES, find_scheme
from kemforge.errors import RequestError
from kemforge.measure.scheme import check_known_answer
from kemforge.sim import Out

ASKED = "-DKF_CONSTANT_TIME_MULTIPLY"
PRODUCTS = """#include "common/compiler.h"
void products(uint64_t out[4], const uint64_t in[2])
{
    const uint32_t a = (uint32_t)in[0], b = (uint32_t)in[1];
    out[0] = in[0] * in[1], out[1] = (uint64_t)a * b;
    out[2] = (uint64_t)((int64_t)(int32_t)a * (int32_t)b), out[3] = (uint64_t)((int64_t)(int32_t)a * (int64_t)b);
}
"""
# What the compiler may call in its own library. The divisions are of public lengths, which the audit checks.
HARMLESS = re.compile(r"kf_\w+|__(u?div|u?mod)si3")


@pytest.mark.parametrize(
    ("cc", "cflags"), [("gcc", f"-O2 {ASKED}"), ("gcc", "-Os -march=rv32i"), ("clang", "-O2 -march=rv32ic")]
)
def test_every_kind_of_product_is_right_and_takes_one_time(cc, cflags):
    built = machine(
        ["common/multiply.h", Source("products.c", PRODUCTS)], ["products"], "rv32imc", cc=cc, cflags=cflags
    )
    chance, cycles = random.Random(0), set()
    values = [0, 1, 2**31 - 1, 2**31, 2**32 - 1, 2**63, 2**64 - 1, *(chance.getrandbits(64) for _ in range(4))]
    for x in values:
        for y in values:
            a, b = x % 2**32, y % 2**32
            signed_a, signed_b = (a ^ 2**31) - 2**31, (b ^ 2**31) - 2**31
            done = built.call("products", Out(32), x.to_bytes(8, "little") + y.to_bytes(8, "little"))
            expected = [value % 2**64 for value in (x * y, a * b, signed_a * signed_b, signed_a * b)]
            assert list(memoryview(done.outputs[0]).cast("Q")) == expected
            cycles.add(done.cycles)
    assert len(cycles) == 1


@pytest.mark.parametrize(
    ("names", "cc", "cflags"),
    [
        case("x-wing", "gcc", "-Os -march=rv32ec -mabi=ilp32e"),
        case("x-wing", "gcc", f"-O1 {ASKED}", long=True),
        *(
            case("*", cc, cflags, long=True)
            for cc, cflags in (
                ("gcc", "-O2 -march=rv32i"),
                ("gcc", f"-Os {ASKED} -DKF_SMALL"),
                ("gcc", "-O0 -march=rv32ec -mabi=ilp32e"),
                ("clang", f"-Oz -march=rv32ic {ASKED}"),
            )
        ),
    ],
)
def test_no_multiplication_is_left_to_the_core_or_the_run_time_library(names, cc, cflags):
    tools = toolchain("rv32imc", cc, cflags)
    sources = scheme_sources(SCHEMES if names == "*" else [find_scheme(names)], None)
    objects = [tools.compile(source) for source in sources]
    called = re.findall(r" U (\w+)", run("riscv64-unknown-elf-nm", *objects).stdout)
    assert "kf_wipe" in called
    assert {name for name in called if not HARMLESS.fullmatch(name)} == set()
    assert not re.findall(r".*\tmul.*", run("riscv64-unknown-elf-objdump", "-d", *objects).stdout)


def test_the_known_answer_with_no_multiplier():
    scheme = find_scheme("ml-kem-512")
    check_known_answer(kem(scheme, "rv32imc", cflags="-O2 -march=rv32ic"), scheme)


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "cc", "cflags"),
    [
        ("ml-kem-512", "gcc", "-Os -march=rv32i"),
        ("ml-kem-512", "clang", "-O2 -march=rv32ic"),
        ("ml-kem-512", "gcc", f"-O2 {ASKED}"),
        ("ml-kem-512", "gcc", "-O2 -march=rv32ec -mabi=ilp32e"),
        ("lightsaber", "gcc", "-O2 -march=rv32i"),
    ],
)
def test_the_audit_finds_nothing(name, cc, cflags):
    toolchain("rv32imc", cc)
    assert "no findings" in kemforge("audit", name, "--core", "rv32imc", "--cc", cc, f"--cflags={cflags}").stdout


@pytest.mark.parametrize(
    ("core", "cc", "cflags", "advice"),
    [
        ("rv32imc", "gcc", "-O1 -march=rv32i -flto", "-fno-lto"),
        ("rv32imc", "clang", f"-O1 {ASKED}", "-march that has no multiplier"),
        ("cortex-m3", "gcc", f"-O1 {ASKED}", "is for RV32"),
    ],
)
def test_a_build_that_would_multiply_otherwise_is_refused(core, cc, cflags, advice):
    with pytest.raises(RequestError, match=advice):
        machine(["common/multiply.h", Source("products.c", PRODUCTS)], ["products"], core, cc=cc, cflags=cflags)
