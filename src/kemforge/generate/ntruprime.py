"""The kernels of NTRU Prime: its coder, and the arithmetic of its rings."""

from __future__ import annotations

from kemforge.asm import library_file, source
from kemforge.catalogue.cores import M4
from kemforge.kernels import divsteps_modq, mul_mod3, prime_passes, radix

_MOD3_WORDS = (128, 176, 192, 208, 224)  # those that lib/ring/mul_mod3.h declares
_FAST = "KF_ARCH == KF_ARMV7EM && !defined(KF_SMALL)"


def files() -> dict[str, str]:
    divsteps = source(lambda target: [divsteps_modq.step_terms(target), divsteps_modq.replay(target)], M4)
    products = source(lambda target: [mul_mod3.multiply(target, words) for words in _MOD3_WORDS], M4)
    levels = source(lambda target: [kernel(target, n) for kernel in (radix.merge, radix.split) for n in (1, 2)], M4)
    passes = source(lambda target: [kernel(target) for kernel in prime_passes.KERNELS], M4)
    return {
        "lib/arch/armv7em/prime_passes.S": library_file("NTRU Prime's passes over a polynomial.", passes, M4, _FAST),
        "lib/arch/armv7em/radix.S": library_file("Levels of the mixed-radix code.", levels, M4, _FAST),
        "lib/arch/armv7em/divsteps_modq.S": library_file("Divsteps modulo q.", divsteps, M4, _FAST),
        "lib/arch/armv7em/mul_mod3.S": library_file("Products modulo 3.", products, M4, _FAST),
    }
