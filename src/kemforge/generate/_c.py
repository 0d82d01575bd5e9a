"""Lays out generated C as clang-format would."""

from __future__ import annotations

_WIDTH = 120


def wrapped(line: str) -> str:
    """Break a long macro after its name, or a long prototype after commas."""
    if line.startswith("#define ") and len(line) > _WIDTH:
        name, value = line.split(" (", 1)
        return f"{name} \\\n    ({value}"
    if not line.startswith(("int ", "KF_ENTRY ")):
        return line
    first, *parameters = line.split(", ")
    lines = [first]
    for parameter in parameters:
        lines[-1] += ","
        if len(lines[-1]) + len(parameter) + (1 if parameter.endswith((";", ")")) else 2) > _WIDTH:
            lines.append(" " * line.index("("))
        lines[-1] += " " + parameter
    return "\n".join(lines)
