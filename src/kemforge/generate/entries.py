"""The entry points of ML-KEM's sets and the hybrids, written out so that each public name can be found in the source.

Every one has the same shape: refuse overlapping buffers, find room, call the shared code, and erase what it used.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

from kemforge.catalogue import Scheme, find_scheme
from kemforge.generate._c import wrapped

# In these templates @ stands for the prefix of the set's functions, and $ for that of its macros.
_BYTES = {name: f"$_{name.upper()}_BYTES" for name in ("pk", "sk", "ct", "ss", "seed")}
_BYTES["expanded"] = "$_EXPANDED_SK_BYTES"


@dataclass(frozen=True)
class _Buffer:
    name: str
    declaration: str
    size: str | None  # None if it is no buffer
    written: bool = False


def _in(name: str, size: str = "") -> _Buffer:
    size = size or _BYTES[name]
    return _Buffer(name, f"const uint8_t {name}[{size}]", size)


def _out(name: str, size: str = "") -> _Buffer:
    size = size or _BYTES[name]
    return _Buffer(name, f"uint8_t {name}[{size}]", size, written=True)


def _struct(name: str, kind: str, written: bool = False) -> _Buffer:
    return _Buffer(name, f"{'' if written else 'const '}@_{kind} *{name}", f"sizeof *{name}", written)


_RNG = _Buffer("rng", "const kf_rng *rng", None)
_SHARES = _out("ss_shares", "2 * $_SS_BYTES")
_FILE = _Buffer("der", "const uint8_t *der", "length"), _Buffer("length", "size_t length", None)
_PARAMETERS = {
    "keypair": (_out("pk"), _out("sk"), _RNG),
    "encaps": (_out("ct"), _out("ss"), _in("pk"), _RNG),
    "decaps": (_out("ss"), _in("ct"), _in("sk")),
    "exchange_start": (_out("pk"), _struct("state", "exchange", True), _RNG),
    "exchange_finish": (_out("ss"), _in("ct"), _Buffer("state", "@_exchange *state", "sizeof *state")),
    "keypair_from_seed": (_out("pk"), _out("sk"), _in("seed")),
    "decaps_from_seed": (_out("ss"), _in("ct"), _in("seed")),
    "pk_from_sk": (_out("pk"), _in("sk")),
    "check_pk": (_in("pk"),),
    "check_sk": (_in("sk"),),
    "pk_from_der": (_out("pk"), *_FILE),
    "sk_from_der": (_out("sk"), *_FILE),
    "pk_to_der": (_out("der", "$_PK_DER_BYTES"), _in("pk")),
    "seed_to_der": (_out("der", "$_SEED_DER_BYTES"), _in("seed")),
    "prepare_pk": (_struct("out", "prepared_pk", True), _in("pk")),
    "prepare_sk": (_struct("out", "prepared_sk", True), _in("sk")),
    "check_prepared_pk": (_struct("pk", "prepared_pk"),),
    "check_prepared_sk": (_struct("sk", "prepared_sk"),),
    "encaps_prepared": (_out("ct"), _out("ss"), _struct("pk", "prepared_pk"), _RNG),
    "decaps_prepared": (_out("ss"), _in("ct"), _struct("sk", "prepared_sk")),
    "keypair_masked": (_out("pk"), _struct("sk", "masked_sk", True), _RNG),
    "mask_sk": (_struct("out", "masked_sk", True), _in("sk"), _RNG),
    "encaps_masked": (_out("ct"), _SHARES, _in("pk"), _RNG),
    "decaps_masked": (_SHARES, _in("ct"), _Buffer("sk", "@_masked_sk *sk", "sizeof *sk"), _RNG),
    "expand_sk": (_out("expanded"), _in("sk")),
    "decaps_expanded": (_out("ss"), _in("ct"), _in("expanded")),
}


def prototype(operation: str) -> str:
    return f"int @_{operation}({', '.join(each.declaration for each in _PARAMETERS[operation])})"


@dataclass(frozen=True)
class _Entry:
    operation: str
    call: str
    room: str | None = "@_room"  # None if it needs none
    leave: str = "leave"

    def _refusal(self) -> str:
        """Decapsulation writes its secret last, so there any overlap gives the right result."""
        buffers = [each for each in _PARAMETERS[self.operation] if each.size]
        pairs = [(a, b) for a, b in combinations(buffers, 2) if a.written or b.written]
        tests = [f"kf_overlap({a.name}, {a.size}, {b.name}, {b.size})" for a, b in pairs]
        if self.operation == "exchange_finish":
            erasing = "        kf_wipe(state, sizeof *state);\n        return KF_ERROR_OVERLAP;\n"
            return f"    if ({tests[1]}) {{\n{erasing}    }}\n"
        if self.operation == "decaps_masked":  # it also writes to its key
            tests = [tests[1], "kf_overlap(ct, $_CT_BYTES, sk, sizeof *sk)"]
        elif not tests or self.operation.startswith("decaps"):
            return ""
        return "    if (" + " ||\n        ".join(tests) + ")\n        return KF_ERROR_OVERLAP;\n"

    def text(self) -> str:
        call = f"\n        room ? {self.call} : KF_ERROR_WORKSPACE" if self.room else f" {self.call}"
        lines = [f"KF_BORROW({self.room}, room);"] if self.room else []
        lines.append(f"const int status ={call};")
        lines += [f"kf_zero_on_error(status, {b.name}, {b.size});" for b in _PARAMETERS[self.operation] if b.written]
        if self.operation == "exchange_finish":
            lines.append("kf_wipe(state, sizeof *state);")
        if self.operation == "seed_to_der":
            lines.append("scrub_to_leave();")
        lines.append(f"return {self.leave}(room, sizeof *room, status);" if self.room else "return status;")
        body = "".join(f"    {line}\n" for line in lines)
        return f"\nKF_ENTRY {prototype(self.operation)}\n{{\n{self._refusal()}{body}}}\n"


_ML_KEM = (
    _Entry("keypair", "kf_ml_kem_keygen(@_open(room), pk, sk, rng, NULL)", leave="leave_basic"),
    _Entry("encaps", "kf_ml_kem_encaps(@_open(room), ct, ss, pk, rng)", leave="leave_basic"),
    _Entry("decaps", "kf_ml_kem_decaps(@_open(room), ss, ct, sk, NULL)", leave="leave_basic"),
    _Entry("exchange_start", "kf_ml_kem_exchange_start(@_open(room), pk, state->opaque, rng)"),
    _Entry("exchange_finish", "kf_ml_kem_exchange_finish(@_open(room), ss, ct, state->opaque)"),
    _Entry("keypair_from_seed", "kf_ml_kem_keygen_internal(@_open(room), pk, sk, seed, NULL)"),
    _Entry("decaps_from_seed", "kf_ml_kem_decaps_from_seed(@_open(&room->work), ss, ct, seed, room->sk)", "key_room"),
    _Entry("pk_from_sk", "kf_ml_kem_ek_from_dk(@_open(room), pk, sk)"),
    _Entry("check_pk", "kf_ml_kem_check_ek(K, pk)", None),
    _Entry("check_sk", "kf_ml_kem_check_dk(@_open(room), sk)"),
    _Entry("pk_from_der", "kf_ml_kem_ek_from_der(K, pk, der, length)", None),
    _Entry("sk_from_der", "kf_ml_kem_dk_from_der(@_open(room), sk, der, length)"),
    _Entry("pk_to_der", "kf_ml_kem_ek_to_der(K, der, pk)", None),
    _Entry("seed_to_der", "kf_ml_kem_seed_to_der(K, der, seed)", None),
    _Entry("prepare_pk", "kf_ml_kem_prepare_ek(@_open(room), out->opaque, pk)"),
    _Entry("prepare_sk", "kf_ml_kem_prepare_dk(@_open(room), out->opaque, sk)"),
    _Entry("check_prepared_pk", "kf_ml_kem_check_prepared_ek(@_open(room), pk->opaque)"),
    _Entry("check_prepared_sk", "kf_ml_kem_check_prepared_dk(@_open(room), sk->opaque)"),
    _Entry("encaps_prepared", "kf_ml_kem_encaps_prepared(@_open(room), ct, ss, pk->opaque, rng)"),
    _Entry("decaps_prepared", "kf_ml_kem_decaps_prepared(@_open(room), ss, ct, sk->opaque)"),
)
_MASKED = (
    _Entry("keypair_masked", "kf_masked_keygen(open(room), pk, sk->opaque, rng)", "masked_room"),
    _Entry("mask_sk", "kf_masked_import(open(room), out->opaque, sk, rng)", "masked_room"),
    _Entry("encaps_masked", "kf_masked_encaps(open(room), ct, ss_shares, pk, rng)", "masked_room"),
    _Entry("decaps_masked", "kf_masked_decaps(open(room), ss_shares, ct, sk->opaque, rng)", "masked_room"),
)
_ROOM, _KEY_ROOM = "kf_hybrid_room", "kf_hybrid_key_room"
_TLS = (
    _Entry("keypair", "kf_tls_hybrid_keygen(room, pk, sk, rng)", _ROOM),
    _Entry("encaps", "kf_tls_hybrid_encaps(room, ct, ss, pk, rng)", _ROOM),
    _Entry("decaps", "kf_tls_hybrid_decaps(room, ss, ct, sk)", _ROOM),
    _Entry("exchange_start", "kf_tls_hybrid_exchange_start(room, pk, state, rng)", _ROOM),
    _Entry("exchange_finish", "kf_tls_hybrid_exchange_finish(room, ss, ct, state)", _ROOM),
    _Entry("keypair_from_seed", "kf_tls_hybrid_keygen_from_seed(room, pk, sk, seed)", _ROOM),
    _Entry("decaps_from_seed", "kf_tls_hybrid_decaps_from_seed(room, ss, ct, seed)", _KEY_ROOM),
    _Entry("pk_from_sk", "kf_tls_hybrid_pk_from_sk(room, pk, sk)", _ROOM),
)
_X_WING = (
    _Entry("keypair", "kf_xwing_keygen(room, pk, sk, rng)", _KEY_ROOM),
    _Entry("encaps", "kf_xwing_encaps(room, ct, ss, pk, rng)", _ROOM),
    _Entry("decaps", "kf_xwing_decaps(room, ss, ct, sk)", _KEY_ROOM),
    _Entry("exchange_start", "kf_xwing_exchange_start(room, pk, state, rng)", _ROOM),
    _Entry("exchange_finish", "kf_xwing_exchange_finish(room, ss, ct, state)", _ROOM),
    _Entry("pk_from_sk", "kf_xwing_pk_from_sk(room, pk, sk)", _KEY_ROOM),
    _Entry("expand_sk", "kf_xwing_expand(room, expanded, sk)", _ROOM),
    _Entry("decaps_expanded", "kf_xwing_decaps_expanded(room, ss, ct, expanded)", _ROOM),
)

_NOTICE = "Generated by `make generate`."
_ML_KEM_HEADER = """\
/* {name}, for the schemes that are built on it. {notice} */
#ifndef $_ROOM_H
#define $_ROOM_H

#include <{header}>
#include "workspace.h"

typedef KF_ML_KEM_ROOM({k}) @_room;

/* Makes a workspace for this set, in a room that may hold anything. */
kf_ml_kem_workspace *@_open(@_room *room);

#endif
"""
_ML_KEM_START = """\
/* {name}: its parameters (FIPS 203, table 2), and its entry points into fips203.c.
 * {notice} */
#include "{identifier}.h"
#include "../../common/room.h"
#include "der_keys.h"
#include "exchange.h"
#include "prepared.h"
#include "sampling.h"

#define K {k}

KF_NOINLINE kf_ml_kem_workspace *@_open(@_room *room)
{{
    kf_ml_kem_workspace *const w = &room->workspace;
    w->k = K, w->eta1 = {eta1}, w->du = {du}, w->dv = {dv};
    w->sample_cbd_eta1 = kf_ml_kem_sample_cbd{eta1};
    w->compress_du = kf_mod3329_compress{du}, w->decompress_du = kf_mod3329_decompress{du};
    w->compress_dv = kf_mod3329_compress{dv}, w->subtract_dv = kf_mod3329_subtract{dv};
#ifndef KF_SMALL
    w->multiply_k = kf_mod3329_row{k};
#endif
    w->vector = room->vector, w->row = (kf_coefficient *)room->row;
    kf_ml_kem_start_sampling(w);
    return w;
}}

typedef struct {{
    @_room work;
    uint8_t sk[$_SK_BYTES];
}} key_room;

KF_STATIC_ASSERT(room_fits, sizeof(@_room) <= $_WORKSPACE_BYTES);
KF_STATIC_ASSERT(exchange_fits, sizeof(@_exchange) == 4 * KF_EXCHANGE_WORDS(K));
KF_STATIC_ASSERT(prepared_pk_fits, sizeof(@_prepared_pk) == 4 * KF_PREPARED_EK_WORDS(K));
KF_STATIC_ASSERT(prepared_sk_fits, sizeof(@_prepared_sk) == 4 * KF_PREPARED_DK_WORDS(K));

#define OTHERS_STACK KF_ML_KEM_STACK
#define KEYPAIR_STACK KF_ML_KEM_BASIC_STACK
KF_DEFINE_LEAVE(leave_basic, KEYPAIR_STACK)
"""
_MASKED_START = """\
/* {name}: its entry points into masked_kem.c. {notice} */
#include "../../common/room.h"
#include "../ml_kem/{identifier}.h"
#include "masked_kem.h"

typedef struct {{
    @_room plain;
    kf_masked_workspace workspace;
    kf_ntt_element vector[{k}];
}} masked_room;

static KF_NOINLINE kf_masked_workspace *open(masked_room *room)
{{
    return kf_masked_open(&room->workspace, @_open(&room->plain), room->vector, kf_masked_noise{eta1});
}}

KF_STATIC_ASSERT(room_fits, sizeof(masked_room) <= $_MASKED_WORKSPACE_BYTES);
KF_STATIC_ASSERT(key_fits, sizeof(@_masked_sk) == 4 * KF_MASKED_WORDS({k}));
KF_DEFINE_LEAVE(leave, KF_MASKED_STACK)
"""
_HYBRID_START = """\
/* {name}: its entry points into {unit}.c. {notice} */
#include <{header}>
#include "../../common/room.h"
#include "{unit}.h"

KF_STATIC_ASSERT(room_fits, sizeof({room}) <= $_WORKSPACE_BYTES);

#define OTHERS_STACK KF_HYBRID_STACK
#define KEYPAIR_STACK OTHERS_STACK
"""
_LEAVE = """\
#define ENCAPS_STACK KEYPAIR_STACK
#define DECAPS_STACK KEYPAIR_STACK
KF_DEFINE_LEAVE(leave, OTHERS_STACK)
"""
_SELF_TEST = """
#define ENTRY(operation) @_##operation
#define BYTES(object) $_##object##_BYTES
#define SELF_TEST_ANSWER {answer:#010x}u
#define SELF_TEST_ROOM {room}
#define TEST_KEYPAIR(pk, sk, rng) {0}
#define TEST_ENCAPS(ct, ss, pk, rng) {1}
#define TEST_DECAPS(ss, ct, sk) {2}
#include "../self_test.inc"
"""


def _named(scheme: Scheme, text: str) -> str:
    prefix = f"kf_{scheme.identifier}"
    return text.replace("@", prefix).replace("$", prefix.upper())


def _source(scheme: Scheme, start: str, entries: tuple[_Entry, ...], answer: int) -> dict[str, str]:
    room = entries[0].room
    calls = (e.call.replace("(room", "(&t->room" if e.room == room else "(&t->room.work") for e in entries[:3])
    text = start + _LEAVE + "".join(e.text() for e in entries) + _SELF_TEST.format(*calls, answer=answer, room=room)
    return {f"lib/{scheme.source}": _finished(scheme, text)}


def _finished(scheme: Scheme, text: str) -> str:
    text = "\n".join(map(wrapped, _named(scheme, text).split("\n")))
    return text.replace("\n#include", "\n/* clang-format off */\n#include", 1)


def _ml_kem(k: int, eta1: int, du: int, dv: int, answer: int) -> dict[str, str]:
    scheme = find_scheme(f"ml-kem-{256 * k}")
    names = {"name": scheme.name.upper(), "notice": _NOTICE, "identifier": scheme.identifier, "header": scheme.header}
    start = _ML_KEM_START.format(k=k, eta1=eta1, du=du, dv=dv, **names)
    header = _named(scheme, _ML_KEM_HEADER.format(k=k, **names))
    masked = _MASKED_START.format(k=k, eta1=eta1, **names) + "".join(entry.text() for entry in _MASKED)
    more = {
        f"lib/{scheme.source.removesuffix('.c')}.h": header,
        f"lib/{scheme.masked_source}": _finished(scheme, masked),
    }
    return _source(scheme, start, _ML_KEM, answer) | more


def _hybrid(name: str, unit: str, entries: tuple[_Entry, ...], answer: int) -> dict[str, str]:
    scheme = find_scheme(name)
    start = _HYBRID_START.format(name=name, unit=unit, notice=_NOTICE, header=scheme.header, room=entries[0].room)
    return _source(scheme, start, entries, answer)


def files() -> dict[str, str]:
    return (
        _ml_kem(k=2, eta1=3, du=10, dv=4, answer=0x37CE7D5A)
        | _ml_kem(k=3, eta1=2, du=10, dv=4, answer=0x74110210)
        | _ml_kem(k=4, eta1=2, du=11, dv=5, answer=0x2754C239)
        | _hybrid("x25519-ml-kem-768", "tls_hybrid", _TLS, answer=0x9D841335)
        | _hybrid("x-wing", "xwing", _X_WING, answer=0x58DA9A96)
    )
