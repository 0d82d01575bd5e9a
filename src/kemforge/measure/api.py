"""What the api.h of anyone's implementation offers: a KEM or a signature scheme, its sizes and its functions."""

from __future__ import annotations

import re
import struct
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

from kemforge.build import Source
from kemforge.catalogue import Sizes
from kemforge.errors import RequestError
from kemforge.measure.gather import Builder, Unit

_KEM = ("crypto_kem_keypair", "crypto_kem_enc", "crypto_kem_dec")
_SIGNATURE = ("crypto_sign_keypair", "crypto_sign", "crypto_sign_open")
ADAPTERS = ("kf_nist_sign", "kf_nist_open")


class Api(NamedTuple):
    name: str
    sizes: Sizes  # of a signature scheme, `ct` is the most that signing adds to a message, and `ss` is 0
    entries: list[str]  # the three operations: symbols, or for signing and opening perhaps macros

    @property
    def signs(self) -> bool:
        return not self.sizes.ss


class Header:
    """Every question goes to the compiler, since sizes may be any constant expressions and names may be macros."""

    def __init__(self, path: Path, builder: Builder) -> None:
        self._path, self._builder = path, builder
        self._include = f"#include <{path.name}>\n"
        listing = self._compile("", "-E", "-dM").read_text(errors="replace")
        self._macros = set(re.findall(r"^#define (\w+)", listing, re.MULTILINE))
        found = [name.removesuffix("PUBLICKEYBYTES") for name in self._macros if name.endswith("PUBLICKEYBYTES")]
        complete = [prefix for prefix in found if f"{prefix}SECRETKEYBYTES" in self._macros and self._bytes(prefix)]
        self._prefixes = sorted(complete, key=lambda prefix: (not prefix.endswith("CRYPTO_"), len(prefix), prefix))
        if not self._prefixes:
            names = ("PUBLICKEYBYTES", "SECRETKEYBYTES", "BYTES")
            prefix = min(found, key=len, default="CRYPTO_")
            absent = next(prefix + name for name in names if prefix + name not in self._macros)
            raise RequestError(f"{path} does not define {absent}, as NIST's api.h does")

    def _compile(self, text: str, *flags: str) -> Path:
        return self._builder.compile(Source("api.c", self._include + text).file(), *flags)

    def _bytes(self, prefix: str) -> str | None:
        """The macro for the size of a shared secret or a signature."""
        names = ("BYTES", "CRYPTO_BYTES", "SSBYTES", "SHAREDSECRETBYTES", "SIGNATUREBYTES", "SIGBYTES")
        return next((prefix + name for name in names if prefix + name in self._macros), None)

    def _is_kem(self, prefix: str) -> bool:
        return f"{prefix}CIPHERTEXTBYTES" in self._macros

    def _names(self, prefix: str) -> tuple[str, ...]:
        return _KEM if self._is_kem(prefix) else _SIGNATURE

    def _probe(self, prefix: str) -> Api:
        """The entries are spelt as the header's macros spell them, perhaps still without a prefix."""
        last = self._bytes(prefix)
        sizes = f"{prefix}CIPHERTEXTBYTES, {last}" if self._is_kem(prefix) else f"{last}, 0"
        title = f"{prefix}ALGNAME" if f"{prefix}ALGNAME" in self._macros else '""'
        words = ' " " '.join(f"KF_SPELL({name})" for name in self._names(prefix))
        text = f"""
            #define KF_QUOTE(name) #name
            #define KF_SPELL(name) KF_QUOTE(name)
            __attribute__((section(".probe"))) const struct {{ unsigned sizes[4]; char text[1024]; }} kf_probe =
                {{{{{prefix}PUBLICKEYBYTES, {prefix}SECRETKEYBYTES, {sizes}}}, {words} " " {title}}};
        """
        with self._compile(text, "-fno-lto", "-w").open("rb") as stream:
            section = ELFFile(stream).get_section_by_name(".probe")
            assert section
            data = section.data()
        *entries, name = data[16:].split(b"\0")[0].decode(errors="replace").split(" ", 3)
        home = self._path.parent
        in_collection = home.parent.parent.name in ("crypto_kem", "crypto_sign")  # as in crypto_sign/falcon/clean
        name = name or _stem(prefix).rstrip("_") or (f"{home.parent.name}/{home.name}" if in_collection else home.name)
        name = "".join(letter if letter.isprintable() else "?" for letter in name)
        return Api(name, Sizes(*struct.unpack("<4I", data[:16])), entries)

    def api(self, defined: Collection[str]) -> Api:
        """The parameter set that the sources were compiled for, known by the symbols that they define."""
        built = {
            symbol: prefix
            for prefix in reversed(self._prefixes)
            if _stem(prefix) and (symbol := _prefixed(prefix, self._names(prefix)[0], defined))
        }
        sets = list(dict.fromkeys(_stem(prefix).rstrip("_") for prefix in self._prefixes))
        if "CRYPTO_" in self._prefixes or len(sets) == 1:
            prefix = self._prefixes[0]
        elif len(built) == 1:
            (prefix,) = built.values()
        else:
            raise RequestError(
                f"{self._path} has the sets {', '.join(sets)}, and the sources define {len(built) or 'none'} of them: "
                "choose one with --define, as their own build does"
            )
        api, entries = self._probe(prefix), list[str]()
        for name, spelling in zip(self._names(prefix), api.entries, strict=True):
            ending = (symbol for symbol in sorted(defined) if symbol.endswith(spelling))
            symbol = spelling if spelling in defined else _prefixed(prefix, name, defined) or next(ending, None)
            if api.signs and entries and name in self._macros:
                symbol = name
            if not symbol and api.signs and not entries:
                raise RequestError(
                    f"{self._path} does not define {prefix}CIPHERTEXTBYTES, as the api.h of a KEM does, "
                    f"and no source defines {spelling}"
                )
            if not symbol:
                raise RequestError(f"no source defines {spelling}")
            entries.append(symbol)
        return api._replace(entries=entries)

    def adapters(self, api: Api) -> Unit:
        """Signing and opening behind one prototype each, whatever the type of their lengths.

        A length that is written goes to 64 bits of zeros. FIPS 204's context, where there is one, is empty.
        """
        calls = list(zip(ADAPTERS, api.entries[1:], strict=True))
        failures = []
        for declare, context in ((False, ""), (False, "0, 0, "), (True, "")):
            text = ""
            for adapter, entry in calls:
                call = f"{entry}(out, length, in, bytes, {context}key)"
                if declare:  # as NIST does, for a header that leaves it to others
                    text += f"int {entry}(void *, void *, void *, unsigned long long, void *);\n"
                text += f"""
                    int {adapter}(void *out, void *length, void *in, unsigned bytes, void *key)
                    {{
                        return __builtin_choose_expr(
                            __builtin_types_compatible_p(__typeof__({call}), void), ({call}, 0), {call});
                    }}
                """
            try:
                source = Source("adapters.c", self._include + text).file()
                return self._builder.unit(source, "-Werror=implicit-function-declaration")
            except RequestError as error:
                failures.append(error)
        raise RequestError(f"{' and '.join(api.entries[1:])} must take the arguments that NIST's do: {failures[0]}")


def _stem(prefix: str) -> str:
    return prefix.removesuffix("CRYPTO_")


def _prefixed(prefix: str, name: str, defined: Collection[str]) -> str | None:
    """The symbol for one of NIST's names, as in `x_crypto_kem_enc` or `x_enc`."""
    short = re.sub("crypto_(kem|sign)_?", "", name)
    wanted = [(_stem(prefix) + ending).rstrip("_").lower() for ending in (name, short, short or "sign")]
    symbols = {symbol.lower(): symbol for symbol in sorted(defined)}
    return next((symbols[each] for each in wanted if each in symbols), None) if _stem(prefix) else None
