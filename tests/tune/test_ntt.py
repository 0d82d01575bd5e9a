"""The plans that compute modulo odd numbers, against integer convolution."""

import random
import re

import numpy as np
import pytest
from support import machine

from kemforge.asm import Feature, Function, Target, source
from kemforge.build import Source
from kemforge.catalogue import find_core
from kemforge.errors import RequestError
from kemforge.kernels.modular.field import WORD_LIMIT, Residue, scalar_field
from kemforge.kernels.modular.roots import centred
from kemforge.kernels.modular.wide import WIDE_PRIME_LIMIT, WideField
from kemforge.sim import InOut, Out
from kemforge.tune import front, polymul

CORES = ["cortex-m4", "cortex-m3", "cortex-m0", "rv32imc"]
FIXED_LONG_MULTIPLY = ["cortex-m4", "cortex-m7", "cortex-m33", "cortex-m55", "cortex-m85"]
RINGS = ["plain", "cyclic", "negacyclic", "ntruprime"]
ALL_RINGS = [*RINGS, "trinomial"]


def reference(a, b, q, ring):
    """By long division."""
    full = [int(c) for c in np.convolve(a, b)]
    n = len(a)
    while ring != "plain" and len(full) > n:
        top = full.pop()
        full[-n] += -top if ring in ("negacyclic", "trinomial") else top
        full[-n + n // 2] += top if ring == "trinomial" else 0
        full[-n + 1] += top if ring == "ntruprime" else 0
    return np.array(full) % q


def check(n, q, ring, core, small, plan=None, terms=None, **budgets):
    multiplier = polymul(n, q, ring, core, small, plan=plan, terms=terms, **budgets)
    text, sizes = multiplier.assembly("f"), multiplier.sizes
    assert core in FIXED_LONG_MULTIPLY or not re.search(r"\b[su](mull|mlal|div)", text)
    device = machine([Source("f.S", text)], re.findall(r"\.global (\w+)", text), core)

    width = 4 if q > 65536 or budgets.get("wide") else 2

    def packed(values):
        return (np.asarray(values) % 256**width).astype(f"<u{width}").tobytes()

    def call(name, *arguments):
        return device.call(name, *arguments).outputs[0]

    chance, ends = np.random.default_rng(n), (-small, small) if small else (q // 2, q - 1)
    operands = [(np.full(n, a), np.full(n, b)) for a in (q - 1, q // 2) for b in ends]
    operands += [
        (chance.integers(0, q, n), b) for b in (chance.choice(ends, n), chance.integers(ends[0], ends[1] + 1, n))
    ]
    operands.append((np.where(np.arange(n) < n // 2, q - 1, 0), np.where(np.arange(n) < n // 2, *ends)))
    for a, b in operands:
        want = reference(a, b, q, ring) * (terms or 1) % q
        if sizes:
            ea, eb = call("f_evaluate_a", Out(sizes.a), packed(a)), call("f_evaluate_b", Out(sizes.b), packed(b))
            total = call("f_pointwise", Out(sizes.product), ea, eb)
            for _ in range(terms - 1):
                total = call("f_accumulate", InOut(total), ea, eb)
            result = call("f_interpolate", Out(width * len(want)), InOut(total))
        else:
            result = call("f", Out(width * len(want)), packed(a), packed(b))
        got = np.frombuffer(result, f"<u{width}").astype(np.int64)
        assert np.array_equal(got if q % 2 else got % q, want), multiplier.plan
    return multiplier


@pytest.mark.parametrize(
    "seed", [seed if seed < 24 else pytest.param(seed, marks=pytest.mark.long) for seed in range(100)]
)
def test_random_requests(seed):
    pick = random.Random(seed)
    n = pick.choice([pick.randint(1, 12), pick.randint(1, 150), pick.choice([2, 6, 16, 48, 64, 128])])
    q = pick.choice([3, 9, 257, 3329, 18433, 32257, 32767, pick.randrange(3, 2**15, 2), 2 ** pick.randint(1, 16)])
    small = pick.choice([1, 2, pick.randint(1, 300), max(q // 2 - 1, 1), 32767, 5 if q % 2 else None])
    terms = pick.choice([None, None, 1, 3, 20])
    style = f"merge={pick.choice([2, 4, 8])},unroll={pick.randint(1, 3)},lean={0 if terms else pick.randint(0, 2)}"
    check(n, q, pick.choice(RINGS), CORES[seed % 4], small, f"ntt[{style}]", terms)


@pytest.mark.parametrize(
    "seed", [seed if seed < 12 else pytest.param(seed, marks=pytest.mark.long) for seed in range(200)]
)
def test_random_requests_with_a_large_modulus_or_a_trinomial(seed):
    pick = random.Random(seed)
    ring = pick.choice([*ALL_RINGS, "trinomial"])
    n = pick.choice([2 * pick.randint(1, 6), 2 * pick.randint(1, 40), pick.choice([2, 6, 12, 16, 24, 36, 64])])
    large = [
        32771,
        64513,
        65535,
        65537,
        8380417,
        2**24 - 3,
        pick.randrange(2**15 + 1, 2**24, 2),
        2 ** pick.randint(17, 24),
    ]
    q = pick.choice([*large, 3457, 32257, 8192])
    small = pick.choice([None, None, 1, pick.randint(1, 32767), q // 2])
    terms, wide = pick.choice([None, None, 3, 20]), pick.random() < 0.2
    style = f"merge={pick.choice([2, 4, 8])},unroll={pick.randint(1, 2)},lean={0 if terms else pick.randint(0, 2)}"
    check(n, q, ring, CORES[seed % len(CORES)], small, f"ntt[{style}]", terms, wide=wide)


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize(
    ("n", "q", "ring", "small", "options"),
    [
        (108, 4591, "ntruprime", 2, "length=216,leaf=4"),  # three layers of radix 3
        (72, 8192, "negacyclic", 3, "length=72,leaf=2"),  # radix 3 with twiddles
        (64, 3329, "negacyclic", 1664, "lift=0"),
        (33, 32767, "ntruprime", 32767, "lanes=16,lift=3"),
        (32, 8380417, "negacyclic", None, "length=32,lift=0"),
        (32, 64513, "negacyclic", None, "length=32,lift=0"),
        (48, 3457, "trinomial", 1, "lift=0"),
        (10, 2**24 - 1, "trinomial", None, "lanes=32"),
    ],
)
def test_each_kind_of_route(core, n, q, ring, small, options):
    check(n, q, ring, core, small, f"ntt[{options},unroll=1]")


@pytest.mark.long
@pytest.mark.parametrize("core", [*FIXED_LONG_MULTIPLY[1:], "cortex-m0plus", "cortex-m23", "hazard3"])
def test_a_large_modulus_and_a_trinomial_on_the_other_cores(core):
    check(32, 8380417, "negacyclic", core, None, "ntt[length=32,lift=0,unroll=1]")
    check(48, 3457, "trinomial", core, 1, "ntt[lift=0,unroll=1]")


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize("tile", [0, 3])
def test_schoolbook(core, tile):
    for ring, n, q, small in zip(RINGS, (7, 1, 10, 9), (4591, 3, 3, 32767), (1, 1, 32767, 32767), strict=True):
        check(n, q, ring, core, small, f"schoolbook_mod[tile={tile}]")
    check(10, 3457, "trinomial", core, None, f"schoolbook_mod[tile={tile}]", wide=bool(tile))
    check(6, 65535 if tile else 2**24 - 3, "trinomial", core, None, "schoolbook_mod[tile=0]")


@pytest.mark.long
@pytest.mark.parametrize("core", CORES)
def test_the_largest_request(core):
    check(2048, 32767, "ntruprime", core, 32767, "ntt[unroll=1]")


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize("p", [3, 257, 3329, 12289, 21841, 32767])
def test_residues_are_exact_up_to_the_bounds(core, p):
    """Random operands come nowhere near the bounds on which the transforms rest, so go to them directly."""
    f = Function("f", Target(find_core(core)))
    k, words, w = scalar_field(f.target.isa)(f, p), f.argument(), p // 3 + 1
    near = (
        WORD_LIMIT
        if f.target.has(Feature.DSP)
        else min(max(k.capacity(p), 0) // max(abs(centred(w << 32, p)), 1), WORD_LIMIT)
    )
    with f.loop(4000):
        f.store(k.canonical(Residue(f.load(words), WORD_LIMIT)), words, step=4)
        f.store(k.combine([(Residue(f.load(words), near), (w,))]).reg if near else f.const(0), words, step=4)
    routine = f.finish()

    def probes(bound):
        edge = np.maximum(bound - np.arange(1500), 0)
        return np.concatenate([edge, -edge, np.random.default_rng(p).integers(-bound, bound + 1, 1000)])

    inputs = np.stack([probes(WORD_LIMIT), probes(near)], axis=1)
    device = machine(
        [Source("f.S", source(lambda _: [routine], find_core("cortex-m3" if "cortex" in core else core)))], ["f"], core
    )
    got = np.frombuffer(device.call("f", InOut(inputs.astype("<i4").tobytes())).outputs[0], "<i4").reshape(-1, 2)
    assert np.array_equal(got[:, 0], inputs[:, 0] % p)
    assert np.array_equal(got[:, 1], (inputs[:, 1] * w + p // 2) % p - p // 2)


@pytest.mark.parametrize("core", CORES[1:])
@pytest.mark.parametrize("p", [32771, 8380417, WIDE_PRIME_LIMIT - 39])
def test_wide_residues_are_exact_for_any_word(core, p):
    f = Function("f", Target(find_core(core)))
    k, words, factors = WideField(f, p), f.argument(), [p // 3 + 1, p // 2, 2, p - 2, 12345]
    with f.loop(4000):
        x, y = (Residue(f.load(words, 4 * n), WORD_LIMIT) for n in (0, 1))
        f.store(k.combine([(x if n % 2 else y, (w,)) for n, w in enumerate(factors)]).reg, words, step=4)
        f.store(k.canonical(k.product(x, y)), words, step=4)
    routine, edge = f.finish(), WORD_LIMIT - np.arange(1000)
    x = np.concatenate([edge, -edge, np.random.default_rng(p).integers(-WORD_LIMIT, WORD_LIMIT, 2000)])
    inputs = np.stack([x, np.roll(x, 500)], axis=1)
    device = machine([Source("f.S", source(lambda _: [routine], find_core(core)))], ["f"], core)
    got = np.frombuffer(device.call("f", InOut(inputs.astype("<i4").tobytes())).outputs[0], "<i4").reshape(-1, 2)
    assert got.tolist() == [
        [centred(x * sum(factors[1::2]) + y * sum(factors[::2]), p), x * y * pow(2, -32, p) % p]
        for x, y in inputs.tolist()
    ]


def test_records():
    assert check(256, 8192, "negacyclic", "cortex-m4", 5, "ntt").fpu_cycles < 19_300
    assert check(761, 4591, "ntruprime", "cortex-m4", 1).fpu_cycles < 142_000
    assert check(256, 8380417, "negacyclic", "cortex-m4", None).cost.cycles <= 29_000
    assert check(768, 3457, "trinomial", "cortex-m4", 1).cost.cycles <= 70_000


def test_budgets_trade_cycles_for_room():
    request = (200, 4591, "ntruprime", "cortex-m4", 2)
    free = polymul(*request).cost
    lean = check(*request, max_stack=free.stack * 3 // 4)
    short = check(*request, max_flash=free.flash // 3)
    last = check(*request, max_stack=64, max_flash=400)
    assert [each.plan.method for each in (lean, short, last)] == ["ntt", "ntt", "schoolbook_mod"]
    assert max(lean.cost.cycles, short.cost.cycles) < 1.6 * free.cycles


@pytest.mark.parametrize("spare", [40, 80, 160])
def test_a_budget_that_only_just_holds_the_buffers_still_gets_a_transform(spare):
    assert polymul(128, 4591, "ntruprime", small=1, max_stack=1024 + 128 + spare).plan.method == "ntt"


def test_the_front_runs_from_the_fastest_to_the_smallest():
    plans = [plan for plan, _ in front(60, 3329, "cyclic", small=2)]
    assert (plans[0].method, plans[-1].method) == ("ntt", "schoolbook_mod")
    assert len(plans) > 4


@pytest.mark.parametrize(
    ("plan", "terms", "advice"),
    [
        ("ntt(schoolbook)", None, "no inner plan"),
        ("ntt[radix=4]", None, "it has length, leaf"),
        ("ntt[leaf=99]", None, "1 to 16"),
        ("ntt[lean]", None, "one value"),
        ("ntt[leaf=2,leaf=4]", None, "one value"),
        ("ntt[length=100]", None, r"try ntt\[length="),
        ("ntt[lift=0,leaf=1]", None, r"try ntt\[length="),
        ("ntt[lean=1]", 2, "use lean=0"),
        ("schoolbook_mod", 2, "whole products"),
        ("schoolbook_mod[tile=2]", None, "use tile=0"),
    ],
)
def test_a_plan_that_cannot_work_says_what_would(plan, terms, advice):
    with pytest.raises(RequestError, match=advice):
        polymul(100, 4591, "ntruprime", small=1, plan=plan, terms=terms)
