"""With KF_USER_KECCAK, the user's permutation does all the permuting."""

from pathlib import Path

import pytest
from support import host, machine
from support.cases import case, one_of_each_family

from kemforge.catalogue import OPERATIONS, find_scheme
from kemforge.errors import RequestError
from kemforge.measure.kem import Kem
from kemforge.measure.scheme import check_known_answer

PERMUTATION, FLAGS = Path(__file__).with_name("user_keccak.c"), ["-DKF_USER_KECCAK"]
ML_KEM = find_scheme("ml-kem-512")


def _entries(scheme):
    return [scheme.symbol(operation) for operation in OPERATIONS]


@pytest.mark.parametrize(
    ("scheme", "core", "profile"),
    [
        case(scheme, core, profile, long=scheme != ML_KEM)
        for scheme in one_of_each_family()
        if scheme.family not in ("ntruencrypt", "ntruprime", "frodo")  # two use SHA-512, and one would take minutes
        for core, profile in (("cortex-m4", "speed"), ("cortex-m0", "small"))
    ],
)
def test_known_answer_through_the_users_permutation(scheme, core, profile):
    built = machine([scheme.source, PERMUTATION], _entries(scheme), core, profile, flags=FLAGS)
    exchange = check_known_answer(Kem.of(scheme, built), scheme)
    assert exchange.encaps.profile["kf_user_keccak_f1600"] > 0


@pytest.mark.parametrize("scheme", [case(ML_KEM), case(find_scheme("frodokem-640-shake"), long=True)])
def test_known_answer_through_it_on_the_host(scheme):
    built = host([scheme.source, PERMUTATION], flags=FLAGS)
    check_known_answer(Kem.of(scheme, built), scheme)


def test_forgetting_the_permutation_fails_to_link():
    with pytest.raises(RequestError, match="kf_user_keccak_f1600"):
        machine([ML_KEM.source], _entries(ML_KEM), flags=FLAGS)
