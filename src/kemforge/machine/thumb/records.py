"""Every Thumb instruction that is modelled."""

from __future__ import annotations

from kemforge.machine.table import Family
from kemforge.machine.thumb import arithmetic, control, dsp, fpu, helium, predication, transfers

THUMB = Family(
    [module.TABLE for module in (arithmetic, dsp, transfers, control, fpu, helium, predication)],
    size_of=lambda start: 4 if start[1] >= 0xE8 else 2,
    number=lambda code: int.from_bytes(code[2:] + code[:2], "little"),
    keys=(0xF800, 0xFFE0_0000),
    guards=True,
    mask=predication.masked,
)
