"""An export builds under the strictest settings of Zephyr and ESP-IDF: their macros, no warning, no orphan section."""

import pytest
from support import kemforge, run, toolchain
from support.cases import case

WARNINGS = "-Wall -Wextra -Wformat -Wpointer-arith -Wexpansion-to-defined -Wdouble-promotion -Wshadow -Werror"
# Zephyr defines the first two on every command line.
FLAGS = f"-DKERNEL -D__ZEPHYR__=1 -DESP_PLATFORM -Os -g -ffunction-sections -fdata-sections {WARNINGS}".split()
DWARF = "abbrev addr aranges frame info line line_str loc loclists ranges rnglists str str_offsets"
KEPT = [*(f".debug_{name}" for name in DWARF.split()), ".comment", ".ARM.attributes", ".riscv.attributes"]
SCRIPT = """SECTIONS {
    .text : { *(.text .text.* .rodata .rodata.* .srodata .srodata.*) }
    .ARM.exidx : { *(.ARM.exidx .ARM.exidx.*) }
    .data : { *(.data .bss .sdata .sbss) }
    .symtab 0 : { *(.symtab) } .strtab 0 : { *(.strtab) } .shstrtab 0 : { *(.shstrtab) }
    /DISCARD/ : { *(.note.GNU-stack .glue_7 .glue_7t .vfp11_veneer .v4_bx .iplt .igot.plt .rel.* .rela.*) }
"""


@pytest.mark.parametrize(
    ("schemes", "core"),
    [
        case("x-wing", "cortex-m4"),
        case("x25519-ml-kem-768", "rv32imc", long=True),
        *(case("*", core, long=True) for core in ("cortex-m0", "cortex-m33", "hazard3")),
    ],
)
def test_an_export_builds_under_strict_settings(tmp_path, schemes, core):
    tools, export = toolchain(core, cflags="-Os"), tmp_path / "export"
    kemforge("export", schemes, "--sha3", "--core", core, "-o", export)
    (tmp_path / "strict.ld").write_text(SCRIPT + "".join(f"{name} 0 : {{ *({name}) }}\n" for name in KEPT) + "}")
    linking = (
        "-nostdlib",
        "-Tstrict.ld",
        "-Wl,-e,0,--orphan-handling=error,--fatal-warnings,--unresolved-symbols=ignore-all",
    )
    sources = export.rglob("*.[cS]")
    assert not run(*tools.command, *tools.flags, *FLAGS, "-I", export, *sources, *linking, cwd=tmp_path).stderr
