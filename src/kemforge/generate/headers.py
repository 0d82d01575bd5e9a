"""The public header of each parameter set."""

from __future__ import annotations

import re
import textwrap

from kemforge.catalogue import OPERATIONS, SCHEMES, Profile, Scheme, stacks
from kemforge.catalogue.hybrid import X_WING_EXPANDED_BYTES
from kemforge.generate._c import wrapped
from kemforge.generate.entries import prototype

_FIXED_BYTES = 896  # of a room, what does not grow with k, even where pointers have 64 bits
_FOUR_WAYS_BYTES = 1824  # that four states of Keccak and their jobs add to it
_HYBRID_BYTES = 160  # what a hybrid adds to it

# In these templates @ stands for the prefix of the set's functions, and $ for that of its macros.
# A line that only names a function stands for its prototype.
_MASKED_BYTES = 3200  # a bound on kf_masked_workspace
_OPERATIONS = """\
/* Each function returns KF_OK, or an error of kem.h with every output zeroed. {overlap} */
@_keypair;
@_encaps;

/* {rejection} */
@_decaps;

/* Runs those three on fixed inputs, and gives KF_ERROR_SELF_TEST unless every output is the known answer. */
int @_self_test(void);
"""
_STACK = """\
/* The most stack that a call takes, in the selected profile. Your generator and your interrupts add their own. The
 * first is for any function but the self-test, which also keeps a whole exchange there. */
{calls}#define $_SELF_TEST_STACK_BYTES ($_STACK_BYTES + {exchange})
"""
_WORKSPACE = """\
/* The most that a call borrows under KF_USER_WORKSPACE, in the selected profile, and then the most stack that it takes.
 * Your generator, hooks and interrupts add their own. The first of each is for any function without one of its own. */
#define $_WORKSPACE_BYTES KF_WORKSPACE_OF({speed}, {small}, {vectors})
#define $_SELF_TEST_WORKSPACE_BYTES ($_WORKSPACE_BYTES + {exchange})
STACKS
#define $_SELF_TEST_STACK_BYTES (KERNELS + KF_ON_STACK($_SELF_TEST_WORKSPACE_BYTES))
{seed}"""
_SEED_MEMORY = """
/* The same for `decaps_from_seed`, which holds the whole key for a moment. */
#define $_SEED_WORKSPACE_BYTES ($_WORKSPACE_BYTES + {key})
#define $_SEED_STACK_BYTES (KERNELS + KF_ON_STACK($_SEED_WORKSPACE_BYTES))
"""
_OVERLAP_REFUSED = """Buffers that overlap give the right
 * result or KF_ERROR_OVERLAP. A key or a seed that was erased or never written is refused."""
_EXCHANGE = """
/* For a key that serves once, as a TLS client's does: the bytes of `keypair` and then `decaps`, in less time.
 * The state is secret. `finish` erases it whatever the result, and gives KF_ERROR_SECRET_KEY for an erased one.
 * To abandon an exchange, erase its state with kf_wipe(). */
typedef struct {{
#ifdef KF_SMALL
    uint32_t opaque[{1}];
#else
    uint32_t opaque[{0}];
#endif
}} @_exchange;

@_exchange_start;
@_exchange_finish;

/* The public key of a stored secret key. */
@_pk_from_sk;
"""
_IMPLICIT = "An invalid ciphertext gives KF_OK and a secret that its sender cannot know."
_EXPLICIT = "An invalid ciphertext gives KF_ERROR_CIPHERTEXT."
_SMALL_ORDER = """A point of small order gives KF_ERROR_CIPHERTEXT, or in `encaps` KF_ERROR_PUBLIC_KEY.
 * Any other invalid ciphertext gives KF_OK and a secret that differs from the sender's."""

_X_WING = f"""
/* `decaps` derives its keys from `sk` each time. A device that decapsulates often can keep them instead, and gets the
 * same bytes. An expanded key is secret and is trusted: keep it in RAM, store or send only `sk`, and erase it with
 * kf_wipe(). */
#define $_EXPANDED_SK_BYTES {X_WING_EXPANDED_BYTES}
@_expand_sk;
@_decaps_expanded;
"""

_SEEDS = """
/* A device can store the seed {0} in place of its keys. The seed is as secret as the key,
 * and must have come from a cryptographic generator. */
#define $_SEED_BYTES {1}
@_keypair_from_seed;
@_decaps_from_seed;
"""

_FIPS_203 = """
/* The input checks of FIPS 203, 7.2 and 7.3. The second also checks that the secret vector belongs to the public key.
 * `encaps` always makes the first; `decaps` refuses a blank key and otherwise trusts it. */
@_check_pk;
@_check_sk;
"""

_KEY_FILES = """
/* Key files (RFC 9935), in DER: kf_pem_to_der() and kf_der_to_pem() convert. A public key is a SubjectPublicKeyInfo,
 * and a secret key is PKCS #8 with the seed, the expanded key or both. Reading makes every check that the form allows,
 * and gives an error of key_files.h, KF_ERROR_PUBLIC_KEY or KF_ERROR_SECRET_KEY. */
@_pk_from_der;
@_sk_from_der;

#define $_PK_DER_BYTES ($_PK_BYTES + 22)
#define $_SEED_DER_BYTES 86

/* The longest form that can be read. */
#define $_MAX_DER_BYTES ($_SK_BYTES + $_PK_BYTES + 256)

@_pk_to_der;
@_seed_to_der;
"""

_PREPARED = """
/* A key that is checked and expanded once, to be used many times. It holds no pointer, so it may be copied or
 * kept in flash, and any build of the library can use it. Erase a secret one with kf_wipe(). */
typedef struct {{
    uint32_t opaque[{0}];
}} @_prepared_pk;

typedef struct {{
    uint32_t opaque[{1}];
}} @_prepared_sk;

@_prepare_pk;
@_prepare_sk;

/* These check every byte of a stored key, at about the cost of preparing it. A key of format 1, which earlier versions
 * wrote, holds too little for that: if nothing else is wrong with it, it gives KF_ERROR_OLD_FORMAT. */
@_check_prepared_pk;
@_check_prepared_sk;

/* These give the same bytes as `encaps` and `decaps`. They refuse a key that was not stored to its end. */
@_encaps_prepared;
@_decaps_prepared;
"""

_MASKED = """
/* First-order masking, for the Cortex-M4 and M33, which `export --masked` adds. docs/masking.md says what it does and
 * does not stop. The key is in shares, which every use refreshes, so it must lie in RAM and serve one call at a time.
 * It holds no pointer; erase it with kf_wipe(). The shared secret is the XOR of the two halves of ss_shares. */
typedef struct {{
    uint32_t opaque[{words}];
}} @_masked_sk;

#define $_MASKED_WORKSPACE_BYTES ($_WORKSPACE_BYTES + {more})
#define $_MASKED_STACK_BYTES (KF_STACK_OF({depth}, {depth}) + KF_ON_STACK($_MASKED_WORKSPACE_BYTES))

@_keypair_masked;
@_encaps_masked;
@_decaps_masked;

/* Splits a plain key, which it reads whole: call it out of a probe's reach. It makes the checks of `check_sk`, but for
 * that of the secret vector. */
@_mask_sk;
"""

_HEADER = """\
/* {name}, claimed for NIST category {category}. Status: {status}.
{note}
 *
 * Generated from the catalogue by `make generate`. */
#ifndef {guard}
#define {guard}

{includes}
{sizes}
{stack}
#ifdef __cplusplus
extern "C" {{
#endif

{declarations}
#ifdef __cplusplus
}}
#endif

#endif
"""


def _workspace(scheme: Scheme) -> str:
    """Bounds on the rooms of lib/kem/ml_kem/workspace.h and lib/kem/hybrid/halves.h, which assert them."""
    k, more = scheme.sizes.pk // 384, (_HYBRID_BYTES if scheme.family == "hybrid" else 0)
    if scheme.name == "x-wing":
        more += X_WING_EXPANDED_BYTES
    speed, small = _FIXED_BYTES + 1024 * k + 32 + more, _FIXED_BYTES + 384 * k + 32 + more
    polynomials = {2: 7.5, 3: 13, 4: 13}[k]  # the vector, the rows that wait, and room for noise
    vectors = _FIXED_BYTES + _FOUR_WAYS_BYTES + int(512 * polynomials) + more
    seed = (
        "" if scheme.name == "x-wing" else _SEED_MEMORY.format(key=X_WING_EXPANDED_BYTES if more else scheme.sizes.sk)
    )
    return _WORKSPACE.format(
        speed=speed, small=small, vectors=vectors, seed=seed, exchange=sum(scheme.sizes) + 2 * scheme.sizes.ss + 8
    )


def _stack(scheme: Scheme) -> str:
    recorded = (stacks.recorded()[scheme.name, profile] for profile in Profile)
    speed, small = ((max(depths), *depths[: len(OPERATIONS)]) for depths in recorded)
    names = ["", *(f"{operation.upper()}_" for operation in OPERATIONS)]
    values = [f"KF_STACK_OF({a}, {b})" for a, b in zip(speed, small, strict=True)]
    if not scheme.exchange_words:
        calls = "".join(
            f"#define $_{name}STACK_BYTES ({value} + KF_VECTOR_FRAME_BYTES)\n"
            for name, value in zip(names, values, strict=True)
        )
        return _STACK.format(calls=calls, exchange=sum(scheme.sizes) + 2 * scheme.sizes.ss + 160)
    less = ["", "", f" - {X_WING_EXPANDED_BYTES}" if scheme.name == "x-wing" else "", ""]
    calls = "".join(
        f"#define $_{name}STACK_BYTES ({value} + KF_ON_STACK($_WORKSPACE_BYTES{spared}))\n"
        for name, value, spared in zip(names, values, less, strict=True)
    )
    return _workspace(scheme).replace("STACKS\n", calls).replace("KERNELS", values[0])


def _header(scheme: Scheme) -> str:
    prefix = f"kf_{scheme.identifier}"
    rejection = _EXPLICIT if scheme.explicit_rejection else _SMALL_ORDER if scheme.rejects_small_order else _IMPLICIT
    overlap = _OVERLAP_REFUSED if scheme.exchange_words else "Buffers must not overlap."
    declarations, includes = _OPERATIONS.format(rejection=rejection, overlap=overlap), ["kem.h"]
    if scheme.exchange_words:
        declarations += _EXCHANGE.format(*scheme.exchange_words)
    if scheme.family == "hybrid":
        includes += ["ml_kem_768.h", "x25519.h"]
    if "expand_sk" in scheme.extras:
        declarations += _X_WING
    if "keypair_from_seed" in scheme.extras:
        seed = ("d || z || scalar", 96) if scheme.family == "hybrid" else ("d || z (FIPS 203, algorithm 16)", 64)
        declarations += _SEEDS.format(*seed)
    if "check_pk" in scheme.extras:
        declarations += _FIPS_203
    if "pk_from_der" in scheme.extras:
        declarations += _KEY_FILES
        includes.append("key_files.h")
    if scheme.prepared_words:
        declarations += _PREPARED.format(*scheme.prepared_words)
    if scheme.masked_source:
        k = scheme.sizes.pk // 384
        depth = max(256 + max(stacks.recorded()[scheme.name, Profile.SPEED]), 768)  # KF_MASKED_STACK
        declarations += _MASKED.format(words=scheme.masked_bytes // 4, more=_MASKED_BYTES + 512 * k, depth=depth)
    declarations = re.sub(r"^@_(\w+);$", lambda found: f"{prototype(found[1])};", declarations, flags=re.MULTILINE)
    if not scheme.exchange_words:  # lib/kem/entry.inc defines these with plain pointers
        declarations = re.sub(r"(\w+)\[\$\w+\]", r"*\1", declarations)
    declarations = declarations.replace("@", prefix).replace("$", prefix.upper())
    stack = _stack(scheme).replace("$", prefix.upper())
    return _HEADER.format(
        name=scheme.name,
        category=scheme.category,
        status=scheme.status,
        note=textwrap.fill(scheme.note, 120, initial_indent=" * ", subsequent_indent=" * "),
        includes="".join(f'#include "{name}"\n' for name in sorted(includes)),
        guard=f"KEMFORGE_{scheme.identifier.upper()}_H",
        sizes="".join(f"#define {prefix.upper()}_{k.upper()}_BYTES {n}\n" for k, n in scheme.sizes._asdict().items()),
        stack="\n".join(map(wrapped, stack.split("\n"))),
        declarations="\n".join(map(wrapped, declarations.split("\n"))),
    )


def files() -> dict[str, str]:
    return {f"lib/include/{scheme.header}": _header(scheme) for scheme in SCHEMES}
