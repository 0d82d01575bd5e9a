"""The marks of lib/common/declassify.h."""

import pytest
from support.snippets import assemble, compile_c

from kemforge.sim import Image, InOut
from kemforge.sim.taint import Secret, TaintMachine

MARKED = """
#include "common/declassify.h"
static const uint8_t table[256] = {1, 2};
__attribute__((noinline))
void copy(volatile uint8_t *out, const uint8_t *in) { for (int i = 0; i < 8; i++) out[i] = in[i]; }
int memory(uint8_t *secret, int start, int length) { KF_DECLASSIFY(secret + start, length); return table[secret[2]]; }
int local(uint8_t *secret)
{ uint8_t b[8]; copy(b, secret); KF_DECLASSIFY(b + 4, 4); copy(secret, b); return table[b[5]]; }
int word(uint8_t *secret) { uint8_t bit = secret[0] & 1; KF_DECLASSIFY_WORD(bit); return table[bit]; }
int dropped(uint8_t *secret) { KF_DECLASSIFY(secret, 8); return table[secret[0]]; }
"""
BUILDS = [
    *((core, cc, level) for core in ("cortex-m4", "cortex-m0") for cc in ("gcc", "clang") for level in ("-O0", "-O3")),
    ("cortex-m4", "gcc", "-Os -flto"),
    ("cortex-m4", "zig", "-O2"),
]


@pytest.mark.parametrize(("core", "cc", "cflags"), BUILDS)
def test_a_mark_clears_its_bytes_and_no_others(core, cc, cflags):
    machine = TaintMachine(compile_c(MARKED, ["memory", "local", "word"], core, cc, cflags), core)
    secret = Secret(InOut(bytes(8)))
    assert "dropped" not in machine.image.symbols
    machine.call("memory", secret, 1, 3)
    assert machine.shadows == [b"\xff\0\0\0\xff\xff\xff\xff"]
    machine.call("local", secret)
    assert machine.shadows == [b"\xff\xff\xff\xff\0\0\0\0"]
    machine.call("word", secret)
    assert (machine.shadows, machine.sightings) == ([b"\xff" * 8], [])
    machine.call("memory", secret, 3, 1)
    assert len(machine.sightings) == 1


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_a_mark_emits_nothing(cc):
    text = """
    #include "common/declassify.h"
    int f(int n, uint8_t *p) { KF_DECLASSIFY(p, 32); KF_DECLASSIFY_WORD(n); return n + *p; }
    """
    marked, plain = (Image(compile_c(t, ["f"], cc=cc)) for t in (text, "int f(int n, uint8_t *p) { return n + *p; }"))
    assert marked.sections == plain.sections


def test_a_jump_past_a_mark_does_not_declassify():
    first, second = (f'"$k.{number}|[r0]|#4":' for number in range(2))
    bodies = {"joins": f"cbz r1, 1f; nop; {first}; 1: nop", "only_jumps": f"cbz r1, 1f; bx lr; 1: {second}; nop"}
    machine = TaintMachine(assemble(bodies), "cortex-m4")

    def stays_secret(name, falls_through):
        machine.call(name, Secret(bytes(4)), falls_through)
        return any(machine.shadows[0])

    assert [stays_secret(name, falls) for name in bodies for falls in (0, 1)] == [True, False, False, True]
