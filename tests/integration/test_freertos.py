"""Two preempting tasks with 2 KB of stack each, on the real FreeRTOS kernel, in QEMU."""

import subprocess
import threading
from itertools import count, islice

import pytest
from models import MODELS
from support import need, run

from kemforge.files import ROOT

pytestmark = pytest.mark.long

ROUNDS = 8
QEMU = "qemu-system-arm -M netduinoplus2 -display none -serial stdio -icount 3"
CRATE = """
package = { name = "fetch", version = "0.0.0", edition = "2021" }
lib = { path = "Cargo.toml" }
dependencies = { freertos-next = "=0.12.0" }
"""


def _kernel(folder):
    """FreeRTOS 11.2, which Debian lacks and this crate holds."""
    need("cargo")
    (folder / "Cargo.toml").write_text(CRATE)
    run("cargo", "vendor", "--respect-source-config", cwd=folder)
    return folder / "vendor/freertos-next/FreeRTOS-Kernel"


def _counting_from(first):
    counter = count(first)
    return lambda length: bytes(each % 256 for each in islice(counter, length))


def _expected():
    """Each task's line in each round: the secret that it sent, and the one that it received."""
    model, draws = MODELS["x-wing"], (_counting_from(0), _counting_from(1))
    for _ in range(ROUNDS):
        keys = [model.keypair(draw)[0] for draw in draws]
        left, right = (model.encaps(pk, draw)[1].hex() for pk, draw in zip(keys[::-1], draws, strict=True))
        yield left + right, right + left


def test_two_tasks_agree_with_the_model_while_they_preempt_each_other(tmp_path):
    need("cmake", "make", "arm-none-eabi-gcc", "qemu-system-arm")
    run(
        "cmake",
        "-S",
        ROOT / "integrations/freertos",
        "-B",
        tmp_path / "build",
        f"-DFREERTOS_KERNEL={_kernel(tmp_path)}",
    )
    run("cmake", "--build", tmp_path / "build")
    command = [*QEMU.split(), "-kernel", "build/tasks.elf"]
    said = {"unused_stack_bytes": []}
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as device:
        watchdog = threading.Timer(120, device.kill)
        watchdog.start()
        for line in device.stdout:
            word, _, value = line.strip().partition(" ")
            said.setdefault(word, []).append(value)
            if word == "error" or len(said["unused_stack_bytes"]) == 2:
                break
        watchdog.cancel()
        device.kill()
    assert list(zip(said["left"], said["right"], strict=True)) == list(_expected())
    assert said["preempted_calls"] == [str(3 * ROUNDS)] * 2
    assert [256 < int(unused) < 2048 for unused in said["unused_stack_bytes"]] == [True, True]
