"""A harness calls the real function with any arguments that its contract allows, and asserts what that promises."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, product

from kemforge.prove.c.contract import PATH, SIZEOF, WORKSPACE, Contract, Region, check
from kemforge.prove.c.source import Parameter, words_in

REACHED = "the harness can reach its end"  # the one assertion that must fail

_MAX_ARRAYS = 5  # as in support.h


def harness(contract: Contract, follows: bool = False, opens: bool = False, setup: str = "") -> str:
    """`follows` is KF_FOLLOWS, `opens` tells that a workspace is used, and `setup` makes the arguments it assigns."""
    first = "void kf_proof_open(void); kf_proof_open();" if opens else ""
    each_way = f"for (unsigned kf_nulls = 0; kf_nulls < {2 ** len(contract.nullable)}; kf_nulls++) if (kf_any_size())"
    cases = (f"{each_way} {{\n{_Case(contract, case, follows, setup).text()}\n}}\n" for case in _cases(contract))
    return f"KF_DEFINE_GLOBALS void kf_harness(void) {{\nKF_START\n{first}\n{''.join(cases)}}}\n"


def _cases(contract: Contract) -> Iterator[dict[str, str]]:
    """A parameter that must equal one of some constants takes each in turn, so that loops on it unroll."""
    choices = {}
    for condition in contract.conditions:
        sides = [side.strip().partition(" == ") for side in condition.split("||")]
        if len({name for name, *_ in sides}) == 1 and sides[0][0] in contract.parameters and "&&" not in condition:
            choices[sides[0][0]] = [value for *_, value in sides]
    return (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))


@dataclass(frozen=True)
class _Case:
    contract: Contract
    values: dict[str, str]
    follows: bool
    setup: str

    def text(self) -> str:
        contract, watched = self.contract, dict(self._watched())
        result = "" if contract.function.result == "void" else f"{contract.function.result} kf_result = "
        steps = chain(
            self._arguments(),
            [self._each_offset() + "{"],
            self._assumptions(),
            (f"KF_REMEMBER_{how}(kf_was{n}, {pointer});" for n, (pointer, how) in enumerate(watched.items())),
            [f"{result}{contract.name}({', '.join(contract.parameters)});"],
            self._results(),
            self._rest_is_unchanged(watched),
            [check("0", REACHED), "__CPROVER_assume(0); }"],
        )
        return "\n".join(steps)

    def _is_struct(self, parameter: Parameter) -> bool:
        mentions = (f"{parameter.name}->" in each for clause in self.contract.clauses for each in clause.arguments)
        return parameter.is_pointer and (parameter.type in (WORKSPACE, "kf_rng") or any(mentions))

    def _has_coefficients(self, region: Region) -> bool:
        parameter = self.contract.parameters.get(region.pointer)
        is_appended = region.kind == "WRITES" and parameter and parameter.type == "kf_coefficient"
        return region.has_range or bool(is_appended) or region.pointer in ("&w->sum", "w->row")

    def _buffers(self) -> dict[str, list[Region]]:
        """The clauses on each pointer that is given memory of its own."""
        structs = [name for name, parameter in self.contract.parameters.items() if self._is_struct(parameter)]
        found: dict[str, list[Region]] = {}
        for region in self.contract.regions:
            if PATH.fullmatch(region.pointer) and region.pointer not in (*structs, *self.values):
                found.setdefault(region.pointer, []).append(region)
        return found

    def _arguments(self) -> Iterator[str]:
        """Each buffer is an object of exactly its size, and bytes lie at any address."""
        parameters, given = self.contract.parameters, re.findall(r"(\w+) = ", self.setup)
        for name, parameter in parameters.items():
            value = self.values.get(name)
            initial = "" if not value else f" = (void *)({value})" if parameter.is_pointer else f" = {value}"
            yield f"{parameter.type} {'*' if parameter.is_pointer else ''}{name}{initial};"
        yield self.setup
        for name, parameter in parameters.items():
            if self._is_struct(parameter):
                yield f"{parameter.type} kf_the_{name}; {name} = &kf_the_{name};"
                yield {WORKSPACE: f"KF_OPEN({name});", "kf_rng": f"KF_ANY_RNG({name});"}.get(parameter.type, "")
        nulls = {
            pointer: f"if (kf_nulls >> {n} & 1) {pointer} = 0;" for n, pointer in enumerate(self.contract.nullable)
        }
        for pointer, regions in self._buffers().items():
            if pointer not in given:
                is_bytes = pointer in parameters and parameters[pointer].is_bytes
                yield "{ size_t kf_bytes = 0;"
                for region in regions:
                    size = "kf_any_size() + 1" if region.kind == "READS_STRING" else region.bytes
                    yield f"{{ const size_t kf_more = {size}; kf_bytes = kf_more > kf_bytes ? kf_more : kf_bytes; }}"
                yield f"KF_MAKE({pointer}, {'char' if is_bytes else f'__typeof__(*{pointer})'}, kf_bytes) }}"
                yield nulls.get(pointer, "")
        yield from nulls.values()
        for first, second in self.contract.of("MAY_OVERLAP"):
            yield f"KF_MAYBE_SHARE({first}, {second}) else KF_MAYBE_SHARE({second}, {first})"

    def _each_offset(self) -> str:
        """A loop over an offset that must be a multiple of a step, if the place of a region depends on it."""
        for condition in self.contract.conditions:
            found = re.match(r"(\w+) < (.+?) && \1 % (.+?) == 0", condition)
            if found and any(found[1] in words_in(region.pointer) for region in self.contract.regions):
                return found.expand(r"for (\1 = 0; \1 < \2; \1 += \3) if (kf_any_size()) ")
        return ""

    def _assumptions(self) -> Iterator[str]:
        contract = self.contract
        yield from (f"(__CPROVER_assume({condition}));" for condition in contract.conditions)
        yield from contract.locate()
        for region in contract.regions:
            if region.kind == "READS_STRING":
                yield f"__CPROVER_assume({region.size} && {region.at}[{region.size} - 1] == 0);"
            elif region.kind in ("TAKES", "ADDS"):
                yield f"{contract.if_there(region)} KF_APPLY(KF_ASSUME_WITHIN, {region.before});"
            if region.kind == "ADDS":
                yield f"const int kf_before{region.number} = KF_CHOSEN({region.at}, {region.size} / 2);"
        arrays = [(region.at, region.size) for region in contract.regions if self._has_coefficients(region)]
        if self.follows:
            assert len(arrays) <= _MAX_ARRAYS
            for n, (at, size) in enumerate([*arrays, *[("0", "0")] * (_MAX_ARRAYS - len(arrays))]):
                yield f"kf_arrays[{n}] = {at}, kf_array_sizes[{n}] = {at} ? {size} : 0;"

    def _results(self) -> Iterator[str]:
        contract, name = self.contract, self.contract.name
        if first := contract.returns_into:
            yield check(f"__CPROVER_same_object(kf_result, {first})", f"{name} returns a pointer into {first}")
        for region in contract.regions:
            there, says = contract.if_there(region), f"{name} {region.kind.lower()} {region.pointer} as it promises"
            if region.kind == "GIVES":
                yield there + check(f"KF_WITHIN({region.range})", says)
            elif region.kind == "ADDS":
                yield there + check(f"KF_HAS_GAINED(kf_before{region.number}, {region.range})", says)
            elif region.kind == "ZEROES":
                yield check(f"KF_ARE_ZERO({region.at}, {region.size})", says)
            elif region.kind == "COPIES" and name != "kf_copy":  # too hard for the solver at any length: it is tested
                yield check(f"KF_SAME_BYTES({region.at}, {region.rest[0]}, {region.size})", says)
        yield from (check(promise, f"{name} ensures {promise}") for promise in contract.promises)

    def _watched(self) -> Iterator[tuple[str, str]]:
        """The objects that may not be written whole. Each is compared ALL at once if its size is a constant."""
        parameters = self.contract.parameters
        yield from ((name, "ALL") for name, parameter in parameters.items() if self._is_struct(parameter))
        has_workspace = any(parameter.type == WORKSPACE for parameter in parameters.values())
        varying = {name for name, p in parameters.items() if not (p.is_pointer and has_workspace)} - {*self.values}
        for pointer, regions in self._buffers().items():
            sizes, written = ({r.bytes for r in regions if r.is_written or every} for every in (True, False))
            if sizes != written or (self.follows and any(map(self._has_coefficients, regions))):
                is_shared = any(pointer in pair for pair in self.contract.of("MAY_OVERLAP"))
                varies = is_shared or words_in(SIZEOF.sub("", " ".join(sizes))) & varying
                yield f"KF_IF_MADE({pointer})", "ONE" if varies else "ALL"

    def _rest_is_unchanged(self, watched: dict[str, str]) -> Iterator[str]:
        written = [region for region in self.contract.regions if region.is_written]
        for n, (pointer, how) in enumerate(watched.items()):
            says = f"{self.contract.name} writes only those parts of {pointer} that its contract names"
            if how == "ALL":
                yield from (f"KF_PUT_BACK(kf_was{n}, {region.at}, {region.size})" for region in written)
                yield f'KF_COMPARE_ALL(kf_was{n}, "{says}")'
            else:
                allowed = "".join(f"KF_HOLDS({region.at}, {region.size}, kf_was{n}_at) || " for region in written)
                yield check(f"!kf_was{n}_at || {allowed} *kf_was{n}_at == kf_was{n}", says)
