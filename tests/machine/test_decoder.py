"""The Thumb records' encodings and syntax against Capstone, which knows nothing newer than Armv8.0-M."""

import random
import re
import struct

import capstone
import pytest

from kemforge.machine.thumb import arithmetic, control, dsp, fpu, transfers
from kemforge.machine.thumb.records import THUMB

CAPSTONE = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS | capstone.CS_MODE_V8)
OLD = frozenset(("thumb", "baseline", "thumb2", "v8", "dsp", "fpu", "fpu64"))
ALIASES = {"sb": "r9", "sl": "r10", "fp": "r11", "ip": "r12", "vldmia": "vldm", "vstmia": "vstm"}


def words(text):
    """Without what the two write differently: the width, zero offsets, and a result that is also the first source."""
    text = re.sub(r"\.w\b|, #-?0(x0)?(?=\])", "", text).replace("ldm sp!,", "pop").replace("stmdb sp!,", "push")
    text = re.sub(r"^((?:ld|st)rs?[bh]?)t\b", r"\1", text)  # the simulator has no privileges
    found = [ALIASES.get(word, word) for word in re.findall(r"#?-?[\w.]+|\S", text) if word != ","]
    found = [int(word[1:], 0) % 2**32 if word[0] == "#" else word for word in found]
    if len(found) == 4 and found[1] in found[2:]:
        found.pop(found.index(found[1], 2))
    return found


@pytest.mark.parametrize("module", [arithmetic, dsp, transfers, control, fpu], ids=lambda module: module.__name__)
def test_each_encoding_reads_as_it_does_to_capstone(module):
    rng, differing, met = random.Random(0), [], set()
    for form, record in module.TABLE.forms:
        for _ in range(60):
            bits = int("".join(bit if bit in "01" else rng.choice("01") for bit in form.pattern), 2)
            code = struct.pack("<HH", bits >> 16, bits & 0xFFFF) if bits >> 16 else struct.pack("<H", bits)
            ours = THUMB.decode(code)
            if not (ours and ours.record is record and ours.is_in(OLD)) or record.name in ("adr", "bti"):
                continue
            if record.exact or record.name.startswith(("ld", "st", "sdiv", "udiv", "mrs", "vadd")):
                theirs = next((f"{name} {rest}" for _, _, name, rest in CAPSTONE.disasm_lite(code, 0, 1)), "")
                met.add(record)
                if words(ours.text()) != words(theirs):
                    differing.append((ours.text(), theirs))
    assert len(met) > 10 and not differing


@pytest.mark.parametrize(
    "bits",
    [
        0xEA01_800F,  # a bit that should be zero
        0xF3C1_70DF,  # ubfx past the end of its word
        0xFBA2_0003,  # umull to one register twice
        0xF851_1B04,  # ldr r1, [r1], #4
        0xFB0F_F001,  # mul of pc
        0xFAB1_F082,  # clz that names two sources
    ],
)
def test_an_unpredictable_encoding_is_refused(bits):
    assert THUMB.decode(struct.pack("<HH", bits >> 16, bits & 0xFFFF)) is None
