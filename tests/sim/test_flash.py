"""What a part's flash adds, against counts worked out by hand."""

from dataclasses import replace
from functools import cache

import pytest
from support.snippets import assemble

from kemforge.catalogue import find_core
from kemforge.catalogue.parts import find_part, part_names
from kemforge.machine.part import Cache, Flash, Part
from kemforge.sim import Machine

WORD = "eor.w r1, r1, r2; "
ALIGN = "b 1f; .balign 16; 1: "
PLAIN = Flash(line_bytes=16, wait_states=5)


@cache
def image():
    loops = {f"loop{n}": f"{ALIGN} {WORD * (n // 4 - 2)} subs.w r0, #1; bne.w 1b" for n in (256, 2048)}
    table = "adr r1, 2f; 1: ldr r2, [r1]; ldr r2, [r1, #16]; subs r0, #1; bne 1b; bx lr; .balign 16; 2: .space 32"
    return assemble(loops | {"table": table, "short": ALIGN + WORD * 64, "long": ALIGN + WORD * 128})


def on(flash):
    return Machine(image(), Part("test", find_core("cortex-m4"), 100, flash))


@pytest.mark.parametrize(
    ("flash", "cycles"),
    [
        (replace(PLAIN, wait_states=0), 4),
        (PLAIN, 4 + 5),
        (replace(PLAIN, divider=2), 4 + 11),
        (replace(PLAIN, sequential_wait_states=2), 4 + 2),
        (replace(PLAIN, prefetch=True), 6),
        (replace(PLAIN, prefetch=True, wait_states=3), 4),
        (replace(PLAIN, prefetch=True, line_bytes=8, wait_states=2), 2 * 3),
    ],
)
def test_cycles_for_sixteen_bytes_of_straight_code(flash, cycles):
    machine = on(flash)
    assert machine.call("long").cycles - machine.call("short").cycles == 16 * cycles


def test_a_loop_is_free_of_stalls_only_if_it_fits_the_cache():
    machine = on(replace(PLAIN, instruction_cache=Cache(1024, 4)))

    def lost_in_a_turn(name):
        return (machine.call(name, 20).fetch_stalls[name] - machine.call(name, 10).fetch_stalls[name]) / 10

    assert lost_in_a_turn("loop256") == 0
    assert lost_in_a_turn("loop2048") >= 5 * 2048 / 16
    assert machine.call("loop256", 1).fetch_stalls
    assert not machine.call("loop256", 1, warm=True).fetch_stalls


def test_constants_wait_unless_a_cache_holds_them():
    code = Cache(1024, 4)
    for data, lost in ((None, 2 * 5), (Cache(16, 1), 2 * 5), (Cache(32, 2), 0)):
        machine = on(replace(PLAIN, instruction_cache=code, data_cache=data))
        few, many = (machine.call("table", turns).read_stalls["table"] for turns in (10, 20))
        assert many - few == 10 * lost


@pytest.mark.parametrize("name", part_names())
def test_a_part_takes_its_cores_cycles_and_its_stalls(name):
    part = find_part(name)
    if part.core.isa.family != "thumb":
        pytest.skip("the snippet is Thumb")
    elf = assemble({"f": "1: ldr r1, =12345678; eors r2, r1; subs r0, #1; bne 1b"}, "cortex-m0")
    run, bare = (Machine(elf, target).call("f", 50) for target in (part, part.core))
    assert (
        run.cycles
        == bare.cycles + sum((*run.fetch_stalls.values(), *run.read_stalls.values()))
        == sum(run.profile.values())
    )
    assert Machine(elf, part.with_wait_states(0)).call("f", 50).cycles == bare.cycles
