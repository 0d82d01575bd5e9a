"""The known-answer test that firmware calls at boot, and the library's version and licence lines."""

import re
import tomllib

import pytest
from models import MODELS
from support import host_kem, kem
from support.cases import case

from kemforge.catalogue import SCHEMES
from kemforge.files import LIBRARY, ROOT

ERROR_SELF_TEST = -9


def answer(model, sizes):
    """What lib/kem/self_test.inc must find."""
    state = 1

    def draw(length):
        nonlocal state
        drawn = bytearray()
        for _ in range(length):
            state ^= state << 13 & 0xFFFFFFFF
            state ^= state >> 17
            state ^= state << 5 & 0xFFFFFFFF
            drawn.append(state >> 24)
        return bytes(drawn)

    pk, sk = model.keypair(draw)
    ct, ss = model.encaps(pk, draw)
    altered = bytes([ct[0] ^ 0x80]) + ct[1:]
    rejected = model.decaps(sk, altered) or bytes(sizes.ss)
    assert rejected != ss
    checksum = 0x811C9DC5
    for byte in ss + ss + rejected + pk + sk + altered:
        checksum = (checksum ^ byte) * 0x01000193 & 0xFFFFFFFF
    return checksum


@pytest.mark.parametrize("scheme", [case(s, long=s.family not in ("ml_kem", "hybrid")) for s in SCHEMES])
def test_each_answer_is_the_models(scheme):
    expected = f"#define SELF_TEST_ANSWER {answer(MODELS[scheme.name], scheme.sizes):#010x}u\n"
    assert expected in (LIBRARY / scheme.source).read_text()


@pytest.mark.parametrize("scheme", [case(s, long=s.family == "frodo") for s in SCHEMES])
def test_it_passes_on_the_host(scheme):
    assert host_kem(scheme).machine.call(scheme.symbol("self_test")).status == 0


@pytest.mark.parametrize("damaged", ["kf_ml_kem_add_noise2", "kf_differ"])
def test_it_fails_where_a_round_trip_would_pass(damaged):
    built = kem("ml-kem-512", also=["self_test"])
    built.machine.serve(damaged, lambda *_: 0)
    built.exchange(bytes(48))
    assert built.machine.call("kf_ml_kem_512_self_test").status == ERROR_SELF_TEST


def test_version_macros_are_the_packages():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    macros = dict(re.findall(r"#define KF_VERSION_(\w+) (.+)", (LIBRARY / "include/kemforge/kem.h").read_text()))
    assert macros["STRING"] == f'"{version}"'
    assert ".".join(macros[part] for part in ("MAJOR", "MINOR", "PATCH")) == version


def test_every_file_of_the_library_names_its_licence():
    files = (path for path in LIBRARY.rglob("*") if path.is_file())
    assert not [path for path in files if "SPDX-License-Identifier: MIT" not in path.read_text().split("\n")[0]]
