"""What the simulator must know of a family of instruction sets, beyond its records."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping

from unicorn.unicorn_py3.unicorn import Uc

from kemforge.machine.core import Core
from kemforge.machine.record import Instruction
from kemforge.machine.table import Family
from kemforge.sim.image import Image
from kemforge.sim.marks import Mark


class Architecture(ABC):
    """Registers are numbered as in machine/. The executor keeps those that Unicorn has no number for."""

    registers: Mapping[int, int]  # Unicorn's number for each of ours
    groups: Mapping[tuple[int, ...], int] = {}  # and for those of its registers that hold several, the widest first
    status = 63  # stands for its register that holds the flags,
    flag_bits: Mapping[int, int] = {}  # at these places
    residues: tuple[int, ...] = ()  # the words of status in which a function may leave no secret
    returns: bytes  # the instruction that returns from a call
    nops: Mapping[int, bytes]  # by size
    emulated: frozenset[str]  # the extensions that Unicorn runs

    def __init__(self, family: Family) -> None:
        self.family, self.file = family, family.file
        self.sp = family.file.sp

    @abstractmethod
    def engine(self, core: Core) -> Uc:
        """It may run more than the core does, since `extensions` is asked first."""

    @abstractmethod
    def extensions(self, core: Core) -> frozenset[str]: ...

    @abstractmethod
    def preserved(self, fpu: bool) -> tuple[int, ...]:
        """The registers that a function must leave as it found them, sp apart."""

    @abstractmethod
    def mark(self, text: str) -> Mark:
        """Read the operands of a mark, as a compiler prints them."""

    def initial(self, image: Image) -> dict[int, int]:
        """The registers that start-up code would have set."""
        return {}

    def executes(self, instruction: Instruction) -> bool:
        """Whether the executor runs this, and not Unicorn."""
        return not instruction.is_in(self.emulated)

    def register_name(self, number: int) -> str:
        return self.file.names[number]
