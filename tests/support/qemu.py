"""Bare firmware in QEMU, which runs one C function `check` and passes if that returns 0."""

from pathlib import Path

from kemforge.build import Source, scheme_sources
from kemforge.files import LIBRARY
from support.tools import need, run

QEMU = Path(__file__).with_name("firmware")


def boot(board, image, status=0, icount=False):
    """With `icount`, time is counted in instructions, and an interrupt can come between any two."""
    need("qemu-system-arm")
    options = ["-display", "none", "-semihosting", *(["-icount", "shift=3"] if icount else [])]
    run("qemu-system-arm", "-M", board, *options, "-kernel", image, status=status, timeout=300)


def run_in_qemu(board, tools, scheme, check, flags, *more, icount=False):
    sources = [*scheme_sources([scheme], tools.core), QEMU / "start.c", check, *more]
    image = tools.link(sources, ["reset"], [f"-I{LIBRARY}", *flags], QEMU / "image.ld")
    boot(board, image, icount=icount)
    return run("arm-none-eabi-nm", image).stdout


def scheme_check(scheme, name):
    """A `check` of the firmware folder, which names its scheme by ENTRY and BYTES."""
    names = f"#define ENTRY(f) kf_{scheme.identifier}_##f\n#define BYTES(x) KF_{scheme.identifier.upper()}_##x##_BYTES"
    return Source("check.c", f"#include <{scheme.header}>\n{names}\n{(QEMU / name).read_text()}")


def self_test(scheme):
    return Source(
        "check.c", f"#include <{scheme.header}>\nint check(void) {{ return {scheme.symbol('self_test')}(); }}"
    )
