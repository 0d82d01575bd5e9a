"""Finding and running system tools."""

import fcntl
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from kemforge.files import ROOT

_PACKAGES = {  # Debian's names, where they differ from the tool's
    "arm-none-eabi-g++": "gcc-arm-none-eabi",
    "arm-none-eabi-gcc": "gcc-arm-none-eabi",
    "arm-none-eabi-nm": "binutils-arm-none-eabi",
    "arm-none-eabi-objdump": "binutils-arm-none-eabi",
    "cc": "gcc",
    "ld.lld": "lld",
    "ninja": "ninja-build",
    "qemu-system-riscv32": "qemu-system-misc",
    "riscv64-unknown-elf-gcc": "gcc-riscv64-unknown-elf",
}


def need(*tools):
    """Skip the test unless these programs are on PATH. With KEMFORGE_REQUIRE_TOOLS set, as in CI, fail it."""
    for tool in tools:
        if not shutil.which(tool):
            stop = pytest.fail if os.environ.get("KEMFORGE_REQUIRE_TOOLS") else pytest.skip
            stop(f"needs {tool}, from the package {_PACKAGES.get(tool, tool)}")


def run(*command, status=0, **options):
    """Run a program, require its exit status, and return the finished process with its output as text."""
    command = [os.fspath(word) for word in command]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False, **options)
    assert done.returncode == status, f"{' '.join(command)} gave {done.returncode}:\n{done.stdout}\n{done.stderr}"
    return done


def kemforge(*arguments, status=0, **options):
    """Run the command as a user would. Whatever its status, it must print no traceback."""
    done = run(sys.executable, "-m", "kemforge", *arguments, status=status, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


@contextmanager
def alone(folder):
    """Keeps parallel workers out of a folder that they share."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def copy_checkout(folder):
    """Copy the project's sources, for a test that builds or writes among them."""
    products = shutil.ignore_patterns("__pycache__", "*.so")
    for name in ("cmake", "docs", "examples", "lib", "rtl", "src"):
        shutil.copytree(ROOT / name, folder / name, ignore=products)
    for name in (".gitignore", "CMakeLists.txt", "LICENSE", "README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    return folder
