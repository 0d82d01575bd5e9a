"""The kernels and constants of ML-KEM and Kyber."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from textwrap import fill

from kemforge.asm import Feature, Routine, Table, Target
from kemforge.catalogue.cores import HAZARD3, M0PLUS, M3, M4, RV32IMC, Profile
from kemforge.generate._kernel import FOR_ALL, FOR_HELIUM, FOR_M7, NOTICE, guard, kernel, macro, profiles, variant
from kemforge.kernels.ml_kem import bytewise, codec, sample
from kemforge.kernels.ml_kem.modulus import MODULI, Modulus
from kemforge.kernels.ml_kem.ntt import transform
from kemforge.kernels.ml_kem.product import product
from kemforge.kernels.ml_kem.vector import codec as vector_codec
from kemforge.kernels.ml_kem.vector import ntt as vector_ntt
from kemforge.kernels.ml_kem.vector import product as vector_product
from kemforge.kernels.ml_kem.vector import sample as vector_sample

_WITHOUT_DSP = (M3, M0PLUS, RV32IMC)  # arithmetic gains nothing from Hazard3's bit manipulation


def _transforms(m: Modulus, small: bool, target: Target) -> list[Routine | Table]:
    make = vector_ntt.transform if target.has(Feature.VECTOR) else transform
    return [*make(m, target, False, small), *make(m, target, True, small)]


def _products(m: Modulus, target: Target) -> list[Routine]:
    make = vector_product.product if target.has(Feature.VECTOR) else product
    return [make(m, target, terms) for terms in (1, 2, 3, 4)]


def _codecs(m: Modulus, target: Target) -> list[Routine]:
    make = vector_codec if target.has(Feature.VECTOR) else codec if target.has(Feature.DSP) else bytewise
    return [
        make.pack(m, target),
        make.unpack(m, target),
        *(make.compress(m, target, width) for width in (1, *m.subtract_widths, *m.set_widths)),
        make.decompress(m, target, 1, "add", 1),
        *(make.decompress(m, target, width, "subtract", -1) for width in m.subtract_widths),
        *(make.decompress(m, target, width, "decompress") for width in m.set_widths),
    ]


def _samplers(target: Target) -> list[Routine]:
    return [sample.reject(target, "kf_ml_kem_reject", 3329, 12)]


def _kyber_samplers(target: Target) -> list[Routine]:
    return [
        sample.reject(target, "kf_kyber_reject_r2", 3329, 16, multiples=19),
        sample.reject(target, "kf_kyber_reject_r1", 7681, 16),
    ]


def _noise(target: Target) -> list[Routine]:
    make = vector_sample if target.has(Feature.VECTOR) else sample
    return [make.noise(target, adds) for adds in (False, True)]


def _tables(m: Modulus, folder: str) -> dict[str, str]:
    def array(name: str, words: list[int]) -> str:
        body = fill(" ".join(f"{word:#010x}," for word in words), 100, initial_indent="    ", subsequent_indent="    ")
        return f"const uint32_t {m.name(name)}[{len(words)}] = {{\n{body}\n}};\n"

    zetas, unit = [m.zeta(node) for node in range(1 << m.layers)], f"mod{m.q}_tables"
    header = f"""/* The tables of the ring modulo {m.q}. An NTT in assembly brings roots of its own. {NOTICE} */
#ifndef KF_{unit.upper()}_H
#define KF_{unit.upper()}_H

#include "../../common/compiler.h"

/* Each root is w R / q mod 2^32, for a power w of {m.root}. A word of gammas is two of them, as 16-bit halves. */
KF_HIDDEN extern const uint32_t {m.name("forward_roots")}[], {m.name("inverse_roots")}[], {m.name("gammas")}[64];

#endif
"""
    source = f"""/* {NOTICE} */
#include "{unit}.h"
#include "../../{guard(f"mod{m.q}/ntt")}"

/* clang-format off */
{array("gammas", list(m.gammas()))}
#if !{macro(f"mod{m.q}/ntt")}
{array("forward_roots", [m.multiplier(zeta) for zeta in zetas])}
{array("inverse_roots", [m.multiplier(pow(zeta, -1, m.q)) for zeta in zetas])}#endif
"""
    return {f"lib/kem/{folder}/{unit}.h": header, f"lib/kem/{folder}/{unit}.c": source}


def files() -> dict[str, str]:
    rejecting = [variant(core, _samplers) for core in (FOR_ALL, *_WITHOUT_DSP, HAZARD3)]
    noise = [variant(core, _noise) for core in (FOR_ALL, RV32IMC)] + [variant(FOR_HELIUM, _noise, Profile.SPEED)]
    written = kernel("ml_kem_sample/reject", "ML-KEM's rejection sampler.", rejecting)
    rejecting = [variant(core, _kyber_samplers) for core in (FOR_ALL, *_WITHOUT_DSP, HAZARD3)]
    written |= kernel("kyber_sample/reject", "Kyber's rejection samplers.", rejecting)
    written |= kernel("ml_kem_sample/noise", "ML-KEM's noise.", noise)
    for m in MODULI:
        dsp = FOR_ALL if m.q == 3329 else M4  # the other modulus is only of historical interest
        transforms = [each for core in (dsp, *_WITHOUT_DSP) for each in profiles(core, partial(_transforms, m))]
        transforms = [replace(v, compact=v.core is FOR_ALL and v.profile is Profile.SMALL) for v in transforms]
        transforms += profiles(FOR_M7, partial(_transforms, m)) if dsp is FOR_ALL else []
        products = [variant(core, partial(_products, m)) for core in (dsp, *_WITHOUT_DSP)]
        codecs = [variant(core, partial(_codecs, m)) for core in (dsp, HAZARD3, RV32IMC)]
        if m.q == 3329:  # `small` needs the first two as well: these cores promise no constant time for `smlabb`
            transforms += profiles(FOR_HELIUM, partial(_transforms, m))
            products.append(variant(FOR_HELIUM, partial(_products, m)))
            codecs.append(variant(FOR_HELIUM, partial(_codecs, m), Profile.SPEED))
        written |= _tables(m, "ml_kem" if m.q == 3329 else "kyber")
        written |= kernel(f"mod{m.q}/ntt", f"NTTs modulo {m.q}.", transforms)
        written |= kernel(f"mod{m.q}/product", f"Products modulo {m.q}.", products)
        written |= kernel(f"mod{m.q}/codec", f"Polynomials modulo {m.q} to bytes and back.", codecs)
    return written
