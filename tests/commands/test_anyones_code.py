"""The habits of real trees, each on a toy: signatures, .rsp files, prefixes, void, PQM4 and batched draws."""

import hashlib
import json

import pytest
from support import kemforge, toolchain
from support.toy_kem import API, KEM, require_toy, toy, write

from kemforge import kat
from kemforge.audit import audit_sources
from kemforge.catalogue import find_scheme
from kemforge.errors import CheckError, RequestError
from kemforge.measure.foreign import link_sources, measure_sources

TOY_KEM = KEM.replace("300000", "4")
SIGN_API = """#include <stddef.h>
#define CRYPTO_PUBLICKEYBYTES 32
#define CRYPTO_SECRETKEYBYTES 32
#define CRYPTO_BYTES 1
"""
# It draws until a byte is small, and its signature is that byte plus one of the key.
SIGN = """#include <string.h>
#include "api.h"
#include "randombytes.h"
int crypto_sign_keypair(unsigned char *pk, unsigned char *sk)
{
    randombytes(pk, 32);
    randombytes(sk, 32);
    return 0;
}
SIGN(unsigned char *sm, LENGTH *smlen, const unsigned char *m, LENGTH mlen, CONTEXT const unsigned char *sk)
{
    do
        randombytes(sm, 1);
    while (*sm > 63);
    *sm += *sk;
    memcpy(sm + 1, m, mlen);
    *smlen = mlen + 1;
    return 0;
}
OPEN(unsigned char *m, LENGTH *mlen, const unsigned char *sm, LENGTH smlen, CONTEXT const unsigned char *pk)
{
    memcpy(m, sm + 1, *mlen = smlen - 1);
    return 0;
}
"""


def signer(folder, length="size_t", context="", suffix="", declared=True, more="", code=SIGN):
    code = code.replace("LENGTH", length).replace("CONTEXT", context)
    code = code.replace("SIGN(", f"int crypto_sign{suffix}(").replace("OPEN(", f"int crypto_sign_open{suffix}(")
    prototypes = [f"{line};\n" for line in code.splitlines() if declared and line.startswith("int ")]
    return write(folder, {"api.h": SIGN_API + "".join(prototypes) + more, "sign.c": code})


def signed(seed, message):
    random = kat.Drbg(seed)
    pk, sk = random(32), random(32)
    draws = iter(lambda: random(1)[0], None)
    return kat.Signed(seed, message, pk, sk, bytes([(next(n for n in draws if n < 64) + sk[0]) % 256]) + message)


CONTEXT = "const unsigned char *ctx, size_t ctxlen,"
MACROS = "".join(
    f"#define {f}(a, b, c, d, e) {f}_ctx(a, b, c, d, 0, 0, e)\n" for f in ("crypto_sign", "crypto_sign_open")
)


@pytest.mark.parametrize(
    ("core", "habit"),
    [
        ("cortex-m4", {"length": "unsigned long long"}),
        ("rv32imc", {"length": "unsigned long long", "declared": False}),
        ("cortex-m4", {"context": CONTEXT}),
        ("cortex-m0", {"context": CONTEXT, "suffix": "_ctx", "more": MACROS}),
    ],
)
def test_a_signature_scheme_gives_its_spread(tmp_path, core, habit):
    result = measure_sources([signer(tmp_path, **habit)], [], toolchain(core))
    assert result.keypair.spread.min == result.keypair.spread.max == result.keypair.cycles
    spread = result.sign.spread
    assert spread.seeds == 10
    assert spread.min < spread.mean < spread.max


def test_the_commands_on_a_signature_scheme(tmp_path):
    toolchain()
    folder = signer(tmp_path / "sign")
    assert "most of 4 seeds" in kemforge("bench", "--sources", folder, "--seeds", "4").stdout
    kemforge("kat", "--sources", folder, "-n", "2", "-o", folder / "own.rsp")
    source = kat.Drbg(bytes(range(48)))
    wanted = [signed(source(48), source(33 * n))._asdict() for n in (1, 2)]
    assert list(kat.read_rsp(folder / "own.rsp")) == wanted
    assert "mlen = 66\nmsg = " in (folder / "own.rsp").read_text()
    assert "2 of the 2 cases" in kemforge("kat", "--sources", folder).stdout


def test_the_audit_of_a_signature_scheme(tmp_path):
    audit = audit_sources([signer(tmp_path)], [], [toolchain()])
    assert [(finding.kind, finding.function) for finding in audit.findings] == [("branch", "crypto_sign")]
    assert any(note.startswith("sign takes from") for note in audit.notes)


def test_a_signature_must_open(tmp_path):
    with pytest.raises(CheckError, match="another message"):
        measure_sources([signer(tmp_path, code=SIGN.replace("m, sm + 1", "m, sm"))], [], toolchain())


def test_several_prefixed_sets_in_one_header_and_a_void_keypair(tmp_path):
    api = "".join(
        f"#define lab_toy{n}_{name}BYTES {size}\n"
        for n in (1, 3)
        for name, size in {"PUBLICKEY": 24, "SECRETKEY": 32, "CIPHERTEXT": 8 + 2 * n + 2, "": 32}.items()
    )
    choice = "#define SEED 24\n#if MODE == 1\n#define NS(f) lab_toy1_##f\n"
    choice += "#elif MODE == 3\n#define NS(f) lab_toy3_##f\n#endif\n"
    kem = TOY_KEM.replace("int @crypto_kem_keypair", "void\n@crypto_kem_keypair").replace(
        "return !++calls;", "calls++;"
    )
    for name in ("keypair", "enc", "dec"):
        kem = kem.replace(f"@crypto_kem_{name}", f"NS(crypto_kem_{name})")
    folder = write(tmp_path, {"include/api.h": choice + api, "src/kem.c": kem})
    with pytest.raises(RequestError, match=r"--define MODE=1 \(or 3\)"):
        link_sources([folder], [], toolchain())
    [result] = json.loads(kemforge("bench", "--sources", folder, "--define", "MODE=3", "--json").stdout)
    assert result["scheme"] == "lab_toy3"
    assert result["flags"].startswith("-O3 ")


def test_pqm4_is_defined_for_code_that_needs_it_and_no_other(tmp_path):
    needs = toy(tmp_path / "a", kem="#ifndef PQM4\n#include <x86intrin.h>\n#endif\n" + TOY_KEM)
    result = measure_sources([needs], [], toolchain())
    assert "-DPQM4" in result.flags
    assert "PQM4" in result.notes[0]
    require_toy(toy(tmp_path / "b", kem='#ifdef PQM4\n#include "hal.h"\n#endif\n' + TOY_KEM))


def test_other_calls_of_randombytes_still_give_the_known_answer(tmp_path):
    kemforge("export", "lightsaber", "--nist-api", "-o", tmp_path)
    batching = """#include <string.h>
        int randombytes(unsigned char *, unsigned);
        static unsigned char pool[96], left;
        int pooled(unsigned char *out, unsigned bytes)
        {
            if (!left)
                randombytes(pool, left = sizeof pool);
            memcpy(out, pool + FROM, bytes);
            left -= bytes;
            return 0;
        }
    """
    for path in (path for path in tmp_path.rglob("*.[ch]") if "randombytes" in path.read_text()):
        path.write_text(path.read_text().replace("randombytes", "pooled"))
    scheme, pool = find_scheme("lightsaber"), tmp_path / "pool.c"
    pool.write_text(batching.replace("FROM", "sizeof pool - left"))
    [note] = link_sources([tmp_path], [], toolchain(), scheme).notes
    assert "draws 96 bytes in keypair" in note
    assert "specification draws 32 + 32 + 32 bytes in keypair" in note
    pool.write_text(batching.replace("FROM", "left - bytes"))
    with pytest.raises(CheckError, match=r"draws 96 bytes in keypair.* in that order"):
        link_sources([tmp_path], [], toolchain(), scheme)


def answers(count, draw=lambda random: random(32)):
    text = "# Toy\n\n"
    for number, seed in enumerate(kat.seeds(count)):
        random = kat.Drbg(seed)
        sk, ct = draw(random), random(16)
        text += (
            kat.rsp_record(number, kat.Case(seed, sk[:24], sk, ct, hashlib.shake_256(sk[:24] + ct).digest(32))) + "\n"
        )
    return text


def test_an_implementation_against_its_own_file(tmp_path):
    toolchain()
    folder, path = toy(tmp_path, kem=TOY_KEM, api=API), tmp_path / "KAT" / "toy" / "PQCkemKAT_32.rsp"
    assert "--rsp FILE" in kemforge("kat", "--sources", folder, status=2).stderr
    write(
        path.parent,
        {path.name: "\ufeff" + answers(3).lower().replace("\n", " \r\n"), "other.rsp": "count = 0\npk = 00"},
    )
    assert "3 of the 3 cases" in kemforge("kat", "--sources", folder).stdout
    path.write_text(answers(3)[:-4] + "00")
    assert "case 2 " in (complaint := kemforge("kat", "--sources", folder, status=1).stderr.splitlines()[-1])
    assert "ss differs from byte 31" in complaint


def test_a_file_from_code_that_draws_otherwise(tmp_path):
    toolchain()
    folder = toy(
        tmp_path, kem=TOY_KEM.replace("randombytes(sk, SEED + 8)", "randombytes(sk, 16), randombytes(sk + 16, 16)")
    )
    write(folder, {"toy.rsp": answers(1)})
    assert "comes from code that draws 32 bytes in keypair" in kemforge("kat", "--sources", folder, status=1).stderr


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"# nothing\n", "holds no case"),
        (b"seed = 00\n", "line 1: expected `count"),
        (b"count = 0\nseed = 0g\n", "line 2: seed is not"),
        (b"count = 0\npk = 00\npk = 01\n", "two values"),
        ("count = 0\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, complaint):
    (path := tmp_path / "bad.rsp").write_bytes(content)
    with pytest.raises(RequestError, match=complaint):
        list(kat.read_rsp(path))
