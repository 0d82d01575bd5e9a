"""Loops that a compiler counts from a secret: those with a fixed path are proved so, and no other is."""

import pytest
from support import machine, toolchain
from support.toy_kem import KEM, toy

from kemforge.audit import audit_sources
from kemforge.audit.loops import fixed_trips
from kemforge.build import Source

LOOP = "1: adds r0, #1; cmp r0, r2; test: bne 1b; bx lr"
THUMB = ".syntax unified\n.thumb\n.global f\n.type f, %function\n.thumb_func\nf:\n"
RISCV = ".global f\n.type f, %function\nf:\n"


@pytest.mark.parametrize(
    ("core", "code", "trips"),
    [
        ("cortex-m4", "ldr r0, [r1]; adds r2, r0, #4; LOOP", 4),
        ("cortex-m4", "orn r2, r0, #63; and r0, #63; 1: subs r0, #1; cmp r0, r2; test: bne 1b; bx lr", 64),
        ("cortex-m0", "adds r2, r0, #3; 1: cmp r0, r2; test: beq 2f; adds r0, #1; b 1b; 2: bx lr", 4),
        ("hazard3", "addi a2, a0, 4; 1: addi a0, a0, 1; test: bne a0, a2, 1b; ret", 4),
        ("cortex-m4", "adds r2, r0, #4; str r2, [sp, #8]; movs r2, #0; ldr r2, [sp, #8]; LOOP", 4),
        ("cortex-m4", "adds r2, r0, #4; str r2, [sp, #8]; strb r3, [r1]; ldr r2, [sp, #8]; LOOP", None),
        ("cortex-m4", "adds r2, r0, #4; str r2, [sp, #8]; sub sp, #8; ldr r2, [sp, #8]; LOOP", None),
        # An order, unlike an equality, depends on whether the sum wraps.
        ("cortex-m4", "adds r2, r0, #4; 1: adds r0, #1; cmp r0, r2; test: blo 1b; bx lr", None),
        # One value in four billion makes a trip more.
        ("cortex-m4", "adds r2, r0, #4; cmp r1, #9; it eq; addeq r2, #1; LOOP", None),
        # There is a second way in.
        ("cortex-m4", "cbz r3, 1f; adds r2, r0, #4; LOOP", None),
        ("cortex-m4", "cbz r3, 2f; adds r2, r0, #4; LOOP; 2: bx r1", None),
        # Memory may have changed.
        ("cortex-m4", "ldr r0, [r1]; str r3, [r2]; ldr r2, [r1]; adds r2, #4; LOOP", None),
    ],
)
def test_what_is_proved(core, code, trips):
    text = (RISCV if core == "hazard3" else THUMB) + code.replace("LOOP", LOOP).replace("; ", "\n").replace(
        "test:", ".Ltest:"
    )
    text += "\n.size f, . - f\n.global at\n.type at, %function\nat:\n.balign 4\n.word .Ltest\n"
    device = machine([Source("f.S", text)], ["f"], core)
    branch = int.from_bytes(device.read(device.image.entry("at") + 3 & ~3, 4), "little") & ~1
    assert fixed_trips(device.image, device.architecture.family, branch) == trips


def test_the_audit_tells_three_kinds_of_branch_apart(tmp_path):
    branches = """
        volatile int sink;
        unsigned first, count;
        memcpy(&first, key, 4);
        __asm__ volatile("adds %1, %0, #4; 1: adds %0, #1; cmp %0, %1; bne 1b" : "+r"(first), "=&r"(count) : : "cc");
        if (first == 12345)
            __asm__ volatile("nop; nop; nop; nop; nop");
        for (count = key[5]; count; count--)
            sink = 3;
    """
    kem = KEM.replace("300000", "4").replace("    large[0] = 0;\n", f"    large[0] = 0;{branches}")
    kem = kem.replace("memcpy(pk, sk, SEED);", "memcpy(pk, sk, SEED); pk[0] ^= 1;").replace(
        "    return @crypto_kem_dec(ss, ct, pk);",
        "    unsigned char key[SEED]; memcpy(key, pk, SEED); key[0] ^= 1; return @crypto_kem_dec(ss, ct, key);",
    )
    audit = audit_sources([toy(tmp_path, kem=kem)], [], [toolchain(cflags="-O1")])
    assert sum("its test 4 times" in note for note in audit.notes) == 1
    remarks = [
        finding.message.endswith("never differed over 4 seeds")
        for finding in audit.findings
        if finding.kind == "branch"
    ]
    assert (remarks[0], remarks[-1]) == (True, False)
