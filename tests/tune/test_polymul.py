"""Multipliers for q a power of two, run in the simulator against a product that is worked out here."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest
from support import machine, toolchain

from kemforge.build import Source
from kemforge.errors import CheckError, RequestError
from kemforge.generate._products import ALIGNED_M4
from kemforge.sim import InOut, Out
from kemforge.sim.taint import Secret, TaintMachine
from kemforge.tune import Plan, front, papers, polymul, search
from kemforge.tune.family import STAGES
from kemforge.tune.verify import verify

CORES = ["cortex-m4", "cortex-m3", "cortex-m0", "cortex-m0plus"]
RINGS = {"plain": None, "cyclic": [1], "negacyclic": [-1], "ntruprime": [1, 1]}


def expected(a, b, ring, q):
    """Long division by the ring's polynomial."""
    full, n = np.convolve(a, b).tolist(), len(a)
    wrap = [-1, *[0] * (n // 2 - 1), 1] if ring == "trinomial" else RINGS[ring]
    while wrap and len(full) > n:
        top = full.pop()
        for power, sign in enumerate(wrap):
            full[len(full) - n + power] += sign * top
    return [value % q for value in full]


def packed(polynomial):
    return np.asarray(polynomial).astype("<u2").tobytes()


def unpacked(data, q):
    return (np.frombuffer(data, "<u2").astype(int) % q).tolist()


def check(multiplier, cc="gcc"):
    """Bits above q are set too: the library's callers rely on their being ignored."""
    request = multiplier.request
    target = machine([Source("f.S", multiplier.assembly("f"))], ["f"], request.core, cc=cc)
    chance = np.random.default_rng(request.n)
    for a, b in (chance.integers(0, 1 << 16, (2, request.n)), np.full((2, request.n), request.q - 1)):
        run = target.call("f", Out(2 * request.results), packed(a), packed(b))
        assert unpacked(run.outputs[0], request.q) == expected(a, b, request.ring, request.q), multiplier.plan
    assert (run.cycles, run.stack, run.straddler_runs) == (multiplier.cost.cycles, multiplier.cost.stack, 0)
    assert multiplier.cost.flash - 4 < target.image.flash_bytes <= multiplier.cost.flash
    assert multiplier.cost.fits(request)
    return target


def random_request(seed, largest):
    """A ring, and a plan that suits it."""
    chance = random.Random(seed)
    ring, n = chance.choice([*RINGS, "plain"]), chance.randint(1, chance.choice([largest // 8, largest]))
    toeplitz = "cyclic" in ring and chance.random() < 0.7
    plan, bits = "schoolbook", 0
    for _ in range(chance.randint(n > 40, 2 + (n > 200))):
        method, cost = chance.choice([("karatsuba", 0)] * 3 + [("toom3", 1), ("toom4", 3), ("toom5", 3)])
        frugal = ["serial"] if toeplitz else ["inplace"] * 2 * (method == "karatsuba" and n > 60 and bits == 0)
        mode = chance.choice(["shared", "looped", *frugal])
        plan, bits = f"{method}[{mode},columns={chance.choice([1, 2, 3, 8])}]({plan})", bits + cost
    q = 1 << chance.choice([16 - bits, chance.randint(1, 16 - bits)])
    return n, q, ring, chance.choice([*CORES, "cortex-m4"]), f"toeplitz({plan})" if toeplitz else plan


@pytest.mark.parametrize("seed", [*range(40), *(pytest.param(s, marks=pytest.mark.long) for s in range(40, 110))])
def test_random_plans(seed):
    n, q, ring, core, plan = random_request(seed, 120 if seed < 40 else 700)
    check(polymul(n, q, ring, core, plan=plan))


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(s, marks=pytest.mark.long) for s in range(40, 70))])
def test_random_plans_on_risc_v(seed):
    n, q, ring, _, plan = random_request(seed, 120 if seed < 40 else 1500)
    multiplier = polymul(n, q, ring, ["hazard3", "rv32imc"][seed % 2], plan=plan)
    target, (a, b) = (
        machine([Source("f.S", multiplier.source("f"))], ["f"], multiplier.request.core),
        np.full((2, n), q - 1),
    )
    run = target.call("f", Out(2 * multiplier.request.results), packed(a), packed(b))
    assert unpacked(run.outputs[0], q) == expected(a, b, ring, q)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(10))
def test_random_searches(seed):
    chance = random.Random(seed)
    n = [2048, 2047, 1021][seed] if seed < 3 else chance.randint(33, 1200)
    budgets = chance.choice([None, 200 + 7 * n]), chance.choice([None, 3000, 12000])
    check(polymul(n, 1 << chance.randint(8, 16), list(RINGS)[seed % 4], CORES[seed % 3], None, *budgets))


def test_a_budget_of_stack_alone_finds_the_serial_plans():
    assert "serial" in str(polymul(96, 8192, "negacyclic", max_stack=360).plan)


def test_scratch_that_needs_more_pointers_than_there_are_registers():
    plan = "toeplitz(toom3[fused](karatsuba[fused](karatsuba[looped,columns=1](schoolbook))))"
    check(polymul(2003, 4096, "cyclic", plan=plan))


@pytest.mark.parametrize("core", CORES[:3])
@pytest.mark.parametrize("ring", RINGS)
def test_the_smallest_sizes(ring, core):
    for n in (1, 2, 3, 5):
        check(polymul(n, 65536, ring, core))


@pytest.mark.parametrize(
    ("n", "ring", "plan"),
    [
        (37, "plain", "karatsuba[fused](karatsuba[unrolled](schoolbook))"),
        (45, "cyclic", "toeplitz(toom3[fused](toom3[shared](schoolbook)))"),
        (64, "negacyclic", "toeplitz(karatsuba[fused](karatsuba[fused](karatsuba[looped](schoolbook))))"),
        (75, "plain", "karatsuba[inplace](karatsuba[inplace](karatsuba[inplace](schoolbook[tile=2])))"),
        (50, "plain", "karatsuba[inplace](toom3[shared](schoolbook))"),
        (36, "negacyclic", "toeplitz(schoolbook[tile=6])"),
        (29, "ntruprime", "schoolbook[tile=8]"),
        (19, "ntruprime", "horner"),
        (2, "trinomial", "horner"),
        (18, "trinomial", "horner"),
        (2, "trinomial", "schoolbook"),
        (38, "trinomial", "karatsuba(schoolbook)"),
        (9, "negacyclic", "horner[columns=4]"),
    ],
)
def test_each_kind_of_level_builds_with_clang_and_depends_on_no_secret(n, ring, plan):
    multiplier = polymul(n, 16384, ring, plan=plan)
    image = check(multiplier, cc="clang").image
    watched = TaintMachine(image.path, multiplier.request.core)
    watched.call("f", Out(2 * multiplier.request.results), Secret(bytes(2 * n)), Secret(bytes(2 * n)))
    assert watched.sightings == []


@pytest.mark.parametrize(("ring", "core"), list(zip(RINGS, CORES[::-1], strict=True)))
def test_stages_apart_sum_different_products(ring, core):
    n, q = 43, 8192
    multiplier = polymul(n, q, ring, core, terms=3)
    target = machine([Source("f.S", multiplier.source("f"))], [f"f_{stage}" for stage in STAGES], core)
    sizes, pairs = multiplier.sizes, np.random.default_rng(1).integers(0, q, (3, 2, n))
    total = Out(sizes.product)
    for (a, b), stage in zip(pairs, ("f_pointwise", "f_accumulate", "f_accumulate"), strict=True):
        left = target.call("f_evaluate_a", Out(sizes.a), packed(a)).outputs[0]
        right = target.call("f_evaluate_b", Out(sizes.b), packed(b)).outputs[0]
        total = InOut(target.call(stage, total, left, right).outputs[0])
    got = target.call("f_interpolate", Out(2 * multiplier.request.results), total).outputs[0]
    assert unpacked(got, q) == (np.sum([expected(a, b, ring, q) for a, b in pairs], axis=0) % q).tolist()


@pytest.mark.parametrize("core", ["cortex-m33", "cortex-m7", "cortex-m23"])
def test_newer_cores_get_code_that_passes_the_check(core):
    for multiplier in (
        polymul(21, 8192, "cyclic", core, plan="toeplitz(karatsuba[looped,columns=1](schoolbook))"),
        polymul(16, 97, "negacyclic", core, 2, plan="ntt[leaf=2,lanes=16,lift=0,merge=4,unroll=1]"),
    ):
        assert f"Core:    {core}" in multiplier.source()


def test_a_core_that_traps_on_unaligned_words_gets_none():
    """An odd n puts half of the matrix's diagonals across words."""
    plan = "toeplitz(toom4[serial,columns=1](schoolbook[tile=16]))"
    check(polymul(101, 8192, "cyclic", ALIGNED_M4, plan=plan))
    usual = polymul(101, 8192, "cyclic", plan=plan)
    with pytest.raises(CheckError, match="unaligned"):
        verify(usual.assembly("f"), "f", replace(usual.request, core=ALIGNED_M4), usual.cost)


def test_a_chosen_plan_can_be_forced():
    chosen = polymul(70, 2048, "cyclic", max_flash=2500)
    assert polymul(70, 2048, "cyclic", plan=str(chosen.plan)).assembly() == chosen.assembly()


def test_less_budget_is_never_faster():
    cycles = [polymul(96, 8192, max_stack=stack, max_flash=2500).cost.cycles for stack in (2000, 400, 120)]
    assert cycles == sorted(set(cycles))


def test_the_front_is_a_front_and_its_static_cycles_are_near_the_truth():
    found = front(96, 8192)
    assert not any(x.covers(y) for i, (_, x) in enumerate(found) for j, (_, y) in enumerate(found) if i != j)
    for plan, cost in found[:4]:
        assert polymul(96, 8192, plan=plan).cost.cycles == pytest.approx(cost.cycles, rel=0.02)


@pytest.mark.parametrize("request_", [(40, 256, "plain"), (40, 256, "cyclic"), (7, 256, "plain")])
def test_a_refusal_names_a_budget_that_works(request_):
    with pytest.raises(RequestError, match="nothing fits") as refusal:
        polymul(*request_, max_flash=10)
    stack, flash = re.search(r"--max-stack (\d+) --max-flash (\d+)", str(refusal.value)).groups()
    check(polymul(*request_, max_stack=int(stack), max_flash=int(flash)))


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda text: text.replace("smladx", "smlad", 1), "wrong product"),
        (lambda text: re.sub(r"(strh.*\[r\d+, #)28\]", r"\g<1>30]", text), "not its own"),
    ],
)
def test_the_check_catches_bad_code(spoil, complaint):
    good = polymul(8, 256)
    with pytest.raises(CheckError, match=complaint):
        verify(spoil(good.assembly("f")), "f", good.request, good.cost)


def test_the_check_catches_a_false_cost():
    good = polymul(8, 256)
    with pytest.raises(CheckError, match="takes"):
        verify(good.assembly("f"), "f", good.request, replace(good.cost, stack=0))


def test_plans_read_in_any_case_and_spacing():
    assert str(Plan.parse(" Toom4 [ Shared, columns=2 ]\r\n( SCHOOLBOOK )")) == "toom4[shared,columns=2](schoolbook)"


@pytest.mark.parametrize(
    ("plan", "advice"),
    [
        ("", "malformed"),
        ("toom4(schoolbook", "malformed"),
        ("toom4()", "malformed"),
        ("toom4", r"write toom4\(schoolbook\)"),
        ("fft(schoolbook)", "choose from"),
        ("karatsuba(ntt)", "choose from"),
        ("schoolbook(schoolbook)", "innermost"),
        ("karatsuba(" * 5000 + "schoolbook" + ")" * 5000, "too deeply"),
        ("toom4(toom3(schoolbook))", "spends 4 bits"),
        ("toeplitz(schoolbook)", "--ring plain"),
        ("toom3[quick](schoolbook)", "its options are"),
        ("toom3[columns=0](schoolbook)", "from 1 to 64"),
        ("toom3[shared=1](schoolbook)", "no number"),
        ("toom3[shared,looped](schoolbook)", "fewer options"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_plan_is_refused_with_advice(plan, advice):
    with pytest.raises(RequestError, match=advice):
        polymul(64, 8192, plan=plan)


def manual_rows():
    """The rows of the manual's tables that give a request and its three figures."""
    fields = []
    for row in MANUAL:
        if row[:2] == ["n", "q"]:
            fields = [heading.lower().replace(" ", "_") for heading in row]
        elif not row:
            fields = []
        elif fields and row[0].isdigit():
            cells = {
                field: int(cell) if cell.isdigit() else cell for field, cell in zip(fields, row, strict=True) if cell
            }
            request = papers.Product(**{field: cells[field] for field in papers.Product._fields if field in cells})
            name = "-".join(str(value or "") for value in request)
            yield pytest.param(request, cells["cycles"], marks=pytest.mark.long if request.n > 48 else (), id=name)


MANUAL = [
    [cell.strip().replace(",", "") for cell in line.split("|")[1:-1]] for line in papers.PAGE.read_text().splitlines()
]


@pytest.mark.parametrize(("product", "cycles"), list(manual_rows()))
def test_the_manual_is_true(product, cycles):
    multiplier = polymul(*product)
    assert multiplier.cost.cycles == pytest.approx(cycles, rel=0.005), "run python -m kemforge.tune.papers"
    estimates = {candidate.plan: candidate.cost.cycles for candidate in search.candidates(multiplier.request)}
    assert estimates[multiplier.plan] == pytest.approx(multiplier.fpu_cycles or cycles, rel=0.025, abs=16)


@pytest.mark.parametrize("q", [3329, 7681])
def test_the_manual_has_the_cycles_of_the_librarys_transforms(q):
    toolchain()
    [row] = [row for row in MANUAL if row[:1] == [str(q)]]
    assert papers.library_transforms(q) == pytest.approx([int(row[1]), int(row[3])], rel=0.005)


@pytest.mark.parametrize(("ring", "wrap"), [("cyclic", 1), ("negacyclic", 0xFFFFFFFF)])
def test_the_portable_twin(ring, wrap):
    portable = machine(["ring/mul.h"], ["kf_ring_mul"], "cortex-m0")
    for n in (1, 2, 3, 4, 5, 31):
        a, b = np.random.default_rng(n).integers(0, 1 << 16, (2, n))
        run = portable.call("kf_ring_mul", Out(2 * n), packed(a), packed(b), n, wrap)
        assert unpacked(run.outputs[0], 1 << 16) == expected(a, b, ring, 1 << 16)
