"""The prover must be able to fail: it may accept no kernel that the simulator shows to be wrong."""

import random
import re
import struct
from functools import cache, partial

import pytest
from support import toolchain

from kemforge.asm import source
from kemforge.build import Source
from kemforge.build.export import exported_files, write_export
from kemforge.catalogue import Profile, find_core, find_schemes
from kemforge.catalogue.cores import M3, M4, M55
from kemforge.kernels.ml_kem import ntt
from kemforge.kernels.ml_kem.modulus import MODULI
from kemforge.kernels.modular.field import PackedField
from kemforge.prove.code import Code
from kemforge.prove.contract import Array, Inside, Span, Table, prove_case
from kemforge.prove.contracts import CONTRACTS
from kemforge.prove.contracts.field25519 import P
from kemforge.prove.kernels import find_table, picked
from kemforge.prove.memory import Unproved
from kemforge.prove.processor import Processor
from kemforge.sim import Fault, In, InOut, Machine

Q = 3329


@pytest.fixture(scope="module")
def variants(tmp_path_factory):
    @cache
    def of(core):
        folder, tools = tmp_path_factory.mktemp("export"), toolchain(core)
        write_export(folder, exported_files(find_schemes(["x-wing"]), find_core(core), Profile.SPEED))
        found = (each for path in folder.rglob("*.S") for each in picked(folder, path, tools))
        return {name: each for each in found for name in each.kernels()}

    return of


def prove(image, core, name, cases=None, variant=None):
    """The reason why the kernel is not proved, or None."""
    code = Code(image)
    start = partial(Processor, code, core.isa, core.fpu)
    try:
        for case in cases or CONTRACTS[name]:
            prove_case(name, case, start, partial(find_table, variant, code))
    except Unproved as error:
        return str(error)
    return None


def edgy(chance, span):
    return chance.choice([*span, chance.randint(*span), chance.randint(*span)])


def uniform(chance, span):
    return chance.randint(*span)


def behaviour(image, variant, name, case, seed, some=edgy):
    """What a call on random input does, with each result reduced as far as its contract leaves it free."""
    chance, machine, arguments = random.Random(seed), Machine(image, variant.toolchain.core), []
    for argument in case.arguments:
        match argument:
            case Span():
                arguments.append(some(chance, argument))
            case Table(symbol, offset):
                table = find_table(variant, Code(image), symbol)
                arguments.append(In(bytes(table.read(at, 1) for at in range(offset, table.size))))
            case Array(count=count, width=width):
                spans = argument.each or [argument.takes or (0, 2**width - 1)] * count
                whole = sum(some(chance, span) % 2**width << n * width for n, span in enumerate(spans))
                arguments.append((InOut if argument.gives else In)(whole.to_bytes(argument.size, "little")))
    try:
        (output,) = machine.call(name, *arguments, budget=100_000).outputs
    except Fault:
        return "a fault"
    if re.search("forward|inverse|piece|row", name):
        gives = case.arguments[0].gives
        return [(x % Q, gives.holds(x, x)) for x in struct.unpack(f"<{len(output) // 2}h", output)]
    if "25519" in name:
        return [int.from_bytes(output[at : at + 32], "little") % P for at in range(0, len(output) - 128, 32)]
    return output


def mutate(image, name, chance, folder):
    """Flip one bit of the kernel's code, of a routine that it calls, or of its table."""
    elf, data = Code(image).image.elf, bytearray(image.read_bytes())
    parts = [s for s in elf.get_section_by_name(".symtab").iter_symbols() if s["st_size"]]
    parts = [s for s in parts if s.name in (name, f"{name}_roots") or re.search("field25519|keccak_constants", s.name)]
    part = chance.choice(parts)
    at = next(elf.address_offsets(part["st_value"] & ~1)) + chance.randrange(part["st_size"])
    data[at] ^= 1 << chance.randrange(8)
    (path := folder / "mutant.elf").write_bytes(data)
    return path, part.name


def hunt(variants, core, names, count, folder):
    """Prove mutants, and run those that pass. Return how many were refuted and how many passed."""
    refuted = passed = 0
    for name in names:
        variant, chance = variants(core)[name], random.Random(f"{core} {name}")
        image, cases = variant.link(), CONTRACTS[name][-2:] if "ladder" not in name else CONTRACTS[name][:2]
        for _ in range(count):
            mutant, part = mutate(image, name, chance, folder)
            proofs = [(part, None)] * (part in CONTRACTS and part != name) + [(name, cases)]
            if any(prove(mutant, variant.toolchain.core, *each, variant) for each in proofs):
                refuted += 1
                continue
            passed += 1
            for case in (case for case in cases if not any(isinstance(x, Inside) for x in case.arguments)):
                for seed in range(4):
                    assert behaviour(mutant, variant, name, case, seed) == behaviour(image, variant, name, case, seed)
    return refuted, passed


SLICE = [
    "kf_keccak_absorb",
    "kf_mod3329_piece",
    "kf_mod3329_compress4",
    "kf_ml_kem_noise2",
    "kf_curve25519_ladder_step",
]


@pytest.mark.parametrize("core", ["cortex-m4", "hazard3"])
def test_no_mutant_that_changes_a_result_is_proved(variants, core, tmp_path):
    refuted, passed = hunt(variants, core, SLICE, 5, tmp_path)
    assert refuted > 3 * passed


@pytest.mark.long
@pytest.mark.parametrize("core", ["cortex-m4", "cortex-m0", "cortex-m55", "hazard3"])
def test_nor_is_one_of_any_kernel(variants, core, tmp_path):
    names = [name for name in sorted(variants(core)) if "field25519" not in name]
    refuted, passed = hunt(variants, core, names, 2, tmp_path)
    assert refuted > 5 * passed


def test_a_missing_reduction_that_random_inputs_miss_is_found(variants, monkeypatch):
    name, variant = "kf_mod3329_inverse", variants("cortex-m4")["kf_mod3329_inverse"]
    monkeypatch.setattr(PackedField, "limit", 32 * (Q // 2))  # 32 reduced values may be summed, and only 19 fit
    monkeypatch.setattr(ntt, "HALF_LIMIT", PackedField.limit)
    text = source(lambda target: ntt.transform(MODULI[0], target, True), M4, fpu="0")
    faulty = variant.toolchain.link([Source("inverse.S", text)], [name, f"{name}_roots"])
    (case,) = CONTRACTS[name]
    for seed in range(10):
        wrong, right = (behaviour(image, variant, name, case, seed, uniform) for image in (faulty, variant.link()))
        assert wrong == right
    assert "may overflow" in prove(faulty, M4, name)


def edited(variant, name, pattern, replacement, which=0):
    """The variant's image with one match in one function replaced."""
    text = variant.path.read_text()
    start = text.index(f"\n{name}:")
    match = list(re.compile(pattern).finditer(text, start, text.index(".size", start)))[which]
    text = text[: match.start()] + match.expand(replacement) + text[match.end() :]
    names = [each for each in variant.kernels() if "field25519" not in each]
    return variant.toolchain.link([Source("edited.S", text)], names, [*variant.flags, f"-I{variant.path.parent}"])


def test_no_vector_mutant_that_changes_a_result_is_proved(variants, tmp_path):
    refuted, passed = hunt(variants, "cortex-m55", ["kf_mod3329_compress4", "kf_ml_kem_noise2"], 5, tmp_path)
    assert refuted > 3 * passed


@pytest.mark.long
def test_a_fault_in_the_last_of_four_states_is_found(variants):
    name = "kf_keccak_x4_permute"
    faulty = edited(variants("cortex-m55")[name], name, r"vstrw.32 (q\d)", r"vmov \1[3], r0; \g<0>", -1)
    assert "stop following" in (reason := prove(faulty, M55, name)) or "in state 3" in reason


def test_a_lost_carry_that_random_inputs_miss_is_found(variants):
    caller, name = "kf_curve25519_double", "kf_field25519_subtract"
    variant, (case,) = variants("cortex-m3")[name], CONTRACTS[caller]
    faulty = edited(variant, name, r"sbc(s?(?:\.w)? \w+, \w+, #0)", r"sub\1", -1)
    for seed in range(10):
        wrong, right = (behaviour(image, variant, caller, case, seed, uniform) for image in (faulty, variant.link()))
        assert wrong == right
    assert "a carry that may be lost" in prove(faulty, M3, name)


@pytest.mark.parametrize(
    ("name", "inserted", "reason"),
    [
        ("kf_keccak_absorb", "ldr r3, [r0]; cbz r3, 1f; nop; 1:", "a branch depends on a secret"),
        ("kf_keccak_absorb", "ldr r3, [r0]; and r3, #4; ldr r3, [r0, r3]", "an address depends on a secret"),
        ("kf_keccak_absorb", "ldr r3, [r0]; cmp r3, #0; it eq; ldreq r3, [r0]", "an address depends on a secret"),
        ("kf_keccak_absorb", "ldrb r3, [r1, #8]", "it reaches outside in"),
        ("kf_keccak_absorb", "ldr r3, [r1]; str r3, [r1]", "it writes to in"),
        ("kf_keccak_absorb", "ldrd r3, r12, [r1]", "may be unaligned"),
        ("kf_keccak_absorb", "str r0, [sp, #-4]", "it reaches outside the stack"),
        ("kf_keccak_absorb", "bic r0, #7", "points to no buffer"),
        ("kf_keccak_absorb", "eor r11, #1", "it does not preserve r11"),
        ("kf_keccak_absorb", "udiv r3, r2, r2", "the prover cannot follow `udiv r3, r2, r2`"),
        ("kf_keccak_absorb", "1: b 1b", "it has not returned"),
        ("kf_ml_kem_reject", "adds r1, #2", "stop just when out is full"),
        ("kf_ml_kem_reject", "adds r3, #24", "it reaches outside lanes"),
        ("kf_ml_kem_reject", "adds r0, #2", "one store for each candidate"),
    ],
)
def test_a_broken_rule_is_named(variants, name, inserted, reason):
    image = edited(variants("cortex-m4")[name], name, f"{name}:", f"{name}: {inserted}")
    assert reason in prove(image, M4, name)
