"""`audit SCHEME --elf`, on images in which the library is inlined, stripped or at fault."""

import pytest
from support import run, toolchain
from support.snippets import compile_c

from kemforge.audit import audit_scheme
from kemforge.build import Source, scheme_sources
from kemforge.catalogue import find_scheme
from kemforge.errors import RequestError
from kemforge.files import LIBRARY

SCHEME = find_scheme("ml-kem-512")
MAIN = """#include <kemforge/ml_kem_512.h>
uint8_t pk[800], sk[1632], ct[768], ss[32];
kf_rng rng;
int main(void) { return kf_ml_kem_512_encaps(ct, ss, pk, &rng) | kf_ml_kem_512_decaps(ss, ct, sk); }
"""
SELECT = """
void kf_select_bytes(uint8_t *out, uint32_t mask, const uint8_t *if_set, const uint8_t *if_clear, size_t length)
{{
    {}
    sound_select(out, mask, if_set, if_clear, length);
}}
"""


def firmware(first="", cflags=None, entries=("main",)):
    """`first` is done just before the choice between the two keys."""
    tools, sound = toolchain(cflags=cflags), LIBRARY / "common" / "ct.c"
    text = (
        f'#define kf_select_bytes sound_select\n#include "common/ct.c"\n#undef kf_select_bytes\n{SELECT.format(first)}'
    )
    sources = [source for source in scheme_sources([SCHEME], tools.core) if source != sound]
    objects = [tools.compile(source, ["-g"]) for source in (*sources, Source("main.c", MAIN))]
    return tools.link_objects([*objects, tools.compile(Source("ct.c", text), [f"-I{LIBRARY}", "-g"])], entries)


def audit(elf):
    return audit_scheme(SCHEME, toolchain(), elf=elf)


def test_link_time_optimisation_hides_no_entry_point():
    result = audit(firmware('if (mask) __asm__ volatile("bl 1f; 1:" ::: "lr");', "-O2 -flto"))
    assert {SCHEME.symbol("encaps"), SCHEME.symbol("decaps")} <= set(result.entry_points)
    assert SCHEME.symbol("keypair") in result.notes[0]
    assert "branch" in [finding.kind for finding in result.findings]


@pytest.mark.parametrize(
    ("kept", "complaint"),
    [("check_pk", "decaps only inlined"), ("keypair", "decaps only inlined"), ("pk_to_der", "handles a secret, only")],
)
def test_an_image_whose_secrets_cannot_be_reached_is_refused(tmp_path, kept, complaint):
    text = f"""int kf_ml_kem_512_{kept}(void) {{ return 0; }}
    static int kf_ml_kem_512_decaps(volatile int *p) {{ return *p; }}
    int main(void) {{ return kf_ml_kem_512_decaps((int *)64) + 1; }}"""
    elf = compile_c(text, ["main", SCHEME.symbol(kept)])
    run("arm-none-eabi-strip", "-g", elf, "-o", tmp_path / "bare")
    with pytest.raises(RequestError, match=complaint):
        audit(elf if "inlined" in complaint else tmp_path / "bare")


@pytest.mark.parametrize(("shown", "kinds"), [("if_clear", ["output"]), ("if_set", [])])
def test_the_output_may_hold_only_what_a_rejection_gives(shown, kinds):
    first = "if (out == if_clear) return;"  # the choice that is made in place would hide K' from the second
    elf = firmware(f"{first} for (size_t i = 0; i < length; i++) ((volatile uint8_t *)out)[i] = {shown}[i];")
    findings = audit(elf).findings
    assert [finding.kind for finding in findings] == kinds
    assert all(finding.function == "kf_select_bytes" and finding.call_chain for finding in findings)


def test_missing_marks_are_named_as_the_cause(tmp_path):
    run("arm-none-eabi-strip", "-x", firmware(entries=[SCHEME.symbol("keypair")]), "-o", tmp_path / "stripped")
    with pytest.raises(RequestError, match="declassification marks are missing"):
        audit(tmp_path / "stripped")


def test_an_instruction_that_cannot_be_run_is_no_finding():
    with pytest.raises(RequestError, match=r"does not know the instruction|no model of"):
        audit(firmware('__asm__ volatile(".inst.w 0xf04fe001");'))
