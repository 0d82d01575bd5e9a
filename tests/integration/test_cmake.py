"""The three ways that a CMake project gets kemforge::kemforge."""

import json

import pytest
from support import kem, need, run

from kemforge.build import unit_sources
from kemforge.build.units import DRIVER, HPKE, SHA3
from kemforge.catalogue import ALL_CORES, OPERATIONS, SCHEMES, Status, find_scheme
from kemforge.files import LIBRARY, ROOT
from kemforge.measure.kem import Kem
from kemforge.measure.scheme import check_known_answer
from kemforge.sim import Machine

ML_KEM = find_scheme("ml-kem-768")
ENTRIES = [ML_KEM.symbol(operation) for operation in OPERATIONS]
WAYS = {
    "add_subdirectory": f'add_subdirectory("{ROOT}" kemforge)',
    "FetchContent": f'include(FetchContent)\nFetchContent_Declare(kemforge SOURCE_DIR "{ROOT}")\n'
    "FetchContent_MakeAvailable(kemforge)",
    "find_package": "find_package(kemforge 0.1 QUIET)\nif(kemforge_FOUND)\nmessage(FATAL_ERROR)\nendif()\n"
    "find_package(kemforge 0.2 REQUIRED)\nfind_package(kemforge REQUIRED)",
}
CROSS = ["-DCMAKE_SYSTEM_NAME=Generic", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"]
GCC = [*CROSS, "-DCMAKE_C_COMPILER=arm-none-eabi-gcc"]


def _configure(folder, way, main, *options, more="", status=0):
    need("cmake", "make")
    (folder / "main.c").write_text(main)
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.14)\nproject(user C)\n{WAYS[way]}\n"
        f"add_executable(firmware main.c)\ntarget_link_libraries(firmware PRIVATE kemforge::kemforge)\n{more}\n"
    )
    return run("cmake", "-Werror=dev", "-S", folder, "-B", folder / "build", *options, status=status)


def _firmware(folder, way, core, flags, *options):
    need("arm-none-eabi-gcc")
    main = f"#include <{ML_KEM.header}>\nvoid (*const entries[])(void) = {{"
    main += "".join(f"(void (*)(void)){entry}, " for entry in ENTRIES) + "};\n"
    link = f'-nostartfiles -Wl,--gc-sections -Wl,-e,entries "-T{ROOT}/src/kemforge/build/image.ld"'
    flags = f"-DCMAKE_C_FLAGS=-mthumb -mcpu={core} {flags} -Wall -Wextra -Werror"
    _configure(folder, way, main, *GCC, flags, *options, more=f"target_link_options(firmware PRIVATE {link})")
    run("cmake", "--build", folder / "build")
    machine = Machine(folder / "build" / "firmware", core)
    return machine, check_known_answer(Kem.of(ML_KEM, machine), ML_KEM)


def _cycles_without_cmake(core, flags, profile):
    return check_known_answer(kem(ML_KEM, core, profile, cflags=flags), ML_KEM).decaps.cycles


def test_add_subdirectory_picks_kernels_from_the_c_flags_and_links_only_what_is_called(tmp_path):
    flags = "-O3 -mfloat-abi=hard -mfpu=fpv4-sp-d16"
    schemes = "-DKEMFORGE_SCHEMES=ML_KEM_768;lightsab*"
    machine, exchange = _firmware(tmp_path, "add_subdirectory", "cortex-m4", flags, schemes)
    assert exchange.decaps.cycles == pytest.approx(_cycles_without_cmake("cortex-m4", flags, "speed"), rel=0.005)
    assert "kf_lightsaber_decaps" in run("arm-none-eabi-nm", tmp_path / "build/kemforge/libkemforge.a").stdout
    assert not [name for name in machine.image.symbols if "lightsaber_" in name or "prepare_sk" in name]


def test_fetch_content_with_the_small_profile(tmp_path):
    options = "-DKEMFORGE_SCHEMES=ml-kem-768", "-DKEMFORGE_PROFILE=small"
    _, exchange = _firmware(tmp_path, "FetchContent", "cortex-m0plus", "-O3", *options)
    assert exchange.decaps.cycles == pytest.approx(_cycles_without_cmake("cortex-m0plus", "-O3", "small"), rel=0.005)


def test_the_tuning_is_an_option(tmp_path):
    options = "-DKEMFORGE_SCHEMES=ml-kem-768", "-DKEMFORGE_TUNE=m7"
    _, exchange = _firmware(tmp_path, "add_subdirectory", "cortex-m7", "-O3", *options)
    assert exchange.decaps.cycles == pytest.approx(_cycles_without_cmake("cortex-m7", "-O3", "speed"), rel=0.01)


def test_an_installation_can_be_moved_and_serves_any_core(tmp_path):
    need("cmake", "make")
    run("cmake", "-S", ROOT, "-B", tmp_path / "host", "-DKEMFORGE_SCHEMES=ml-kem-768")
    run("cmake", "--install", tmp_path / "host", "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    _, exchange = _firmware(tmp_path, "find_package", "cortex-m3", "-O3", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert exchange.decaps.cycles == pytest.approx(_cycles_without_cmake("cortex-m3", "-O3", "speed"), rel=0.005)


def test_nist_interface_on_the_host(tmp_path):
    need("cc")
    main = """
        #include <api.h>
        #include <stdio.h>
        #include <string.h>
        int randombytes(uint8_t *out, size_t length) { return !memset(out, 7, length); }
        int main(void) {
            uint8_t pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES], ct[CRYPTO_CIPHERTEXTBYTES];
            uint8_t a[CRYPTO_BYTES], b[CRYPTO_BYTES];
            puts(CRYPTO_ALGNAME);
            return crypto_kem_keypair(pk, sk) || crypto_kem_enc(ct, a, pk) || crypto_kem_dec(b, ct, sk) ||
                   memcmp(a, b, sizeof a);
        }"""
    options = "-DKEMFORGE_SCHEMES=", "-DKEMFORGE_NIST_API=ml-kem-512", "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--fatal-warnings"
    _configure(tmp_path, "add_subdirectory", main, *options)
    run("cmake", "--build", tmp_path / "build")
    assert run(tmp_path / "build" / "firmware").stdout == "ml-kem-512\n"


def test_clang_compiles_the_assembly_without_a_warning(tmp_path):
    need("clang")
    compiler = "-DCMAKE_C_COMPILER=clang", "-DCMAKE_C_COMPILER_TARGET=arm-none-eabi", "-DCMAKE_C_STANDARD=99"
    flags = "-DCMAKE_C_FLAGS=-mcpu=cortex-m4 -ffreestanding -O1 -g -Wall -Wextra -Werror"
    _configure(tmp_path, "add_subdirectory", "", *CROSS, *compiler, flags, "-DKEMFORGE_SCHEMES=ml-kem-512")
    assert "warning" not in run("cmake", "--build", tmp_path / "build", "--target", "kemforge").stderr


def test_by_default_it_compiles_the_sets_that_may_be_deployed_for_any_core(tmp_path):
    more = 'file(GENERATE OUTPUT sources.txt CONTENT "$<TARGET_PROPERTY:kemforge,SOURCES>")'
    _configure(tmp_path, "add_subdirectory", "", more=more)
    listed = {name for name in (tmp_path / "build/sources.txt").read_text().split(";") if name.startswith(str(LIBRARY))}
    roots = [
        *(scheme.source for scheme in SCHEMES if scheme.status not in (Status.SUPERSEDED, Status.RESEARCH)),
        *DRIVER,
        SHA3,
        HPKE,
    ]
    assert listed == {str(path) for core in ALL_CORES for path in unit_sources(roots, core)}


@pytest.mark.parametrize(
    ("asked", "sets"),
    [("saber*", "saber"), ("saber;saber-r1", "saber;saber_r1"), ("kyber512*", "kyber512_r1;kyber512_r2")],
)
def test_a_set_that_must_not_be_deployed_has_to_be_named(tmp_path, asked, sets):
    more = 'file(GENERATE OUTPUT sets.txt CONTENT "$<TARGET_PROPERTY:kemforge,KEMFORGE_SETS>")'
    _configure(tmp_path, "add_subdirectory", "", f"-DKEMFORGE_SCHEMES={asked}", more=more)
    assert (tmp_path / "build/sets.txt").read_text() == sets


@pytest.mark.parametrize(
    ("option", "levels"), [("BUILD_TYPE=", ["-O2"]), ("BUILD_TYPE=Debug", []), ("C_FLAGS=-Os", ["-Os"])]
)
def test_the_library_is_optimised_unless_the_project_has_a_say(tmp_path, option, levels):
    options = f"-DCMAKE_{option}", "-DKEMFORGE_SCHEMES=ml-kem-512", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
    _configure(tmp_path, "add_subdirectory", "", *options)
    commands = json.loads((tmp_path / "build/compile_commands.json").read_text())
    (command,) = (entry["command"] for entry in commands if entry["file"].endswith("wipe.c"))
    assert [word for word in command.split() if word.startswith("-O")] == levels


def _definitions(folder, way, *options):
    """What configuring said, and the macros that the library and its users get."""
    more = 'file(GENERATE OUTPUT macros.txt CONTENT "$<TARGET_PROPERTY:firmware,COMPILE_DEFINITIONS>")'
    said = _configure(folder, way, "", "-DKEMFORGE_SCHEMES=ml-kem-512", *options, more=more).stderr
    return said, set((folder / "build/macros.txt").read_text().split(";"))


def test_options_chosen_at_installation_are_the_defaults(tmp_path):
    need("cmake", "make")
    options = "SCHEMES=x-wing;saber", "TUNE=flash", "EXTRA_WIPE_BYTES=96", "USER_X25519=ON", "NO_FPU=ON"
    run("cmake", "-S", ROOT, "-B", tmp_path / "host", *(f"-DKEMFORGE_{option}" for option in options))
    run("cmake", "--install", tmp_path / "host", "--prefix", tmp_path / "prefix")
    _, macros = _definitions(tmp_path, "find_package", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix", "-DKEMFORGE_NO_FPU=0")
    assert macros == {"KF_TUNE=KF_TUNE_FLASH", "KF_EXTRA_WIPE_BYTES=96", "KF_USER_X25519"}


def test_falling_back_on_portable_c_is_announced_until_it_is_accepted(tmp_path):
    need("arm-none-eabi-gcc")
    said, macros = _definitions(tmp_path, "add_subdirectory", *GCC, "-DCMAKE_C_FLAGS=-mcpu=cortex-m4 -ffixed-r9")
    assert "-ffixed-r9 reserves r9" in said
    assert _definitions(tmp_path, "add_subdirectory", "-DKEMFORGE_RESERVE_R9=ON") == ("", macros)
    assert macros == {"KF_RESERVE_R9"}

    (tmp_path / "other.cmake").write_text("set(CMAKE_C_COMPILER_ID IAR)")
    said, macros = _definitions(
        tmp_path, "add_subdirectory", f"-DCMAKE_PROJECT_kemforge_INCLUDE={tmp_path}/other.cmake"
    )
    assert "needs GCC or Clang" in said
    assert "KF_NO_ASM" in macros


def test_forgetting_the_cores_flags_is_an_error(tmp_path):
    need("arm-none-eabi-gcc")
    _configure(tmp_path, "add_subdirectory", "", *GCC, "-DKEMFORGE_SCHEMES=ml-kem-512")
    assert "did not get your -mcpu" in run("cmake", "--build", tmp_path / "build", status=2).stderr


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("SCHEMES=kyber", "unknown scheme 'kyber'"),
        ("SCHEMES=", "is empty"),
        ("PROFILE=fast", "unknown profile"),
        ("TUNE=m8", "unknown tuning"),
        ("EXTRA_WIPE_BYTES=-8", "takes a number"),
        ("NIST_API=ml-kem-*", "takes one scheme"),
    ],
)
def test_a_bad_option_names_its_cause(tmp_path, option, cause):
    assert cause in _configure(tmp_path, "add_subdirectory", "", f"-DKEMFORGE_{option}", status=1).stderr
