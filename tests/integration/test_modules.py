"""The Zephyr module, the ESP-IDF component and the PlatformIO library.

Those SDKs cannot be fetched from a package registry. Their Kconfig readers and PlatformIO's core are the real ones, and
stand_ins/ plays the rest.
"""

import json
import os
import re
import shutil
import sys
import tomllib
from pathlib import Path

import kconfiglib
import pytest
from models import MODELS
from support import need, run

from kemforge import kat
from kemforge.build import unit_sources
from kemforge.build.units import HPKE, SHA3
from kemforge.catalogue import ALL_CORES, SCHEMES, Status
from kemforge.files import LIBRARY, ROOT
from kemforge.sim import Machine, Out

INTEGRATIONS, STAND_INS = ROOT / "integrations", Path(__file__).with_name("stand_ins")
MODULE = dict(re.findall(r"^ *(\w+): (.+)", (INTEGRATIONS / "zephyr/module.yml").read_text(), re.MULTILINE))
MANIFEST = json.loads((ROOT / "library.json").read_text())
SCRIPT = ROOT / "src/kemforge/build/image.ld"


@pytest.fixture
def zephyr(monkeypatch):
    """Gives the values that a prj.conf leads to, as Zephyr hands them to CMake."""
    monkeypatch.setenv("MODULE_KCONFIG", str(INTEGRATIONS / MODULE["kconfig"]))

    def configure(**chosen):
        kconfig = kconfiglib.Kconfig(str(STAND_INS / "Kconfig.zephyr"))
        for name, value in chosen.items():
            assert kconfig.syms[name].set_value(value)
        values = {symbol.name: symbol.str_value for symbol in kconfig.unique_defined_syms if symbol.config_string}
        assert not kconfig.warnings
        return values

    return configure


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    """Programs that would clash with the project's own packages."""
    folder = tmp_path_factory.mktemp("tools")
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--no-compile", "esp-idf-kconfig~=3.14", "platformio~=6.2.0", "scons")
    return folder / "bin"


def _build(folder, module, compiler, flags, *options):
    need("cmake", "make", compiler)
    cross = "SYSTEM_NAME=Generic", "TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY", f"C_COMPILER={compiler}"
    given = f"MODULE={module}", f"CONFIG={folder}/config.cmake", f"SCRIPT={SCRIPT}", "FLAGS=" + flags.replace(" ", ";")
    options = *(f"-DCMAKE_{each}" for each in cross), *(f"-D{each}" for each in (*given, *options))
    run("cmake", "-Werror=dev", "-S", STAND_INS, "-B", folder / "build", *options)
    run("cmake", "--build", folder / "build")
    return folder / "build/app"


def _write_config(folder, values):
    lines = (f'set(CONFIG_{name} "{value}")\n' for name, value in values.items() if value != "n")
    (folder / "config.cmake").write_text("".join(lines))


def _check_keys(image, core):
    """The keys come from the platform's generator, by our assembly, in the stack that the `small` header promised."""
    machine, (seed,) = Machine(image, core), kat.seeds(1)
    draw = kat.Drbg(seed)
    machine.serve("draw", lambda out, count, *_: machine.write(out, draw(count)) or 0)
    done = machine.call("make_keys", Out(800), Out(1632))
    assert tuple(done.outputs) == tuple(MODELS["ml-kem-512"].keypair(kat.Drbg(seed)))
    assert done.stack <= done.status < 3000
    assert b"keccak/permute_small.S" in image.read_bytes()
    return machine


def test_kconfig_has_every_option_of_cmake(zephyr):
    options = set(re.findall(r"(?:set|option)\((KEMFORGE_\w+)", (ROOT / "cmake/library.cmake").read_text()))
    offered = {name for name in zephyr(KEMFORGE="y", KEMFORGE_USER_WORKSPACE="y") if name.startswith("KEMFORGE_")}
    assert offered == options | {"KEMFORGE_HEAP_WORKSPACE", "KEMFORGE_PROFILE_SPEED", "KEMFORGE_PROFILE_SMALL"}
    assert not [name for name in zephyr() if name.startswith("KEMFORGE_")]


def test_zephyr_tells_the_library_of_its_core(zephyr):
    for sharing, use, forbid in ("nny", "yyn"):
        values = zephyr(KEMFORGE="y", FPU="y", ARMV8_1_M_MVEI="y", FPU_SHARING=sharing)
        assert (values["KEMFORGE_USE_FPU"], values["KEMFORGE_NO_FPU"]) == (use, forbid)
    assert zephyr(KEMFORGE="y", CPU_CORTEX_M7="y")["KEMFORGE_TUNE"] == "m7"
    assert zephyr(KEMFORGE="y", CPU_CORTEX_M4="y", XIP="y")["KEMFORGE_TUNE"] == "flash"
    assert zephyr(KEMFORGE="y", CPU_CORTEX_M4="y")["KEMFORGE_TUNE"] == ""


def test_zephyrs_tls_is_post_quantum_unasked_or_the_build_stops(tmp_path, zephyr):
    values = zephyr(KEMFORGE="y", MBEDTLS_BUILTIN="y", NET_SOCKETS_SOCKOPT_TLS="y")
    for name in ("KEMFORGE_TLS_X25519MLKEM768", "MBEDTLS_TLS_VERSION_1_3", "KEMFORGE_HEAP_WORKSPACE"):
        assert values[name] == "y"
    assert zephyr(KEMFORGE="y", MBEDTLS_BUILTIN="y")["KEMFORGE_TLS"] == "n"

    need("cmake", "make", "cc")
    _write_config(tmp_path, values)
    (header := tmp_path / "include/mbedtls/ssl.h").parent.mkdir(parents=True)
    given = f"MODULE={INTEGRATIONS}/zephyr", f"CONFIG={tmp_path}/config.cmake", f"ZEPHYR_MBEDTLS_MODULE_DIR={tmp_path}"
    command = "cmake", "-S", STAND_INS, "-B", tmp_path / "build", *(f"-D{each}" for each in given)
    header.write_text("")
    assert "lacks our patch" in " ".join(run(*command, status=1).stderr.split())
    header.write_text((INTEGRATIONS / "mbedtls/hybrid.patch").read_text())
    run(*command)
    sources = (tmp_path / "build/module/CMakeFiles/kemforge.dir/build.make").read_text()
    assert "x25519_ml_kem_768.c" in sources and "kconfig/workspace.c" in sources


@pytest.mark.parametrize(
    "fault", ["", "CONFIG_TEST_RANDOM_GENERATOR", "CONFIG_SOC_SERIES_RP2040", "HAS_raspberrypi_pico_rng"]
)
def test_zephyrs_generator_is_refused_without_real_entropy(fault):
    need("cc")
    macros = ["-DCONFIG_ENTROPY_HAS_DRIVER", f"-D{fault}"] if fault else []
    folders = (f"-I{folder}" for folder in (STAND_INS, LIBRARY / "include", INTEGRATIONS / "include"))
    said = run("cc", "-fsyntax-only", "-D__ZEPHYR__", *macros, *folders, STAND_INS / "app.c", status=1).stderr
    assert re.search("#error.*kemforge: .*entropy driver", said)


def test_the_zephyr_module_builds(tmp_path, zephyr):
    values = zephyr(KEMFORGE="y", KEMFORGE_SCHEMES="ml-kem-512", KEMFORGE_PROFILE_SMALL="y", FPU="y")
    _write_config(tmp_path, values)
    flags = "-mthumb -mcpu=cortex-m4 -mfloat-abi=hard -Os -g -std=c99 -DKERNEL -D__ZEPHYR__ -DCONFIG_ENTROPY_HAS_DRIVER"
    image = _build(tmp_path, INTEGRATIONS / MODULE["cmake"], "arm-none-eabi-gcc", flags)
    machine = _check_keys(image, "cortex-m4")
    machine.serve("draw", lambda *_: -5)
    assert machine.call("make_keys", Out(800), Out(1632)).status == -1
    assert "\tvmov" not in run("arm-none-eabi-objdump", "-d", image).stdout


@pytest.mark.long
def test_the_esp_idf_component_builds(tmp_path, tools):
    component = INTEGRATIONS / "esp-idf/kemforge"
    (tmp_path / "Kconfig").write_text(f'mainmenu "ESP-IDF"\nsource "{component}/Kconfig"\n')
    (tmp_path / "defaults").write_text('CONFIG_KEMFORGE_SCHEMES="ml-kem-512"\nCONFIG_KEMFORGE_PROFILE_SMALL=y\n')
    kconfgen = "-m kconfgen --kconfig Kconfig --defaults defaults --output cmake config.cmake --env IDF_TARGET=esp32c3"
    run(tools / "python", *kconfgen.split(), cwd=tmp_path)
    flags = "-march=rv32imc -mabi=ilp32 -Og -g --specs=picolibc.specs"
    _check_keys(_build(tmp_path, component, "riscv64-unknown-elf-gcc", flags), "rv32imc")


def test_platformio_compiles_the_standard_and_the_hybrids_and_nothing_else():
    nothing, *patterns = MANIFEST["build"]["srcFilter"]
    assert nothing == "-<*>"
    roots = [scheme.source for scheme in SCHEMES if scheme.status in (Status.STANDARD, Status.HYBRID)]
    needed = {path for core in ALL_CORES for path in unit_sources([*roots, SHA3, HPKE], core)}
    assert {path for pattern in patterns for path in LIBRARY.glob(pattern[2:-1])} == needed


def test_every_manifest_has_the_same_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert MANIFEST["version"] == version
    assert f"project(kemforge VERSION {version} " in (ROOT / "CMakeLists.txt").read_text()
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text()


@pytest.mark.long
def test_platformio_packs_and_builds_the_library(tmp_path, tools):
    need("arm-none-eabi-gcc")
    offline = {"PLATFORMIO_SETTING_ENABLE_TELEMETRY": "no", "PLATFORMIO_DISABLE_UPGRADE_CHECK": "true"}
    there = {"cwd": tmp_path, "env": os.environ | offline | {"PLATFORMIO_CORE_DIR": str(tmp_path / "core")}}
    assert "license" not in MANIFEST  # PlatformIO would check that field against a list on the internet
    run(tools / "pio", "pkg", "pack", ROOT, "-o", "kemforge.tar.gz", **there)

    scons = tmp_path / "core/packages/tool-scons"  # PyPI's, where PlatformIO would put the one from its own registry
    scons.mkdir(parents=True)
    shutil.copy(tools / "scons", scons / "scons.py")
    package, spec = {"name": "tool-scons", "version": "4.41101.0"}, {"name": "tool-scons", "owner": "platformio"}
    (scons / "package.json").write_text(json.dumps(package))
    (scons / ".piopm").write_text(json.dumps(package | {"type": "tool", "spec": spec}))
    found = "import platformio.package.manager.core as c; assert c.get_core_package_dir('tool-scons', None, False)"
    run(tools / "python", "-c", found, **there)  # or the build would go to fetch it

    (tmp_path / "src").mkdir()
    shutil.copy(STAND_INS / "app.c", tmp_path / "src")
    (tmp_path / "platformio.ini").write_text(
        f"[env:m4]\nplatform = file://{STAND_INS}/platformio\nlib_deps = file://{tmp_path}/kemforge.tar.gz\n"
        f'build_flags = -DKF_SMALL -DKF_OPTIMISED -g "-I{STAND_INS}" "-Wl,-T{SCRIPT}"\n'
    )
    run(tools / "pio", "run", "--jobs", "1", **there)
    _check_keys(tmp_path / ".pio/build/m4/program", "cortex-m4")
