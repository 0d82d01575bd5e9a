"""ML-KEM's key files: what peers write, what users make of it, and every way of being the wrong file."""

import base64
import datetime
import random
import shutil
import subprocess
from functools import cache

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, mlkem, rsa
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
    load_pem_private_key,
    load_pem_public_key,
)
from models import MODELS
from support import kem, run
from support.key_files import SEED, Error, armoured, files, other_files, pkcs8, spki, tagged
from support.ml_kem import ERROR_PUBLIC_KEY, ERROR_SECRET_KEY, SETS, device, every_set, long
from support.vectors import find

from kemforge.build import scheme_sources
from kemforge.catalogue import find_scheme
from kemforge.catalogue.cores import M4
from kemforge.files import LIBRARY
from kemforge.sim import InOut, Out

every_place = pytest.mark.parametrize("place", ["host speed", "cortex-m4 speed", long("cortex-m0plus small")])
NAME = "ml-kem-768"


class Reader:
    """Each method gives the bytes, or the error after checking that it left zeros."""

    def __init__(self, name=NAME, place="host speed"):
        self.device, self.word = device(name, place), 8 if "host" in place else 4

    def _sized(self, operation, room, *arguments):
        done = self.device.call(operation, Out(room), InOut(room.to_bytes(self.word, "little"), 0), *arguments)
        assert not done.status or not any(b"".join(done.outputs))
        return done.status or done.outputs[0][: int.from_bytes(done.outputs[1], "little")]

    def der(self, pem, room=4000):
        return self._sized("pem_to_der", room, pem, len(pem))

    def pem(self, der, label, room=5000):
        return self._sized("der_to_pem", room, der, len(der), label + b"\0")

    def key(self, kind, der):
        done = self.device.call(f"{kind}_from_der", Out(getattr(self.device.sizes, kind)), der, len(der))
        assert not done.status or not any(done.outputs[0])
        return done.status or done.outputs[0]

    def file(self, kind, pem):
        der = self.der(pem)
        return der if isinstance(der, int) else self.key(kind, der)

    def written(self, pk, seed):
        (public,) = self.device.call("pk_to_der", Out(len(pk) + 22), pk).outputs
        (secret,) = self.device.call("seed_to_der", Out(86), seed).outputs
        return self.pem(public, b"PUBLIC KEY"), self.pem(secret, b"PRIVATE KEY")


reader = cache(Reader)


@every_set
@pytest.mark.parametrize("place", ["host speed", long("cortex-m4 speed"), long("cortex-m0plus small")])
def test_every_form_gives_the_key(name, place):
    (pk, sk), forms = MODELS[name].from_seed(SEED), files(name)
    assert reader(name, place).file("pk", armoured(forms["public"], b"PUBLIC KEY")) == pk
    for form in ("seed", "expanded", "both"):
        assert reader(name, place).file("sk", armoured(forms[form])) == sk
    assert reader(name, place).written(pk, SEED) == (armoured(forms["public"], b"PUBLIC KEY"), armoured(forms["seed"]))


@every_set
def test_options_and_older_encodings_give_the_key(name):
    sk = MODELS[name].from_seed(SEED)[1]
    assert {reader(name).key("sk", der) for der in other_files(name)} == {sk}


@pytest.mark.parametrize("first", [b"\x04\x3e", b"\x80\x3e", b"\x30\x3e"])
def test_a_bare_seed_may_begin_as_a_tag_does(first):
    seed = first + SEED[2:]
    assert reader().key("sk", pkcs8(NAME, seed)) == MODELS[NAME].from_seed(seed)[1]


def test_a_public_key_beside_the_secret_one_must_match():
    (pk, sk), other = MODELS[NAME].from_seed(SEED), MODELS[NAME].from_seed(SEED[::-1])[0]
    for choice, beside in ((SEED, other), (sk, other), (sk + other, b""), (sk + other, pk), (sk + pk, other)):
        assert reader().key("sk", pkcs8(NAME, choice, pk=beside)) == ERROR_SECRET_KEY
    assert reader().key("sk", pkcs8(NAME, SEED, pk=pk[1:])) == Error.MALFORMED


@pytest.mark.parametrize("blank", [b"\0", b"\xff"])
def test_a_blank_seed_is_refused_in_each_encoding(blank):
    for choice in (blank * 64, tagged(4, blank * 64), tagged(0x80, blank * 64)):
        assert reader().key("sk", pkcs8(NAME, choice)) == ERROR_SECRET_KEY


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_wide_text_is_named(encoding, mark):
    assert reader().der((mark + armoured(files(NAME)["seed"]).decode()).encode(encoding)) == Error.NOT_UTF8
    assert reader().der(bytes(100)) == reader().der(b"\xff" * 100) == Error.NOT_PEM


IN_PLACE = """#include <assert.h>
#include <string.h>
#include <kemforge/ml_kem_512.h>
static uint8_t buffer[9000], before[9000];
#define REFUSES(call) assert(call == KF_ERROR_OVERLAP && length == 3000 && !memcmp(buffer, before, sizeof buffer))
int main(void)
{
    size_t length = 3000;
    uint8_t *const in = buffer + 3000;
    for (size_t i = 0; i < sizeof buffer; i++)
        buffer[i] = before[i] = (uint8_t)(i % 251);
    for (uint8_t *out = in - 63; out < in + 64; out += 21) {
        REFUSES(kf_pem_to_der(out, &length, (char *)in, 200));
        REFUSES(kf_der_to_pem((char *)out, &length, in, 86, KF_PEM_PRIVATE_KEY));
        REFUSES(kf_der_to_pem((char *)out, &length, before, 86, (char *)in + 64));
        REFUSES(kf_ml_kem_512_pk_from_der(out, in, KF_ML_KEM_512_PK_DER_BYTES));
        REFUSES(kf_ml_kem_512_sk_from_der(out, in, 86));
        REFUSES(kf_ml_kem_512_pk_to_der(out, in));
        REFUSES(kf_ml_kem_512_seed_to_der(out, in));
    }
}
"""


def test_buffers_that_overlap_are_refused_and_left_alone(tmp_path):
    (tmp_path / "main.c").write_text(IN_PLACE)
    sources = [path for path in scheme_sources([find_scheme("ml-kem-512")], M4) if path.suffix == ".c"]
    run("cc", f"-I{LIBRARY}/include", tmp_path / "main.c", *sources, "-o", tmp_path / "main")
    run(tmp_path / "main")


@pytest.mark.parametrize("name", SETS[:2])
@every_place
def test_the_examples_of_the_rfc(name, place):
    folder, ours, (pk, sk) = find("ML-KEM-512-seed.priv").parent, reader(name, place), MODELS[name].from_seed(SEED)
    public, seed = ((folder / f"{name.upper()}{end}").read_bytes() for end in (".pub", "-seed.priv"))
    assert ours.file("pk", public) == pk
    assert [ours.file("sk", path.read_bytes()) for path in folder.glob(f"{name.upper()}-*.priv")] == [sk] * 3
    assert ours.written(pk, SEED) == (public, seed)
    for path in folder.glob(f"bad-{name.upper()}-[13].priv"):
        assert ours.file("sk", path.read_bytes()) == ERROR_SECRET_KEY


@pytest.mark.parametrize(("name", "peer"), [(NAME, mlkem.MLKEM768PrivateKey), (SETS[2], mlkem.MLKEM1024PrivateKey)])
def test_files_pass_to_and_from_cryptography(name, peer):
    ours, key = reader(name), peer.generate()
    sk = ours.file("sk", key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    pk = ours.file("pk", key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo))
    ct, ss = ours.device.encaps(pk, SEED[:32])
    assert key.decapsulate(ct) == ours.device.decaps(sk, ct) == ss

    pk, sk = ours.device.from_seed(SEED)
    public, secret = ours.written(pk, SEED)
    ss, ct = load_pem_public_key(public).encapsulate()
    assert load_pem_private_key(secret, None).decapsulate(ct) == ours.device.decaps(sk, ct) == ss


@every_set
def test_files_pass_to_and_from_openssl(name, tmp_path):
    listing = ["openssl", "list", "-kem-algorithms"]
    if not shutil.which("openssl") or b"ML-KEM" not in subprocess.check_output(listing):
        pytest.skip("needs OpenSSL 3.5 or later")
    ours, secret, public, sent, shared = reader(name), *(tmp_path / file for file in ("sk", "pk", "ct", "ss"))
    for form in ("seed-only", "priv-only", "seed-priv"):
        run("openssl", "genpkey", "-algorithm", name, "-provparam", f"ml-kem.output_formats={form}", "-out", secret)
        run("openssl", "pkey", "-in", secret, "-pubout", "-text", "-out", public)
        ct, ss = ours.device.encaps(ours.file("pk", public.read_bytes()), bytes(range(32)))
        assert ours.device.decaps(ours.file("sk", secret.read_bytes()), ct) == ss

    pk, sk = ours.device.from_seed(SEED)
    for path, text in zip((public, secret), ours.written(pk, SEED), strict=True):
        path.write_bytes(text)
    run("openssl", "pkeyutl", "-encap", "-pubin", "-inkey", public, "-out", sent, "-secret", shared)
    assert ours.device.decaps(sk, sent.read_bytes()) == (ss := shared.read_bytes())
    run("openssl", "pkeyutl", "-decap", "-inkey", secret, "-in", sent, "-secret", shared)
    assert shared.read_bytes() == ss


AS_SAVED = {
    "CRLF": lambda pem: pem.replace(b"\n", b"\r\n"),
    "CR": lambda pem: pem.replace(b"\n", b"\r"),
    "BOM": lambda pem: b"\xef\xbb\xbf" + pem,
    "text before": lambda pem: "Clé du capteur, after the -----BEGIN line\n-----\n\n".encode() + pem,
    "a second block": lambda pem: pem + b"Comment\n" + armoured(b"other", b"CERTIFICATE"),
    "a certificate first": lambda pem: armoured(bytes(5000), b"CERTIFICATE") + pem,
    "parameters first": lambda pem: armoured(b"x", b"KEY PARAMETERS") + b"Bag Attributes\n" + pem + armoured(b"y"),
    "joined with no newline": lambda pem: armoured(b"x", b"CERTIFICATE").rstrip() + pem,
    "no last newline": bytes.rstrip,
    "closing NUL": lambda pem: pem.rstrip() + b"\0",
    "a larger buffer": lambda pem: pem + b"\0\xff\xff",
    "indented": lambda pem: b"\t" + pem.replace(b"\n", b" \n\n    "),
    "one line": lambda pem: pem.replace(b"\n", b""),
    "other case": lambda pem: pem.replace(b"BEGIN PRIVATE", b"begin Private").replace(b"END ", b"End "),
}


@pytest.mark.parametrize("change", AS_SAVED)
def test_a_file_as_people_have_it(change):
    der = files(NAME)["seed"]
    assert reader().der(AS_SAVED[change](armoured(der))) == der


def test_base64_of_every_length_with_exact_room():
    for length in (*range(1, 52), 95, 96, 97, 256):
        der = random.Random(length).randbytes(length)
        pem = armoured(der)
        assert len(pem) + 1 == (length + 2) // 3 * 4 + (length + 47) // 48 + 55  # KF_PEM_BYTES
        assert reader().pem(der, b"PRIVATE KEY", len(pem) + 1) == pem
        assert reader().der(pem, length) == der
        assert reader().pem(der, b"PRIVATE KEY", len(pem)) == reader().der(pem, length - 1) == Error.NO_ROOM


def test_every_character_in_the_place_of_a_digit():
    digits = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    for character in range(256):
        body = b"AB" + bytes([character]) + b"D"
        expected = base64.b64decode(body) if character in digits else Error.MALFORMED if character else Error.TRUNCATED
        assert reader().der(b"-----BEGIN X-----\n" + body + b"\n-----END X-----") == expected


@pytest.mark.parametrize("body", [b"", b"A", b"AA", b"AAA", b"AA=", b"AAA==", b"A===", b"AAAA=", b"AA==AAAA"])
def test_wrong_padding(body):
    assert reader().der(b"-----BEGIN X-----\n" + body + b"\n-----END X-----") == Error.MALFORMED


def test_a_file_cut_anywhere_is_short():
    for form, der in files(NAME).items():
        for length in (*range(40), len(der) - 1):
            assert reader().key("pk" if form == "public" else "sk", der[:length]) == Error.TRUNCATED
    pem = armoured(files(NAME)["seed"]).rstrip()
    for length in range(len(pem)):
        assert reader().der(pem[:length]) == (Error.NOT_PEM if length < len("-----BEGIN ") else Error.TRUNCATED)


@pytest.mark.parametrize(("form", "header"), [("public", 22), ("seed", 22), ("expanded", 28), ("both", 98)])
def test_no_bit_before_the_key_may_change(form, header):
    der, kind = files(NAME)[form], "pk" if form == "public" else "sk"
    for bit in range(8 * header):
        changed = (int.from_bytes(der, "little") ^ 1 << bit).to_bytes(len(der), "little")
        assert isinstance(reader().key(kind, changed), int)


def test_each_wrong_file_is_named():
    (pk, sk), forms, password = MODELS[NAME].from_seed(SEED), files(NAME), BestAvailableEncryption(b"secret")
    edwards, curve = ed25519.Ed25519PrivateKey.generate(), ec.generate_private_key(ec.SECP256R1())
    lattice, old = mlkem.MLKEM768PrivateKey.generate(), PrivateFormat.TraditionalOpenSSL
    name, now = x509.Name.from_rfc4514_string("CN=test"), datetime.datetime(2030, 1, 1, tzinfo=datetime.UTC)
    signed = x509.CertificateBuilder(name, name, edwards.public_key(), 1, now, now).sign(edwards, None)
    certificate = signed.public_bytes(Encoding.PEM)
    encrypted = lattice.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, password)
    seed = tagged(0x80, SEED)

    for pem, error in (
        (certificate, Error.CERTIFICATE),
        (encrypted, Error.ENCRYPTED),
        (curve.private_bytes(Encoding.PEM, old, password), Error.ENCRYPTED),
        (curve.private_bytes(Encoding.PEM, old, NoEncryption()), Error.WRONG_ALGORITHM),
        (rsa.generate_private_key(65537, 1024).private_bytes(Encoding.PEM, old, NoEncryption()), Error.WRONG_ALGORITHM),
        (edwards.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()), Error.WRONG_ALGORITHM),
        (curve.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo), Error.WRONG_ALGORITHM),
        (forms["seed"], Error.NOT_PEM),
        (armoured(forms["seed"]).decode().encode("utf-16"), Error.NOT_UTF8),
        (armoured(forms["seed"]).replace(b"END PRIVATE", b"END PUBLIC"), Error.MALFORMED),
    ):
        assert reader().file("pk", pem) == reader().file("sk", pem) == error
    assert reader().der(certificate, 86) == Error.CERTIFICATE
    assert reader().der(encrypted, 86) == Error.ENCRYPTED

    for kind, der, error in (
        ("pk", files(SETS[0])["public"], Error.WRONG_SET),
        ("sk", files(SETS[2])["seed"], Error.WRONG_SET),
        ("pk", forms["both"], Error.WRONG_KIND),
        ("sk", forms["public"], Error.WRONG_KIND),
        ("sk", armoured(forms["seed"]), Error.NOT_DER),
        ("sk", forms["seed"] + b"\0", Error.MALFORMED),
        ("sk", b"\x30\x81" + forms["seed"][1:], Error.MALFORMED),
        ("sk", pkcs8(NAME, seed + seed), Error.MALFORMED),
        ("sk", pkcs8(NAME, tagged(0x80, SEED[:32])), Error.MALFORMED),
        ("sk", pkcs8(NAME, tagged(0x30, tagged(4, SEED))), Error.MALFORMED),
        ("pk", spki(NAME, pk[:-1]), Error.MALFORMED),
        ("pk", spki(NAME, b"\xff\xff" + pk[2:]), ERROR_PUBLIC_KEY),
        ("sk", pkcs8(NAME, tagged(4, sk[:-64] + bytes(32) + sk[-32:])), ERROR_SECRET_KEY),
        ("sk", forms["both"][:-1] + b"\0", ERROR_SECRET_KEY),
        ("sk", forms["both"][:98] + bytes(2) + forms["both"][100:], ERROR_SECRET_KEY),
    ):
        assert reader().key(kind, der) == error


def test_firmware_that_reads_no_file_links_no_reader():
    symbols = kem(NAME).machine.image.symbols
    assert not [name for name in symbols if "_der" in name or "pem" in name]
