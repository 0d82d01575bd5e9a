"""Calls into the simulator, and the faults that it must name."""

import signal
import struct
from functools import cache

import pytest
from support.snippets import CORES, assemble, compile_c

from kemforge.errors import RequestError
from kemforge.sim import Fault, In, InOut, Machine, Out, Rng
from kemforge.sim.bridge import ffi, library

PROGRAM = """
#include <kemforge/kem.h>
#include <stdlib.h>
int counter = 40;
__attribute__((noipa))
int leaf(int n) { volatile char room[400]; room[0] = n; while (n--) room[1] = n; return room[0]; }
int tree(int n) { return leaf(n) + leaf(1); }
int seven(int a, int b, int c, int d, int e, uint8_t *out, const uint8_t *in) { *out = *in + a + b + c + d; return e; }
int draw(uint8_t *out, const kf_rng *rng, int length) { return rng->fill(rng->context, out, length) + 10; }
int count(void) { return ++counter; }
uintptr_t offsets(void *a, void *b) { return (uintptr_t)a % 4 * 10 + (uintptr_t)b % 4; }
int device(volatile uint32_t *at) { at[1] = 5; return at[2]; }
int allocate(int n) { volatile char *p = malloc(n); p[n - 1] = 3; return p[n - 1]; }
"""
ENTRIES = ["tree", "seven", "draw", "count", "offsets", "device", "allocate"]

FAULTS = {
    "overreads": ("ldrb r1, [r0, #8]", "byte 8 of argument 1, which has 8 bytes"),
    "overwrites": ("str r1, [r0, #6]", "byte 6 of argument 1"),
    "underruns": ("strb r1, [r0, #-1]", "byte -1 of argument 1"),
    "list_overruns": ("ldm r0, {r1, r2, r3}", "not its own"),
    "overruns_in_it_block": ("cmp r0, r0; itt eq; ldreq r1, [r0, #8]; ldreq r1, [r0]", r"\+0x4 touched"),
    "writes_input": ("strb r0, [r1]", "read-only memory: byte 0 of argument 2"),
    "writes_code": ("adr r1, 1f; str r1, [r1]; .balign 4; 1:", "read-only"),
    "reads_null": ("ldr r0, [r3]", "address 0x0"),
    "misaligned_pair": ("adds r0, #1; ldm r0!, {r1}; subs r0, #4", "unaligned"),
    "below_sp": ("str r0, [sp, #-4]", "below the stack pointer"),
    "clobbers": ("movs r5, #0; mov r11, r0", "did not preserve r5, r11"),
    "clobbers_fpu": ("vmov s17, r0", "did not preserve s17"),
    "unbalanced": ("push {r0}", "did not preserve sp"),
    "recurses": ("1: sub sp, #404; push {lr}; bl 1b", "overflowed the stack"),
    "misaligns_stack": ("push {lr}; bl good", "stack pointer misaligned"),
    "spins": ("b .", "never returns"),
    "loops": ("1: nop; b 1b", "did not return within 100,000 instructions"),
    "jumps_away": ("ldr r0, =0x50001; bx r0", "jumped to 0x50000"),
    "runs_data": ("adds r0, #1; bx r0", "not code that cortex-m4 can run"),
    "leaves_thumb": ("adr r0, 1f; bx r0; .balign 4; 1: nop; nop", "Thumb|traps"),
    "traps": ("udf #1", "traps"),
    "calls_the_system": ("svc #1", "traps"),
    "sleeps": ("wfi", "waits"),
}


def program(core="cortex-m4", **options):
    return Machine(compile_c(PROGRAM, ENTRIES, core), core, **options)


@cache
def faulty():
    bodies = {name: body for name, (body, _) in FAULTS.items()}
    return Machine(assemble(bodies | {"outer": "push {r4, lr}; bl overreads", "good": "movs r0, #7"}), "cortex-m4")


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_names_its_function_and_spoils_no_later_call(name):
    with pytest.raises(Fault, match=FAULTS[name][1]) as fault:
        faulty().call(name, Out(8), b"input", budget=100_000)
    assert str(fault.value).startswith(name)
    assert len(str(fault.value)) < 400
    assert faulty().call("good").status == 7


def test_a_fault_names_the_callers():
    with pytest.raises(Fault, match=r"^overreads\+0x0 .*`ldrb r1, \[r0, #8\]`, called from outer\+0x2"):
        faulty().call("outer", Out(8))


@pytest.mark.parametrize("core", ["cortex-m0", "cortex-m0plus"])
def test_armv6m_faults_on_any_unaligned_access(core):
    machine = Machine(assemble({"f": "ldrh r0, [r0]"}, core), core)
    assert machine.call("f", b"\1\2", offset=2).status == 0x201
    with pytest.raises(Fault, match="unaligned"):
        machine.call("f", b"\1\2", offset=1)


@pytest.mark.parametrize("core", CORES)
def test_arguments_reach_registers_and_stack(core):
    run = program(core).call("seven", 1, 2, 3, 4, -5, Out(2), b"\x10")
    assert (run.status, run.outputs, run.buffers) == (-5, [b"\x1a\x5a"], [b"\x1a\x5a", b"\x10"])


def test_a_buffer_may_set_its_own_offset():
    assert program().call("offsets", In(b"", offset=0), InOut(b"x"), offset=3).status == 3


def test_stack_and_profile():
    machine = program()
    run = machine.call("tree", 100)
    assert 400 < run.stack == len(run.dead_stack) < 440
    assert list(run.profile) == ["leaf", "tree"]
    assert sum(run.profile.values()) == run.cycles
    assert machine.call("tree", 100) == run


def test_ram_bounds_the_stack():
    full = program()
    needed = full.call("tree", 1).stack + full.image.static_ram_bytes
    assert program(ram=needed).call("tree", 1).status == 2
    with pytest.raises(Fault, match=r"leaf.* overflowed the stack"):
        program(ram=needed - 8).call("tree", 1)


def test_the_trace_covers_jumps_and_addresses_but_not_values():
    bodies = {
        "selects": "cmp r1, #0; it eq; addeq r0, #1",
        "branches": "cbz r1, 1f; nop; 1:",
        "indexes": "ldrb r0, [r0, r1]",
        "may_load": "cmp r1, #0; it eq; ldreq r0, [r0]",
    }
    machine = Machine(assemble(bodies), "cortex-m4")
    assert [len({machine.call(name, bytes(4), n).trace for n in (0, 1)}) for name in bodies] == [1, 2, 2, 2]


def test_the_host_serves_randomness():
    machine = program()
    run = machine.call("draw", Out(3), Rng(lambda length: b"r" * length), 3)
    assert (run.status, run.outputs) == (10, [b"rrr"])
    assert machine.call("draw", Out(3), Rng(lambda _: None), 3).status == 11
    with pytest.raises(Fault, match="asked for 4 random bytes at byte 0 of argument 1"):
        machine.call("draw", Out(3), Rng(bytes), 4)
    with pytest.raises(ZeroDivisionError):
        machine.call("draw", Out(3), Rng(lambda length: length // 0), 3)


def test_the_host_replaces_a_function():
    machine = program()
    machine.serve("leaf", lambda n, *_: 100 * n)
    assert machine.call("tree", 3).status == 400


def test_a_device_sees_accesses_and_may_stall_them():
    machine, seen = program(), []
    machine.attach(
        0x4000_0000, 12, lambda offset: machine.stall(1000) or offset + 1, lambda *access: seen.append(access)
    )
    run = machine.call("device", 0x4000_0000)
    assert (run.status, seen, run.cycles // 100) == (9, [(4, 5)], 10)
    with pytest.raises(Fault, match="0x4000000c"):
        machine.call("device", 0x4000_0004)


def test_globals_persist_and_a_heap_is_optional():
    machine = program(heap=1 << 16)
    assert [machine.call("count").status for _ in range(2)] == [41, 42]
    assert machine.read(machine.image.symbols["counter"], 4) == struct.pack("<I", 42)
    assert machine.call("allocate", 30_000).status == 3
    with pytest.raises(Fault, match="not its own"):
        program().call("allocate", 30_000)


def test_ctrl_c_ends_a_run():
    machine = program()
    machine.attach(0x4000_0000, 12, lambda _: 0, lambda *_: signal.raise_signal(signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        machine.call("device", 0x4000_0000)
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert machine.call("count").status == 41


def test_limits_are_stated():
    with pytest.raises(RequestError, match="at most 16 arguments"):
        program().call("count", *range(17))
    with pytest.raises(RequestError, match="at most 4,194,304 bytes"):
        program().call("count", Out(5 << 20))


def test_an_observer_sees_each_instruction_with_its_values():
    seen = []

    @ffi.callback("void(struct observer *, struct run *, struct site *, bool)")
    def see(_, run, site, executed):
        operands = [library().kfsim_register(run, n) for n in range(4) if site.reads >> n & 1]
        seen.append((machine.disassemble(site.address), executed, operands))

    machine = Machine(assemble({"f": "adds r0, r1; it eq; moveq r0, #1; lsll r0, r1, #4"}, "cortex-m55"), "cortex-m55")
    machine.observe(ffi.new("struct observer *", {"see": see}))
    assert machine.call("f", 2, 3).status == 80
    assert [each for each in seen if each[2] or not each[1]] == [
        ("adds r0, r0, r1", True, [2, 3]),
        ("moveq r0, #1", False, []),
        ("lsll r0, r1, #4", True, [5, 3]),
    ]


@pytest.mark.parametrize("hint", ["yield", "yield.w"])
def test_a_yield_does_nothing(hint):
    assert Machine(assemble({"f": f"movs r0, #1; {hint}; adds r0, #1; bx lr"}), "cortex-m4").call("f").status == 2
