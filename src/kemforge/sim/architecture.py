"""What the simulator must know of a family of instruction sets, beyond its records."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping

from unicorn.unicorn_py3.unicorn import Uc

from kemforge.machine.core import Core
from kemforge.machine.operands import RegisterFile
from kemforge.machine.record import Instruction
from kemforge.machine.table import Family
from kemforge.sim.image import Image


class Architecture(ABC):
    """Registers are numbered as in machine/. The executor keeps those that Unicorn has no number for."""

    family: Family
    registers: Mapping[int, int]  # Unicorn's number for each of ours
    groups: Mapping[tuple[int, ...], int] = {}  # and for those of its registers that hold several, the widest first
    status = 63  # stands for its register that holds the flags,
    flag_bits: Mapping[int, int] = {}  # at these places
    residues: tuple[int, ...] = ()  # the words of status in which a function may leave no secret
    returns: bytes  # the instruction that returns from a call
    nops: Mapping[int, bytes]  # by size
    emulated: frozenset[str]  # the extensions that Unicorn runs
    named: Mapping[str, int]  # the registers, by every name that a compiler prints in a mark
    memory_operand: re.Pattern[str]  # as it prints one there, with a `base`, an `offset` and perhaps a `shift`

    @property
    def file(self) -> RegisterFile:
        return self.family.file

    @abstractmethod
    def engine(self, core: Core) -> Uc:
        """It may run more than the core does, since `extensions` is asked first."""

    @abstractmethod
    def extensions(self, core: Core) -> frozenset[str]: ...

    def initial(self, image: Image) -> dict[int, int]:
        """The registers that start-up code would have set."""
        return {}

    def executes(self, instruction: Instruction) -> bool:
        """Whether the executor runs this, and not Unicorn."""
        return not instruction.is_in(self.emulated)
