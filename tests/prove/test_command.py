"""`kemforge prove`, and the check that the C keeps the kernels' contracts."""

import json
import re

import pytest
from support import kemforge, toolchain

from kemforge.build.export import exported_files, write_export
from kemforge.catalogue import Profile, find_core, find_scheme, find_schemes
from kemforge.files import LIBRARY
from kemforge.prove.chain import check_chain
from kemforge.prove.export import decide, goals
from kemforge.prove.memory import Unproved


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
        ("cortex-m4", "permute|forward|piece|compress10|subtract4|_pack|add_noise2|ladder|square|calls"),
        ("cortex-m0", "piece|field25519_square"),
        ("hazard3", "reject$|compress11|25519"),
    ],
)
def test_a_slice_of_the_kernels_is_proved(tmp_path, core, names):
    found = {goal.name: goal for goal in goals(export(tmp_path, core, "x-wing"), core=find_core(core))}
    assert not failures([goal for name, goal in found.items() if re.search(names, name)])


@pytest.mark.long
@pytest.mark.parametrize("core", ["cortex-m4", "cortex-m3", "cortex-m0", "hazard3", "rv32imc"])
def test_every_file_that_ml_kem_or_x25519_ships_is_proved(tmp_path, core):
    """Each folder of lib/arch is proved with the core that it is richest for, and so no file twice."""
    folder, isa = export(tmp_path, core, "ml-kem-*", "x-wing"), find_core(core).isa.name
    shipped = [p for p in (LIBRARY / "arch" / isa).rglob("*.S") if re.search("keccak|ml_kem|3329|25519", str(p))]
    wanted = [
        goal for goal in goals(folder) if re.match(f"{isa}_(?!zb)" + "|ml_kem" * (core == "cortex-m4"), goal.source)
    ]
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
    assert verdicts == {"kf_keccak_absorb": True, "kf_keccak_extract": False, "the calls of ml-kem-512": False}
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
        (r"(?s)(== \d+\n).*?(\n#endif)", r"\1\2", "it defines no function"),
    ],
)
def test_what_cannot_be_proved_is_no_pass(tmp_path, pattern, replacement, reason):
    edit(next(export(tmp_path, "cortex-m0", "ml-kem-512").rglob("*keccak_lanes.S")), pattern, replacement)
    (failure,) = failures([goal for goal in goals(tmp_path) if "lanes" in goal.source and "keccak_ab" not in goal.name])
    assert reason in failure.failure


@pytest.mark.parametrize(
    ("pattern", "replacement", "reason"),
    [
        (
            r"kf_mod3329_forward\(poly.*;",
            r"\g<0> \g<0>",
            r"kf_mod3329_forward takes \[-3329, 3329\] in poly, but may be given",
        ),
        (
            r"kf_mod3329_inverse_roots",
            "kf_mod3329_forward_roots",
            "calls kf_mod3329_inverse with arguments that no proved case",
        ),
    ],
)
def test_c_that_breaks_a_contract_is_found(tmp_path, pattern, replacement, reason):
    edit(export(tmp_path, "cortex-m4", "ml-kem-512") / "src/kem/ml_kem/polynomials.h", pattern, replacement)
    with pytest.raises(Unproved, match=reason):
        check_chain(tmp_path, find_scheme("ml-kem-512"), toolchain("cortex-m4"), [])


def test_a_request_that_cannot_be_served_says_why(tmp_path):
    assert "name a scheme" in kemforge("prove", status=2).stderr
    assert "is not a folder that `kemforge export` wrote" in kemforge("prove", "--export", tmp_path, status=2).stderr
    with pytest.raises(ValueError, match="leave out saber"):
        list(goals(export(tmp_path, "cortex-m4", "saber")))
    edit(
        next(export(tmp_path, "cortex-m4", "ml-kem-512").rglob("*lanes.S")), r"\t\.syntax", "#ifdef X\n#endif\n.syntax"
    )
    with pytest.raises(ValueError, match="could miss some of its code"):
        list(goals(tmp_path))
