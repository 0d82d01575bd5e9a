"""A simulated Cortex-M with the bridge on its bus, and one timeline for both."""

from __future__ import annotations

from fractions import Fraction
from math import ceil, floor
from pathlib import Path
from typing import NamedTuple, Protocol

from kemforge.build import Toolchain, unit_sources
from kemforge.build.units import DRIVER
from kemforge.hardware import driver
from kemforge.hardware.design import AcceleratorDesign
from kemforge.sim import Argument, Machine, Run

REGISTERS = 0x4000_0000
_STATUS, _PC = 0, 15
_ENTRIES = [f"kf_firmware_{name}" for name in ("open", "keypair", "test_keypair", "encaps", "decaps", "zeroize")]


class Device(Protocol):
    """Whatever answers on the bus. Time is in its own cycles, and passes only in these calls."""

    @property
    def now(self) -> int: ...
    def run_until(self, cycle: int) -> None: ...
    def read(self, offset: int) -> int: ...
    def write(self, offset: int, value: int) -> None: ...


class Timed(NamedTuple):
    run: Run
    waiting: int  # cycles that the firmware spent going round a polling loop


class Board:
    """Before each access the device runs up to the processor's time, and the processor then waits for its answer.

    `ratio` is the device's clock over the processor's.
    """

    def __init__(
        self,
        design: AcceleratorDesign,
        device: Device,
        toolchain: Toolchain,
        ratio: Fraction = Fraction(1),
        patience: int | None = None,
    ) -> None:
        sources = [*unit_sources(DRIVER, toolchain.core), Path(__file__).with_name("firmware.c")]
        flags = [f"-DKF_SET={driver.macro(design)}", f"-DKF_REGISTERS={REGISTERS:#x}"]
        flags.append(f"-DKF_PATIENCE={'KF_BRIDGE_PATIENCE' if patience is None else patience}")
        self._machine = Machine(toolchain.link(sources, _ENTRIES, flags), toolchain.core)
        self._machine.attach(REGISTERS, 16, self._read, self._write)
        self._device, self._ratio = device, ratio
        self._origin = self._waiting = 0
        self._polled: tuple[int, int] | None = None  # the last access, if it read STATUS: its instruction and its time

    def call(self, name: str, *arguments: Argument, offset: int = 0) -> Timed:
        self._origin, self._waiting, self._polled = self._device.now, 0, None
        run = self._machine.call(f"kf_firmware_{name}", *arguments, offset=offset)
        self._catch_up(run.cycles)
        return Timed(run, self._waiting)

    def _catch_up(self, cycles: int) -> None:
        self._device.run_until(self._origin + floor(cycles * self._ratio))

    def _begin(self, polls: bool) -> int:
        began, place = self._machine.cycles, self._machine.register(_PC)
        if self._polled and self._polled[0] == place:
            self._waiting += began - self._polled[1]
        self._polled = (place, began) if polls else None
        self._catch_up(began)
        return began

    def _end(self, began: int) -> None:
        self._machine.stall(ceil((self._device.now - self._origin) / self._ratio) - began)

    def _read(self, offset: int) -> int:
        began = self._begin(offset == _STATUS)
        value = self._device.read(offset)
        self._end(began)
        return value

    def _write(self, offset: int, value: int) -> None:
        began = self._begin(False)
        self._device.write(offset, value)
        self._end(began)
