"""The simulator runs what a core has, as it is set up, and nothing else."""

import pytest
from support.snippets import assemble

from kemforge.errors import RequestError
from kemforge.sim import Fault, InOut, Machine

CORES = ("cortex-m0", "cortex-m23", "cortex-m3", "cortex-m33+nodsp+nofp", "cortex-m4", "cortex-m7", "cortex-m33")
# The cores that have each, by the architecture manuals.
HAS = {
    "cbz r0, 1f; nop; 1:": CORES[1:],
    "movw r1, #300": CORES[1:],
    "udiv r1, r0, r0": CORES[1:],
    "b.w 1f; 1:": CORES[1:],
    "ldrex r1, [r0]": CORES[1:],
    "beq.w 1f; 1:": CORES[2:],
    "it eq; moveq r1, r2": CORES[2:],
    "add.w r1, r1, r2": CORES[2:],
    "ssat r1, #8, r2": CORES[2:],
    "ssat16 r1, #8, r2": CORES[4:],
    "qdadd r1, r1, r2": CORES[4:],
    "smulbb r1, r1, r2": CORES[4:],
    "uxtab r1, r1, r2": CORES[4:],
    "vmov s0, r1": CORES[4:],
    "lda r1, [r0]": (CORES[1], CORES[3], CORES[6]),
    "dmb; mrs r1, primask": CORES,
}


@pytest.mark.parametrize("core", CORES)
def test_a_core_runs_only_its_own_instructions(core):
    machine = Machine(assemble({f"f{n}": body for n, body in enumerate(HAS)}, "cortex-m33"), core)
    for n, cores in enumerate(HAS.values()):
        if core in cores:
            machine.call(f"f{n}", InOut(bytes(4)))
        else:
            with pytest.raises(Fault, match=rf"^f{n}\+0x0 ran an instruction that does not exist"):
                machine.call(f"f{n}", InOut(bytes(4)))


@pytest.mark.parametrize("word", ["0xee000010", "0xef000d40", "0xe97fe97f", "0xea511f4f"])  # mcr, vadd.f32, sg, uqshll
def test_an_unknown_instruction_is_no_finding(word):
    with pytest.raises(RequestError, match=r"does not know the instruction .* at f\+0x2"):
        Machine(assemble({"f": f"nop; .inst.w {word}"}), "cortex-m33").call("f")


def test_the_fpu_may_be_off_and_unaligned_accesses_may_trap():
    image = assemble({"moves": "vmov s0, r0", "saves": "vpush {s0}; vpop {s0}", "loads": "ldrh r0, [r0]"})
    plain, strict = Machine(image, "cortex-m4"), Machine(image, "cortex-m4", fpu=False, unaligned=False)
    assert strict.call("loads", b"\1\2", offset=2).status == 0x201
    for name, complaint in {"moves": "FPU, which is off", "saves": "FPU, which is off", "loads": "unaligned"}.items():
        plain.call(name, b"\1\2", offset=1)
        with pytest.raises(Fault, match=complaint):
            strict.call(name, b"\1\2", offset=1)


def test_only_a_global_function_needs_the_stack_aligned():
    bodies = {"leaf": "nop", "public": "push {lr}; bl leaf; pop {pc}", "private": "push {lr}; bl 1f; pop {pc}; 1:"}
    machine = Machine(assemble(bodies), "cortex-m4")
    machine.call("private")
    with pytest.raises(Fault, match=r"^public\+0x2 .* stack pointer misaligned"):
        machine.call("public")
