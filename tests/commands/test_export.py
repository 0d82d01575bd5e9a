import hashlib
import json
import shutil
import tomllib
from pathlib import Path

import pytest
from support import kemforge, run, toolchain
from support.cases import case

from kemforge import kat
from kemforge.build.config import CONFIG
from kemforge.build.export import MANIFEST, earlier_export, exported_files, write_export
from kemforge.catalogue import COMMON_CORES, OPERATIONS, SCHEMES, Profile, find_core, find_scheme
from kemforge.catalogue.answers import known_digests
from kemforge.errors import RequestError
from kemforge.files import ROOT
from kemforge.measure.kem import Kem
from kemforge.measure.scheme import check_known_answer
from kemforge.sim import Machine, Out

ML_KEM = find_scheme("ml-kem-768")


def _contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _build(folder, core, entries):
    """As the plainest of builds does it: one command, which leaves every object in one folder."""
    tools, objects = toolchain(core), folder.with_name("objects")
    objects.mkdir()
    run(*tools.command, *tools.flags, "-I", folder, "-c", *folder.rglob("*.[cS]"), cwd=objects)
    return Machine(tools.link_objects(sorted(objects.iterdir()), entries), core)


@pytest.mark.parametrize(
    ("exported_for", "core", "profile"),
    [
        case("cortex-m4", "cortex-m4", "speed"),
        case("cortex-m0plus", "cortex-m0plus", "small"),
        case("cortex-m4", "cortex-m0", "speed"),
    ],
)
def test_an_export_builds_with_one_include_path(tmp_path, exported_for, core, profile):
    folder, entries = tmp_path / "a folder, é", [ML_KEM.symbol(operation) for operation in OPERATIONS]
    kemforge("export", "ML_KEM_768", "--core", exported_for, "--profile", profile, "-o", folder)
    exported = check_known_answer(Kem.of(ML_KEM, _build(folder, core, entries)), ML_KEM)
    if exported_for == core:
        measured = check_known_answer(Kem.build(ML_KEM, toolchain(core), Profile(profile)), ML_KEM)
        assert exported.decaps.stack == measured.decaps.stack
        assert exported.decaps.cycles == pytest.approx(measured.decaps.cycles, rel=0.005)


@pytest.mark.parametrize("core", COMMON_CORES, ids=lambda core: core.name)
def test_no_two_sources_share_a_name(core):
    stems = [
        Path(name).stem
        for name in exported_files(SCHEMES, core, Profile.SPEED, driver=True)
        if name.endswith((".c", ".S"))
    ]
    assert len(stems) == len(set(stems))


def test_only_what_is_needed_is_exported():
    names = " ".join(exported_files([ML_KEM], COMMON_CORES[-1], Profile.SMALL))
    assert "armv6m" in names
    assert not [word for word in ("saber", "ntru", "sha512", "armv7", "ml_kem_512.") if word in names]


@pytest.mark.parametrize("length", ["size_t", "unsigned long long"])
def test_nist_interface(tmp_path, length):
    folder = tmp_path / "export"
    kemforge("export", "ml-kem-768", "--nist-api", "-o", folder)
    if length != "size_t":
        api = folder / "api.h"
        api.write_text("#define KF_NIST_RNG_H\n" + api.read_text())
    (folder / "user.c").write_text(f"""
        #include "api.h"
        typedef char sizes[CRYPTO_PUBLICKEYBYTES == 1184 && CRYPTO_SECRETKEYBYTES == 2400 &&
                           CRYPTO_CIPHERTEXTBYTES == 1088 && CRYPTO_BYTES == 32 ? 1 : -1];
        __attribute__((noipa)) int draw(uint8_t *out, size_t length) {{ return -1; }}
        int randombytes(uint8_t *out, {length} length) {{ return draw(out, (size_t)length); }}
    """)
    machine = _build(folder, "cortex-m4", ["crypto_kem_keypair", "crypto_kem_enc", "crypto_kem_dec"])
    (seed,), sizes = kat.seeds(1), ML_KEM.sizes
    draw = kat.Drbg(seed)
    machine.serve("draw", lambda out, count, *_: machine.write(out, draw(count)) or 0)
    pk, sk = machine.call("crypto_kem_keypair", Out(sizes.pk), Out(sizes.sk)).outputs
    ct, ss = machine.call("crypto_kem_enc", Out(sizes.ct), Out(sizes.ss), pk).outputs
    assert machine.call("crypto_kem_dec", Out(sizes.ss), ct, sk).outputs == [ss]
    assert kat.digest([kat.Case(seed, pk, sk, ct, ss)]) == known_digests(ML_KEM)[1]


def test_the_driver_may_be_exported_alone(tmp_path):
    assert "name a scheme" in kemforge("export", "-o", tmp_path / "export", status=2).stderr
    kemforge("export", "--driver", "-o", tmp_path / "export")
    entries = ["kf_accel_encaps", "kf_bridge_send"]
    assert set(entries) <= set(_build(tmp_path / "export", "cortex-m4", entries).image.functions)


def test_nist_interface_takes_one_scheme(tmp_path):
    assert "one scheme" in kemforge("export", "ml-kem-*", "--nist-api", "-o", tmp_path, status=2).stderr
    assert not _contents(tmp_path)


def test_a_second_export_replaces_the_first_and_spares_the_users_files(tmp_path):
    (tmp_path / "again").mkdir()
    (tmp_path / "again" / "notes.txt").write_bytes(b"mine")
    assert "not a standard" in kemforge("export", "saber", "-o", tmp_path / "again").stderr
    for name in ("again", "fresh"):
        kemforge("export", "ml-kem-512", "-o", tmp_path / name)
    assert _contents(tmp_path / "again") == _contents(tmp_path / "fresh") | {"notes.txt": b"mine"}


@pytest.mark.parametrize(
    "options",
    [
        ["x-wing", "--core", "cortex-m0plus", "--profile", "small", "--nist-api", "--driver"],
        ["x-wing", "ml-kem-768", "--part", "stm32f407", "--arduino", "--hpke"],
    ],
)
def test_an_update_keeps_what_was_chosen(tmp_path, options):
    kemforge("export", *options, "-o", tmp_path)
    first = _contents(tmp_path)
    kemforge("export", "-o", tmp_path)
    assert _contents(tmp_path) == first


def test_an_update_changes_what_it_is_told_to(tmp_path):
    again, fresh = tmp_path / "again", tmp_path / "fresh"
    kemforge("export", "ml-kem-768", "--part", "stm32f407", "--profile", "small", "--nist-api", "-o", again)
    kemforge("export", "ml-kem-512", "--core", "cortex-m3", "--no-nist-api", "-o", again)
    kemforge("export", "ml-kem-512", "--core", "cortex-m3", "--profile", "small", "-o", fresh)
    assert _contents(again) == _contents(fresh)


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_an_update_keeps_the_options_in_config_h(tmp_path, end):
    def edited(text):
        text = text.replace(b"#define KF_EXPORTED_ARCH", b"#define KF_USE_FPU /* caf\xe9 */\n#define KF_EXPORTED_ARCH")
        return (text.removesuffix(b"#endif\n") + b"#define KF_EXTRA_WIPE_BYTES 64\n#endif\n").replace(b"\n", end)

    path, m7 = tmp_path / CONFIG, find_core("cortex-m7")
    write_export(tmp_path, exported_files([ML_KEM], COMMON_CORES[-1], Profile.SMALL))
    path.write_bytes(edited(path.read_bytes()))
    assert earlier_export(tmp_path)[1:] == (COMMON_CORES[-1], Profile.SMALL, (ML_KEM,))
    for _ in range(2):
        write_export(tmp_path, files := exported_files([ML_KEM], m7, Profile.SPEED))
        assert sorted(path.read_bytes().split(end)) == sorted(edited(files[CONFIG]).split(end))
    assert earlier_export(tmp_path)[1:3] == (m7, Profile.SPEED)


def test_an_update_guesses_no_core(tmp_path):
    kemforge("export", "ml-kem-512", "--core", "cortex-m0", "-o", tmp_path)
    (tmp_path / CONFIG).unlink()
    assert "give --core" in kemforge("export", "-o", tmp_path, status=2).stderr


@pytest.mark.parametrize("obstacle", ["a/b.c", "a", "a/b.c/inside", MANIFEST])
def test_a_file_in_the_way_stops_the_export_before_it_writes(tmp_path, obstacle):
    (tmp_path / obstacle).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / obstacle).write_bytes(b"mine")
    with pytest.raises(RequestError, match="choose another folder"):
        write_export(tmp_path, {"0.c": b"ours", "a/b.c": b"ours"})
    assert _contents(tmp_path) == {obstacle: b"mine"}


def test_edited_files_are_neither_replaced_nor_removed(tmp_path):
    write_export(tmp_path, {"a.c": b"one\n"})
    (tmp_path / "a.c").write_bytes(b"edited\n")
    with pytest.raises(RequestError, match="was edited"):
        write_export(tmp_path, {"a.c": b"two\n"})
    assert write_export(tmp_path, {"b.c": b"two\n"}) == ["a.c"]
    assert (tmp_path / "a.c").read_bytes() == b"edited\n"


def test_line_ends_and_a_byte_order_mark_are_not_edits(tmp_path):
    write_export(tmp_path, {"a.c": b"one\n"})
    for path in tmp_path.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    write_export(tmp_path, {"a.c": b"two\n"})
    assert (tmp_path / "a.c").read_bytes() == b"two\n"


def test_nothing_outside_the_folder_is_touched(tmp_path):
    outside, folder = tmp_path / "outside.c", tmp_path / "export"
    write_export(folder, {"a.c": b"same"})
    outside.write_bytes(b"same")
    record = json.loads((folder / MANIFEST).read_text())
    (folder / MANIFEST).write_text(json.dumps({"files": {"../outside.c": record["files"]["a.c"]}}))
    (folder / "link.c").symlink_to(outside)
    with pytest.raises(RequestError, match=r"link\.c"):
        write_export(folder, {"link.c": b"new"})
    write_export(folder, {"b.c": b"new"})
    assert outside.read_bytes() == b"same"


def test_an_export_of_version_0_1_is_brought_up_to_date(tmp_path):
    """released/ holds the record that version 0.1.0 wrote of these two files."""
    (tmp_path / "src").mkdir()
    (tmp_path / "src/kept.c").write_bytes(b"old\n")
    (tmp_path / "src/gone.c").write_bytes(b"gone\n")
    shutil.copy(Path(__file__).with_name("released") / MANIFEST, tmp_path)
    assert write_export(tmp_path, {"src/kept.c": b"new\n"}) == []
    contents = _contents(tmp_path)
    assert json.loads(contents.pop(MANIFEST)) == {
        "version": tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"],
        "files": {"src/kept.c": hashlib.sha256(b"new\n").hexdigest()},
    }
    assert contents == {"src/kept.c": b"new\n"}
