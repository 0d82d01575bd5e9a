"""Library code, built and ready to call. Objects are cached on disk, and any warning fails the build.

A part is a unit's header or a set's file, named from lib/ ("common/pack.h"), or a `Source`, or a `Path`.
A `Source` may include private headers from lib/, as in `#include "common/pack.h"`.
"""

from kemforge.build import Source, Toolchain, profile_flags, unit_sources
from kemforge.build.families import FAMILIES
from kemforge.catalogue import OPERATIONS, find_core, find_profile, find_scheme
from kemforge.files import LIBRARY
from kemforge.measure.kem import Kem
from kemforge.sim import Machine
from support.sanitized import WARNINGS, Host
from support.tools import need

# Among a build's `flags`, this turns off the tests for blank bytes, so that extreme inputs reach the arithmetic.
ANY_BYTES = "-DTESTS_TAKE_ANY_BYTES"
_NEVER_BLANK = Source(
    "never_blank.c",
    '#include "common/blank.h"\n'
    + "".join(
        f"int kf_{f}_blank(const uint8_t *p, size_t n) {{ return (void)p, (void)n, 0; }}\n" for f in ("has", "is")
    ),
)


def _found(value, find):
    return find(value) if isinstance(value, str) else value


def _sources(parts, arch, flags):
    units = [part for part in parts if isinstance(part, str)]
    found = [_NEVER_BLANK if ANY_BYTES in flags and s.name == "blank.c" else s for s in unit_sources(units, arch)]
    return [*found, *(part for part in parts if not isinstance(part, str))]


def _flags(profile, flags):
    return [*profile_flags(find_profile(profile)), f"-I{LIBRARY}", *(flag for flag in flags if flag != ANY_BYTES)]


def toolchain(core="cortex-m4", cc="gcc", cflags=None):
    core = _found(core, find_core)
    gcc = FAMILIES[core.isa.family].gcc
    need(*{"gcc": [gcc], "clang": [gcc, "clang"], "zig": []}[cc])
    return Toolchain.find(core, cc, cflags)


def machine(parts, entries, core="cortex-m4", profile="speed", *, cc="gcc", cflags=None, flags=()):
    """A simulator that holds the named functions. `cflags` replaces the default flags, and `flags` adds to them."""
    tools = toolchain(core, cc, cflags)
    image = tools.link(_sources(parts, tools.core, flags), entries, [*_flags(profile, flags), *WARNINGS])
    return Machine(image, tools.core)


def host(parts, profile="speed", *, flags=()):
    """The same on the host under sanitizers, where `call` gives `status`, `buffers` and `outputs`."""
    return Host(_sources(parts, None, flags), _flags(profile, flags))


def kem(scheme, core="cortex-m4", profile="speed", *, cc="gcc", cflags=None, flags=(), also=()):
    """A scheme in the simulator. `also` names further entry points, such as "check_pk", for `.machine.call`."""
    scheme = _found(scheme, find_scheme)
    entries = [scheme.symbol(operation) for operation in (*OPERATIONS, *also)]
    built = machine([scheme.source], entries, core, profile, cc=cc, cflags=cflags, flags=flags)
    return Kem.of(scheme, built)


def host_kem(scheme, profile="speed", *, flags=()):
    """A scheme on the host under sanitizers, with all its entry points."""
    scheme = _found(scheme, find_scheme)
    return Kem.of(scheme, host([scheme.source], profile, flags=flags))
