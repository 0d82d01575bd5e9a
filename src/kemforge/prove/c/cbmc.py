"""Runs CBMC on the text of one proof."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from kemforge.build.cache import cached
from kemforge.errors import RequestError
from kemforge.files import ROOT
from kemforge.prove.c.harness import REACHED

SECONDS = 1500  # for one run of CBMC

_BATCH = 300  # properties
_SYMBOLIC = re.compile(r"__CPROVER_loop_invariant|\) \+ kf_index : 0")  # or KF_REMEMBER_ONE, of a buffer of any size
_COMPUTES = re.compile(r"kf_index - ")  # KF_PLACE, of a coefficient in real memory
_MODEL = ("--ILP32", "--unsigned-char", "--little-endian", "--function", "kf_harness")
# Bounds, pointers, signed overflow, shifts, division and unwinding are checked by default.
_CHECKS = ("--pointer-overflow-check", "--conversion-check", "--unwind", "1100", "--no-library")
_SOLVING = (
    "--object-bits",
    "12",
    "--slice-formula",
    "--arrays-uf-never",
    "--no-sat-preprocessor",
    "--max-field-sensitivity-array-size",
    "8",
)
# Conversions are defined, and the library means most to drop bits. But none may cut a signed value to a coefficient.
_CONVERSION = re.compile(r"arithmetic overflow on .* type conversion")
_TO_A_COEFFICIENT = re.compile(r"on signed type conversion in \((int16_t|kf_coefficient|signed short int)\)")


def _find(name: str) -> str | None:
    return shutil.which(name, path=ROOT / "build/cbmc/bin") or shutil.which(name)


def _tool(name: str) -> str:
    if not (found := _find(name)):
        raise RequestError(f"{name} is not on PATH: `make proofs` gets CBMC 6")
    return found


class _FailedError(Exception):
    pass


def _run(name: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run([_tool(name), *arguments], capture_output=True, text=True, timeout=SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise _FailedError(f"{name} did not finish in {SECONDS} seconds") from None


def _prepare(name: str, *arguments: str | Path) -> None:
    if (done := _run(name, *arguments)).returncode:
        raise _FailedError(f"{name} failed: {' '.join((done.stdout + done.stderr).split())[-600:]}")


def _cbmc(program: Path, key: str, *options: str) -> list[dict[str, Any]]:
    done = _run("cbmc", program, *_CHECKS, *options, "--json-ui", "--verbosity", "4")
    try:
        messages: list[dict[str, Any]] = json.loads(done.stdout)
    except ValueError:
        raise _FailedError(f"cbmc stopped: {' '.join(done.stderr.split())[:600]}") from None
    said = [m["messageText"] for m in messages if m.get("messageType") in ("WARNING", "ERROR")]
    if ignored := [text for text in said if "ignoring" in text]:  # it would take what it ignores to have any value
        raise _FailedError(ignored[0][:300])
    for message in messages:
        if key in message:
            return list(message[key])
    raise _FailedError(f"cbmc gave no result: {' '.join(said)[-600:]}")


def _place(result: dict[str, Any]) -> str:
    where = result.get("sourceLocation", {})
    file = where.get("file", "")
    return f"{file}:{where.get('line')}: " if file.startswith("lib/") else ""


def _results(files: Sequence[str], folder: Path) -> list[dict[str, Any]]:
    folder.mkdir(parents=True, exist_ok=True)
    paths, program = [folder / f"{n}.i" for n in range(len(files))], folder / "proof.goto"
    for path, text in zip(paths, files, strict=True):
        path.write_text(text)
    _prepare("cbmc", *paths, *_MODEL, "--no-standard-checks", "--no-library", "--export-symex-ready-goto", program)
    if any("__CPROVER_loop_invariant" in text for text in files):
        _prepare("goto-instrument", "--apply-loop-contracts", program, program)
    wanted = [
        each["name"]
        for each in _cbmc(program, "properties", "--show-properties")
        if not _CONVERSION.match(each["description"]) or _TO_A_COEFFICIENT.search(each["description"])
    ]
    # CBMC's own solver is quicker to start, but Kissat is far stronger on arithmetic. Many checks of offsets that are
    # symbols take far longer together than in batches.
    is_symbolic = any(_SYMBOLIC.search(text) for text in files)
    size = _BATCH if is_symbolic else len(wanted)
    follows = "kf_value" in files[0]  # KF_FOLLOWS
    is_hard = not follows and (is_symbolic or any(_COMPUTES.search(text) for text in files))
    kissat = _find("kissat") if is_hard else None
    options = (*_SOLVING, *(("--external-sat-solver", kissat) if kissat else ()))
    results = {}
    for batch in (wanted[at : at + size] for at in range(0, len(wanted), size)):
        for result in _cbmc(program, "result", *options, *(word for name in batch for word in ("--property", name))):
            if result["property"] in batch or result["status"] != "SUCCESS":  # such as that a loop was cut short
                results[result["property"]] = result
    if missing := {*wanted} - results.keys():
        raise _FailedError(f"cbmc said nothing of {min(missing)}")
    return list(results.values())


def _judge(results: Sequence[dict[str, Any]]) -> int:
    ends = {result["status"] for result in results if result["description"] == REACHED}
    checks = [result for result in results if result["description"] != REACHED]
    failed = [result for result in checks if result["status"] == "FAILURE"]
    if failed := failed or [result for result in checks if result["status"] != "SUCCESS"]:
        raise _FailedError(*dict.fromkeys(_place(result) + result["description"] for result in failed))
    if ends != {"FAILURE"}:
        raise _FailedError("its assumptions can never hold, or it never returns")
    return len(checks)


def _essence(text: str) -> str:
    """Preprocessed C, less its layout and the names of its files."""
    return " ".join(re.findall(r"\w+|[-+&|<>=]+|[^\w\s]", re.sub(r"(?m)^# .*", "", text)))


def check(files: Sequence[str], keep: Path | None = None) -> tuple[int, list[str]]:
    """The number of properties that hold, and what is wrong.

    A proof that holds is remembered by its whole text, which includes no other file, and by CBMC's options.
    """

    def prove(output: Path) -> None:
        output.write_text(str(_judge(_results(files, keep or output.parent))))

    key = [_version(), *_MODEL, *_CHECKS, *_SOLVING, _TO_A_COEFFICIENT.pattern, *map(_essence, files)]
    try:
        return int(cached("proved", key, prove).read_text()), []
    except _FailedError as error:
        return 0, list(error.args)


@cache
def _version() -> str:
    return _run("cbmc", "--version").stdout
