"""The proofs of the C must be able to fail. Each plant is made in a copy of the library."""

import shutil

import pytest
from support import need, toolchain

from kemforge.files import LIBRARY, ROOT
from kemforge.prove.c.goals import decide, goals

ML_KEM = "kem/ml_kem/"


def wrong(library, where, function):
    toolchain()
    if not (ROOT / "build/cbmc/bin/cbmc").exists():
        need("cbmc")
    goal = next(goal for goal in goals(library, where, [function])[0])
    return " ".join(decide(goal)[1])


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


@pytest.mark.parametrize(
    ("file", "old", "new", "where", "function", "reason"),
    [
        # Overflows
        (
            ML_KEM + "mod3329.c",
            "+ ROUNDING) * OPAQUE_Q",
            "+ ROUNDING) * 32 * OPAQUE_Q",
            "*512, portable",
            "times",
            "overflow",
        ),
        long(
            ML_KEM + "mod3329.c",
            "a = times(a, KF_TIMES_ONE);",
            "",
            "*512, portable",
            "four_butterflies",
            "as it promises",
        ),
        # Overruns
        (
            "keyfile/pem.c",
            "while (n < length &&",
            "while (n <= length &&",
            "pem, speed",
            "follow",
            "outside object bounds",
        ),
        long(
            "keyfile/der.c",
            "length > s->left - header",
            "length > s->left",
            "*512, speed",
            "take",
            "take ensures",
        ),
        long(
            ML_KEM + "workspace.h",
            "KF_PIECE(k) + KF_OVERRUN + 1",
            "KF_PIECE(k) + 1",
            "*512, speed",
            "kf_ml_kem_sample_row",
            "sample_ntt requires",
        ),
        # A second NTT, with no reduction before it
        (
            ML_KEM + "polynomials.h",
            "    kf_mod3329_forward(poly, roots);",
            "kf_mod3329_forward(poly, roots); kf_mod3329_forward(poly, roots);",
            "*512, speed",
            "kf_k_pke_decrypt",
            "kf_mod3329_forward requires of poly the range",
        ),
        # A count that no proof of the assembly covers, on the path for misaligned bytes
        (
            ML_KEM + "misaligned.c",
            "#define PART 64",
            "#define PART 32",
            "*512, speed",
            "kf_ml_kem_byte_decode",
            "kf_mod3329_unpack requires count",
        ),
        # A store that no contract accounts for
        (
            ML_KEM + "sampling.c",
            "KF_CHECK(kf_ml_kem_add_cbd2);",
            "f->at[7] += 1;",
            "*512, speed",
            "kf_ml_kem_add_cbd2",
            "writes only",
        ),
        long(
            ML_KEM + "sampling.c",
            "KF_CHECK(kf_ml_kem_add_cbd2);",
            "w->m[3] = 0;",
            "*512, speed",
            "kf_ml_kem_add_cbd2",
            "writes only",
        ),
        # A wipe that leaves something
        long("common/wipe.c", "*at++ = 0;", "*at++ &= 1;", "sha3, speed", "kf_wipe", "invariant"),
        # Assumptions that can never hold
        (
            "keyfile/pem.c",
            "KF_REQUIRES(t->at <= t->end)",
            "KF_REQUIRES(t->at < t->end && t->end < t->at)",
            "pem, speed",
            "pass_label",
            "can never hold",
        ),
    ],
)
def test_a_plant_is_refuted(tmp_path, file, old, new, where, function, reason):
    path = shutil.copytree(LIBRARY, tmp_path / "lib", ignore=shutil.ignore_patterns("*.S")) / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    assert reason in wrong(tmp_path / "lib", where, function)


@pytest.mark.parametrize(("where", "function"), [("pem, speed", "pass_label"), ("*512, speed", "kf_ml_kem_add_cbd2")])
def test_the_library_itself_holds(where, function):
    assert wrong(LIBRARY, where, function) == ""
