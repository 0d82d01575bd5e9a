"""The assessment of leakage, with its controls, and masked ML-KEM under it."""

import json
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from support import kemforge, toolchain
from support.ml_kem import long
from support.snippets import assemble

from kemforge.audit.masked import BUDGET, Subject
from kemforge.audit.power import Batch, Experiment, assess, function_experiment
from kemforge.catalogue import find_scheme
from kemforge.catalogue.cores import M4
from kemforge.measure.masked import build_masked
from kemforge.sim import Fault, Image
from kemforge.sim.bridge import library
from kemforge.sim.lockstep import Lockstep

# Each takes two shares at r0, and four public bytes at r1. CLEAR passes those through every part of the core.
CLEAR = "str r1, [r1]; ldr r12, [r1]; orr r12, r1, r1, lsl #1"
BOTH = f"ldr r2, [r0]; {CLEAR}; ldr r3, [r0, #4]; {CLEAR}"
PLANTS = {
    "the weight of a value": f"{BOTH}; eor r12, r2, r3; tst r2, r2; tst r12, r2",
    "the first operand's latch": f"{BOTH}; tst r2, r1; tst r3, r1",
    "the second operand's latch": f"{BOTH}; tst r1, r2; tst r1, r3",
    "the third operand's latch": f"{BOTH}; mla r12, r2, r1, r2; {CLEAR}; mla r12, r3, r1, r3",
    "the distance between operands": f"{BOTH}; umull r12, r2, r2, r3",
    "the shifter's output": f"{BOTH}; tst r1, r2, ror #8; tst r1, r1; tst r1, r3, ror #8",
    "the result bus": f"{BOTH}; mvn r12, r2; tst r1, r1; mvn r3, r3",
    "the load bus": "ldr r2, [r0]; str r1, [r1]; add r12, r1, r1; ldr r3, [r0, #4]",
    "the store bus": f"{BOTH}; str r2, [r0]; ldr r12, [r1]; str r3, [r0, #4]",
    "the memory bus": f"ldr r3, [r0, #4]; {CLEAR}; ldr r2, [r0]; add r12, r1, r1; str r3, [r0, #4]",
    "an overwritten register": f"ldr r2, [r0]; {CLEAR}; ldr r3, [r0, #4]; {CLEAR}; mov r2, r3",
    "overwritten memory": f"ldr r2, [r0]; {CLEAR}; str r2, [r0, #4]",
}
OTHERS = {
    "apart": BOTH,
    "whole_word": f"ldrb r2, [r0]; {CLEAR}; ldrb r3, [r0, #3]; ldrb r2, [r0, #5]",
    "branches": "ldr r2, [r0]; cmp r2, #0; bmi 1f; nop; 1:",
}
NAMES = {element: f"plant{n}" for n, element in enumerate(PLANTS)}


@cache
def snippets():
    return assemble({NAMES[element]: body for element, body in PLANTS.items()} | OTHERS)


def leaks(function):
    experiment = function_experiment(function, ["shared:4", "out:4"])
    return assess(Lockstep(Image(snippets()), M4), experiment, 1024, 1000).leaks


@pytest.mark.parametrize("element", PLANTS)
def test_a_planted_leak_of_each_kind_is_found_and_named(element):
    assert element in {leak.element for leak in leaks(NAMES[element])}


def test_shares_that_are_kept_apart_pass_but_not_if_a_byte_brings_its_word():
    assert not leaks("apart")
    assert [leak.instruction for leak in leaks("whole_word")] == ["ldrb r2, [r0, #5]"]


def test_a_path_that_depends_on_a_share_is_refused():
    with pytest.raises(Fault, match="path that depends"):
        leaks("branches")


def test_the_command_takes_a_users_function_and_draws_its_curve(tmp_path):
    command = "audit", "--power", "--elf", snippets(), "--arg", "shared:4", "--arg", "out:4", "--function"
    done = kemforge(*command, NAMES["the load bus"], "--plot", tmp_path / "t.png", status=1)
    assert "the load bus" in done.stdout and "ldr r3, [r0, #4]" in done.stdout and "%" in done.stderr
    assert (tmp_path / "t.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(kemforge(*command, "apart", "--traces", "300", "--json").stdout)[0]["traces"] == 512
    assert "not for cortex-m7" in kemforge("audit", "ml-kem-768", "--power", "--core", "cortex-m7", status=2).stderr
    assert "only ML-KEM" in kemforge("audit", "saber", "--faults", status=2).stderr


@cache
def image(name="ml-kem-512", core="cortex-m4", cc="gcc", cflags="-O2"):
    return build_masked(find_scheme(name), toolchain(core, cc, cflags))


def subject(name="ml-kem-512", core="cortex-m4", *build):
    return Subject(find_scheme(name), Lockstep(image(name, core, *build), toolchain(core).core))


def test_zero_masks_fail_and_equal_classes_pass():
    """Without its generator, the library takes masks from memory that it has wiped."""
    machine = Lockstep(image(), M4)
    machine.replace("kf_masked_chacha", lambda: None)
    unmasked = Subject(find_scheme("ml-kem-512"), machine)
    message = next(each for each in unmasked.experiments() if each.name == "message")
    result = assess(machine, message, 256, BUDGET)
    assert len(result.leaks) > 100 and any(leak.source for leak in result.leaks)

    def equal(batch):
        batch.classes = lambda fixed, varied: varied
        return message.arguments(batch)

    assert not assess(machine, replace(message, arguments=equal), 256, BUDGET).leaks


def test_a_slice_of_the_assessment():
    masked = subject()
    verdict = next(each for each in masked.experiments() if each.name == "verdict")
    assert assess(masked.machine, verdict, 256, BUDGET).leaks == []


@pytest.mark.parametrize(
    ("name", "core", "cc", "cflags", "traces"),
    [
        *(long("ml-kem-768", "cortex-m4", *build, 5000) for build in product(("gcc", "clang"), ("-Os", "-O2"))),
        long("ml-kem-512", "cortex-m33", "gcc", "-O3 -DKF_USE_FPU -mfloat-abi=hard -mfpu=fpv5-sp-d16", 1000),
        long("ml-kem-1024", "cortex-m33", "clang", "-O0", 1000),
    ],
)
def test_whole_calls_do_not_leak(name, core, cc, cflags, traces):
    masked = subject(name, core, cc, cflags)
    for experiment in masked.experiments():
        assert assess(masked.machine, experiment, traces, BUDGET).leaks == [], experiment.name


def every_case(bits):
    """Rows that hold every value of so many bits between them, as words of all zeros or all ones, 256 at a time."""
    cases = np.arange(max(1 << bits, library().HALF))[:, None] >> np.arange(bits) & 1
    return (cases * 0xFFFF_FFFF).astype("<u4").reshape(-1, library().HALF, bits)


def exact_sums(function, secret_bits, mask_bits, arguments):
    """For each secret, the sum at every point of the traces over all masks. They must not differ at all."""
    machine, sums = Lockstep(image(), M4), []
    for secret in product((0, 0xFFFF_FFFF), repeat=secret_bits):
        [masks] = every_case(mask_bits)
        rows = np.resize(masks, (library().TRACES, mask_bits))
        assess(
            machine,
            Experiment(function, function, lambda _, s=secret, m=rows: arguments(np.array(s, "<u4"), m)),
            1,
            10**5,
        )
        sums.append(machine.samples["sums"][:, 0].copy())
    return sums


def words(*columns, size=0):
    """Rows of bytes from columns of words. Those that are the same in every trace count as public."""
    rows = np.stack(np.broadcast_arrays(*columns), axis=1).astype("<u4").view(np.uint8)
    return np.pad(rows, ((0, 0), (0, max(size - rows.shape[1], 0))))


def sharing(secret, masks):
    return [side for n, x in enumerate(secret) for side in (masks[:, n], masks[:, n] ^ x)]


def test_chi_is_exact_from_its_bytes():
    """One half row, whose five secrets and six masks are 2^11 cases in each lane."""

    def arguments(secret, masks):
        state = [0] * 201
        for x in range(5):
            state[100 + 4 * x : 102 + 4 * x] = sharing(secret, masks)[2 * x : 2 * x + 2]
        return [words(*state[:200], masks[:, 5]), 0]

    first, *others = exact_sums("kf_masked_chi_iota", 5, 6, arguments)
    assert all(np.array_equal(first, each) for each in others)


def test_the_and_and_the_selection_are_exact_from_their_bytes():
    def clearing(secret, masks):
        both = sharing(secret, masks)
        return [words(*both[:2]), words(*both[2:]), words(masks[:, 2]), 1]

    def selecting(secret, masks):
        key, other, keeps = (sharing(secret, masks)[n : n + 2] for n in (0, 2, 4))
        return [
            words(*key, size=64),
            words(*other, size=64),
            words(*keeps),
            words(masks[:, 3], *[masks[:, 4], masks[:, 5]] * 4),
        ]

    for function, bits, masks, arguments in (("and_not", 2, 3, clearing), ("select", 3, 6, selecting)):
        first, *others = exact_sums(f"kf_masked_{function}", bits, masks, arguments)
        assert all(np.array_equal(first, each) for each in others), function


def test_the_pilot_is_the_same_in_every_batch():
    first, second = (Batch(0, n).random(8) for n in range(2))
    assert (first[library().PILOT] == second[library().PILOT]).all() and (first[0] != second[0]).any()
