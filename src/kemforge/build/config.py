"""An export's kemforge/config.h. A few lines are ours, and say what was exported. The user may add any others."""

from __future__ import annotations

import re
from dataclasses import replace

from kemforge.build.units import PUBLIC, kernel_sets
from kemforge.catalogue import Core, Profile, find_core

CONFIG = "kemforge/config.h"

_GUARD = re.compile(rb"^#define KEMFORGE_CONFIG_H[ \t]*\r?\n", re.MULTILINE)
_OURS = re.compile(
    rb"(?:\r?\n)?^/\* Exported for .*\*/[ \t]*\r?\n|^#define KF_EXPORTED_ARCH .*\n|"
    rb"^#ifndef (KF_TUNE|KF_SMALL|KF_HPKE)[ \t]*\r?\n#define \1 (KF_TUNE_\w+|1)[ \t]*\r?\n#endif[ \t]*\r?\n",
    re.MULTILINE,
)


def exported_config(core: Core, profile: Profile, hpke: bool) -> bytes:
    lines = f"\n/* Exported for {core.name}, in the {profile} profile. Other architectures get portable C. */\n"
    lines += f"#define KF_EXPORTED_ARCH KF_{kernel_sets(core)[-1].name.upper()}\n"
    defaults = {
        "KF_TUNE": f"KF_TUNE_{core.tuning.upper()}" if core.tuning else "",
        "KF_SMALL": "1" if profile == Profile.SMALL else "",
        "KF_HPKE": "1" if hpke else "",
    }
    lines += "".join(f"#ifndef {name}\n#define {name} {value}\n#endif\n" for name, value in defaults.items() if value)
    return _GUARD.sub(lambda guard: guard[0] + lines.encode(), (PUBLIC / CONFIG).read_bytes())


def with_edits(new: bytes, edited: bytes) -> bytes | None:
    """The edited file, with our lines of `new` in place of its own. None if it has no place for them."""
    if not (place := re.search(rb"^#define KF_EXPORTED_ARCH ", edited, re.MULTILINE)):
        return None
    ours = b"".join(match[0] for match in _OURS.finditer(new))
    before, after = (_OURS.sub(b"", part) for part in (edited[: place.start()], edited[place.start() :]))
    return before + (ours.replace(b"\n", b"\r\n") if b"\r\n" in edited else ours) + after


def read_config(text: bytes) -> tuple[Core | None, Profile]:
    """What a file was exported for, with any tuning or profile that the user has since put in our lines."""
    values = {match[1]: match[2] for match in _OURS.finditer(text) if match[1]}
    profile = Profile.SMALL if b"KF_SMALL" in values else Profile.SPEED
    if not (named := re.search(rb"Exported for ([\w.+-]+),", text)):
        return None, profile
    tuning = values.get(b"KF_TUNE", b"").decode().partition("KF_TUNE_")[2].lower()
    core = find_core(named[1].decode())
    return replace(core, tuning=tuning) if tuning else core, profile
