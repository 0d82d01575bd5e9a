"""All the sets can share one image, and bring nothing into it but their own code and constants."""

import pytest
from support import run, toolchain
from support.cases import case

from kemforge.build import profile_flags, scheme_sources
from kemforge.catalogue import OPERATIONS, SCHEMES
from kemforge.measure.kem import Kem
from kemforge.measure.scheme import check_known_answer
from kemforge.sim import Machine

COMPILER_SUPPORT = ("__aeabi_", "__gnu_thumb1_case_", "memcpy", "memmove", "memset")  # any C may be compiled into these


@pytest.mark.parametrize(
    ("core", "profile", "cc"),
    [case("cortex-m4", "speed", "gcc"), case("cortex-m0plus", "small", "zig", long=True)],
)
def test_all_sets_in_one_image(core, profile, cc):
    tools = toolchain(core, cc)
    objects = [tools.compile(path, profile_flags(profile)) for path in scheme_sources(SCHEMES, tools.core)]
    listing = run("arm-none-eabi-nm", "--extern-only", "--portability", *objects).stdout
    names = {line.split()[0] for line in listing.splitlines() if line and not line.endswith(":")}
    assert not {name for name in names if not name.startswith(("kf_", *COMPILER_SUPPORT))}

    entries = [scheme.symbol(operation) for scheme in SCHEMES for operation in (*OPERATIONS, *scheme.extras)]
    assert names >= set(entries)
    machine = Machine(tools.link_objects(objects, entries), core)
    assert machine.image.static_ram_bytes == 0
    for scheme in SCHEMES:
        if scheme.family != "frodo":  # slow, and linked just as the others are
            check_known_answer(Kem.of(scheme, machine), scheme)
