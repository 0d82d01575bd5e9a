"""The C driver's generated header."""

from __future__ import annotations

from collections.abc import Collection

from kemforge.hardware.design import AcceleratorDesign


def macro(design: AcceleratorDesign) -> str:
    return f"KF_ACCEL_{design.scheme.identifier.upper()}"


def sets_header(designs: Collection[AcceleratorDesign]) -> str:
    lines = []
    for design in designs:
        numbers = ", ".join(f"{number:d}" for number in (*design.scheme.sizes, *design.draws, *design.key_parts))
        lines.append(f"#define {macro(design)} {{ 0x{design.set_id:04x}, {numbers} }}\n")
    return f"""\
/* Initialisers for kf_accel_set, one for each accelerator.
 *
 * Generated from the catalogue by `make generate`. */
#ifndef KEMFORGE_ACCEL_SETS_H
#define KEMFORGE_ACCEL_SETS_H

{"".join(lines)}
#define KF_ACCEL_MAX_COINS {max(d.draws[0] * d.draws[1] for d in designs)}

#endif
"""
