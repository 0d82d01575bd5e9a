"""Firmware that times each rule of a Cortex-M pipeline on a board, and prints the model's figure beside it."""

from __future__ import annotations

from pathlib import Path
from string import Template
from typing import NamedTuple

from kemforge.build import Source, Toolchain
from kemforge.errors import RequestError
from kemforge.machine.core import Core
from kemforge.machine.isa import Feature
from kemforge.machine.part import Part
from kemforge.sim import InOut, Machine

# A probe is timed in a short loop and a long one, so that the call and the loop's own branch cancel.
_TURNS, _SHORT, _LONG = 16, 8, 24
_BUFFER = 512  # bytes
_THUMB2, _DSP, _VECTOR = Feature.THREE_OPERANDS, Feature.DSP, Feature.VECTOR


class Probe(NamedTuple):
    """r0 and r6 point to zeros in RAM, r5 is zero, and r1 to r4 are free. The code starts on a word boundary."""

    code: str
    needs: Feature = Feature.NONE
    fpu: bool = False


PROBES = {
    "vmov_to_fpu_alone": Probe("eor.w r1, r1, r2; vmov s0, r3", fpu=True),
    "vmov_after_its_producer": Probe("eor.w r1, r1, r2; vmov s0, r1", fpu=True),
    "vmov_from_fpu_alone": Probe("vmov r3, s0; eor.w r1, r1, r2", fpu=True),
    "vmov_before_its_consumer": Probe("vmov r2, s0; eor.w r1, r1, r2", fpu=True),
    "vmov_before_a_shifted_consumer": Probe("vmov r2, s0; eor.w r1, r1, r2, ror #7", fpu=True),
    "vmov_there_and_back": Probe("vmov s0, r1; vmov r1, s0", fpu=True),
    "vmov_after_a_load": Probe("ldr.w r1, [r0]; vmov s0, r1", fpu=True),
    "vmov_of_two_words": Probe("vmov r1, r2, s0, s1", fpu=True),
    "independent_arithmetic": Probe("eors r1, r2; eors r3, r4"),
    "dependent_arithmetic": Probe("eors r1, r2; eors r2, r1"),
    "independent_shifted_operands": Probe("eor.w r1, r1, r2, ror #7; eor.w r3, r3, r4, ror #7", _THUMB2),
    "dependent_shifted_operands": Probe("eor.w r1, r3, r1, ror #7", _THUMB2),
    "load_and_its_consumer": Probe("ldr r1, [r0]; eors r2, r1"),
    "byte_load_and_its_consumer": Probe("ldrb r1, [r0]; eors r2, r1"),
    "load_and_nop": Probe("ldr r1, [r0]; nop"),
    "loads_from_two_banks": Probe("ldr r1, [r0]; ldr r2, [r0, #4]"),
    "loads_from_one_bank": Probe("ldr r1, [r0]; ldr r2, [r0, #8]"),
    "load_gives_an_address": Probe("ldr r1, [r0]; ldr r2, [r0, r1]"),
    "arithmetic_gives_an_address": Probe("eors r0, r5; ldr r1, [r0]"),
    "load_then_store": Probe("ldr r1, [r0]; str r5, [r0, #4]; eors r2, r3; eors r3, r4"),
    "store_then_load": Probe("str r5, [r0, #4]; ldr r1, [r0]; eors r2, r3; eors r3, r4"),
    "store_then_list": Probe("str r5, [r0, #4]; ldm r6!, {r1, r2}"),
    "indexed_store": Probe("str r5, [r0, r5]; eors r2, r3"),
    "byte_stores": Probe("strb r5, [r0]; strb r5, [r0, #4]"),
    "write_back_loads_on_one_base": Probe("ldr r1, [r0], #4; ldr r2, [r0], #4", _THUMB2),
    "write_back_loads_on_two_bases": Probe("ldr r1, [r0], #4; ldr r2, [r6], #4", _THUMB2),
    "write_back_stores_on_one_base": Probe("str r5, [r0], #4; str r5, [r0], #4", _THUMB2),
    "lists": Probe("ldm r0!, {r1, r2, r3, r4}; stm r6!, {r1, r2, r3, r4}"),
    "unaligned_load": Probe("ldr.w r1, [r0, #2]; eor.w r2, r2, r3", _THUMB2),
    "three_straddlers": Probe(
        "ldr r1, [r0]; eor.w r2, r2, r3; eor.w r3, r3, r4; eor.w r4, r4, r5; eors r1, r2", _THUMB2
    ),
    "branch_taken": Probe("b 1f; nop; 1: eors r1, r2; eors r3, r4"),
    "branch_not_taken": Probe("cmp r5, #0; bne 1f; eors r1, r2; 1: eors r3, r4"),
    "branch_to_an_aligned_wide_instruction": Probe("b 1f; nop; 1: eor.w r1, r1, r2", _THUMB2),
    "branch_to_a_straddler": Probe("b 1f; nop; nop; 1: eor.w r1, r1, r2; eors r3, r4", _THUMB2),
    "condition_passes": Probe("cmp r5, #0; it eq; addeq.w r1, r2, r3, ror #7; eors r2, r1; eors r3, r4", _THUMB2),
    "condition_fails": Probe("cmp r5, #0; it ne; addne.w r1, r2, r3, ror #7; eors r2, r1; eors r3, r4", _THUMB2),
    "multiply": Probe("muls r1, r2; eors r3, r4"),
    "multiply_and_its_consumer": Probe("mul r1, r2, r3; eor.w r2, r2, r1", _THUMB2),
    "multiply_add_chain": Probe("mla r1, r2, r3, r1", _THUMB2),
    "long_multiply_add_chain": Probe("smlal r1, r2, r3, r4", _DSP),
    "halfword_multiply_chain": Probe("smulwb r1, r2, r3; smlabb r2, r1, r3, r4", _DSP),
    "independent_lane_sums": Probe("uadd16 r1, r1, r2; usub16 r3, r3, r4", _DSP),
    "pack_after_multiply": Probe("smulbb r1, r2, r3; pkhtb r4, r4, r1, asr #16", _DSP),
    "vectors_in_one_pipe": Probe("vadd.i32 q0, q1, q1; vsub.i32 q2, q1, q1", _VECTOR),
    "vectors_in_two_pipes": Probe("vadd.i32 q0, q1, q1; vmul.i32 q2, q1, q1", _VECTOR),
    "vector_logic": Probe("veor q0, q1, q3; vbic q2, q1, q3", _VECTOR),
    "vector_product_and_its_consumer": Probe("vmul.i16 q0, q1, q1; vadd.i16 q2, q0, q1", _VECTOR),
    "vector_insertion_and_its_consumer": Probe("vsli.32 q0, q1, #7; vmul.i32 q2, q0, r1", _VECTOR),
    "vector_load_and_its_consumer": Probe("vldrw.u32 q0, [r0]; veor q1, q1, q0", _VECTOR),
    "vector_load_from_a_stored_bank": Probe(
        "vstrw.32 q0, [r0, #16]; veor q1, q1, q2; vldrw.u32 q3, [r0, #32]; veor q2, q2, q1", _VECTOR
    ),
    "scalar_beside_a_vector": Probe("vadd.i32 q0, q1, q1; eor.w r1, r1, r2", _VECTOR),
    "scalar_after_a_vector_load": Probe("vldrw.u32 q0, [r0]; eor.w r1, r1, r2", _VECTOR),
    "gather_with_new_offsets": Probe("vmov.i32 q1, #0; vldrw.u32 q0, [r0, q1]", _VECTOR),
}

_FUNCTION = """
    .balign 32
    .global {name}
    .type {name}, %function
{name}:
    push {{r4, r5, r6, r7}}
    mov r12, r0
    movs r5, #0
    movs r7, #{turns}
2:  mov r0, r12
    mov r6, r12
    .rept {repeats}
    {code}
    .endr
    subs r7, #1
    beq 3f
    b 2b
3:  pop {{r4, r5, r6, r7}}
    bx lr
"""


def probes_for(core: Core) -> dict[str, Probe]:
    if core.isa.family != "thumb":
        raise RequestError(f"the probes are for Cortex-M, not {core.name}")
    return {name: probe for name, probe in PROBES.items() if core.has(probe.needs) and core.fpu >= probe.fpu}


def firmware(core: Core, part: Part | None = None) -> dict[str, str]:
    """The text of each file."""
    probes, functions = probes_for(core), {}
    for name, probe in probes.items():
        for repeats in (_SHORT, _LONG):
            label = f"kf_probe_{name}_{repeats}"
            functions[label] = _FUNCTION.format(name=label, turns=_TURNS, repeats=repeats, code=probe.code)
    assembly = "/* Written by `kemforge probes`. */\n    .syntax unified\n    .thumb\n    .text\n"
    assembly += "".join(functions.values())
    machine = Machine(Toolchain.find(core).link([Source("probes.S", assembly)], list(functions)), part or core)

    def cycles(name: str, repeats: int) -> int:
        runs = [machine.call(f"kf_probe_{name}_{repeats}", InOut(bytes(_BUFFER)), warm=warm) for warm in (False, True)]
        return runs[-1].cycles

    rows = "".join(f" \\\n    X({name}, {cycles(name, _LONG) - cycles(name, _SHORT)})" for name in probes)
    text = Template(Path(__file__).with_name("probes.c.in").read_text()).substitute(
        core=core.name, probes=rows, short=_SHORT, long=_LONG, repeats=_TURNS * (_LONG - _SHORT), words=_BUFFER // 4
    )
    return {"kemforge_probes.c": text, "kemforge_probes_loops.S": assembly}
