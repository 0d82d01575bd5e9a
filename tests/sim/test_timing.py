"""Each rule of docs/timing.md, against counts worked out from its table."""

from functools import cache

import pytest
from support.snippets import CORES, assemble

from kemforge.sim import Fault, InOut, Machine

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
    "wide_target": ("b 1f; nop; 1: nop.w", 4, 4),
    "it_folds": ("cmp r3, #0; ite eq; moveq r1, #1; movne r1, #2", 3, 3),
    "it_after_wide": ("cmp.w r3, #0; it eq; moveq r1, #1", 3, 3),
    "skipped_load": ("cmp r3, #0; it ne; ldrne r1, [r0]; ldr r2, [r0]", 4, 4),
    "written_back_base": ("ldr r1, [r0], #4; ldr r2, [r0]", 3, 3),
    "pair": ("ldrd r1, r2, [r0]", 3, 3),
    "unaligned": ("ldr r1, [r0, #1]; nop; ldr r1, [r0, #2]; nop; ldrh r1, [r0, #1]", 12, 12),
    "multiply_add": ("mla r1, r2, r3, r1", 1, 2),
    "multiply_long": ("umull r1, r2, r3, r3; smlal r1, r2, r3, r3", 2, 12),
    "divide": ("udiv r1, r2, r0", 7, 7),
    "table_branch": ("tbb [pc, r3]; .byte 2, 0; nop; nop", 5, 5),
    "fpu": ("vmov s0, r1; vmov r1, r2, s0, s1; vstr s0, [r0]; vldr d0, [r0]", 8),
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


@pytest.mark.parametrize(("core", "body"), [("cortex-m3", "sadd16 r0, r0, r0"), ("cortex-m0", "add.w r0, r1, r2")])
def test_a_core_refuses_the_instructions_of_a_later_one(core, body):
    with pytest.raises(Fault, match=f"f\\+0x0 .* does not exist on {core}"):
        Machine(assemble({"f": body}), core).call("f")
