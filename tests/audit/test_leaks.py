"""Planted leaks, each tried with a secret that does not show it, and code that only looks like one."""

from functools import cache

import pytest
from support.snippets import CORES, assemble, compile_c

from kemforge.audit import audit_function, parse_argument
from kemforge.catalogue import find_core
from kemforge.errors import RequestError
from kemforge.sim import InOut, Out, Rng
from kemforge.sim.flows import Leak
from kemforge.sim.taint import Secret, TaintMachine

# r0 is a secret zero, r1 a public buffer of zeros, and r2 and r3 are public zeros.
BRANCH, ADDRESS, ACCESS, DIVISION = Leak.BRANCH, Leak.ADDRESS, Leak.CONDITIONAL_ACCESS, Leak.DIVISION
ARMV6M = {
    "rare_value": ("cmp r0, #123; beq 1f; nop; 1:", BRANCH),
    "index": ("ldrb r0, [r1, r0]", ADDRESS),
    "pointer": ("adds r1, r0; strb r2, [r1]", ADDRESS),
    "list": ("adds r1, r0; ldm r1!, {r2, r3}", ADDRESS),
    "through_memory": ("str r0, [r1]; ldrb r2, [r1, #3]; ldrb r2, [r1, r2]", ADDRESS),
    "through_stack": ("push {r0, r1}; pop {r2, r3}; cmp r2, #1; bhi 1f; nop; 1:", BRANCH),
    "through_carry": ("adds r0, r0; movs r2, #0; adcs r2, r2; ldrb r2, [r1, r2]", ADDRESS),
    "through_shifted_bit": ("lsrs r0, #1; movs r0, #0; bcs 1f; nop; 1:", BRANCH),
    "through_status": ("cmp r0, #1; mrs r2, apsr; cmp r3, r3; msr apsr_nzcvq, r2; beq 1f; nop; 1:", BRANCH),
    "computed_jump": ("add pc, r0; nop", BRANCH),
    "computed_return": ("add lr, r0", BRANCH),
    "popped_return": ("add r0, lr; push {r0}; pop {pc}", BRANCH),
    "masked_selection": ("rsbs r0, r0, #0; sbcs r0, r0; eors r2, r3; ands r2, r0; eors r2, r3; str r2, [r1]", None),
    "public_branch": ("cmp r0, #1; cmp r2, #1; beq 1f; nop; 1:", None),
    "overwritten": ("str r0, [r1]; str r2, [r1]; ldr r0, [r1]; ldrb r0, [r1, r0]", None),
    "neighbouring_byte": ("strb r0, [r1, #1]; ldrb r0, [r1, #2]; ldrb r0, [r1, r0]", None),
    "short_multiply": ("muls r0, r0", None),
}
ARMV7M = {
    "zero_test": ("cbnz r0, 1f; nop; 1:", BRANCH),
    "table": ("tbb [pc, r0]; .byte 1, 1", {ADDRESS, BRANCH}),
    "skipped_return": ("cmp r0, #9; it eq; bxeq lr", BRANCH),
    "skipped_load": ("cmp r0, #9; it eq; ldreq r2, [r1]", ACCESS),
    "executed_store": ("cmp r0, #9; it ne; strne r2, [r1]", ACCESS),
    "through_skipped_move": ("cmp r0, #9; it eq; moveq r2, #1; ldrb r2, [r1, r2]", ADDRESS),
    "through_flags_in_block": ("cmp r2, #0; itt eq; cmpeq r0, #9; ldreq r2, [r1]", ACCESS),
    "flags_outlive_block": ("cmp r0, #9; it ne; movne r2, #1; beq 1f; nop; 1:", BRANCH),
    "dividend": ("udiv r0, r0, r1", DIVISION),
    "divisor": ("sdiv r0, r1, r0", DIVISION),
    "skipped_division": ("cmp r0, #9; it eq; udiveq r2, r1, r1", DIVISION),
    "conditional_arithmetic": ("cmp r0, #9; ite eq; moveq r2, #1; addne r2, #2", None),
    "public_condition": ("cmp r2, #9; it eq; moveq r3, r0; ldrb r3, [r1, r3]", None),
    "public_division": ("udiv r2, r1, r1", None),
    "public_carry": ("cmp r2, #1; tst r0, #1; bcs 1f; nop; 1:", None),
}
MULTIPLIES = {
    "long_multiply": ("umull r2, r3, r0, r1", Leak.LONG_MULTIPLY),
    "long_accumulator": ("smlal r0, r3, r1, r1", Leak.LONG_MULTIPLY),
    "conditional_multiply": ("cmp r0, #9; it eq; mlaeq r2, r1, r1, r2", Leak.CONDITIONAL_TIME),
}
ARMV7EM = {
    **{name: (body, None) for name, (body, _) in MULTIPLIES.items()},
    "through_fpu": ("vmov s3, r0; vpush {d1}; vpop {d4}; vmov r2, s9; ldrb r2, [r1, r2]", ADDRESS),
    "float_compare": ("vmov s0, r0; vcmp.f32 s0, #0; vmrs apsr_nzcv, fpscr; bgt 1f; nop; 1:", BRANCH),
    "float_division": ("vmov s0, r0; vdiv.f32 s0, s1, s0", DIVISION),
    "through_select": ("usub8 r0, r0, r2; sel r2, r2, r3; ldrb r2, [r1, r2]", ADDRESS),
    "other_fpu_register": ("vmov s0, s1, r0, r2; vmov r0, s1; ldrb r0, [r1, r0]", None),
}
CASES = dict(zip(CORES, (ARMV6M | ARMV7M | ARMV7EM, ARMV6M | ARMV7M | MULTIPLIES, ARMV6M, ARMV6M), strict=True))


@cache
def planted(core):
    return assemble({name: body for name, (body, _) in CASES[core].items()}, core)


@pytest.mark.parametrize(("core", "name"), [(core, name) for core in CORES for name in CASES[core]])
def test_planted(core, name):
    machine, wanted = TaintMachine(planted(core), core), CASES[core][name][1]
    for _ in range(2):
        machine.call(name, Secret(0), InOut(bytes(8)))
    found = [sighting.leak for sighting in machine.sightings]
    assert sorted(found) == sorted(wanted if isinstance(wanted, set) else filter(None, [wanted]))


HELPERS = """
uint32_t divide(const uint32_t *secret, uint32_t by) { return *secret / by; }
uint64_t divide_long(const uint64_t *secret, uint32_t by) { return *secret % by; }
uint64_t multiply_long(const uint32_t *secret, uint32_t by) { return (uint64_t)secret[0] * secret[1] + by; }
float add_floats(const float *secret, uint32_t n) { return secret[0] + n; }
"""


@pytest.mark.parametrize(
    ("core", "function", "kind", "helper"),
    [
        ("cortex-m0", "divide", "division", "div"),
        ("cortex-m4", "divide_long", "division", "div"),
        ("cortex-m0plus", "multiply_long", "branch", "mul"),
        ("cortex-m3", "add_floats", "branch", "add"),
    ],
)
def test_a_leak_in_a_helper_is_traced_to_its_caller(core, function, kind, helper):
    arguments = [parse_argument("secret:8"), parse_argument("3329")]
    findings = audit_function(compile_c(HELPERS, [function], core), find_core(core), function, arguments).findings
    assert any(f.kind == kind and helper in f.function for f in findings)
    assert {f.call_chain[-1].function for f in findings} == {function}
    assert len({(f.address, f.message) for f in findings}) == len(findings)


@pytest.mark.parametrize("body", ["mcr p7, 0, r0, c0, c0", "msr msp, r0", "cmp r0, r0; it ne; svcne #0"])
def test_an_instruction_with_no_model_is_an_error(body):
    with pytest.raises(RequestError, match=r"no model of|does not know"):
        TaintMachine(assemble({"f": body}), "cortex-m4").call("f")


def test_residue():
    bodies = {
        "dirty": "push {r0, r1}; vmov s5, r0; mov r12, r0; cmp r0, #1; movs r0, #0; add sp, #8",
        "clean": "push {r0, r1}; movs r0, #0; str r0, [sp]; add sp, #8",
    }
    machine = TaintMachine(assemble(bodies), "cortex-m4")
    machine.call("dirty", Secret(1))
    residue = machine.residue
    assert (residue.registers, residue.depths) == (["r12", "s5", "flag C", "flag V"], [8, 7, 6, 5])
    assert residue.writer == machine.image.entry("dirty")
    machine.call("clean", Secret(1))
    assert (machine.residue.registers, machine.residue.depths) == ([], [])


def test_randomness_is_secret_and_nothing_outlives_a_call():
    text = """
    #include <kemforge/kem.h>
    int f(uint8_t *out, const kf_rng *rng) { return rng && rng->fill(0, out + 1, 2) ? 5 : 6; }
    """
    machine = TaintMachine(compile_c(text, ["f"]), "cortex-m4")
    machine.call("f", Out(4), Rng(bytes))
    assert machine.shadows == [b"\0\xff\xff\0"]
    machine.call("f", Out(4), 0)
    assert (machine.shadows, machine.sightings) == ([bytes(4)], [])
