"""Each rule of docs/timing.md, against counts worked out by hand from its tables."""

from functools import cache

import pytest
from support.snippets import CORES, assemble

from kemforge.calibrate.probes import probes_for
from kemforge.catalogue import find_core
from kemforge.catalogue.parts import find_part, part_names
from kemforge.sim import InOut, Machine

# Instructions, and their cycles on M4, M3, M0 and M0+. r0 points to a buffer whose first word is 0.
CASES = {
    "arithmetic": ("adds r1, r2; muls r1, r2", 2, 2, 2, 2),
    "load": ("ldr r1, [r0]", 2, 2, 2, 2),
    "loads_pipeline": ("ldr r1, [r0]; ldr r2, [r0, #4]; ldr r3, [r0, #8]", 4, 4, 6, 6),
    "load_gives_address": ("ldr r1, [r0]; ldr r2, [r0, r1]", 4, 4, 4, 4),
    "load_after_store": ("str r1, [r0, #4]; ldr r2, [r0]", 4, 4, 4, 4),
    "indexed_store": ("str r1, [r0, r3]", 2, 2, 2, 2),
    "indexed_store_after_load": ("ldr r1, [r0]; str r1, [r0, r3]", 3, 3, 4, 4),
    "address_stall": ("adds r0, #4; ldr r1, [r0]", 4, 4, 3, 3),
    "lists": ("push {r4, r5, r6}; pop {r4, r5, r6}", 8, 8, 8, 8),
    "branch": ("b 1f; nop; 1: nop", 3, 3, 4, 3),
    "branch_not_taken": ("cmp r3, #0; bne 1f; nop; 1: nop", 4, 4, 4, 4),
    "call_and_return": ("mov r12, lr; bl 1f; b 2f; 1: bx lr; 2: mov lr, r12", 9, 9, 12, 9),
    "aligned_wide_target": ("b 1f; nop; 1: nop.w", 3, 3),
    "straddling_target": ("b 1f; nop; nop; 1: nop.w", 4, 4),
    "load_hides_nop": ("ldr r1, [r0]; nop.n", 2, 2),
    "straddlers_after_load": ("ldr r1, [r0]; eor.w r2, r2, r3; eor.w r2, r2, r3; eor.w r2, r2, r3", 6, 6),
    "straddlers_after_arithmetic": ("eors r1, r2; eor.w r2, r2, r3; eor.w r2, r2, r3; eor.w r2, r2, r3", 4, 4),
    "write_back_on_one_base": ("ldr r1, [r0], #4; ldr r2, [r0], #4", 4, 4),
    "write_back_on_two_bases": ("mov r3, r0; ldr r1, [r0], #4; ldr r2, [r3], #4", 4, 5),
    "write_back_stores": ("str r1, [r0], #4; str r2, [r0], #4", 3, 3),
    "store_after_load": ("ldr r1, [r0]; str r1, [r0, #4]", 3, 3),
    "it_folds": ("cmp r3, #0; ite eq; moveq r1, #1; movne r1, #2", 3, 3),
    "it_after_wide": ("cmp.w r3, #0; it eq; moveq r1, #1", 3, 3),
    "skipped_load": ("cmp r3, #0; it ne; ldrne r1, [r0]; ldr r2, [r0]", 4, 4),
    "written_back_base": ("ldr r1, [r0], #4; ldr r2, [r0]", 3, 3),
    "pair": ("ldrd r1, r2, [r0]", 3, 3),
    "unaligned": ("ldr r1, [r0, #1]; movs r2, #0; ldr r1, [r0, #2]; movs r2, #0; ldrh r1, [r0, #1]", 12, 12),
    "multiply_add": ("mla r1, r2, r3, r1", 1, 2),
    "multiply_long": ("umull r1, r2, r3, r3; smlal r1, r2, r3, r3", 2, 12),
    "divide": ("udiv r1, r2, r0", 7, 7),
    "table_branch": ("tbb [pc, r3]; .byte 2, 0; nop; nop", 5, 5),
    "fpu": ("vmov s0, r1; vmov r1, r2, s0, s1; vstr s0, [r0]; vldr d0, [r0]", 9),
}
RUNS = [(name, core, cycles) for name, (_, *row) in CASES.items() for core, cycles in zip(CORES, row, strict=False)]


@cache
def cases_on(core):
    return Machine(assemble({name: CASES[name][0] for name, on, _ in RUNS if on == core}, core), core)


@pytest.mark.parametrize(("name", "core", "cycles"), RUNS)
def test_cycles(name, core, cycles):
    for _ in range(2):  # the second call finds everything decoded
        assert cases_on(core).call(name, InOut(bytes(16))).cycles == cycles + 1  # the final `bx lr`


def test_straddling_runs_are_counted_once_each():
    bodies = {"short": "nop; nop.w; nop.w", "long": "nop" + "; nop.w" * 7, "aligned": "nop.w; " * 7}
    machine = Machine(assemble(bodies), "cortex-m4")
    assert [machine.call(name).straddler_runs for name in bodies] == [0, 1, 0]


def test_a_long_run_is_exact_across_its_pauses():
    machine = Machine(assemble({"f": "1: cmp r0, #0; it eq; moveq r1, r1; subs r0, #1; bne 1b"}), "cortex-m4")
    run = machine.call("f", 2_000_000)
    assert (run.instructions, run.cycles) == (5 * 2_000_000 + 1, 5 * 2_000_000)


# Code that is repeated, and the cycles of each repetition once the pipeline is full. r3 is 0.
STEADY = {
    "cortex-m33": {
        "eors r1, r2; eors r2, r1": 2,
        "eor r1, r2, r1, ror #3": 2,
        "ldr r1, [r0]; eors r2, r1": 3,
        "ldr r1, [r0]; eors r2, r3": 2,
        "ldr r1, [r0]; str r1, [r0, #4]": 2,
        "ldm r0, {r1, r2, r12}; eors r1, r2": 4,
        "ldm r0, {r1, r2, r12}; add r1, r12": 5,
        "mla r1, r2, r2, r1": 1,
        "mul r1, r1, r2": 2,
        "muls r1, r2; eors r2, r3": 3,
        "uadd16 r1, r1, r2": 2,
        "vmov r1, s0; eors r2, r1": 3,
        "cmp r3, #0; bne 1f; eors r1, r2; 1:": 2,
        "cmp r3, #0; it eq; addeq r1, r2, r2, ror #3; eors r2, r1": 4,
        "cmp r3, #0; it ne; addne r1, r2, r2, ror #3; eors r2, r1": 3,
    },
    "cortex-m7": {
        "eors r1, r3; eors r2, r3": 1,
        "eors r1, r2; eors r2, r1": 2,
        "eor r1, r1, r3, ror #3; eor r2, r2, r3, ror #3": 2,
        "eor r1, r2, r1, ror #3": 2,
        "add r1, r3; eors r2, r1": 1,
        "ldr r1, [r0]; ldr r2, [r0, #4]": 1,
        "ldr r1, [r0]; ldr r2, [r0, #8]": 2,
        "str r1, [r0]; str r2, [r0, #4]": 2,
        "ldm r0, {r1, r2, r12}": 2,
        "uadd16 r1, r1, r3; uadd16 r2, r2, r3": 2,
        "mla r1, r2, r2, r1": 1,
        "mul r1, r1, r2": 2,
        "mul r1, r3, r3; str r2, [r0]": 2,
        "strb r1, [r0]; strb r1, [r0, #4]": 4,
    },
    "cortex-m23": {"ldr r1, [r0]; muls r1, r2; movw r2, #9": 4},
    "cortex-m0plus.small-multiply": {"muls r1, r2": 32},
    "cortex-m4.coupled-ram": {"ldr r1, [r0]; str r1, [r0, #4]; eors r2, r3": 3},
}


@pytest.mark.parametrize("core", STEADY)
def test_steady_cycles(core):
    bodies = {f"f{n}_{k}": f".rept {k}; {code}; .endr" for n, code in enumerate(STEADY[core]) for k in (12, 20)}
    machine = Machine(assemble(bodies, core), core)
    cycles = [machine.call(name, InOut(bytes(16))).cycles for name in bodies]
    assert (
        dict(zip(STEADY[core], [(b - a) / 8 for a, b in zip(cycles[::2], cycles[1::2], strict=True)], strict=True))
        == STEADY[core]
    )


def test_cortex_m7_learns_its_branches_and_forgets_them_between_cold_calls():
    bodies = {"loop": "1: eors r1, r2; eors r2, r3; subs r0, #1; bne 1b"}
    machine = Machine(assemble(bodies, "cortex-m7"), "cortex-m7")
    cold, warm = (machine.call("loop", 100, warm=warm).cycles for warm in (False, True))
    assert cold - warm == 8  # the first turn; both pay for the last
    assert machine.call("loop", 100).cycles == cold
    assert machine.call("loop", 200).cycles == cold + 2 * 100


# A cold call and a warm one of all the probes that each target has. Change a figure only with the rule behind it.
PINNED = {
    "cortex-m0": (3933, 3933),
    "cortex-m0plus": (3797, 3797),
    "cortex-m23": (3797, 3797),
    "cortex-m3": (5862, 5862),
    "cortex-m4": (7177, 7177),
    "cortex-m33": (6429, 6429),
    "cortex-m7": (5052, 5052),
    "cortex-m55": (8128, 8128),
    "cortex-m85": (5881, 5881),
    "nrf52840": (7699, 7699),
    "rp2040": (10818, 3797),
    "rp2350": (25031, 6429),
    "stm32f030": (4230, 4230),
    "stm32f103": (7164, 7164),
    "stm32f407": (7288, 7283),
    "stm32f767": (5441, 5052),
    "stm32h743": (5615, 5052),
    "stm32u575": (6468, 6429),
}


@pytest.mark.parametrize("name", PINNED)
def test_each_model_keeps_its_cycles(name):
    assert pinned(name) == PINNED[name]


def pinned(name):
    target = find_part(name) if name in part_names() else find_core(name)
    core = getattr(target, "core", target)
    loop = ".balign 4; movs r7, #5; 2: mov r0, r12; mov r6, r12; .rept 9; {}; .endr; subs r7, #1; beq 3f; b 2b; 3:"
    body = "push {r4-r7}; mov r12, r0; ldr r5, =0x12345678; movs r5, #0; b 4f; .ltorg; 4: "
    body += "".join(loop.format(probe.code) for probe in probes_for(core).values()) + "pop {r4-r7}"
    machine = Machine(assemble({"f": body}, core), target)
    return tuple(machine.call("f", InOut(bytes(512)), warm=warm).cycles for warm in (False, True))
