"""Build the TLS firmware, and run it in QEMU as a client of an OpenSSL server on the loopback address."""

from __future__ import annotations

import argparse
import re
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
GROUP = "X25519MLKEM768"


def _run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise OSError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def find_openssl(work: Path) -> Path:
    """The one on PATH if it knows the group, and otherwise conda-forge's."""
    fetched, installed = work / "openssl" / "bin" / "openssl", shutil.which("openssl")
    if installed and GROUP in _run(installed, "list", "-kem-algorithms"):
        return Path(installed)
    if not fetched.exists():
        if not shutil.which("micromamba"):
            raise OSError("put OpenSSL 3.5 or later on PATH, or micromamba, which can fetch it")
        _run("micromamba", "create", "-y", "-p", work / "openssl", "-c", "conda-forge", "openssl>=3.5")
    return fetched


def patch(work: Path, source: Path | None = None) -> Path:
    """A patched copy of Mbed TLS 3.6, by default Debian 13's."""
    original, patched = source or work / "original", work / "patched"
    if not source and not (original / "library").exists():
        _run(ROOT / ".ci" / "source", "trixie", "mbedtls", original)
    if not (original / "library" / "ssl_tls13_client.c").exists():
        raise OSError(f"{original} is not the source of Mbed TLS 3.6")
    shutil.copytree(original, patched, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git", "tests"))
    _run("patch", "-p1", "-F0", "--batch", "--forward", "-d", patched, "-i", HERE.parent / "hybrid.patch")
    return patched


def build(work: Path, source: Path | None = None) -> Path:
    _run("cmake", "-S", HERE, "-B", work / "firmware", f"-DMBEDTLS={patch(work, source)}")
    _run("cmake", "--build", work / "firmware", "--target", "tls.elf")
    return work / "firmware" / "tls.elf"


def make_certificate(openssl: Path, folder: Path, name: str = "localhost") -> None:
    key = "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-keyout", folder / "key.pem"
    _run(openssl, "req", "-x509", *key, "-subj", f"/CN={name}", "-days", "1", "-out", folder / "certificate.pem")


@contextmanager
def server(openssl: Path, folder: Path, options: str) -> Iterator[tuple[tuple[str, int], subprocess.Popen[str]]]:
    """The address of a running `openssl s_server`, and its process."""
    command = [str(openssl), *f"s_server -accept 127.0.0.1:0 -cert certificate.pem -key key.pem {options}".split()]
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=nowhere, text=True) as process:
        try:
            assert process.stdout
            ports = (int(found[1]) for line in process.stdout if (found := re.match(r"ACCEPT .*:(\d+)", line)))
            if not (port := next(ports, None)):
                raise OSError("openssl s_server did not start")
            yield ("127.0.0.1", port), process
        finally:
            process.kill()


def device(firmware: Path, folder: Path, wire: socket.socket, *arguments: str) -> subprocess.CompletedProcess[str]:
    """Run the firmware with its UART on the socket, and its files in the folder."""
    hosting = ",".join(["enable=on", *(f"arg={word}" for word in ("tls", *arguments))])
    command = ["qemu-system-arm", "-M", "mps2-an505", "-nodefaults", "-display", "none", "-kernel", str(firmware)]
    command += [
        "-semihosting-config",
        hosting,
        "-chardev",
        f"socket,id=uart,fd={wire.fileno()}",
        "-serial",
        "chardev:uart",
    ]
    return subprocess.run(
        command, cwd=folder, pass_fds=[wire.fileno()], capture_output=True, text=True, timeout=120, check=False
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mbedtls", type=Path, help="an unpatched release of Mbed TLS 3.6, which is left as it is")
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "tls", help="where to fetch and build")
    options = parser.parse_args()
    try:
        print("Building Mbed TLS and kemforge for the Cortex-M33.", file=sys.stderr)
        openssl, firmware = find_openssl(options.work.resolve()), build(options.work.resolve(), options.mbedtls)
        print(f"The server is {_run(openssl, 'version').split(' (')[0]}, and speaks only {GROUP}. The firmware says:")
        with TemporaryDirectory() as folder:
            make_certificate(openssl, Path(folder))
            reversing = server(openssl, Path(folder), f"-tls1_3 -groups {GROUP} -num_tickets 0 -rev")
            with reversing as (address, _), socket.create_connection(address) as wire:
                done = device(firmware, Path(folder), wire, "client")
    except (OSError, subprocess.TimeoutExpired) as error:
        sys.exit(f"error: {error}")
    print(done.stdout, end="")
    print(done.stderr if done.returncode else "", end="", file=sys.stderr)
    return done.returncode


if __name__ == "__main__":
    sys.exit(main())
