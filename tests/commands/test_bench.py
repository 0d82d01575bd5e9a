import hashlib
import json

import pytest
from models import MODELS
from support import kemforge, need, toolchain

from kemforge import kat
from kemforge.build import Source
from kemforge.catalogue import OPERATIONS, SCHEMES, find_scheme
from kemforge.catalogue.answers import known_digests
from kemforge.errors import CheckError
from kemforge.measure.kem import Kem
from kemforge.measure.scheme import measure
from kemforge.sim import Machine

SEED = hashlib.sha384(b"another case").hexdigest()


def _bench(*arguments, **options):
    return json.loads(kemforge("bench", *arguments, "--json", **options).stdout)


def test_json_names_the_build_and_repeats_exactly():
    need("arm-none-eabi-gcc")
    results = _bench("ml-kem-768", "ML_KEM_512")
    assert results == _bench("ml-kem-768", "ml-kem-512")
    assert [result["scheme"] for result in results] == ["ml-kem-768", "ml-kem-512"]
    first = results[0]
    assert (first["core"], first["profile"]) == ("cortex-m4", "speed")
    assert first["compiler"].startswith("arm-none-eabi-gcc ")
    assert "-O3 -mfloat-abi=hard" in first["flags"]
    assert first["flash"] > 0
    for operation in map(first.get, OPERATIONS):
        assert 0 < operation["hashing"] < operation["cycles"] == sum(operation["functions"].values())
        assert operation["stack"] > 0


def test_options_reach_the_build():
    need("arm-none-eabi-gcc", "clang")
    options = "--core", "cortex-m3", "--profile", "small", "--cc", "clang", "--cflags", "-Os", "--seed", SEED.upper()
    (result,) = _bench("ml-kem-512", *options)
    assert (result["core"], result["profile"], result["seed"]) == ("cortex-m3", "small", SEED)
    assert result["compiler"].startswith("clang ")
    assert result["flags"].startswith("-Os -mthumb -mcpu=cortex-m3")


def test_prepared_keys_are_faster():
    (plain,), (prepared,) = _bench("ml-kem-512"), _bench("ml-kem-512", "--prepared")
    assert prepared["encaps"]["cycles"] < plain["encaps"]["cycles"]
    assert prepared["decaps"]["cycles"] < plain["decaps"]["cycles"]


def test_table_shows_the_rival_and_the_functions():
    done = kemforge("bench", "ml-kem-768", "--functions")
    for text in ("cortex-m4, speed profile", "pqm4", "623,279", "simulated", "kf_keccak_permute"):
        assert text in done.stdout
    assert "[1/1]" in done.stderr


def test_with_no_arm_compiler_the_one_in_ziglang_is_used(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "ziglang" in _bench("ml-kem-512")[0]["compiler"]
    assert "not on PATH" in kemforge("bench", "ml-kem-512", "--cc", "gcc", status=2).stderr


def test_a_wrong_answer_is_never_measured():
    text = "int keypair(void) { return 0; } int encaps(void) { return 0; } int decaps(void) { return 0; }"
    tools, scheme = toolchain(), find_scheme("ml-kem-512")
    machine = Machine(tools.link([Source("idle.c", text)], OPERATIONS), tools.core)
    with pytest.raises(CheckError, match="differs from the known answer"):
        measure(Kem("idle", scheme.sizes, machine, OPERATIONS), tools, scheme, None, bytes.fromhex(SEED))


def test_kat_prints_nists_file(tmp_path):
    text = kemforge("kat", "ml-kem-512", "--count", "10").stdout
    title, records = text.split("\n\n", 1)
    assert title == "# ml-kem-512"
    assert hashlib.sha256(records[:-1].encode()).hexdigest() == known_digests(find_scheme("ml-kem-512"))[10]
    assert not kemforge("kat", "ml-kem-512", "-n", "10", "-o", tmp_path / "out.rsp").stdout
    assert (tmp_path / "out.rsp").read_text() == text


def test_kat_of_one_seed_follows_the_model():
    pk, _ = MODELS["ml-kem-512"].keypair(kat.Drbg(bytes.fromhex(SEED)))
    assert f"pk = {pk.hex().upper()}\n" in kemforge("kat", "ml-kem-512", "--seed", SEED).stdout


def test_list_gives_every_set_with_its_status():
    listed = json.loads(kemforge("list", "--json").stdout)
    assert [entry["scheme"] for entry in listed] == [scheme.name for scheme in SCHEMES]
    assert {entry["scheme"][:6] for entry in listed if entry["status"] == "standard"} == {"ml-kem"}
    assert "FIPS 203" in kemforge("list", "ml-kem-768").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bench"], "name a scheme"),
        (["bench", "mlkem768"], "did you mean ml-kem-768"),
        (["bench", "saber", "--core", "cortex-m5"], "unknown core"),
        (["bench", "saber", "--cc", "icc"], "unknown compiler"),
        (["bench", "saber", "--seed", "00ff"], "48 bytes"),
        (["bench", "saber", "--seed", "xy" * 48], "hexadecimal"),
        (["bench", "saber", "--cflags", "'-O2"], "cannot read the compiler flags"),
        (["bench", "saber", "--cflags", "-fno-such-flag"], "-fno-such-flag"),
        (["bench", "saber", "--prepared"], "no prepared keys"),
        (["kat", "saber", "--count", "0"], "--count"),
        (["kat", "saber", "-o", "."], "is a folder"),
        (["nothing"], "No such command"),
    ],
    ids=lambda value: "_".join(value)[:40] if isinstance(value, list) else "",
)
def test_a_bad_request_names_its_cause(arguments, cause):
    done = kemforge(*arguments, status=2)
    assert cause in done.stderr
    assert not done.stdout
