"""Plans as values, and their text form: `method[option,option=number](inner plan)`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kemforge.errors import RequestError

MAX_DEPTH = 12
MAX_TEXT = 1000

_LEVEL = re.compile(r"([a-z][a-z0-9_]*)(?:\[([^][()]*)\])?(?:\((.+)\))?")
_OPTION = re.compile(r"([a-z][a-z0-9_]*)(?:=([0-9]{1,10}))?")

Option = tuple[str, int | None]


@dataclass(frozen=True)
class Plan:
    """One method, and the plan for the smaller products that it leaves.

    The search chooses whatever the options leave open. The plans that it returns leave nothing open.
    """

    method: str
    inner: Plan | None = None
    options: tuple[Option, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Plan:
        """Read the text form, in any letter case and spacing. Only the syntax is checked here."""
        if text.count("(") >= MAX_DEPTH or len(text) > MAX_TEXT:
            raise RequestError(
                f"the plan is nested too deeply: use at most {MAX_DEPTH} levels and {MAX_TEXT} characters"
            )
        level = _LEVEL.fullmatch("".join(text.lower().split()))
        options = [_OPTION.fullmatch(word) for word in level[2].split(",")] if level and level[2] else []
        if not level or not all(options):
            raise RequestError(
                f"malformed plan at {text!r}: write method[options](inner), such as toom4(karatsuba(schoolbook))"
            )
        pairs = tuple((option[1], int(option[2]) if option[2] else None) for option in options if option)
        return cls(level[1], cls.parse(level[3]) if level[3] else None, pairs)

    def __str__(self) -> str:
        options = ",".join(key if value is None else f"{key}={value}" for key, value in self.options)
        return self.method + (f"[{options}]" if options else "") + (f"({self.inner})" if self.inner else "")

    def levels(self) -> Iterator[Plan]:
        """This plan and those inside it, outermost first."""
        yield self
        if self.inner:
            yield from self.inner.levels()

    def allows(self, options: tuple[Option, ...]) -> bool:
        """Whether a full choice of options for this level includes all that this plan names."""
        return set(self.options) <= set(options)
