"""Every Thumb instruction that is modelled."""

from __future__ import annotations

from kemforge.machine.isa import Feature
from kemforge.machine.table import Family
from kemforge.machine.thumb import arithmetic, control, dsp, fpu, helium, predication, transfers
from kemforge.machine.usage import Unit

THUMB = Family(
    [module.TABLE for module in (arithmetic, dsp, transfers, control, fpu, helium, predication)],
    size_of=lambda start: 4 if start[1] >= 0xE8 else 2,
    number=lambda code: int.from_bytes(code[2:] + code[:2], "little"),
    keys=(0xF800, 0xFFE0_0000),
    guards=True,
    mask=predication.masked,
)

# The arithmetic that a kernel may ask for. Division is left out because its time varies, and the rest are the back
# end's to choose, or belong to no set that kernels are written in.
_WITHHELD = ("rrx", "addw", "subw", "adr", "movw", "qdadd", "qdsub")
OPERATIONS = {
    name: record
    for name, record in (arithmetic.TABLE.records | dsp.TABLE.records).items()
    if name not in _WITHHELD and record.unit is not Unit.DIVIDE and record.needs is not Feature.VECTOR
}
