"""Finding a compiler for a core, and turning sources into an image for the simulator."""

from __future__ import annotations

import importlib.util
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from kemforge.build.cache import built, cached, with_headers
from kemforge.build.families import FAMILIES, Family, machine_of
from kemforge.build.flags import read_flags
from kemforge.build.units import PUBLIC
from kemforge.catalogue import Core, choose
from kemforge.errors import RequestError

_SCRIPT = Path(__file__).with_name("image.ld")


@dataclass(frozen=True)
class Source:
    """Text to compile. The suffix of its name gives its language."""

    name: str
    text: str

    def file(self) -> Path:
        return cached(self.name, [self.text], lambda path: path.write_text(self.text, encoding="utf-8"))


def run_tool(command: Sequence[str | Path], failure: str, given: str = "") -> str:
    """Return what a tool prints. If it fails, so does the request, with the tool's own words."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", input=given, check=False)
    if done.returncode:
        raise RequestError(f"{failure}:\n{(done.stderr or done.stdout).strip()}")
    return done.stdout


def _zig(family: Family) -> Path:
    spec = importlib.util.find_spec("ziglang")
    if not spec or not spec.origin:
        raise RequestError(f"no {family.title} compiler: install {family.gcc}, or run `pip install ziglang`")
    return Path(spec.origin).with_name("zig")


@cache
def _identify(*command: str) -> str:
    banner = run_tool([*command, "--version"], f"{command[0]} does not run").splitlines()[0]
    version = re.search(r"(?<= )\d+\.\d+\.\d+", re.sub(r"\(.*?\)", "", banner))
    return version[0] if version else banner


@dataclass(frozen=True)
class Toolchain:
    core: Core
    kind: str  # gcc, clang, or zig for the Clang inside the ziglang wheel
    command: tuple[str, ...]
    options: tuple[str, ...]  # optimisation and floating point: the part that a user may replace

    @staticmethod
    def find(core: Core, cc: str | None = None, cflags: str | None = None) -> Toolchain:
        """Prefer GCC. The system's Clang serves only beside GCC, whose run-time library it needs."""
        kind = choose("compiler", cc, {name: name for name in ("gcc", "clang", "zig")}) if cc else None
        family = FAMILIES[core.isa.family]
        target = f"--target={family.triple}", "-ffreestanding"
        command: tuple[str, ...]
        if kind in (None, "gcc") and shutil.which(family.gcc):
            kind, command = "gcc", (family.gcc, *family.gcc_headers())
        elif kind == "gcc":
            raise RequestError(f"{family.gcc} is not on PATH: install {family.package}, or use --cc clang")
        elif kind == "clang" and shutil.which("clang") and shutil.which(family.gcc):
            command = ("clang", *target, *family.libc_headers())
        else:
            zig = _zig(family)
            kind, command = "zig", (str(zig), "clang", *target, f"-isystem{zig.parent}/lib/include")
        return Toolchain(core, kind, command, tuple(read_flags(cflags or "", core)) or ("-O3", *family.options(core)))

    def adding(self, *options: str) -> Toolchain:
        return replace(self, options=(*self.options, *options))

    @property
    def family(self) -> Family:
        return FAMILIES[self.core.isa.family]

    @property
    def name(self) -> str:
        """The compiler and its version, as every result states them."""
        template = {"gcc": self.family.gcc + " {}", "clang": "clang {}", "zig": "clang {} (ziglang)"}[self.kind]
        return template.format(_identify(*self.command))

    @property
    def flags(self) -> tuple[str, ...]:
        machine = self.family.machine(self.core, self.options)
        tuned = self.core.tuning and not any(flag.startswith("-DKF_TUNE") for flag in self.options)
        tuning = [f"-DKF_TUNE=KF_TUNE_{self.core.tuning.upper()}"] if tuned else []
        return (*self.options, *machine, *tuning, "-ffunction-sections", "-fdata-sections")

    def compile_to(self, output: Path, source: Path, flags: Sequence[str] = ()) -> Path:
        run_tool(
            [*self.command, *self.flags, *flags, "-c", source, "-o", output], f"{self.name} cannot compile {source}"
        )
        return output

    def compile(self, source: Path | Source, flags: Sequence[str] = ()) -> Path:
        """Return a cached object. The source must name its headers outright, not through macros or `.include`."""
        path = source.file() if isinstance(source, Source) else source.absolute()
        flags = [*flags, f"-I{PUBLIC}"]
        texts = _texts(path, [*self.flags, *flags])

        def make(output: Path) -> None:
            self.compile_to(output, path, flags)
            if texts != _texts(path, [*self.flags, *flags]):
                raise RequestError(f"{path} or one of its headers changed while it was compiled: try again")

        inputs: list[str | bytes] = [self.name, *self.flags, *flags, str(path), *texts]
        return built(f"{path.name}.o", self.command[0], self.options, inputs, make)

    def link(
        self,
        sources: Iterable[Path | Source],
        entries: Sequence[str],
        flags: Sequence[str] = (),
        script: Path = _SCRIPT,
    ) -> Path:
        """Compile C and assembly, and return a cached image that holds the entries and only what they use."""
        return self.link_objects([self.compile(source, flags) for source in sources], entries, flags, script)

    def link_objects(
        self, objects: Sequence[Path], entries: Sequence[str], flags: Sequence[str] = (), script: Path = _SCRIPT
    ) -> Path:
        before, after = self._linker([*self.flags, *flags], entries)
        before += [f"-Wl,-T,{script}", "-Wl,--gc-sections", f"-Wl,-e,{entries[0]}"]
        return built(
            "image.elf",
            before[0],
            self.options,
            [self.name, *before, *after, script.read_bytes(), *(path.read_bytes() for path in objects)],
            lambda output: run_tool([*before, *objects, *after, "-o", output], f"{self.name} cannot link"),
        )

    def _linker(self, flags: list[str], entries: Sequence[str]) -> tuple[list[str], list[str]]:
        """The words of the link command before and after the objects."""
        family, keep = self.family, [f"-Wl,-u,{name}" for name in entries]
        if self.kind == "zig":  # -g keeps the symbols
            return [self.command[0], "cc", *family.zig_target(self.core, flags), "-Os", "-g", *keep], []
        if self.kind == "clang" and any(flag.startswith("-flto") for flag in flags):  # only LLD reads LLVM's bitcode
            return [*self.command, *flags, "-fuse-ld=lld", "-nostdlib", *keep], family.libraries(flags)
        flags = flags if self.kind == "gcc" else machine_of(flags)
        return [family.gcc, *flags, *keep], family.gcc_linking(flags)


def _texts(source: Path, flags: Sequence[str]) -> list[bytes]:
    """The text of the source, of the headers that the flags force in, and of all that those may include."""
    named = [Path(flag.removeprefix("-I")).absolute() for flag in flags if flag.startswith("-I") or flag[:1] != "-"]
    folders = [path for path in named if path.is_dir()]
    return [text for path in (source, *filter(Path.is_file, named)) for text in with_headers(path, folders)]
