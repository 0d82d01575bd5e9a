"""Parts, `bench --elf`, and the two commands that check the timing model."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from support import kemforge, need, toolchain
from support.snippets import assemble, compile_c

from kemforge.build import Source
from kemforge.calibrate.cases import read_cases
from kemforge.calibrate.probes import firmware, probes_for
from kemforge.catalogue import find_core
from kemforge.catalogue.parts import find_part, read_part
from kemforge.cli._options import choose_target
from kemforge.errors import RequestError
from kemforge.machine.part import Cache, Flash
from kemforge.sim import Machine

PART = """core = "cortex-m4"
megahertz = 100
[flash]
line_bytes = 16
wait_states = 3
instruction_cache = { bytes = 512, ways = 2 }
"""
COPY = "push {r4, lr}; 1: ldrb r3, [r1]; strb r3, [r0]; adds r0, #1; subs r2, #1; bne 1b; pop {r4, pc}"
HEADING = "target,wait_states,cycles,image,function,arguments\n"


def saved(path, text):
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    "text", [PART, "\ufeff" + PART.replace("\n", "\r\n"), PART.upper(), PART.replace("_", "-").replace("-m4", "_M4")]
)
def test_a_part_file_as_users_save_it(tmp_path, text):
    part = find_part(str(saved(tmp_path / "mine.toml", text)))
    assert (part.name, part.core.name, part.megahertz) == ("mine", "cortex-m4", 100)
    assert part.flash == Flash(16, 3, instruction_cache=Cache(512, 2))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("cortex-m4", "cortex-m5", "unknown core"),
        ("100", "nan", "megahertz must be a number"),
        ("100", '"100"', "megahertz must be a number"),
        ("wait_states = 3", "", "flash.wait_states is missing"),
        ("wait_states = 3", "wait_states = true", "wait_states must be a whole number"),
        ("wait_states = 3", "wait_states = -1", "from 0 to"),
        ("wait_states = 3", "wait_states = 3\nsequential_wait_states = 4", "from 0 to 3"),
        ("wait_states", "waitstates", "did you mean wait-states"),
        ("wait_states = 3", "wait_states = 3\nWAIT_STATES = 4", "two spellings"),
        ("= 16", "= 24", "power of two"),
        ("512", "520", "a multiple of"),
        ("ways = 2 }", "ways = 2 }\ncache = { bytes = 64, ways = 1 }", "no other cache"),
        ("{ bytes = 512, ways = 2 }", "512", "must be a table"),
        ("= 16", "= 16 bytes", "line 4"),
        ("100", "[" * 20_000, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_a_faulty_part_file_names_its_fault(tmp_path, old, new, complaint):
    with pytest.raises(RequestError, match=f"mine.toml.*{complaint}"):
        read_part(saved(tmp_path / "mine.toml", PART.replace(old, new)))


def test_a_part_gives_the_core():
    assert choose_target(None, "RP2350") == (find_core("cortex-m33"), find_part("rp2350"))
    for request, complaint in {("cortex-m3", "rp2350", None): "not cortex-m3", (None, None, 2): "needs --part"}.items():
        with pytest.raises(RequestError, match=complaint):
            choose_target(*request)
    listed = {row["part"]: row for row in json.loads(kemforge("list", "--parts", "--json").stdout)}
    assert listed["stm32f407"]["checked"] and not listed["nrf52840"]["checked"]


def test_bench_on_a_part():
    need("arm-none-eabi-gcc")
    (result,) = json.loads(kemforge("bench", "ml-kem-768", "--part", "stm32f407", "--json").stdout)
    assert (result["part"], result["core"], result["wait_states"]) == ("stm32f407", "cortex-m4", 5)
    decaps = result["decaps"]
    assert 0 < sum(decaps["read_stalls"].values()) < sum(decaps["fetch_stalls"].values()) < decaps["cycles"] / 2
    assert decaps["microseconds"] == pytest.approx(decaps["cycles"] / 168, abs=0.001)


def test_bench_measures_any_function(tmp_path):
    data = saved(tmp_path / "data", "A")
    request = "bench", "--elf", assemble({"copy": COPY}), "--function", "copy", "--arg", "out:3", f"public:@{data}", "3"
    result = json.loads(kemforge(*request, "--part", "stm32f407", "--json").stdout)
    assert (result["outputs"], result["stack"]) == (["414141"], 8)
    assert result["cold_cycles"] > result["cycles"] == 3 + (3 * 7 - 1) + 3
    assert "26 cycles" in kemforge(*request).stdout
    assert "already built" in kemforge(*request, "--cc", "gcc", status=2).stderr


def test_a_call_with_missing_arguments_is_refused(tmp_path):
    sixth = assemble({"f": "ldr r0, [sp, #4]"})
    unused = compile_c("int f(int a, int64_t b) { return a; }", ["f"])
    for image, function, arguments, complaint in (
        (assemble({"copy": COPY}), "copy", "out:3 public:1", "reads r2, which no argument fills"),
        (assemble({"copy": COPY}), "copy", "out:3", "reads r1, which no argument fills"),
        (unused, "f", "1 2", "takes 4 words"),
    ):
        request = "bench", "--elf", image, "--function", function, "--arg", *arguments.split()
        assert complaint in kemforge(*request, status=2).stderr
    assert (
        "no argument fills" in kemforge("bench", "--elf", sixth, "--function", "f", "--arg", *"12345", status=1).stderr
    )
    folder = folder_of_cases(tmp_path, HEADING + "cortex-m4,0,25,copy.elf,copy,out:3 public:1")
    assert "no argument fills" in kemforge("calibrate", folder, status=2).stderr


def folder_of_cases(folder, text):
    (folder / "images").mkdir()
    shutil.copy(assemble({"copy": COPY}), folder / "images" / "copy.elf")
    return saved(folder / "cases.csv", text).parent


def test_calibrate_prints_the_errors(tmp_path):
    rows = ["cortex-m4,0,25,copy.elf,copy,out:3 public:1 3", "", "STM32F407, 5, 26, copy.elf, copy, out:3 public:1 3"]
    printed = kemforge("calibrate", folder_of_cases(tmp_path, "\ufeff" + HEADING.title() + "\r\n".join(rows))).stdout
    assert "Over 2 cases, the error is 2.8% as a root mean square, and +4.0% at worst." in printed


def test_cases_of_version_0_2_give_the_cycles_that_it_printed(tmp_path):
    released = Path(__file__).with_name("released")
    shutil.copy(released / "rp2350.toml", folder_of_cases(tmp_path, (released / "cases.csv").read_text()))
    rows = json.loads(kemforge("calibrate", tmp_path, "--json").stdout)
    assert [(row["target"], row["silicon"], row["model"], row["source"]) for row in rows] == [
        ("cortex-m4", 25, 26, "ours"),
        ("stm32f103", 40, 32, ""),
        ("rp2350", 30, 20, "ours"),
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (HEADING, "no cases"),
        (HEADING.replace(",", ";"), "line 1: the heading"),
        (HEADING + "cortex-m4,0,1.234,copy.elf,copy,1", "line 2: cycles must be a whole number"),
        (HEADING + "cortex-m4,0,1,234,copy.elf,copy,1", "line 2: it has more cells"),
        (HEADING + "cortex-m4,2,25,copy.elf,copy,1", "unknown part"),
        (HEADING + "cortex-m4,0,25,other.elf,copy,1", "other.elf is not a file"),
    ],
)
def test_a_faulty_case_names_its_line(tmp_path, text, complaint):
    with pytest.raises(RequestError, match=complaint):
        read_cases(folder_of_cases(tmp_path, text))


@pytest.mark.parametrize("name", ["cortex-m0", "cortex-m4", "cortex-m7", "cortex-m55"])
def test_the_probes_read_the_models_own_figures_from_a_simulated_timer(name):
    core, text = find_core(name), bytearray()
    main = "void kf_run_probes(void (*)(const char *)); void say(const char *); void run(void) { kf_run_probes(say); }"
    say = "__attribute__((noipa)) void say(const char *text) { (void)text; }"
    sources = [Source(*file) for file in (firmware(core) | {"main.c": main, "say.c": say}).items()]
    machine = Machine(toolchain(core).link(sources, ["run"], ["-Wall", "-Wextra", "-Werror"]), core)

    def collect(address, *_):
        text.extend(machine.read(address, 64).split(b"\0")[0])

    machine.serve("say", collect)
    machine.attach(0xE000_E000, 0x1000, lambda _: -machine.cycles & 0xFF_FFFF, lambda *_: None)
    machine.call("run")
    rows = list(csv.DictReader(text.decode().splitlines()))
    assert [row["probe"] for row in rows] == list(probes_for(core))
    for row in rows:
        assert int(row["board"]) == pytest.approx(int(row["model"]), abs=16), row
        assert int(row["model"]) >= 256
