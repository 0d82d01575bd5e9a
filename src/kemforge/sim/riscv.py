"""The RV32 cores, for the simulator."""

from __future__ import annotations

import re

from unicorn import riscv_const as uc
from unicorn.unicorn_const import UC_ARCH_RISCV, UC_MODE_RISCV32
from unicorn.unicorn_py3.unicorn import Uc

from kemforge.machine.core import Core
from kemforge.machine.riscv import extensions
from kemforge.machine.riscv.records import RISCV
from kemforge.machine.riscv.registers import GP, NAMES, PC, SAVED
from kemforge.sim.architecture import Architecture
from kemforge.sim.image import Image


class RiscVArchitecture(Architecture):
    family = RISCV
    registers = {x: uc.UC_RISCV_REG_X0 + x for x in range(32)} | {PC: uc.UC_RISCV_REG_PC}
    returns = b"\x82\x80"
    nops = {2: b"\x01\x00", 4: b"\x13\x00\x00\x00"}  # noqa: RUF012
    emulated = frozenset("imc")
    named = {name: n for n, name in enumerate(NAMES)} | {"fp": SAVED[0]}
    memory_operand = re.compile(r"(?P<offset>-?\d*)\((?P<base>\w+)\)")

    def engine(self, core: Core) -> Uc:
        return Uc(UC_ARCH_RISCV, UC_MODE_RISCV32)

    def extensions(self, core: Core) -> frozenset[str]:
        return extensions.of_core(core)

    def initial(self, image: Image) -> dict[int, int]:
        return {GP: image.symbols["__global_pointer$"]} if "__global_pointer$" in image.symbols else {}
