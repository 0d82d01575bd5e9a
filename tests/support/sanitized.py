"""Portable C on the host, under AddressSanitizer and UndefinedBehaviorSanitizer, called as in the simulator."""

import struct
import subprocess
import tempfile
import weakref
from pathlib import Path
from typing import NamedTuple

from kemforge.build import Source
from kemforge.build.cache import cached, with_headers
from kemforge.build.units import PUBLIC
from kemforge.sim import In, InOut, Out, Rng
from support.tools import need, run

WARNINGS = ("-Wall", "-Wextra", "-Werror")
_FLAGS = ("-std=c99", "-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", *WARNINGS)
_INTEGER, _BUFFER, _GENERATOR = range(3)
_RETURNED, _WANTS_RANDOM = range(2)


def _compile(source, flags):
    path = source.file() if isinstance(source, Source) else source
    flags = [*_FLAGS, *flags, f"-I{PUBLIC}"]
    texts = with_headers(path, [Path(flag[2:]) for flag in flags if flag.startswith("-I")])
    return cached("host.o", [*flags, str(path), *texts], lambda output: run("cc", *flags, "-c", path, "-o", output))


def _numbers(*values):
    return struct.pack(f"={len(values)}q", *values)


class HostRun(NamedTuple):
    status: int
    buffers: list[bytes]
    outputs: list[bytes]


class Host:
    """A process that holds the sources. A sanitizer's report fails the call that caused it."""

    def __init__(self, sources, flags=()):
        need("cc")
        objects = [_compile(source, flags) for source in sources] + [_compile(Path(__file__).with_suffix(".c"), flags)]
        program = cached(
            "host", map(str, objects), lambda output: run("cc", *_FLAGS, *objects, "-rdynamic", "-ldl", "-o", output)
        )
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the process
        self._process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors)
        weakref.finalize(self, self._process.communicate)

    def call(self, name, *arguments, offset=0):
        request, sent, generator = [_numbers(len(name)), name.encode(), _numbers(len(arguments))], [], None
        for argument in arguments:
            if isinstance(argument, int):
                request.append(_numbers(_INTEGER, argument))
            elif isinstance(argument, Rng):
                request.append(_numbers(_GENERATOR, 0))
                generator = argument
            else:
                buffer = argument if isinstance(argument, In | InOut | Out) else In(argument)
                data = bytes(buffer.data)
                request += [_numbers(_BUFFER, offset if buffer.offset is None else buffer.offset, len(data)), data]
                sent.append((data, isinstance(buffer, InOut | Out)))
        self._send(b"".join(request))
        while (message := struct.unpack("=2q", self._receive(16)))[0] == _WANTS_RANDOM:
            drawn = generator.fill(message[1])
            self._send(_numbers(drawn is None) + (b"\x5a" * message[1] if drawn is None else drawn))
        buffers, outputs = [self._receive(len(data)) for data, _ in sent], []
        for after, (before, writable) in zip(buffers, sent, strict=True):
            assert writable or after == before, f"{name} changed one of its inputs"
            outputs += [after] if writable else []
        return HostRun(message[1], buffers, outputs)

    def _send(self, data):
        self._process.stdin.write(data)
        self._process.stdin.flush()

    def _receive(self, length):
        data = self._process.stdout.read(length)
        if len(data) != length:
            self._process.wait()
            self._errors.seek(0)
            raise AssertionError(f"the host program stopped:\n{self._errors.read().decode(errors='replace')}")
        return data
