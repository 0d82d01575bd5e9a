"""`bench --sources`, on a toy KEM laid out in the ways that others lay theirs out."""

import json

import pytest
from support import kemforge, toolchain
from support.toy_kem import API, KEM, PREFIX, SEED, build_sources, require_toy, toy, write

from kemforge.catalogue import Profile, find_scheme
from kemforge.errors import CheckError, RequestError
from kemforge.measure.foreign import measure_sources
from kemforge.measure.scheme import measure_scheme


@pytest.mark.parametrize(
    ("core", "cc", "cflags"),
    [
        ("cortex-m4", "gcc", None),
        ("cortex-m0", "clang", "-Os"),
        ("cortex-m3", "gcc", "-O2 -flto"),
        ("cortex-m4", "zig", None),
        ("hazard3", "gcc", None),
        pytest.param("rv32imc", "zig", None, marks=pytest.mark.long),
    ],
)
def test_prefixed_names_globals_malloc_and_a_large_stack(tmp_path, core, cc, cflags):
    require_toy(toy(tmp_path, PREFIX), tools=toolchain(core, cc, cflags))


def test_the_command(tmp_path):
    toolchain()
    [result] = json.loads(kemforge("bench", "--sources", toy(tmp_path), "--json").stdout)
    assert (result["scheme"], result["known_answer"], result["profile"]) == ("Toy [b]1", False, None)
    assert result["decaps"]["stack"] > 300_000
    assert result["static_ram"] >= 4
    assert 0 < result["decaps"]["hashing"] < result["decaps"]["cycles"]


@pytest.mark.parametrize("core", ["cortex-m4", "rv32imc"])  # which pass the 64-bit length in different registers
def test_a_submission_with_its_generator_its_test_program_and_windows_line_ends(tmp_path, core):
    header = "int randombytes(unsigned char *x, unsigned long long xlen);\n"
    folder = toy(
        tmp_path,
        kem="\ufeff" + KEM.replace("randombytes.h", "rng.h").replace("\n", "\r\n"),
        api="\ufeff" + API.replace("\n", "\r\n"),
        rng_h=header,
        rng_c="#include <openssl/evp.h>\n" + header.replace(";", "\n{ return 0; }"),
        PQCgenKAT_c="int absent(void);\nint main(void) { return absent(); }\n",
    )
    require_toy(folder, tools=toolchain(core))


def test_names_given_by_macros_and_a_source_included_by_another(tmp_path):
    names = "".join(f"#define crypto_kem_{name} toy_{name}\n" for name in ("keypair", "enc", "dec"))
    require_toy(toy(tmp_path, api=API + names, whole_c='#include "kem.c"\n'))


def test_shared_folders_give_what_is_needed_and_no_more(tmp_path):
    common = {
        "randombytes.h": "#define randombytes PQCLEAN_randombytes\nint randombytes(unsigned char *, unsigned);\n",
        "randombytes.c": '#include "randombytes.h"\nint randombytes(unsigned char *x, unsigned n) { return 1; }\n',
        "hal.c": "#include <board.h>\n",
        "fips202.h": "void shake256(unsigned char *, unsigned, const unsigned char *, unsigned);\n",
        "fips202.c": "int permute(void);\nvoid shake256(char *out, unsigned n) { while (n--) out[n] = permute(); }\n",
        "permute.c": "int permute(void) { return 1; }\n",
        "permute.S": '.include "macros.i"\n.global permute\n.thumb_func\npermute: vmov s20, r0\nanswer\nbx lr\n',
    }
    for answer in (7, 8):  # the second must not come from a cache
        write(
            tmp_path / "common", common | {"macros.i": f".syntax unified\n.macro answer\nmovs r0, #{answer}\n.endm\n"}
        )
        kem = build_sources([toy(tmp_path)], [tmp_path / "common"], toolchain())
        assert kem.exchange(SEED).case.ss == bytes([answer]) * 32


def test_a_header_with_no_code_gives_way_but_broken_code_does_not(tmp_path):
    common = write(tmp_path / "common", {"fips202.h": "typedef struct { void *heap; } shake256ctx;\n"})
    require_toy(toy(tmp_path, kem=KEM.replace("!++calls", "sizeof(shake256ctx) < 200")), common)
    with pytest.raises(RequestError, match=r"(?s)fips202\.h.*fips202\.c:1.*unfinished"):
        require_toy(toy(tmp_path), write(common, {"fips202.c": "#error unfinished\n"}))


def test_a_load_may_run_a_little_past_a_buffer(tmp_path):
    require_toy(toy(tmp_path, kem=KEM.replace("large[0] = 0;", "large[1] = ct[19], large[0] = 0;")))
    with pytest.raises(CheckError, match="byte 99 of argument"):
        require_toy(toy(tmp_path, kem=KEM.replace("large[0] = 0;", "large[1] = ct[99], large[0] = 0;")))


@pytest.mark.parametrize(
    ("change", "error", "complaint"),
    [
        (("int calls;", "int calls = unknown_name;"), RequestError, r"kem\.c:6.*unknown_name"),
        (("free(both)", "void gone(void); gone()"), RequestError, "undefined reference to .gone"),
        (("int @crypto_kem_enc", "int other"), RequestError, "defines crypto_kem_enc"),
        (("!both", "both"), CheckError, "called exit"),
        (("(ss, 32,", "(ss, 40,"), CheckError, "of argument 2, which has 32 bytes"),
        (("(sk, SEED + 8)", "(sk, -1)"), CheckError, "asked for 4294967295 random bytes"),
        (("return @crypto_kem_dec(ss, ct, pk)", "return 0"), CheckError, "different shared secrets"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, change, error, complaint):
    with pytest.raises(error, match=complaint):
        measure_sources([toy(tmp_path, kem=KEM.replace(*change))], [], toolchain(), None, None)


def test_a_named_scheme_must_give_its_known_answer(tmp_path):
    with pytest.raises(CheckError, match="known answer of saber"):
        measure_sources([toy(tmp_path)], [], toolchain(), find_scheme("saber"), None)


def test_an_export_gives_the_known_answer_in_the_same_time(tmp_path):
    kemforge("export", "ml-kem-512", "--nist-api", "-o", tmp_path)
    scheme = find_scheme("ml-kem-512")
    theirs = measure_sources([tmp_path], [], toolchain(), scheme, None)
    assert theirs.known_answer
    assert 0 <= theirs.decaps.cycles - measure_scheme(scheme, toolchain(), Profile.SPEED).decaps.cycles < 20


def test_folders_that_hold_no_kem(tmp_path):
    signature = toy(tmp_path, api=API.replace("CIPHERTEXT", "OTHER"))
    for folder, complaint in (
        (tmp_path / "absent", "not a folder"),
        (tmp_path, "no api.h: did you mean .*toy kem"),
        (signature, "does not define CRYPTO_CIPHERTEXTBYTES"),
    ):
        with pytest.raises(RequestError, match=complaint):
            build_sources([folder], [], toolchain())
