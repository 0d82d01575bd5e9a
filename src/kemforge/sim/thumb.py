"""The Cortex-M cores, for the simulator."""

from __future__ import annotations

import re

from unicorn import arm_const as uc
from unicorn.unicorn_const import UC_ARCH_ARM, UC_MODE_THUMB
from unicorn.unicorn_py3.unicorn import Uc

from kemforge.machine.core import Core
from kemforge.machine.isa import Feature
from kemforge.machine.record import Instruction
from kemforge.machine.thumb.records import THUMB
from kemforge.machine.thumb.registers import DOUBLE, FPSCR, FPU, GE, NAMES, P0, S0, VECTOR, C, N, Q, V, Z
from kemforge.sim.architecture import Architecture

# Unicorn's nearest core for each architecture, and the extensions that the records name.
_ARCHITECTURES = {
    "armv6-m": (uc.UC_CPU_ARM_CORTEX_M0, "thumb"),
    "armv7-m": (uc.UC_CPU_ARM_CORTEX_M3, "thumb baseline thumb2"),
    "armv7e-m": (uc.UC_CPU_ARM_CORTEX_M4, "thumb baseline thumb2"),
    "armv8-m.base": (uc.UC_CPU_ARM_CORTEX_M33, "thumb baseline v8"),
    "armv8-m.main": (uc.UC_CPU_ARM_CORTEX_M33, "thumb baseline thumb2 v8 fpv5"),
    "armv8.1-m.main": (uc.UC_CPU_ARM_CORTEX_M33, "thumb baseline thumb2 v8 fpv5 v8.1 double fpu64"),
}
_ALIASES = ("sb", "sl", "fp", "ip", "r13", "r14")  # of the registers from r9


class ThumbArchitecture(Architecture):
    family = THUMB
    registers = {  # noqa: RUF012
        **{n: getattr(uc, f"UC_ARM_REG_R{n}" if n < S0 else f"UC_ARM_REG_S{n - S0}") for n in (*range(S0), *FPU)},
        FPSCR: uc.UC_ARM_REG_FPSCR,
        Architecture.status: uc.UC_ARM_REG_APSR_NZCV,
    }
    groups = {  # noqa: RUF012
        each.member(n): getattr(uc, f"UC_ARM_REG_{each.prefix.upper()}{n}")
        for each in (VECTOR, DOUBLE)
        for n in range(each.length)
    }
    flag_bits = {N: 31, Z: 30, C: 29, V: 28}  # noqa: RUF012
    residues = (N, Z, C, V, Q, GE, FPSCR, P0)
    returns = b"\x70\x47"
    nops = {2: b"\x00\xbf", 4: b"\xaf\xf3\x00\x80"}  # noqa: RUF012
    emulated = frozenset(("thumb", "baseline", "thumb2", "v8", "dsp", "fpu", "fpv5", "double"))
    named = {name: n for n, name in (*enumerate(NAMES), *enumerate(_ALIASES, 9))}  # noqa: RUF012
    memory_operand = re.compile(r"\[(?P<base>\w+)(?:, ?(?P<offset>#?-?\d+|[a-z]+\d*)(?:, ?lsl #(?P<shift>\d))?)?\]")

    def engine(self, core: Core) -> Uc:
        engine = Uc(UC_ARCH_ARM, UC_MODE_THUMB)
        model = uc.UC_CPU_ARM_CORTEX_M7 if core.cpu == "cortex-m7" else _ARCHITECTURES[core.architecture][0]
        engine.ctl_set_cpu_model(model)
        return engine

    def extensions(self, core: Core) -> frozenset[str]:
        has = {"dsp": core.has(Feature.DSP), "mve": core.has(Feature.VECTOR), "fpu": core.fpu}
        has |= dict.fromkeys(("fpv5", "double", "fpu64"), core.cpu == "cortex-m7")
        return frozenset((*_ARCHITECTURES[core.architecture][1].split(), *filter(has.get, has)))

    def executes(self, instruction: Instruction) -> bool:
        return instruction.record.name == "yield" or super().executes(instruction)  # Unicorn would stop at that hint
