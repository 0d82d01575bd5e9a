"""What each kernel must do, by its symbol. These are written from the standards and from the library's headers.

They import nothing from the generator.
"""

from __future__ import annotations

from kemforge.prove.contract import Case
from kemforge.prove.contracts import curve25519, field25519, keccak, ring, sample, sample_x4

_MODULES = keccak, sample, sample_x4, ring, field25519, curve25519
CONTRACTS: dict[str, list[Case]] = {name: cases for module in _MODULES for name, cases in module.CONTRACTS.items()}
