"""Faults that show only at some addresses, or only in a global."""

import pytest
from support import run, toolchain

from kemforge.audit import audit_function, audit_scheme, parse_argument
from kemforge.build import Source, scheme_sources
from kemforge.catalogue import find_scheme

SCHEME = find_scheme("ml-kem-512")
WRAPPER = """#include <stdint.h>
#define AT(pointer) ((uintptr_t)(pointer) % 4)
volatile uint8_t table[256];
static volatile uint8_t last_key[8];
int kf_ml_kem_512_decaps(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);
int planted(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    const int status = kf_ml_kem_512_decaps(ss, ct, sk);
    @;
    return status;
}
"""


@pytest.mark.parametrize(
    ("plant", "kind", "words"),
    [
        ("if (AT(sk) == 2) table[sk[0]]", "address", "+2"),
        ("if (AT(ss) == 3) table[sk[0]]", "address", "+3"),
        ("if (AT(ss) == 0 && AT(ct) == 1) table[sk[0]]", "address", "+4 +5"),
        ("if (AT(ct) == 1) ss[31] ^= 1", "alignment", "gives another result"),
        ("last_key[1] = sk[0], last_key[7] = ss[0]", "residue", "2 secret bytes in the global last_key"),
    ],
)
def test_a_plant_in_a_scheme(tmp_path, plant, kind, words):
    tools, entry = toolchain(), SCHEME.symbol("decaps")
    objects = [tools.compile(source) for source in scheme_sources([SCHEME], tools.core)]
    wrapper = Source("wrapper.c", WRAPPER.replace("@", plant))
    linked = tools.link_objects([*objects, tools.compile(wrapper)], ["planted"])
    elf = tmp_path / "planted.elf"
    run("arm-none-eabi-objcopy", f"--redefine-sym={entry}=real", f"--redefine-sym=planted={entry}", linked, elf)
    findings = audit_scheme(SCHEME, tools, elf=elf).findings
    assert [finding for finding in findings if finding.kind == kind and words in finding.message + finding.run]


@pytest.mark.parametrize(
    ("body", "kinds", "note"),
    [
        ("if ((uintptr_t)key % 4 == 2) table[key[0]]; *out = *key", ["address"], ""),
        ("*out = key[(uintptr_t)key % 2]", ["alignment"], ""),
        ("*out = *key + (uintptr_t)out", [], ""),
        ("*out = *key + table[0]++", [], ""),
        ("*out = *(const uint32_t *)key >> 9 ^ *(const uint32_t *)key", [], "faults with buffers at +1 +1"),
        ("table[3] = *key", [], "leaves secrets in the global table"),
    ],
)
def test_a_function(body, kinds, note):
    tools = toolchain("cortex-m0")
    text = f"#include <stdint.h>\nvolatile uint8_t table[256];\nvoid f(uint8_t *out, const uint8_t *key) {{ {body}; }}"
    arguments = [parse_argument("out:1"), parse_argument("secret:4")]
    result = audit_function(tools.link([Source("f.c", text)], ["f"]), tools.core, "f", arguments)
    assert [finding.kind for finding in result.findings] == kinds
    assert note in " ".join(result.notes)
