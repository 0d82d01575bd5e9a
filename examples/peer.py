"""The other side of exchange.c, on the ML-KEM of `cryptography`.

usage: python peer.py COMMAND...

The command's standard input and output must be the device's UART: QEMU with `-serial stdio`, or
`socat - /dev/ttyACM0,b115200,raw,echo=0` for a board, which you then reset.
"""

import subprocess
import sys
import threading
from typing import IO

from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PrivateKey, MLKEM768PublicKey

PATIENCE = 120  # seconds


def receive(uart: IO[bytes], wanted: str) -> bytes:
    """Return the value of the next line that starts with a word, and show the lines before it."""
    for line in uart:
        word, _, value = line.decode("ascii", "replace").strip().partition(" ")
        if word == wanted:
            return bytes.fromhex(value)
        print(f"device: {word} {value}", flush=True)
        if word == "error":
            break
    sys.exit(f"peer: the device stopped before it sent its {wanted}")


def send(uart: IO[bytes], value: bytes) -> None:
    uart.write(value.hex().encode())
    uart.flush()


def confirm(uart: IO[bytes], secret: bytes, direction: str) -> None:
    if receive(uart, "proof") != secret[:16]:
        sys.exit(f"peer: the secret sent {direction} the device differs")
    print(f"peer: the secret sent {direction} the device agrees", flush=True)


def exchange(reader: IO[bytes], writer: IO[bytes]) -> None:
    secret, ciphertext = MLKEM768PublicKey.from_public_bytes(receive(reader, "pk")).encapsulate()
    send(writer, ciphertext)
    confirm(reader, secret, "to")

    key = MLKEM768PrivateKey.generate()
    send(writer, key.public_key().public_bytes_raw())
    confirm(reader, key.decapsulate(receive(reader, "ct")), "by")


def main(command: list[str]) -> None:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as device:
        assert device.stdout and device.stdin
        watchdog = threading.Timer(PATIENCE, device.kill)
        watchdog.start()
        try:
            exchange(device.stdout, device.stdin)
        finally:
            watchdog.cancel()
            device.kill()


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    try:
        main(sys.argv[1:])
    except (OSError, ValueError) as error:
        sys.exit(f"peer: {error}")
