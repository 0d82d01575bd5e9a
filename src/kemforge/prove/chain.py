"""Checks that the C calls each kernel within its contract, whatever the kernels before it have returned.

The C runs in the simulator with a stand-in for each kernel. That checks its arguments, and then writes the highest
values that its contract allows, or in a second run the lowest. Between kernels the C only moves coefficients, and no
secret steers it, so these two runs bound all others.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path

from kemforge.build.toolchain import Toolchain
from kemforge.catalogue import Scheme
from kemforge.prove.contract import Argument, Array, Case, Inside, Span, Table
from kemforge.prove.contracts import CONTRACTS
from kemforge.prove.memory import Unproved, require
from kemforge.sim import Fault, Machine, Out, Rng

_LEFT_ALONE = ("kf_keccak_permute", "kf_keccak_rounds")  # they take any state
_PREPARED = ("prepare_pk", "prepare_sk", "encaps_prepared", "decaps_prepared")


class _StandIns:
    def __init__(self, machine: Machine, highest: bool) -> None:
        self.machine, self.highest, self.calls = machine, highest, 0
        for name in CONTRACTS.keys() & machine.image.symbols.keys() - {*_LEFT_ALONE}:
            machine.serve(name, partial(self._call, name))

    def _arguments(self, count: int) -> list[int]:
        machine = self.machine
        found = [machine.register(n) for n in machine.core.isa.convention.arguments[:count]]
        stacked = machine.read(machine.register(machine.architecture.sp), 4 * (count - len(found)) or 4)
        return [*found, *struct.unpack_from(f"<{count - len(found)}I", stacked)]

    def _matches(self, case: Case, values: Sequence[int]) -> Iterator[bool]:
        for argument, value in zip(case.arguments, values, strict=True):
            match argument:
                case Span(low, high):
                    yield (value - low) % 2**32 <= high - low
                case Table(symbol, offset):
                    yield value - offset == self.machine.image.symbols.get(symbol)
                case Inside(array, elements):
                    place, rest = divmod(8 * (value - values[case.arguments.index(array)]), array.width)
                    yield not rest and elements.holds(place, place)
                case Array():
                    yield value % argument.alignment == 0
        arrays = {(a, at) for a, at in zip(case.arguments, values, strict=True) if isinstance(a, Array)}
        for (a, first), (b, second) in combinations(arrays, 2):
            apart = first + self._reach(a, case, values) <= second or second + self._reach(b, case, values) <= first
            yield a != b and (apart or not (a.gives or b.gives))

    @staticmethod
    def _reach(array: Array, case: Case, values: Sequence[int]) -> int:
        """In bytes. An array that is appended to ends a fixed distance past the pointer into it."""
        for argument, value in zip(case.arguments, values, strict=True):
            if array.appended and isinstance(argument, Inside) and argument.array == array:
                beyond = array.size - argument.elements.high * array.width // 8
                return value - values[case.arguments.index(array)] + beyond
        return array.size

    def _call(self, name: str, *_: int) -> int | None:
        self.calls += 1
        values = self._arguments(len(CONTRACTS[name][0].arguments))
        case = next((case for case in CONTRACTS[name] if all(self._matches(case, values))), None)
        if case is None:
            raise Unproved(f"it calls {name} with arguments that no proved case has: {', '.join(map(hex, values))}")
        given: dict[Argument, int] = dict(zip(case.arguments, values, strict=True))
        arrays = {array: at for array, at in given.items() if isinstance(array, Array)}
        old = {array: self._read(name, array, at) for array, at in arrays.items()}
        for array, at in arrays.items():
            if array.gives and array.appended:
                room = min(self._reach(array, case, values), 32 * self.calls % 96 + 2)  # some calls leave it short
                self.machine.write(at, struct.pack("<h", array.gives[self.highest]) * (room // 2))
                return at + room
            if array.gives and array.width == 16:
                extreme = array.gives[self.highest]
                new = [x + extreme for x in old[array]] if array.adds else [extreme] * array.count
                self.machine.write(at, struct.pack(f"<{array.count}h", *new))
            elif array.gives:
                self.machine.write(at, bytes(array.size))  # any bytes suit every kernel, and zeros make a valid key
        return None

    def _read(self, name: str, array: Array, at: int) -> Sequence[int]:
        if not array.takes or array.width != 16:
            return ()
        found = struct.unpack(f"<{array.count}h", self.machine.read(at, array.size))
        for x in (min(found), max(found)):
            require(array.takes.holds(x, x), f"{name} takes {array.takes} in {array.name}, but may be given {x}")
        return found


def check_chain(export: Path, scheme: Scheme, toolchain: Toolchain, flags: Sequence[str]) -> int:
    """Return the number of calls that were checked."""
    operations = ["keypair", "encaps", "decaps", *_PREPARED * bool(scheme.prepared_words)]
    sources = [path for path in sorted((export / "src").rglob("*.[cS]")) if _may_serve(path, export, scheme)]
    image = toolchain.link(sources, [scheme.symbol(name) for name in operations], [f"-I{export}", "-O1", *flags])
    calls = 0
    for highest in (True, False):
        stand_ins = _StandIns(Machine(image, toolchain.core), highest)
        stand_ins.machine.serve("kf_has_blank", lambda *_: 0)  # the stand-ins' keys are all zero
        _run(stand_ins.machine, scheme)
        require(stand_ins.calls, "it calls no kernel")
        calls += stand_ins.calls
    return calls


def _may_serve(path: Path, export: Path, scheme: Scheme) -> bool:
    """Other schemes' files would only take time."""
    name = path.relative_to(export / "src").as_posix()
    return name == scheme.source or not (name.startswith("kem/") and b"#define ENTRY" in path.read_bytes())


def _run(machine: Machine, scheme: Scheme) -> None:
    def call(operation: str, *arguments: bytes | Out | Rng) -> list[bytes]:
        try:
            run = machine.call(scheme.symbol(operation), *arguments)
        except (Unproved, Fault) as error:
            raise Unproved(f"in {operation}, {error}") from None
        require(run.status == 0, f"{operation} ends early, with the status {run.status}")
        return run.outputs

    sizes, rng = scheme.sizes, Rng(bytes)
    pk, sk = call("keypair", Out(sizes.pk), Out(sizes.sk), rng)
    ct, _ = call("encaps", Out(sizes.ct), Out(sizes.ss), pk, rng)
    call("decaps", Out(sizes.ss), ct, sk)
    if scheme.prepared_words:
        public, secret = (Out(4 * words) for words in scheme.prepared_words)
        call("encaps_prepared", Out(sizes.ct), Out(sizes.ss), *call("prepare_pk", public, pk), rng)
        call("decaps_prepared", Out(sizes.ss), ct, *call("prepare_sk", secret, sk))
