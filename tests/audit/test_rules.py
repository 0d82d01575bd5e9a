"""The taint rules against the machine: wherever changing a secret changes a bit, that bit was tainted."""

import random
import re
import struct

import pytest
from support.snippets import CORES, assemble

from kemforge.sim import InOut
from kemforge.sim.taint import Secret, TaintMachine

# In a template, a|b is a choice, R and L are a register and a low one, S and D are FPU registers, #a..b is a number,
# K is a constant and T a shift. r7 points to the state, whose scratch memory starts at byte 0.
ARMV6M = """
    adds|subs L, L, L|#0..7 / adds|subs|movs|cmp L, #0..255 / mov|add|cmp R, R / movs L, L / rsbs L, L, #0
    ands|eors|orrs|bics|adcs|sbcs|lsls|lsrs|asrs|rors|muls|mvns|tst|cmn L, L
    lsls L, L, #0..31 / lsrs|asrs L, L, #1..32 / sxtb|sxth|uxtb|uxth|rev|rev16|revsh L, L
    ldr|str L, [r7, #0|#4|#8] / ldrh|strh L, [r7, #0|#2|#6] / ldrb|strb L, [r7, #0..11]
    movs r6, #0|#2; ldrsb|ldrsh L, [r7, r6] / push {r0, r2, r3}; pop {r1, r2, r5} / mrs R, apsr / msr apsr_nzcvq, R
"""
ARMV7M = """
    add|adds|sub|subs|rsb|rsbs|adc|adcs|sbc|sbcs|and|ands|orr|orrs|orn|orns|eor|eors|bic|bics R, R, R T|K
    mvn|mvns|mov|movs|cmp|cmn|tst|teq R, R T|K / addw|subw R, R, #0..4095 / movw|movt R, #0..65535
    lsl|lsls|lsr|lsrs|asr|asrs|ror|rors R, R, R|#1..31 / rrx|rrxs|clz|rbit|rev|rev16|revsh R, R
    mul|udiv|sdiv R, R, R / mla|mls R, R, R, R / umull|smull|umlal|smlal r0|r1|r8, r2|r3|r9, R, R
    ubfx|sbfx|bfi R, R, #0..16, #1..16 / bfc R, #0..16, #1..16 / ssat|usat R, #1..31, R / ssat R, #8, R, asr #1..31
    sxtb|sxth|uxtb|uxth R, R, ror #8|#16|#24 / ldr|str|ldrh|strh|ldrsh|ldrsb R, [r7, #0..8]
    ldrd|strd r0|r8, r1|r9, [r7, #0|#4] / ldm|stm r7, {r1, r4, r10}
    it eq; addeq|moveq|andeq|lsleq L, L / ite cs; movcs R, K; eorcc L, L / itt mi; cmpmi L, L; addmi R, R, K
    it vs; addsvs R, R, R / it hi; mvnhi L, L / it lt; tstlt L, L / ite gt; subgt L, #1; adcle L, L
"""
ARMV7EM = """
    sadd8|sadd16|ssub8|ssub16|sasx|ssax|uadd8|uadd16|usub8|usub16|uasx|usax|sel|usad8 R, R, R
    qadd8|qsub16|uqadd16|uqsub8|shadd16|shsax|uhadd8|uhsub16|qasx|qadd|qsub|qdadd|qdsub R, R, R
    smulbb|smultb|smulbt|smulwb|smulwt|smuad|smuadx|smusd|smusdx|smmul|smmulr R, R, R
    smlabb|smlatt|smlawb|smlawt|smlad|smladx|smlsd|smlsdx|smmla|smmlar|smmls|smmlsr|usada8 R, R, R, R
    umaal|smlalbb|smlaltb|smlald|smlaldx|smlsld r0|r1|r8, r2|r3|r9, R, R / ssat16|usat16 R, #1..15, R
    sxtab|sxtah|uxtab|uxtah|sxtab16|uxtab16 R, R, R, ror #0|#8|#16|#24 / sxtb16|uxtb16 R, R, ror #0|#8|#24
    pkhbt R, R, R, lsl #0..31 / pkhtb R, R, R, asr #1..32 / msr apsr_g|apsr_nzcvqg, R
    vmov S, R / vmov R, S / vmov S, S / vmov D, R, R / vmov r0|r8, r1|r9, D / vmov s1, s2, R, R / vmov.f32 S, #1.0
    vmov r2, r3, s0, s1 / vldr|vstr S|D, [r7, #0|#4] / vpush {s0-s2}; vpop {s1-s3}
    vadd.f32|vsub.f32|vmul.f32|vdiv.f32|vmla.f32|vnmls.f32|vfma.f32 S, S, S / vmrs R, fpscr / vmsr fpscr, R
    vneg.f32|vabs.f32|vsqrt.f32|vcvt.s32.f32|vcvt.f32.u32|vcvtr.s32.f32|vcvtb.f16.f32|vcvtt.f32.f16 S, S
    vcmp.f32|vcmpe.f32 S, S|#0; vmrs apsr_nzcv, fpscr
"""
TEMPLATES = dict(zip(CORES, (ARMV6M + ARMV7M + ARMV7EM, ARMV6M + ARMV7M, ARMV6M, ARMV6M), strict=True))
LOW, HIGH = [f"r{n}" for n in range(6)], ["r8", "r9", "r10"]
CHOICES = {
    "L": LOW,
    "R": LOW + HIGH,
    "S": ["s0", "s1", "s2", "s3"],
    "D": ["d0", "d1"],
    "K": ["#0", "#1", "#255", "#0x80000000", "#0xff00ff00", "#0x3fc00", "#0xffffffff"],
}
WORDS = 3 + 6 + 3 + 1 + 4 + 1  # scratch, low registers, high ones, flags, FPU registers, their flags
EDGES = [0, 1, 31, 32, 0x7FFF, 0x8000, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF, 0x3F80_0000]


def instance(template, rng):
    text = re.sub(r"(R T|[\w#.]+)(\|[\w#.]+)+", lambda found: rng.choice(found[0].split("|")), template)
    shift = f", {rng.choice(['lsl', 'lsr', 'asr', 'ror'])} #{rng.randint(1, 31)}"
    text = text.replace(" T", rng.choice(["", ", rrx", shift, shift]))
    text = re.sub(r"(\d+)\.\.(\d+)", lambda found: str(rng.randint(int(found[1]), int(found[2]))), text)
    return re.sub(r"\b[LRSDK]\b", lambda found: rng.choice(CHOICES[found[0]]), text)


def harness(body, core):
    """Load every register from the state, run the body, and store them all again."""
    fpu = core == "cortex-m4"
    enter = [f"ldr r6, [r7, #{36 + 4 * i}]; mov {name}, r6" for i, name in enumerate(HIGH)]
    enter += [f"ldr r6, [r7, #48]; msr apsr_nzcvq{'g' * fpu}, r6"]
    enter += ["add r6, r7, #52; vldm r6, {s0-s3}; ldr r6, [r7, #68]; vmsr fpscr, r6"] * fpu
    enter += [f"ldr {name}, [r7, #{12 + 4 * i}]" for i, name in enumerate(LOW)]
    leave = ["mrs r6, apsr; str r6, [r7, #48]"]
    leave += [f"mov r6, {name}; str r6, [r7, #{12 + 4 * i}]" for i, name in enumerate(LOW + HIGH)]
    leave += ["add r6, r7, #52; vstm r6, {s0-s3}; vmrs r6, fpscr; str r6, [r7, #68]"] * fpu
    save = "push {r4-r7}; mov r4, r8; mov r5, r9; mov r6, r10; push {r4-r6}; mov r7, r0"
    restore = "pop {r4-r6}; mov r8, r4; mov r9, r5; mov r10, r6; pop {r4-r7}"
    return "\n".join([save, *enter, body, *leave, restore])


def pack(words):
    return struct.pack(f"<{WORDS}I", *words)


def check(core, seed, repeats):
    rng = random.Random(seed)
    templates = [template.strip() for template in re.split(r"\n| / ", TEMPLATES[core].strip()) if template.strip()]
    bodies = [instance(t, rng) for t in templates for _ in range(repeats * (1 + t.split()[0].count("|")))]
    bodies += ["\n".join(rng.choices(bodies, k=4)) for _ in range(len(bodies) // 4)]
    machine = TaintMachine(assemble({f"f{i}": harness(body, core) for i, body in enumerate(bodies)}, core), core)

    def word():
        return rng.choice(EDGES) if rng.random() < 0.4 else rng.getrandbits(32)

    moved = tainted = 0
    for i, body in enumerate(bodies):
        for _ in range(3):
            masks = [
                rng.choice([0, 0, 0, 1 << rng.randrange(32), 0xFF << 8 * rng.randrange(4), word()])
                for _ in range(WORDS)
            ]
            one = [word() for _ in range(WORDS)]
            first = machine.call(f"f{i}", Secret(InOut(pack(one)), pack(masks))).outputs[0]
            shadow = int.from_bytes(machine.shadows[0], "little")
            tainted += shadow.bit_count()
            for flips in (masks, [mask & word() for mask in masks]):
                second = machine.call(f"f{i}", InOut(pack(map(int.__xor__, one, flips)))).outputs[0]
                changed = int.from_bytes(first, "little") ^ int.from_bytes(second, "little")
                assert not changed & ~shadow, f"{body}: bit {(changed & ~shadow).bit_length() - 1} was not tainted"
                moved += changed.bit_count()
    assert tainted < 2.5 * moved  # or tainting everything would pass


@pytest.mark.parametrize("core", CORES[:3])
def test_every_changed_bit_was_tainted(core):
    check(core, seed=1, repeats=2)


@pytest.mark.long
@pytest.mark.parametrize("core", CORES)
def test_every_changed_bit_was_tainted_at_length(core):
    check(core, seed=core, repeats=12)


@pytest.mark.parametrize(
    ("body", "secret", "left"),
    [
        ("movs r0, #5", 0xFFFF_FFFF, 0),
        ("eors r0, r0", 0xFFFF_FFFF, 0),
        ("subs r0, r0, r0", 0xFFFF_FFFF, 0),
        ("cmp r1, r2; sbcs r0, r0", 0xFFFF_FFFF, 0),
        ("and r0, r0, #0xff00", 0x0FF0, 0x0F00),
        ("orr r0, r0, #0xff00", 0x0FF0, 0x00F0),
        ("lsrs r0, r0, #8", 0x0FF0, 0x000F),
        ("asrs r0, r0, #4", 0x8000_0000, 0xF800_0000),
        ("adds r0, #1", 0x0100, 0xFFFF_FF00),
        ("ubfx r0, r0, #8, #8", 0xFFFF_00FF, 0),
        ("sxth r0, r0", 0xFFFF_0001, 1),
        ("bfi r0, r1, #4, #8", 0xFFFF, 0xF00F),
        ("pkhbt r0, r1, r0, lsl #16", 0xFF00_00FF, 0x00FF_0000),
        ("rev r0, r0", 0xFF, 0xFF00_0000),
        ("vmov d0, r0, r1; vmov r0, s1", 0xFFFF_FFFF, 0),
        ("push {r0}; strb r1, [sp, #1]; pop {r0}", 0xFFFF_FFFF, 0xFFFF_00FF),
    ],
)
def test_public_bits_stay_public(body, secret, left):
    machine = TaintMachine(assemble({"f": body}), "cortex-m4")
    machine.call("f", Secret(7, struct.pack("<I", secret)))
    assert machine.slots[0] == left
