"""`audit --function` passes only what it has checked, on the core and with the secrets that the user meant."""

import json

import pytest
from support import kemforge, run, toolchain
from support.snippets import assemble, compile_c

from kemforge.audit import audit_function, parse_argument
from kemforge.build import Source
from kemforge.catalogue import find_core
from kemforge.errors import RequestError
from kemforge.sim import Image
from kemforge.sim.attributes import core_for

HARD_FLOAT = "-O2 -mfloat-abi=hard -mfpu=fpv4-sp-d16"
TYPED = """const uint8_t table[256] = {3, 1, 4};
static int index_by(float x) { union { float f; uint32_t u; } v = {x}; return table[v.u >> 24]; }
int single(int a, float x) { return a + index_by(x); }
int backfilled(float a, double b, float x) { return index_by(x); }
int high_half(uint64_t x) { return table[x >> 56]; }
int after_a_gap(int a, uint64_t x) { return a + table[x & 255]; }
int on_the_stack(int a, int b, int c, int d, uint64_t x) { return a + table[x >> 56]; }
int before_another(uint64_t x, int a) { return x + table[a]; }
"""
LEAKS = {  # the arguments, and their types
    "single": ("1 secret=1", ("", ":float")),
    "backfilled": ("1 1 secret=1", (":float", ":double", ":float")),
    "high_half": ("secret=1", (":int64",)),
    "after_a_gap": ("1 secret=1", ("", ":int64")),
    "on_the_stack": ("1 2 3 4 secret=1", ("", "", "", "", ":int64")),
}


def audit(elf, function, arguments, core="cortex-m4", accept=()):
    parameters = [parse_argument(text) for text in arguments.split()]
    return audit_function(elf, find_core(core), function, parameters, 100_000, accept)


def kinds(*request, **options):
    return [finding.kind for finding in audit(*request, **options).findings]


def without_debug_data(elf, folder):
    run("arm-none-eabi-strip", "-g", elf, "-o", folder / "bare.elf")
    return folder / "bare.elf"


@pytest.mark.parametrize(("cc", "cflags"), [("gcc", HARD_FLOAT), ("clang", HARD_FLOAT), ("gcc", "-O0 -flto")])
def test_a_float_or_64_bit_secret_is_marked_where_it_lies(tmp_path, cc, cflags):
    elf = compile_c(TYPED, [*LEAKS, "before_another"], cc=cc, cflags=cflags)
    bare = without_debug_data(elf, tmp_path)
    for function, (arguments, types) in LEAKS.items():
        assert kinds(elf, function, arguments) == ["address"]
        assert kinds(bare, function, " ".join(map("".join, zip(arguments.split(), types, strict=True)))) == ["address"]
        try:
            assert kinds(bare, function, arguments) == ["address"]
        except RequestError as error:
            assert "which no argument fills" in str(error)
    assert kinds(elf, "before_another", "secret=0x100000000 1") == []
    assert kinds(elf, "before_another", "secret=0 secret=1 1") == []
    assert kinds(elf, "high_half", "0 secret=1") == ["address"]


@pytest.mark.parametrize(
    ("function", "arguments", "complaint"),
    [
        ("single", "1 1", "no argument is secret"),
        ("single", "secret=1", r"takes 2 arguments \(word, float\)"),
        ("single", "1 1 secret=1", "takes 2 arguments"),
        ("single", "secret=1:int64 1", "takes 2 arguments"),
        ("high_half", "secret:8", r"takes 1 argument \(int64\)"),
        ("single", "4294967296 secret=1", "not an integer of 32 bits"),
        ("after_a_gap", "1.5 secret=1", "not an integer of 32 bits"),
    ],
)
def test_arguments_that_do_not_fit_are_refused(function, arguments, complaint):
    with pytest.raises(RequestError, match=complaint):
        audit(compile_c(TYPED, [*LEAKS, "before_another"], cflags=HARD_FLOAT), function, arguments)


def test_a_register_that_is_only_pushed_needs_no_argument():
    assert kinds(assemble({"f": "push {r3, lr}; adds r0, #1; pop {r3, lr}"}), "f", "secret=1") == []


def test_a_broken_convention_is_refused_unless_the_user_allows_it():
    elf = assemble({"f": "push {lr}; bl g; pop {lr}", "g": "adds r0, #1"})
    command = "audit", "--elf", elf, "--function", "f", "--arg", "secret=1"
    assert "misaligned" in kemforge(*command, status=2).stderr
    assert "no findings" in kemforge(*command, "--relax").stdout


def test_one_run_that_crashes_spoils_a_pass():
    elf = compile_c("int f(const uint8_t *key, const uint8_t *at) { return key[*at]; }", ["f"])
    assert kinds(elf, "f", "secret:256 public:1") == []
    with pytest.raises(RequestError, match="not audited to its end: with buffers of random bytes"):
        audit(elf, "f", "secret:1 public:1")


@pytest.mark.parametrize("cflags", ["-O1", "-O1 -flto"])
def test_of_two_functions_with_one_name_the_user_must_choose(cflags):
    text = (
        "__attribute__((noipa)) static int step(const char *p) {{ return {}; }}\nint {}(char *p) {{ return -step(p); }}"
    )
    sources = [Source("a.c", text.format("p[*p & 1]", "a")), Source("b.c", text.format("*p", "b"))]
    elf = toolchain(cflags=cflags).link(sources, ["a", "b"])
    with pytest.raises(RequestError, match="2 functions of that name: choose step@0x") as refusal:
        audit(elf, "step", "secret:2")
    choices = str(refusal.value).partition("choose ")[2].split(" or ")
    assert sorted(kinds(elf, choice, "secret:2") for choice in choices) == [[], ["address"]]


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize("core", ["cortex-m0", "cortex-m3", "cortex-m4", "cortex-m23", "cortex-m33"])
def test_an_image_says_its_core(core, cc):
    image = Image(compile_c("int f(void) { return 0; }", ["f"], core, cc))
    assert core_for(image, None).name == core
    with pytest.raises(RequestError, match="contradicts"):
        core_for(image, find_core("cortex-m3" if core == "cortex-m4" else "cortex-m4"))


def test_the_command_takes_the_core_from_the_image(tmp_path):
    elf = compile_c("uint64_t f(uint32_t x) { return (uint64_t)x * x; }", ["f"], "cortex-m3")
    command = "audit", "--function", "f", "--arg", "secret=1", "--json", "--elf"
    [result] = json.loads(kemforge(*command, elf, status=1).stdout)
    assert (result["core"], result["findings"][0]["kind"]) == ("cortex-m3", "long-multiply")
    assert "built for armv7-m" in kemforge(*command, elf, "--part", "stm32f407", status=2).stderr
    kemforge(*command, elf, "--core", "cortex-m4", "--trust-core")


def test_an_image_of_no_known_core_is_refused(tmp_path):
    source = Source("a.c", "int f(void) { return 1; }").file()
    run("arm-none-eabi-gcc", "-mcpu=cortex-m55", "-nostdlib", "-ef", source, "-o", tmp_path / "m55")
    assert core_for(Image(tmp_path / "m55"), None).name == "cortex-m55"
    run("arm-none-eabi-gcc", "-march=armv5te", "-mthumb", "-nostdlib", "-ef", source, "-o", tmp_path / "old")
    with pytest.raises(RequestError, match="give --core"):
        core_for(Image(tmp_path / "old"), None)
    run("arm-none-eabi-objcopy", "-R", ".ARM.attributes", tmp_path / "m55", tmp_path / "silent")
    with pytest.raises(RequestError, match="give --core"):
        core_for(Image(tmp_path / "silent"), None)
    assert core_for(Image(tmp_path / "silent"), find_core("cortex-m7")).name == "cortex-m7"


@pytest.mark.parametrize(
    ("core", "found"), [("cortex-m4", []), ("cortex-m7", []), ("cortex-m33", ["conditional-time"])]
)
def test_a_secret_flag_shows_through_an_it_block_on_the_m33(core, found):
    elf = assemble({"secret": "cmp r0, #9; it eq; moveq r1, #1", "public": "cmp r1, #9; it eq; addeq r0, #1"}, core)
    assert (kinds(elf, "secret", "secret=0 0", core), kinds(elf, "public", "secret=0 9", core)) == (found, [])


def test_the_heap_and_a_partly_public_buffer(tmp_path):
    text = """#include <stdlib.h>
    #include <string.h>
    int f(const uint8_t *key)
    {
        volatile uint8_t *copy = memcpy(malloc(1000), key, 8);
        int result = copy[copy[2] & 7] + copy[copy[6] & 7];
        free((void *)copy);
        return result;
    }"""
    elf, key = compile_c(text, ["f"], cflags="-O0"), tmp_path / "key,1"
    key.write_bytes(bytes(8))
    assert kinds(elf, "f", "secret:8,public=3..7") == ["address"]
    assert kinds(elf, "f", "secret:8,public=0..2,public=3..6") == ["address"] * 2
    assert kinds(elf, "f", f"secret:@{key},public=2..3,PUBLIC=0x6..7") == []


def test_accepting_one_call_does_not_hide_another():
    text = """__attribute__((noipa)) int look_up(const uint8_t *p) { return p[*p & 1]; }
    int f(const uint8_t *p) { int a = look_up(p);
        return a + look_up(p + 2); }"""
    request = compile_c(text, ["f"]), "f", "secret:4"
    result = audit(*request, accept=["snippet.c:2"])
    assert [f.call_chain[0].source[-11:] for f in (*result.accepted, *result.findings)] == [
        "snippet.c:2",
        "snippet.c:3",
    ]
    for sites in (["look_up"], ["snippet.c:1"], [hex(result.findings[0].address)], ["snippet.c:2", "snippet.c:3"]):
        assert kinds(*request, accept=sites) == []
    assert kinds(*request, accept=["f", "look", "ippet.c:1", ""]) == ["address"]
