"""Mbed TLS with our patch against OpenSSL on the loopback address: on the host, and as firmware in QEMU."""

import runpy
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import need, run
from support.tools import alone

from kemforge.files import LIBRARY, ROOT

pytestmark = pytest.mark.long

ADAPTER, WORK = ROOT / "integrations/mbedtls", ROOT / "build/tls"
demo = SimpleNamespace(**runpy.run_path(str(ADAPTER / "demo/run.py")))
GROUPS = {  # the number, and the bytes of the point before ML-KEM's part, of a client's share and of a server's
    "X25519MLKEM768": (0x11EC, 0, 1216, 1120),
    "SecP256r1MLKEM768": (0x11EB, 65, 1249, 1153),
    "SecP384r1MLKEM1024": (0x11ED, 97, 1665, 1665),
    "MLKEM768": (0x0201, 0, 1184, 1088),
    "MLKEM1024": (0x0202, 0, 1568, 1568),
}
HYBRID = demo.GROUP
ILLEGAL_PARAMETER, INVALID_MAC, REFUSED = (f"failed -0x{code}" for code in ("6600", "7180", "6e00"))


@pytest.fixture(scope="module")
def peer():
    """Mbed TLS's default configuration, which has TLS 1.2 too, with every group and under AddressSanitizer."""
    need("cc", "cmake", "make", "patch", "apt-get")
    options = " ".join(f"-DKF_TLS_{name.upper()}" for name in (*GROUPS, "USER_CHECK"))
    with alone(WORK):
        source, built = demo.patch(WORK), WORK / "host"
        flags = f"-DCMAKE_C_FLAGS=-O1 -fsanitize=address {options} -I{ADAPTER} -I{LIBRARY}/include"
        run("cmake", "-S", source, "-B", built, "-DENABLE_TESTING=OFF", "-DENABLE_PROGRAMS=OFF", flags)
        run("cmake", "--build", built, "--target", "mbedtls")
        run("cmake", "-S", ROOT, "-B", built / "kemforge", "-DKEMFORGE_SCHEMES=*ml-kem-*")
        run("cmake", "--build", built / "kemforge")
        names = "library/libmbedtls.a", "library/libmbedx509.a", "library/libmbedcrypto.a", "kemforge/libkemforge.a"
        inputs = Path(__file__).with_name("tls_peer.c"), *(built / name for name in names)
        run("cc", "-Wall", "-Wextra", "-fsanitize=address", f"-I{source}/include", *inputs, "-o", built / "new")
        return (built / "new").replace(built / "peer")


@pytest.fixture(scope="module")
def openssl():
    with alone(WORK):
        return demo.find_openssl(WORK)


@pytest.fixture
def tls(peer, openssl, tmp_path):
    demo.make_certificate(openssl, tmp_path)
    return Handshakes(peer, openssl, tmp_path)


def _with_share(hello, group, change):
    """The record of a hello, with its key share changed and the lengths around it mended."""
    hello, is_client = bytearray(hello), hello[5] == 1
    number, _, *sizes = GROUPS[group]
    size = sizes[not is_client]
    at = hello.index(number.to_bytes(2) + size.to_bytes(2)) + 4
    hello[at : at + size] = share = change(hello[at : at + size])
    suites = 44 + hello[43]
    extensions = suites + (4 + int.from_bytes(hello[suites : suites + 2]) if is_client else 3)
    for field in (3, 7, extensions, at - 2, at - 6, *[at - 8] * is_client):
        hello[field : field + 2] = (int.from_bytes(hello[field : field + 2]) + len(share) - size).to_bytes(2)
    return hello


def _pass_on(source, sink, seen, change=None):
    """Until the source ends. The change is made to its first record."""
    with suppress(OSError):
        header = source.recv(5, socket.MSG_WAITALL)
        data = header + source.recv(int.from_bytes(header[3:]), socket.MSG_WAITALL) if header else b""
        data = change(data) if change else data
        while data:
            seen.extend(data)
            sink.sendall(data)
            data = source.recv(4096)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


class Handshakes:
    """`client` and `server` take OpenSSL's options and tls_peer's words. They give the lines that the peer printed."""

    def __init__(self, peer, openssl, folder):
        self.peer, self.openssl, self.folder = peer, openssl, folder

    def _converse(self, role, words, connections, change):
        """Leaves in `sent` all that Mbed TLS sent."""
        ours, theirs = zip(*(socket.socketpair() for _ in connections), strict=True)
        self.sent, numbers = bytearray(), [wire.fileno() for wire in theirs]
        command = [self.peer, role, *words.split(), *(f"fd={number}" for number in numbers)]
        with subprocess.Popen(command, cwd=self.folder, pass_fds=numbers, stdout=subprocess.PIPE, text=True) as process:
            for wire in theirs:
                wire.close()
            for near, connect in zip(ours, connections, strict=True):
                with near, connect() as far, ThreadPoolExecutor() as thread:
                    thread.submit(_pass_on, far, near, bytearray(), change)
                    _pass_on(near, far, self.sent)
            said = process.communicate(timeout=120)[0]
        assert process.returncode == ("failed" in said), said
        return said.splitlines()

    def client(self, options, words="", change=None, count=1):
        def answer():  # for a stateless server, which -rev would undo
            if "ping\n" in process.stdout:
                print("gnip", file=process.stdin, flush=True)

        running = demo.server(self.openssl, self.folder, options + " -rev" * ("-stateless" not in options))
        with ThreadPoolExecutor() as thread, running as (address, process):
            thread.submit(answer)
            return self._converse("client", words, [lambda: socket.create_connection(address)] * count, change)

    def server(self, options, words="", change=None, count=1):
        with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as in_turn:
            listener.settimeout(120)
            command = f"s_client -connect 127.0.0.1:{listener.getsockname()[1]} -CAfile certificate.pem {options}"
            there = {"cwd": self.folder, "input": b"gnip\n", "capture_output": True, "timeout": 120}
            for session in ("-sess_out", "-sess_in")[:count]:
                rest = "-ign_eof", "-verify_return_error", session, "session.pem"
                in_turn.submit(subprocess.run, [self.openssl, *command.split(), *rest], **there)
            return self._converse("server", words, [lambda: listener.accept()[0]] * count, change)


def _good(group, how="new"):
    return f"TLSv1.3 {GROUPS[group][0] if group in GROUPS else group:#x} {how} gnip"


def _shares(sent, group):
    """Each key share of that group in the hellos of a client."""
    number, _, size, _ = GROUPS[group]
    return [bytes(rest[:size]) for rest in sent.split(number.to_bytes(2) + size.to_bytes(2))[1:]]


ROLES = pytest.mark.parametrize("role", [Handshakes.client, Handshakes.server])


@ROLES
@pytest.mark.parametrize("group", GROUPS)
def test_every_group_needs_no_asking_and_resumes(tls, role, group):
    assert role(tls, f"-groups {group}", count=2) == [_good(group), _good(group, "resumed")]


@ROLES
def test_the_hybrid_comes_first_and_a_classical_peer_is_still_reached(tls, role):
    assert role(tls, "") == [_good(HYBRID)]
    assert role(tls, "-groups X25519") == role(tls, "-groups X25519", "group=0x11ec group=0x1d") == [_good(0x1D)]
    assert role(tls, "-groups P-384") == [_good(0x18)]
    assert role(tls, "-tls1_2") == role(tls, "", "tls12") == ["TLSv1.2 0 new gnip"]
    assert role(tls, f"-groups {HYBRID}", "group=0x1d group=0x11ec") == [_good(HYBRID)]


@pytest.mark.parametrize("shares", [f"*X25519:{HYBRID}", f"{HYBRID}:*X25519", f"*X25519:*{HYBRID}"])
def test_a_server_gets_the_hybrid_from_any_client_that_lists_it(tls, shares):
    assert tls.server(f"-groups {shares}", count=2) == [_good(HYBRID), _good(HYBRID, "resumed")]
    retry = bytes.fromhex("cf21ad74e59a6111")  # how the random of a retry request begins
    assert tls.sent.count(retry) == 2 * (f"*{HYBRID}" not in shares)
    assert tls.server(f"-groups {shares}", "group=0x1d")[0].split()[1] == "0x1d"


@ROLES
def test_an_application_can_insist(tls, role):
    assert role(tls, f"-groups X25519:{HYBRID}", "require") == [_good(HYBRID)]
    for classical in ("-groups X25519", "-tls1_2"):
        assert role(tls, classical, "require")[0].startswith("failed")
    for words in ("require group=0x1d", "require tls12", "tls12 require", "refuse=0x1d", "tls12 refuse=0"):
        assert role(tls, "-groups X25519:P-256", words) == [REFUSED]


def test_a_retry_with_a_cookie(tls):
    assert tls.client(f"-stateless -groups {HYBRID}") == [_good(HYBRID)]
    first, second = _shares(tls.sent, HYBRID)
    assert first == second
    assert tls.client("-stateless -groups MLKEM1024") == [_good("MLKEM1024")]
    assert tls.client("-stateless -groups X25519") == tls.client("-stateless", "group=0x1d") == [_good(0x1D)]


@ROLES
@pytest.mark.parametrize("group", GROUPS)
def test_a_damaged_share_ends_the_handshake(tls, role, group):
    number, point, *_ = GROUPS[group]

    def damaged(change):
        return role(tls, f"-groups {group}", f"group={number}", lambda hello: _with_share(hello, group, change))

    invalid = [lambda share: share[:-1], lambda share: share + b"\0"]
    if group == HYBRID:
        invalid += [lambda share: share[:-32] + bytes(32)]
    if point:
        invalid += [lambda share: b"\2" + share[1:], lambda share: share[:1] + bytes(8) + share[9:]]
    if role == Handshakes.server:
        invalid += [lambda share: share[:point] + b"\xff\xff" + share[point + 2 :]]
    else:
        assert damaged(lambda share: share[:point] + bytes(8) + share[point + 8 :]) == [INVALID_MAC]
    for change in invalid:
        assert damaged(change) == [ILLEGAL_PARAMETER]
        assert tls.sent.endswith(b"\x15\x03\x03\x00\x02\x02\x2f")  # the alert


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["-D__ZEPHYR__"], None),
        ([], "kemforge_mbedtls.h"),
        ([f"-I{ADAPTER}", "-DMBEDTLS_SSL_OUT_CONTENT_LEN=1500"], "too short for a post-quantum hello"),
    ],
    ids=["an-sdk-without-kemforge", "no-adapter", "short-buffers"],
)
def test_a_build_that_cannot_be_post_quantum_says_so(peer, flags, said):
    with alone(WORK):
        command = "cc", "-fsyntax-only", "-Wall", "-Werror", f"-I{WORK}/patched/include", f"-I{LIBRARY}/include", *flags
        done = run(*command, *(WORK / "patched").glob("library/ssl_*.c"), status=bool(said))
    assert not said or said in done.stderr


def test_the_firmware_in_both_roles(openssl, tmp_path):
    need("cmake", "make", "patch", "apt-get", "arm-none-eabi-gcc", "qemu-system-arm")
    with alone(WORK):
        shown = run(sys.executable, ADAPTER / "demo/run.py").stdout
    assert "certificate verified\ngroup: 0x11ec, post-quantum" in shown
    assert "received: " + "hello from a Cortex-M33"[::-1] in shown

    demo.make_certificate(openssl, tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as thread:
        listener.settimeout(120)
        command = f"s_client -connect 127.0.0.1:{listener.getsockname()[1]} -groups X25519:{HYBRID} -ign_eof"
        there = {"cwd": tmp_path, "input": "hello from OpenSSL\n", "capture_output": True, "text": True, "timeout": 120}
        client = thread.submit(subprocess.run, [openssl, *command.split()], **there)
        with listener.accept()[0] as wire:
            done = demo.device(WORK / "firmware/tls.elf", tmp_path, wire, "server")
    assert "post-quantum\nreceived: hello from OpenSSL" in done.stdout
    assert "hello from a Cortex-M33" in client.result().stdout
