"""An export's HPKE over real PSA libraries on the host, against the package `cryptography`."""

import ctypes
import hashlib
import hmac
import random
from itertools import product

import pytest
from cryptography.hazmat.bindings._rust import openssl
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric import mlkem, x25519
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from models import MODELS
from support import kemforge, need, run

from kemforge.files import ROOT

KEMS = {"ml_kem_768": hpke.KEM.MLKEM768, "x_wing": hpke.KEM.MLKEM768_X25519}
KDFS = {1: hpke.KDF.HKDF_SHA256, 2: hpke.KDF.HKDF_SHA384, 3: hpke.KDF.HKDF_SHA512}
AEADS = {1: hpke.AEAD.AES_128_GCM, 2: hpke.AEAD.AES_256_GCM, 3: hpke.AEAD.CHACHA20_POLY1305}
RNG, PUBLIC_KEY, SECRET_KEY, CIPHERTEXT, ARGUMENT = -1, -2, -3, -4, -48
FILL = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)
chance = random.Random(0)


class Suite(ctypes.Structure):
    _fields_ = ("kem", ctypes.c_void_p), ("kdf", ctypes.c_uint16), ("aead", ctypes.c_uint16)


class Rng(ctypes.Structure):
    _fields_ = ("fill", FILL), ("context", ctypes.c_void_p)


def _buffer(size):
    return ctypes.create_string_buffer(b"\xaa" * size, size)


def _sized(data):
    return data or None, ctypes.c_size_t(len(data))


class Side:
    """One context. Each call gives its status and its output."""

    def __init__(self, library, kem, kdf=1, aead=1):
        self.c, self.context, self.enc = library, _buffer(128), _buffer(KEMS[kem].enc_length())
        self.kem = ctypes.addressof(ctypes.c_char.in_dll(library, f"kf_hpke_{kem}"))
        self.suite = ctypes.byref(Suite(self.kem, kdf, aead))

    def send_to(self, pk, info=b"", fails=0):
        rng = ctypes.byref(Rng(FILL(lambda _, out, size: ctypes.memmove(out, chance.randbytes(size), size) and fails)))
        return self.c.kf_hpke_start_sender(self.context, self.enc, self.suite, pk, *_sized(info), rng), self.enc.raw

    def receive(self, enc, sk, info=b""):
        return self.c.kf_hpke_start_receiver(self.context, enc, self.suite, *_sized(sk), *_sized(info))

    def seal(self, message, aad=b""):
        out = _buffer(len(message) + 16)
        return self.c.kf_hpke_seal(self.context, out, *_sized(message), *_sized(aad)), out.raw

    def open(self, sealed, aad=b""):
        out = _buffer(max(len(sealed) - 16, 0))
        return self.c.kf_hpke_open(self.context, out, *_sized(sealed), *_sized(aad)), out.raw

    def export(self, size, label):
        out = _buffer(size)
        return self.c.kf_hpke_export(self.context, out, ctypes.c_size_t(size), *_sized(label)), out.raw


@pytest.fixture(scope="module", params=["debian", pytest.param("mbedtls>=4", marks=pytest.mark.long)])
def library(request, tmp_path_factory):
    need("cc")
    folder, psa = tmp_path_factory.mktemp("hpke"), ["-lmbedcrypto"]
    if request.param != "debian":
        need("micromamba")
        run("micromamba", "create", "-y", "-p", prefix := folder / "psa", "-c", "conda-forge", request.param)
        psa = [f"-I{prefix}/include", prefix / "lib/libtfpsacrypto.so", f"-Wl,-rpath,{prefix}/lib"]
    kemforge("export", "--hpke", "-o", export := folder / "export")
    flags = "-std=c99 -Wall -Wextra -Wpedantic -Werror -DKF_NO_ASM -shared -fPIC -Wl,--no-undefined"
    run("cc", *flags.split(), "-I", export, *export.rglob("*.c"), *psa, "-o", folder / "hpke.so")
    built = ctypes.CDLL(folder / "hpke.so")
    assert built.psa_crypto_init() == 0
    return built


def _keys(kem):
    """A seed, its public key as bytes, and both keys as `cryptography` has them."""
    seed = chance.randbytes(64 if kem == "ml_kem_768" else 32)
    expanded = seed if kem == "ml_kem_768" else hashlib.shake_256(seed).digest(96)
    secret = mlkem.MLKEM768PrivateKey.from_seed_bytes(expanded[:64])
    public = secret.public_key()
    pk = public.public_bytes_raw()
    if kem == "x_wing":
        curve = x25519.X25519PrivateKey.from_private_bytes(expanded[64:])
        pk += curve.public_key().public_bytes_raw()
        secret = hpke.MLKEM768X25519PrivateKey(secret, curve)
        public = hpke.MLKEM768X25519PublicKey(public, curve.public_key())
    return seed, pk, secret, public


@pytest.mark.parametrize("kem", KEMS)
def test_every_suite_in_both_directions(library, kem):
    seed, pk, secret, public = _keys(kem)
    for kdf, aead, size in product(KDFS, AEADS, (0, 1, 4099)):
        theirs, ours = hpke.Suite(KEMS[kem], KDFS[kdf], AEADS[aead]), Side(library, kem, kdf, aead)
        message, info, aad = (chance.randbytes(length) for length in (size, size % 1000, size % 70))
        (started, enc), (status, sealed) = ours.send_to(pk, info), ours.seal(message, aad)
        assert started == status == 0
        assert openssl.hpke._decrypt_with_aad(theirs, enc + sealed, secret, info, aad) == message

        whole = openssl.hpke._encrypt_with_aad(theirs, message, public, info, aad)
        assert ours.receive(whole[: len(enc)], seed, info) == 0
        assert ours.open(whole[len(enc) :], aad) == (0, message)


def test_later_messages_and_exported_secrets_follow_the_rfc(library):
    """`cryptography` has neither, so this works out the key schedule."""
    seed, pk, secret, _ = _keys("ml_kem_768")
    sender, receiver, prefix = Side(library, "ml_kem_768"), Side(library, "ml_kem_768"), b"HPKE-v1HPKE\0\x41\0\1\0\1"
    _, enc = sender.send_to(pk, b"update")
    _, expanded_sk = MODELS["ml-kem-768"].keypair(lambda _: seed)
    assert receiver.receive(enc, expanded_sk, b"update") == 0

    def extract(salt, label, material=b""):
        return hmac.digest(salt, prefix + label + material, "sha256")

    def expand(key, label, info, size):
        blocks = [b""]
        for number in range(1, 1 + (size + 31) // 32):
            blocks += [
                hmac.digest(key, blocks[-1] + size.to_bytes(2) + prefix + label + info + bytes([number]), "sha256")
            ]
        return b"".join(blocks)[:size]

    bound = b"\0" + extract(b"", b"psk_id_hash") + extract(b"", b"info_hash", b"update")
    root = extract(secret.decapsulate(enc), b"secret")
    cipher, base = AESGCM(expand(root, b"key", bound, 16)), int.from_bytes(expand(root, b"base_nonce", bound, 12))
    for number in range(300):
        sealed = cipher.encrypt((base ^ number).to_bytes(12), message := chance.randbytes(20), None)
        assert (sender.seal(message), receiver.open(sealed)) == ((0, sealed), (0, message))
    for size in (0, 1, 33, 255 * 32):
        expected = 0, expand(expand(root, b"exp", bound, 32), b"sec", b"label", size)
        assert sender.export(size, b"label") == receiver.export(size, b"label") == expected
    assert sender.export(255 * 32 + 1, b"") == (ARGUMENT, bytes(255 * 32 + 1))


@pytest.mark.parametrize(("kem", "identifier", "size"), [("ml_kem_768", 0x41, 64), ("x_wing", 0x647A, 32)])
def test_a_key_is_derived_as_the_draft_says(library, kem, identifier, size):
    material, out, handle = chance.randbytes(40), _buffer(size), ctypes.c_void_p(Side(library, kem).kem)
    labelled = material + b"HPKE-v1KEM" + identifier.to_bytes(2) + b"\0\x0dDeriveKeyPair" + size.to_bytes(2)
    assert library.kf_hpke_derive_sk(out, handle, *_sized(material)) == 0
    assert out.raw == hashlib.shake_256(labelled).digest(size)
    assert (library.kf_hpke_derive_sk(out, handle, *_sized(material[:31])), out.raw) == (ARGUMENT, bytes(size))


@pytest.mark.parametrize("kem", KEMS)
def test_what_is_wrong_is_refused_with_zeroed_outputs(library, kem):
    (seed, pk, *_), sender, receiver = _keys(kem), Side(library, kem), Side(library, kem)
    _, enc = sender.send_to(pk, b"info")
    (_, first), (_, second) = sender.seal(b"one", b"aad"), sender.seal(b"two")
    for wrong in ((b"\0" + enc[:-1], seed, b"info"), (enc, seed[::-1], b"info"), (enc, seed, b"other")):
        assert (receiver.receive(*wrong), receiver.open(first, b"aad")) == (0, (CIPHERTEXT, bytes(3)))
    receiver.receive(enc, seed, b"info")
    for wrong in ((second,), (first,), (first[::-1], b"aad")):
        assert receiver.open(*wrong) == (CIPHERTEXT, bytes(3))
    assert receiver.open(first[:15]) == (CIPHERTEXT, b"")
    assert [receiver.open(first, b"aad"), receiver.open(second)] == [(0, b"one"), (0, b"two")]
    assert receiver.open(second)[0] == CIPHERTEXT
    assert (receiver.seal(b"one"), sender.open(first)) == ((ARGUMENT, bytes(19)), (ARGUMENT, bytes(3)))

    assert receiver.receive(enc, seed + b"\0") == SECRET_KEY
    assert sender.send_to(b"\xff" * len(pk)) == (PUBLIC_KEY, bytes(len(enc)))
    assert sender.send_to(pk, fails=1) == (RNG, bytes(len(enc)))
    assert sender.context.raw == receiver.context.raw == bytes(128)
    assert (sender.seal(b""), sender.export(1, b"")) == ((ARGUMENT, bytes(16)), (ARGUMENT, b"\0"))
    for kdf, aead in ((0, 1), (4, 1), (1, 0), (1, 0xFFFF), (0x101, 1)):
        assert Side(library, kem, kdf, aead).send_to(pk) == (ARGUMENT, bytes(len(enc)))


@pytest.mark.long
def test_cmake_builds_it_with_its_schemes(tmp_path):
    need("cc", "cmake", "make")
    run("cmake", "-S", ROOT, "-B", tmp_path, "-DKEMFORGE_SCHEMES=ml-kem-512", "-DKEMFORGE_HPKE=ON")
    run("cmake", "--build", tmp_path)
    symbols = run("nm", tmp_path / "libkemforge.a").stdout
    assert all(
        f" T kf_{name}\n" in symbols for name in ("hpke_seal", "sha3_hash", "x_wing_decaps", "ml_kem_768_decaps")
    )
