"""`audit --sources`, on a toy KEM that has ML-KEM's habits and no marks."""

import json
import re

import pytest
from support import kemforge, toolchain

from kemforge.audit import audit_sources
from kemforge.catalogue import find_scheme
from kemforge.errors import RequestError
from kemforge.measure.foreign import link_sources

API = """#define CRYPTO_PUBLICKEYBYTES 32
#define CRYPTO_SECRETKEYBYTES 96
#define CRYPTO_CIPHERTEXTBYTES 2
#define CRYPTO_BYTES 32
"""
KEM = """#include <stdlib.h>
#include <string.h>
#include "crypto_declassify.h"
#include "fips202.h"
#include "randombytes.h"
#define EXTRA(key, ss) @
volatile int sink; volatile uint8_t stash[4];
__attribute__((noinline)) static void sample(const uint8_t *seed)
{
    for (int i = 0; i < 32; i++)
        if (seed[i] < 100)
            sink = i;
}
int crypto_kem_keypair(uint8_t *pk, uint8_t *sk)
{
    uint8_t both[64];
    randombytes(sk, 32);
    sha3_512(both, sk, 32);
    sample(both);
    memcpy(pk, both, 32);
    memcpy(sk, both + 32, 32);
    memcpy(sk + 32, pk, 32);
    sha3_256(sk + 64, pk, 32);
    return 0;
}
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    uint8_t *both = malloc(34);
    memset(ct, 0, 2);
    memcpy(both, pk, 32);
    memcpy(both + 32, ct, 2);
    sha3_256(ss, both, 34);
    free(both);
    return 0;
}
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    uint8_t unused[2];
    sample(sk + 32), sample(sk + 64);
    EXTRA(sk, ss);
    return crypto_kem_enc(unused, ss, sk + 32);
}
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def toy(folder, extra=""):
    extra = extra.replace("DIVIDE", "volatile int quotient = (16 * (key[0] << 4) + 1664) / 3329")
    return write(folder, {"api.h": API, "kem.c": KEM.replace("@", extra)})


@pytest.mark.parametrize(
    ("extra", "found"),
    [
        ("", []),
        ("sample(key)", ["sample"]),
        ("crypto_declassify(key, 32); sample(key)", []),
        ("((volatile uint8_t *)ss)[5] = key[0]", ["crypto_kem_dec"]),
    ],
)
def test_only_what_the_public_key_shows_is_public(tmp_path, extra, found):
    result = audit_sources([toy(tmp_path, extra)], [], [toolchain()])
    assert [finding.function for finding in result.findings] == found


def test_a_secret_division_is_caught_and_a_site_may_be_accepted(tmp_path):
    toolchain()
    command = "audit", "--sources", toy(tmp_path, "DIVIDE")
    [result] = json.loads(kemforge(*command, "--json", status=1).stdout)
    [finding] = result["findings"]
    assert (finding["kind"], finding["source"][-8:], finding["run"][-3:]) == ("division", "kem.c:40", "-Os")
    done = kemforge(*command, "--cflags=-Os", "--accept", "kem.c:40", "--accept", "absent")
    assert "accepted as public: division in crypto_kem_dec" in done.stdout
    assert "'absent' matches no finding" in done.stderr


@pytest.mark.parametrize(
    ("options", "levels"),
    [
        (["--define", "Q=1"], ["-O3", "-Os"]),
        (["--cflags=-O3 -DQ=1"], ["-O3", "-Os"]),
        (["--cflags=-O2", "--define", "Q"], ["-O2"]),
    ],
)
def test_configuring_the_code_keeps_the_build_for_size_and_each_build_is_named(tmp_path, options, levels):
    toolchain()
    done = kemforge("audit", "--sources", toy(tmp_path, "sink = Q; DIVIDE"), *options, status=len(levels) - 1)
    assert re.findall(r"build: .* (-O\w) .*-DQ", done.stdout) == levels


@pytest.mark.parametrize(
    ("extra", "kind", "words"),
    [
        ("if ((uintptr_t)key % 4 == 3) sample(key)", "conditional-access", "+3"),
        ("if ((uintptr_t)key % 4 == 2) return 0", "alignment", "crypto_kem_dec gives another result"),
        ("stash[2] = key[0]", "residue", "1 secret byte in the global stash"),
    ],
)
def test_other_addresses_and_globals(tmp_path, extra, kind, words):
    [finding] = audit_sources([toy(tmp_path, extra)], [], [toolchain()]).findings
    assert finding.kind == kind
    assert words in finding.message + finding.run


def test_the_layout_of_mlkem_native(tmp_path, monkeypatch):
    monkeypatch.setattr("kemforge.measure.foreign.answering", lambda program, _: program)  # a toy has no answer
    common = """#ifndef MLK_CONFIG_PARAMETER_SET
    #define MLK_CONFIG_PARAMETER_SET 768
    #endif
    #define MLKEM_K (MLK_CONFIG_PARAMETER_SET / 256)
    #define MLK_NAMESPACE_K(name) native_##name
    """
    files = {
        "mlkem_native.h": "",
        "mlkem_native.c": '#include "src/common.h"\n#include "src/kem.c"\n',
        "src/common.h": common,
        "src/kem.c": "".join(f"int native_{name}(void) {{ return MLKEM_K; }}\n" for name in ("keypair", "enc", "dec")),
        "src/native/api.h": "void ntt(void);\n",
    }
    home = write(tmp_path / "clone" / "mlkem", files)
    for folder, name in ((home, None), (home.parent, "ml-kem-512"), (home / "src", "ml-kem-1024")):
        scheme = find_scheme(name or "ml-kem-768")
        program = link_sources([folder], [], toolchain(), name and scheme)
        kem = program.running_on(program.machine())
        assert (kem.sizes, f"ml-kem-{256 * kem.keypair(bytes).status}") == (scheme.sizes, scheme.name)
    with pytest.raises(RequestError, match=r"did you mean \S*/clone/mlkem\?"):
        link_sources([tmp_path], [], toolchain())
