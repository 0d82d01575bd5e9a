"""`kemforge prove`, and the folders that it must not pass."""

import json
import re

import pytest
from support import kemforge, toolchain

from kemforge.build.export import exported_files, write_export
from kemforge.catalogue import Profile, find_core, find_schemes
from kemforge.files import LIBRARY
from kemforge.prove.export import decide, goals
from kemforge.prove.folder import changes


def export(folder, core, *schemes, profile=Profile.SPEED):
    toolchain(core)
    write_export(folder, exported_files(find_schemes(schemes), find_core(core), profile))
    return folder


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(), count=1)
    assert count
    path.write_text(text)


def failures(wanted):
    assert wanted
    return [verdict for verdict in map(decide, wanted) if verdict.failure]


@pytest.mark.parametrize(
    ("core", "names"),
    [
        ("cortex-m4", "permute|forward|piece|compress10|subtract4|_pack|add_noise2|ladder|square"),
        ("cortex-m0", "piece|field25519_square"),
        ("hazard3", "reject$|compress11|25519"),
    ],
)
def test_a_slice_of_the_kernels_is_proved(tmp_path, core, names):
    found = {goal.name: goal for goal in goals(export(tmp_path, core, "x-wing"), core=find_core(core))}
    assert not failures([goal for name, goal in found.items() if re.search(names, name)])


@pytest.mark.long
@pytest.mark.parametrize("core", ["cortex-m4", "cortex-m3", "cortex-m0", "cortex-m55", "hazard3", "rv32imc"])
def test_every_file_that_ml_kem_or_x25519_ships_is_proved(tmp_path, core):
    """Each folder of lib/arch is proved with the core that it is richest for, and so no file twice."""
    folder, isa = export(tmp_path, core, "ml-kem-*", "x-wing"), find_core(core).isa.name
    shipped = [p for p in (LIBRARY / "arch" / isa).rglob("*.S") if re.search("keccak|ml_kem|3329|25519", str(p))]
    wanted = [goal for goal in goals(folder) if re.match(f"{isa}_(?!zb)", goal.source)]
    assert len({goal.source.partition(",")[0] for goal in wanted if ".S" in goal.source}) == len(shipped)
    assert not failures(wanted)


def test_a_changed_instruction_fails_and_names_its_kernel(tmp_path):
    folder = export(tmp_path, "cortex-m3", "ml-kem-512", profile=Profile.SMALL)
    kept = next(folder.rglob("*keccak_lanes.S"))
    for path in set(folder.rglob("*.S")) - {kept}:  # for speed
        path.unlink()
    edit(kept, r"(?s)(kf_keccak_extract:.*?)eor", r"\1orr")
    done = kemforge("prove", "--export", folder, "--json", status=1)
    verdicts = {row["name"]: row["proved"] for row in json.loads(done.stdout)["results"]}
    assert (verdicts["kf_keccak_absorb"], verdicts["kf_keccak_extract"]) == (True, False)
    assert json.loads(done.stdout)["changed"][kept.relative_to(folder).as_posix()] == "edited"
    assert f"kf_keccak_extract ({kept.name}): bit" in done.stderr


@pytest.mark.long
def test_a_scheme_is_proved_by_name():
    toolchain("cortex-m33")
    output = kemforge("prove", "kyber512-r1", "--core", "cortex-m33", "--profile", "small", "--cc", "zig").stdout
    assert "kf_mod7681_inverse" in output and "goals hold" in output and "FAILED" not in output


@pytest.mark.parametrize(
    ("pattern", "replacement", "reason"),
    [
        ("kf_keccak_absorb:", "kf_keccak_absorb: .global kf_other; kf_other:", "it has no contract"),
        ("kf_keccak_absorb:", "kf_keccak_absorb: no such instruction", "cannot compile"),
        (r"(?s)(== \d+\n).*(\n#endif)", r"\1\2", "it defines no function"),
    ],
)
def test_what_cannot_be_proved_is_no_pass(tmp_path, pattern, replacement, reason):
    edit(next(export(tmp_path, "cortex-m0", "ml-kem-512").rglob("*keccak_lanes.S")), pattern, replacement)
    (failure,) = failures([goal for goal in goals(tmp_path) if "lanes" in goal.source and "keccak_ab" not in goal.name])
    assert reason in failure.failure


CONFIG, LANES, GUARD = "config.h", "*keccak_lanes.S", "mod3329_ntt.h"
OPTIONS = "#define KEMFORGE_CONFIG_H\n"


def beyond_the_kernels(folder):
    """The failures among the goals that are not kernels."""
    return failures([goal for goal in goals(folder) if not goal.name.startswith("kf_")])


@pytest.mark.parametrize(
    ("file", "pattern", "replacement", "reason"),
    [
        (CONFIG, OPTIONS, r"\g<0>#define mulh mul\n", "does more than set an option"),
        (CONFIG, OPTIONS, r"\g<0>#define KF_ASM_MOD3329_NTT 0\n", "does more than set an option"),
        (CONFIG, OPTIONS, r"\g<0>#ifndef NDEBUG\n#define KF_NO_ASM\n#endif\n", "does more than set an option"),
        (CONFIG, OPTIONS, r"\g<0>#define KF_NO_ASM\n", "its options select C"),
        (CONFIG, OPTIONS, r"\g<0>#ifndef KF_SMALL\n#define KF_NO_ASM\n#endif\n", "its options select C"),
        ("target.h", r"#define KF_PORTABLE 0", r"\g<0>\n#ifdef NDEBUG\n#define mulh mul\n#endif", "not this version's"),
        (GUARD, r"KF_RUNS\(KF_RV32IM\)", "0", "not this version's"),
        ("k_pke.c", r"KF_N\);", "32);", "not this version's"),
        (
            LANES,
            r"(?s)#endif(?!.*KF_ASM)",
            "#else\n.global kf_keccak_absorb\nkf_keccak_absorb: ret\n#endif",
            "not pick",
        ),
        (LANES, r"\t\.section", "# /* */ ifdef X\n#endif\n.section", "could miss some of its code"),
        (LANES, r"\t\.section", ".ifdef __OPTIMIZE__\n.endif\n.section", "could miss some of its code"),
        (LANES, r"\t\.section", '#include "../../common/tuning.h"\n.section', "could miss some of its code"),
        (
            LANES,
            r"(?s)kf_keccak_extract.*?(?=\n#endif)",
            lambda m: m[0].replace("kf_keccak_e", "e"),
            "no longer defines",
        ),
    ],
)
def test_a_folder_that_could_build_something_else_is_no_pass(tmp_path, file, pattern, replacement, reason):
    path = next(export(tmp_path, "rv32imc", "ml-kem-512").rglob(file))
    edit(path, pattern, replacement)
    assert reason in " ".join(failure.failure for failure in beyond_the_kernels(tmp_path))
    assert changes(tmp_path) == {path.relative_to(tmp_path).as_posix(): "edited"}


def test_options_comments_and_line_ends_are_named_but_pass(tmp_path):
    config = export(tmp_path, "rv32imc", "ml-kem-512") / "kemforge/config.h"
    edit(config, OPTIONS, r"\g<0>#define KF_SMALL // to fit\n#  define KF_EXTRA_WIPE_BYTES 64\n")
    edit(next(tmp_path.rglob("k_pke.c")), "\n", "\n/* Reviewed. */\n")
    (guard := next(tmp_path.rglob(GUARD))).write_bytes(b"\xef\xbb\xbf" + guard.read_bytes().replace(b"\n", b"\r\n"))
    (tmp_path / "main.c").write_text("int main(void) {}")
    assert not beyond_the_kernels(tmp_path)
    assert changes(tmp_path) == {"kemforge/config.h": "edited", "main.c": "added", "src/kem/ml_kem/k_pke.c": "edited"}
    (tmp_path / "stdint.h").write_text("")
    next(tmp_path.rglob(LANES)).unlink()
    assert {each.failure for each in beyond_the_kernels(tmp_path)} == {
        "it is missing",
        "it hides the compiler's header",
    }


def test_a_file_that_the_assembler_includes_is_read_each_time(tmp_path):
    edit(next(export(tmp_path, "rv32imc", "ml-kem-512").rglob(LANES)), "kf_keccak_extract:", r'\g<0> .include "x.s"')
    for text, count in (("nop\n", 0), ("addi a1, a1, 4\n", 1)):
        (tmp_path / "x.s").write_text(text)
        assert len(failures([goal for goal in goals(tmp_path) if goal.name == "kf_keccak_extract"])) == count


def test_a_request_that_cannot_be_served_says_why(tmp_path):
    assert "name a scheme" in kemforge("prove", status=2).stderr
    assert "is not a folder that `kemforge export` wrote" in kemforge("prove", "--export", tmp_path, status=2).stderr
    with pytest.raises(ValueError, match="leave out saber"):
        list(goals(export(tmp_path, "cortex-m4", "saber")))
