"""Builds with the real Pico SDK. Nothing here models the chips, so only the library's code is run, in the simulator."""

import re

import pytest
from support import need, run

from kemforge.files import ROOT
from kemforge.sim import Machine

pytestmark = pytest.mark.long

PICO = ROOT / "integrations" / "pico"
RISCV = "-DPICO_GCC_TRIPLE=riscv64-unknown-elf", "-DPICO_CLIB=picolibc"
PICOLIBC = """
add_compile_options(--specs=picolibc.specs)
add_link_options("-B${CMAKE_CURRENT_LIST_DIR}" --specs=picolibc.specs -march=rv32imac -nostartfiles)
set(program "$<STREQUAL:$<TARGET_PROPERTY:NAME>,exchange>")
add_link_options($<${program}:-T/dev/null>) # or picolibc adds its linker script to the SDK's

# With Zbs, GCC 12.2 crashes on the SDK's own C, whose inline assembly needs it. The library keeps the SDK's flags.
set(march -march=rv32imac_zicsr_zifencei_zba_zbb_zbkb)
add_compile_options("$<$<AND:${program},$<COMPILE_LANGUAGE:C>>:${march};-mno-riscv-attribute;-Wa,${march}_zbs>")
"""


@pytest.fixture(scope="module")
def sdk():
    folder = ROOT / "build" / "pico-sdk"
    if not (folder / "usr/src/pico-sdk/pico_sdk_init.cmake").exists():
        need("apt-get")
        run(ROOT / ".ci" / "source", "trixie", "pico-sdk-source", folder)
    return folder / "usr/src/pico-sdk"


def _configure(source, folder, sdk, platform, *options, status=0):
    """Debian's compilers come without a C++ library, and its RISC-V one without newlib: the programs need neither."""
    need("cmake", "make", "riscv64-unknown-elf-gcc" if platform == "rp2350-riscv" else "arm-none-eabi-gcc")
    (folder / "libstdc++.a").write_text("!<arch>\n")
    lines = ["add_compile_definitions(PICO_CXX_DISABLE_ALLOCATION_OVERRIDES=1)", f'add_link_options("-L{folder}")']
    if platform == "rp2350-riscv":
        (folder / "nosys.specs").write_text("")
        lines.append(PICOLIBC)
    (folder / "debian.cmake").write_text("\n".join(lines))
    options += f"-DPICO_SDK_PATH={sdk}", f"-DPICO_PLATFORM={platform}", f"-DCMAKE_PROJECT_INCLUDE={folder}/debian.cmake"
    options += RISCV if platform == "rp2350-riscv" else ()
    return run("cmake", "-S", source, "-B", folder / "build", "-DPICO_NO_PICOTOOL=1", *options, status=status)


@pytest.mark.parametrize(
    ("platform", "core", "keccak", "top"),
    [
        ("rp2040", "cortex-m0plus", "armv6m/keccak/permute_speed.S", 0x20042000),
        ("rp2350-arm-s", "cortex-m33", "armv7m/keccak/permute_speed_m33.S", 0x20082000),
        ("rp2350-riscv", "hazard3", "rv32im_zb/keccak/permute_speed.S", 0x20082000),
    ],
    ids=["rp2040", "rp2350-arm", "rp2350-riscv"],
)
def test_the_example_gets_its_cores_kernels_and_a_stack_that_holds_them(tmp_path, sdk, platform, core, keccak, top):
    _configure(PICO / "example", tmp_path, sdk, platform)
    assert "kemforge:" not in run("cmake", "--build", tmp_path / "build", "--target", "exchange").stderr
    image = tmp_path / "build/exchange.elf"
    assert keccak.encode() in image.read_bytes()

    machine = Machine(image, core)
    symbols = _symbols(image)
    done = machine.call("kf_ml_kem_768_self_test")
    assert done.status == 0
    assert symbols["__StackTop"] == top
    assert done.stack < top - symbols["__StackBottom"] == 12288
    assert symbols["__HeapLimit"] <= symbols["__StackOneBottom"] <= symbols["__StackOneTop"] <= symbols["__StackBottom"]


def _symbols(image):
    return {
        name: int(value, 16) for value, name in re.findall(r"^(\w+) . (\w+)$", run("nm", image).stdout, re.MULTILINE)
    }


MULTICORE = "target_link_libraries(@ pico_multicore)\n"
UNEQUAL = MULTICORE + "kemforge_pico_stacks(@ 8192 2048)\n"
PROGRAMS = {  # the lines that size the stacks, and whether they suffice
    "default": ("", False),
    "whole_bank": ("target_compile_definitions(@ PRIVATE PICO_STACK_SIZE=4096)", False),
    "small_core1": (UNEQUAL, False),
    "one_caller": (UNEQUAL + "target_compile_definitions(@ PRIVATE KF_PICO_STACK_BYTES=PICO_STACK_SIZE)", True),
    "both": (MULTICORE + "pico_set_binary_type(@ copy_to_ram)\nkemforge_pico_stacks(@ 0x2000)", True),
}
MAIN = """#include <kemforge/ml_kem_768.h>
#include <pico/multicore.h>
static void test(void) { kf_ml_kem_768_self_test(); }
int main(void) { multicore_launch_core1(test); }
"""


def _project(folder, *lines):
    start = 'include("${PICO_SDK_PATH}/pico_sdk_init.cmake")\nproject(user C CXX ASM)\npico_sdk_init()'
    (folder / "CMakeLists.txt").write_text("\n".join(["cmake_minimum_required(VERSION 3.13)", start, *lines, ""]))
    (folder / "main.c").write_text(MAIN)
    return folder


def _program(name, lines):
    return f"add_executable(@ main.c)\ntarget_link_libraries(@ kemforge::pico pico_stdlib)\n{lines}".replace("@", name)


def test_a_stack_that_is_too_small_does_not_compile(tmp_path, sdk):
    programs = (_program(name, lines) for name, (lines, _) in PROGRAMS.items())
    _configure(_project(tmp_path, f'add_subdirectory("{PICO}" kemforge)', *programs), tmp_path, sdk, "rp2040")
    for name, (_, fits) in PROGRAMS.items():
        check = f"CMakeFiles/{name}.dir/kemforge/check_ml_kem_768.c.o"
        done = run(
            "make", "-C", tmp_path / "build", "-f", f"CMakeFiles/{name}.dir/build.make", check, status=2 - 2 * fits
        )
        assert fits or "a stack is too small for ml_kem_768" in done.stderr

    assert "too small for the self-test" in run("cmake", "--build", tmp_path / "build", "--target", "both").stderr
    symbols = _symbols(tmp_path / "build/both.elf")
    assert symbols["__StackOneTop"] - symbols["__StackOneBottom"] == symbols["__StackTop"] - symbols["__StackBottom"]
    assert symbols["__HeapLimit"] <= symbols["__StackOneBottom"] <= symbols["__StackBottom"] - 8192


@pytest.mark.parametrize(
    ("folder", "lines", "status", "said"),
    [
        (ROOT, "", 0, "Use integrations/pico"),
        (PICO, _program("app", "kemforge_pico_stacks(app 9001)"), 1, "multiple of 32"),
        (
            PICO,
            _program("app", "pico_set_binary_type(@ blocked_ram)\nkemforge_pico_stacks(@ 8192)"),
            1,
            "no region RAM",
        ),
    ],
    ids=["unchecked", "odd", "blocked_ram"],
)
def test_configuring_names_what_is_amiss(tmp_path, sdk, folder, lines, status, said):
    project = _project(tmp_path, "set(KEMFORGE_SCHEMES ml-kem-768)", f'add_subdirectory("{folder}" kemforge)', lines)
    assert said in " ".join(_configure(project, tmp_path, sdk, "rp2040", status=status).stderr.split())


VARIABLES = """
function(pico_set_linker_script_var program name value)
    target_link_options(${program} PRIVATE "LINKER:--defsym=${name}=${value}")
endfunction()
target_link_options(@ PRIVATE "LINKER:-L${CMAKE_SOURCE_DIR},--script=${CMAKE_SOURCE_DIR}/defaults.ld")
pico_set_linker_script(@ "${CMAKE_SOURCE_DIR}/top.ld")
kemforge_pico_stacks(@ 12288 8192)
"""


def test_scripts_with_variables_get_the_stacks(tmp_path, sdk):
    """Debian lacks SDK 2.3, so this gives an older one its kind of script: an INCLUDE, whose regions are variables."""
    script, defaults = (sdk / "src/rp2_common/pico_crt0/rp2040/memmap_default.ld").read_text(), ""
    for line, region, *values in re.findall(r"((\w+)\(rwx\) : ORIGIN = +(\w+), LENGTH = (\w+))", script):
        script = script.replace(line, f"{region}(rwx) : ORIGIN = {region}_ORIGIN, LENGTH = {region}_LENGTH")
        for name, value in zip((f"{region}_ORIGIN", f"{region}_LENGTH"), values, strict=True):
            defaults += f"{name}_DEFAULT = {value};\n"
            script = f"{name} = DEFINED({name}) ? {name} : {name}_DEFAULT;\n{script}"
    for name, text in (("top.ld", 'INCLUDE "rest.ld"'), ("rest.ld", script), ("defaults.ld", defaults)):
        (tmp_path / name).write_text(text)
    project = _project(tmp_path, f'add_subdirectory("{PICO}" kemforge)', _program("app", MULTICORE + VARIABLES))
    _configure(project, tmp_path, sdk, "rp2040")
    run("cmake", "--build", tmp_path / "build", "--target", "app")
    symbols = _symbols(tmp_path / "build/app.elf")
    assert (symbols["__StackTop"], symbols["__StackBottom"]) == (0x20042000, 0x20042000 - 12288)
    assert symbols["__StackOneTop"] - symbols["__StackOneBottom"] == 8192
    assert symbols["__HeapLimit"] <= symbols["__StackOneBottom"] < symbols["__StackOneTop"] <= symbols["__StackBottom"]
