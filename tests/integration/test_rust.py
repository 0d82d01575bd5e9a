"""The Rust crate, as `cargo package` makes it and outside the checkout: on the host, and as firmware in QEMU."""

import os
import re
import shutil
import tomllib
from dataclasses import dataclass, field, replace

import pytest
from models import MODELS
from support import need, run
from support.tools import alone

from kemforge.files import LIBRARY, ROOT

CRATE, WORK = ROOT / "integrations" / "rust", ROOT / "build" / "rust"
PACKAGE = tomllib.loads((CRATE / "Cargo.toml").read_text())
SETS = [name for name in PACKAGE["features"] if name in MODELS]


@dataclass(frozen=True)
class Board:
    target: str
    rustflags: str
    qemu: str
    memory: tuple[int, int, int]  # where flash and RAM start, and how much RAM there is
    kernels: tuple[str, ...]  # files of lib/arch that the image must hold code from
    features: str = ""
    variables: dict[str, str] = field(default_factory=dict)


MPS2, VIRT = (0, 0x20000000, 0x10000), (0x80000000, 0x80100000, 0x10000)
BOARDS = {
    "m0": Board(
        "thumbv6m-none-eabi",
        "",
        "arm -M microbit",
        (0, 0x20000000, 0x4000),
        ("armv6m/keccak/permute_small", "armv6m/mod3329/ntt_small", "armv6m/curve25519"),
        features="small",
    ),
    "m7": Board(
        "thumbv7em-none-eabihf",
        "-C target-cpu=cortex-m7",
        "arm -M mps2-an500",
        MPS2,
        ("armv7m/keccak/permute_speed_m7", "armv7em/mod3329/ntt_speed_m7"),
        features="fpu",
    ),
    "m33": Board(
        "thumbv8m.main-none-eabihf",
        "-Ctarget-cpu=cortex-m33",
        "arm -M mps2-an505",
        (0x10000000, 0x38000000, 0x10000),
        ("armv7m/keccak/permute_speed_m33", "armv7em/mod3329/ntt_speed"),
    ),
    "hazard3": Board(
        "riscv32imac-unknown-none-elf",
        "-C target-feature=+zba,+zbb,+zbkb",
        "riscv32 -M virt -bios none -cpu rv32,zba=on,zbb=on,zbkb=on",
        VIRT,
        ("rv32im_zb/keccak/permute_speed", "rv32im/mod3329/ntt_speed", "rv32im/curve25519"),
    ),
    "rv32imafc": Board(
        "riscv32imafc-unknown-none-elf",
        "",
        "riscv32 -M virt -bios none -cpu rv32,zba=off,zbb=off",
        VIRT,
        ("rv32im/keccak/permute_speed", "rv32im/mod3329/ntt_speed"),
    ),
}
BOARDS["m7-retuned"] = replace(
    BOARDS["m7"],
    variables={"CFLAGS_thumbv7em_none_eabihf": "-DKF_TUNE=KF_TUNE_FLASH"},
    kernels=("armv7m/keccak/permute_speed_flash", "armv7em/mod3329/ntt_small"),
)
BOARDS |= {f"{name}-clang": replace(BOARDS[name], variables={"TARGET_CC": "clang"}) for name in ("m33", "hazard3")}


def _cargo(folder, *arguments, status=0, **variables):
    """Builds share one folder, so that the dependencies and each target's `core` are compiled once."""
    path = f"{WORK / 'toolchain' / 'bin'}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "CARGO_TARGET_DIR": str(WORK / "target")} | variables
    return run("cargo", *arguments, cwd=folder, env=environment, status=status)


@pytest.fixture(scope="module")
def crate(tmp_path_factory):
    """The unpacked package, with the firmware beside its sources. The firmware needs Rust with the source of `core`."""
    folder, name = tmp_path_factory.mktemp("rust"), f"kemforge-{PACKAGE['package']['version']}"
    with alone(WORK):
        if not (WORK / "toolchain" / "bin" / "cargo").exists():
            need("micromamba")
            run("micromamba", "create", "-y", "-p", WORK / "toolchain", "-c", "conda-forge", "rust=1.95", "rust-src")
        _cargo(CRATE, "package", "--allow-dirty", "--no-verify", "--target-dir", folder)
    run("tar", "xf", folder / "package" / f"{name}.crate", cwd=folder)
    shutil.copytree(CRATE / "firmware", folder / name / "firmware", ignore=shutil.ignore_patterns("target", "*.lock"))
    return folder / name


def _stream():
    """The generator of the crate's tests/common."""
    state = 1

    def byte():
        nonlocal state
        state = (state * 1664525 + 1013904223) % 2**32
        return state >> 24

    return lambda length: bytes(byte() for _ in range(length))


def test_the_crate_has_the_version_and_error_codes_of_the_library():
    header = (LIBRARY / "include" / "kemforge" / "kem.h").read_text()
    assert f'KF_VERSION_STRING "{PACKAGE["package"]["version"]}"' in header
    header += (LIBRARY / "include" / "kemforge" / "key_files.h").read_text()
    codes = {name.title().replace("_", ""): code for name, code in re.findall(r"KF_ERROR_(\w+) \((-\d+)\)", header)}
    translated = re.findall(r"(-\d+) => Err\(.*::(\w+)\)", (CRATE / "src" / "error.rs").read_text())
    assert {(code, name) for name, code in codes.items() if int(code) <= -32} < set(translated)
    assert [codes[name] for _, name in translated] == [code for code, _ in translated]


@pytest.mark.long
def test_the_package_agrees_with_other_crates_and_its_manual(crate):
    need("cc")
    assert not [path for path in crate.rglob("*") if path.is_symlink()]
    said = _cargo(crate, "test", "--features", ",".join(["kem", *SETS]))
    assert "warning" not in said.stderr
    for test in ("ml_kem_is_that_of_the_ml_kem_crate", "secrets_are_erased_and_never_printed", "Manual"):
        assert re.search(rf"{test}.* \.\.\. ok", said.stdout)


@pytest.mark.long
def test_features_choose_what_is_compiled(crate):
    need("cc")
    said = _cargo(crate, "build", "--no-default-features", "--features", "ml-kem-512,small", "--message-format=json")
    assert "warning" not in said.stdout + said.stderr
    archive = re.search(r'"static=kemforge"\],"linked_paths":\["native=([^"]+)', said.stdout)[1] + "/libkemforge.a"
    assert re.findall(r" T kf_(\w+)_self_test", run("nm", archive).stdout) == ["ml_kem_512"]
    refused = _cargo(crate, "build", "--no-default-features", status=101).stderr
    assert "enable the feature of a parameter set" in refused


@pytest.mark.long
@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_firmware_runs_our_assembly_and_leaves_no_secret(crate, board, tmp_path):
    qemu = f"qemu-system-{board.qemu}".split()
    gcc = "arm-none-eabi-gcc" if "thumb" in board.target else "riscv64-unknown-elf-gcc"
    need(qemu[0], board.variables.get("TARGET_CC", gcc))
    memory = map("--defsym={}={}".format, ("flash", "ram", "ram_bytes"), board.memory)
    link = [f"-Clink-arg={flag}" for flag in (*memory, "-Timage.ld")]
    command = "rustc", "--release", "-Zbuild-std=core", "--target", board.target, "--features", board.features
    variables = {"RUSTC_BOOTSTRAP": "1", "RUSTFLAGS": board.rustflags, **board.variables}
    with alone(WORK):
        assert "warning" not in _cargo(crate / "firmware", *command, "--", *link, **variables).stderr
        shutil.copy(WORK / "target" / board.target / "release" / "firmware", image := tmp_path / "firmware.elf")
    assert set(board.kernels) <= set(re.findall(r"lib/arch/([\w/]+)\.S", image.read_text("latin-1")))

    lines = run(*qemu, "-display", "none", "-semihosting", "-kernel", image, timeout=300).stderr.splitlines()
    assert [line.split()[0] for line in lines] == SETS
    for name, bound, *fields in map(str.split, lines):
        *outputs, stack = map(bytes.fromhex, fields)
        random = _stream()
        pk, sk = MODELS[name].keypair(random)
        ct, ss = MODELS[name].encaps(pk, random)
        assert outputs == [pk, ct, ss, ss]
        assert pk in stack  # so the slots were where we look
        pieces = ((sk + ss)[at : at + 8] for at in range(0, len(sk + ss), 8))
        assert not [piece for piece in pieces if piece in stack and piece not in pk]
        assert len(stack) <= int(bound) + len(pk + sk + ct + ss + ss) + 256  # no key is there twice
