"""The C driver as Cortex-M firmware: against the RTL, and against devices that are absent, stuck or wrong."""

from fractions import Fraction
from io import BytesIO
from itertools import chain, repeat
from random import Random

import pytest
from models import MODELS
from support import need, toolchain
from support.hardware import EVERY_DESIGN, encapsulate, flipped, make_keys

from kemforge.hardware.board import Board
from kemforge.hardware.families import DESIGNS
from kemforge.hardware.model import Model
from kemforge.hardware.protocol import ReplyStatus, frame
from kemforge.sim import Out, Rng

RNG, PUBLIC_KEY, SECRET_KEY, DEVICE, WRONG_DEVICE, NO_KEY, UNSUPPORTED = -1, -2, -3, -16, -17, -18, -19
STATUS, DATA, LAST, RESET = 0, 4, 8, 12
SOUND, FAULT = 0x6B << 24, 1 << 16
DESIGN = DESIGNS["ml-kem-768"]


class Exchange:
    def __init__(self, design):
        self.kem, random = MODELS[design.name], Random(5).randbytes
        self.seed, self.pk, self.sk = make_keys(self.kem, random)
        self.coins, self.ct, self.ss = encapsulate(self.kem, self.pk, random)

    def keypair(self, board, seed, rng=0, offset=0):
        return board.call("keypair", Out(len(self.pk)), seed, rng, offset=offset).run

    def encaps(self, board, pk, rng=None, offset=0):
        rng = Rng(BytesIO(self.coins).read) if rng is None else rng
        return board.call("encaps", Out(len(self.ct)), Out(len(self.ss)), pk, rng, offset=offset).run

    def decaps(self, board, sk, ct=None, offset=0):
        return board.call("decaps", Out(len(self.ss)), ct or self.ct, sk, offset=offset).run


@pytest.fixture(scope="module")
def case():
    return Exchange(DESIGN)


@pytest.fixture
def model():
    need("verilator", "g++")
    with Model(DESIGN) as opened:
        yield opened


def failed(run, status):
    return run.status == status and not any(b"".join(run.outputs))


class Scripted:
    """A bridge that always shows one status, takes every write, and replies with the given bytes."""

    def __init__(self, status, reply=b""):
        self.now, self.resets, self._status = 0, 0, status
        self._halves = chain((int.from_bytes(reply[i : i + 4], "little") for i in range(0, len(reply), 4)), repeat(0))

    def run_until(self, cycle):
        self.now = max(self.now, cycle)

    def read(self, offset):
        return self._status if offset == STATUS else next(self._halves)

    def write(self, offset, _):
        self.resets += offset == RESET


@pytest.mark.parametrize(
    ("name", "core", "cc", "offset"),
    [
        ("ml-kem-768", "cortex-m0plus", "gcc", 1),
        ("r5nd-1cca-0d", "cortex-m3", "clang", 2),
        ("ntruhps2048677", "cortex-m4", "gcc", 3),
    ],
)
def test_odd_lengths_at_odd_addresses_leave_no_secret_behind(name, core, cc, offset):
    need("verilator", "g++")
    design, case = DESIGNS[name], Exchange(DESIGNS[name])
    with Model(design) as model:
        board = Board(design, model, toolchain(core, cc))
        assert board.call("open").run.status == 0
        sealed, opened = case.encaps(board, case.pk, offset=offset), case.decaps(board, case.sk, offset=offset)
    assert (sealed.status, *sealed.outputs) == (0, case.ct, case.ss)
    assert (opened.status, *opened.outputs) == (0, case.ss)
    secrets = case.coins + case.ss + case.sk[-32:]
    for run in sealed, opened:
        assert not [i for i in range(0, len(secrets) - 3, 4) if secrets[i : i + 4] in run.dead_stack]


def test_an_invalid_ciphertext_takes_the_same_path_and_time(model, case):
    board, bad = Board(DESIGN, model, toolchain()), bytes(len(case.ct))
    case.decaps(board, case.sk)
    model.rest()
    valid = case.decaps(board, 0)
    model.rest()
    invalid = case.decaps(board, 0, bad)
    assert invalid.outputs[0] == case.kem.decaps(case.sk, bad)
    assert (valid.status, valid.cycles, valid.trace) == (invalid.status, invalid.cycles, invalid.trace)


def test_the_accelerator_never_runs_for_free(model, case):
    cycles = {}
    for ratio in Fraction(1, 2), Fraction(1), Fraction(3):
        model.rest()
        board, before = Board(DESIGN, model, toolchain(), ratio), model.now
        cycles[ratio] = case.decaps(board, case.sk).cycles
        assert model.now - before == int(cycles[ratio] * ratio)
    assert list(cycles.values()) == sorted(cycles.values(), reverse=True)


def test_keys_are_checked_kept_and_zeroized(model, case):
    board = Board(DESIGN, model, toolchain())
    assert failed(case.encaps(board, 0), NO_KEY)
    assert failed(case.encaps(board, case.pk, Rng(lambda _: None)), RNG)
    assert failed(case.encaps(board, 0, rng=0), RNG)
    assert tuple(case.encaps(board, 0).outputs) == (case.ct, case.ss)
    assert failed(case.decaps(board, 0), NO_KEY)
    assert case.encaps(board, b"\xff\xff" + case.pk[2:]).status == PUBLIC_KEY
    assert case.decaps(board, flipped(case.sk, -8 * 40)).status == SECRET_KEY
    assert case.decaps(board, case.sk).status == 0
    assert board.call("zeroize").run.status == 0
    assert failed(case.decaps(board, 0), NO_KEY)


def test_the_device_makes_a_key_and_keeps_it(model, case):
    board = Board(DESIGN, model, toolchain())
    for seed, rng in (case.seed, 0), (0, Rng(lambda length: case.seed[:length])):
        assert board.call("open").run.status == 0
        made = case.keypair(board, seed, rng, offset=1)
        assert (made.status, *made.outputs) == (0, case.pk)
        assert not [i for i in range(0, 64, 4) if case.seed[i : i + 4] in made.dead_stack]
        assert failed(case.keypair(board, 0, Rng(lambda _: None)), RNG)
        assert board.call("test_keypair", Rng(Random(1).randbytes)).run.status == 0
        assert tuple(case.encaps(board, 0).outputs) == (case.ct, case.ss)
        assert case.decaps(board, 0).outputs[0] == case.ss


def test_a_key_pair_that_fails_its_test_is_erased(case):
    sealed, erased = frame(ReplyStatus.OK, DESIGN.set_id, case.ct, case.ss), frame(ReplyStatus.OK, DESIGN.set_id)
    for last, status in (erased, SECRET_KEY), (b"", DEVICE):  # the second shows that it asks for a zeroize
        device = Scripted(SOUND | 0x2020, sealed + frame(ReplyStatus.OK, DESIGN.set_id, flipped(case.ss, -1)) + last)
        assert Board(DESIGN, device, toolchain()).call("test_keypair", Rng(Random(1).randbytes)).run.status == status


@pytest.mark.parametrize("design", EVERY_DESIGN)
@pytest.mark.parametrize("fill", [b"\0", b"\xff"])
def test_blank_keys_seeds_and_generators_never_reach_the_device(design, fill):
    case, (middle, tail, _) = Exchange(design), design.key_parts

    def board():  # it answers one request, so a key that is taken leads to KF_ERROR_DEVICE
        return Board(design, Scripted(SOUND | 0x2020, frame(ReplyStatus.OK, design.set_id)), toolchain())

    def blanked(data, start, stop):
        return data[:start] + fill * (stop - start) + data[stop:]

    assert case.encaps(board(), fill * len(case.pk)).status == PUBLIC_KEY
    assert failed(case.encaps(board(), 0, Rng(lambda length: fill * length)), RNG)
    assert case.decaps(board(), case.sk).status == DEVICE
    for start, stop in {(0, len(case.sk)), (0, middle), (middle, tail), (tail, len(case.sk))} - {(0, 0)}:
        assert case.decaps(board(), blanked(case.sk, start, stop)).status == SECRET_KEY
    for start in 0, 32:
        assert failed(case.keypair(board(), blanked(Random(2).randbytes(64), start, start + 32)), RNG)


def test_a_device_that_makes_no_keys_says_so_and_keeps_its_key(case):
    need("verilator", "g++")
    design = DESIGNS["lightsaber"]
    with Model(design) as model:
        board, saber = Board(design, model, toolchain()), Exchange(design)
        saber.decaps(board, saber.sk)
        assert failed(saber.keypair(board, case.seed), UNSUPPORTED)
        assert saber.decaps(board, 0).outputs[0] == saber.ss


def test_a_device_of_another_set_is_noticed(model):
    other = DESIGNS["lightsaber"]
    board = Board(other, model, toolchain())
    assert board.call("open").run.status == WRONG_DEVICE
    assert failed(Exchange(other).decaps(board, 0), WRONG_DEVICE)


def test_a_timeout_resets_the_device_so_that_it_works_again(model, case):
    assert Board(DESIGN, model, toolchain()).call("open").run.status == 0
    patient, hasty = Board(DESIGN, model, toolchain()), Board(DESIGN, model, toolchain(), patience=3)
    case.decaps(patient, case.sk)
    assert failed(case.decaps(hasty, 0), DEVICE)
    assert failed(case.decaps(patient, 0), NO_KEY)
    assert case.decaps(patient, case.sk).outputs[0] == case.ss


@pytest.mark.parametrize(
    ("status", "reply"),
    [
        pytest.param(0, b"", id="reads as zeros"),
        pytest.param(0xFFFF_FFFF, b"", id="reads as ones"),
        pytest.param(SOUND, b"", id="never has room"),
        pytest.param(SOUND | 32, b"", id="never replies"),
        pytest.param(SOUND | FAULT | 0x2020, b"", id="at fault"),
        pytest.param(SOUND | 0x2020, b"", id="replies with zeros"),
        pytest.param(SOUND | 0x2020, frame(ReplyStatus.OK, DESIGN.set_id, b"\x55" * 2000), id="replies too much"),
        pytest.param(SOUND | 0x2020, frame(ReplyStatus.BAD_KEY, DESIGN.set_id), id="replies nonsense"),
    ],
)
def test_a_broken_device_gives_an_error_and_no_output(case, status, reply):
    for call in case.encaps, case.decaps:
        device = Scripted(status, reply)
        assert failed(call(Board(DESIGN, device, toolchain(), patience=50), 0), DEVICE)
        assert device.resets == 1


def test_the_bridge_flags_misuse_until_it_is_reset(model):
    idle = SOUND | 32
    identify = frame(0, 0)

    def overfill():
        for _ in range(200):
            model.write(DATA, int.from_bytes(identify[:4], "little"))
            model.write(LAST, 0)

    for misuse in lambda: model.read(DATA), lambda: model.write(LAST, 0), overfill:
        assert model.read(STATUS) == idle
        misuse()
        assert model.read(STATUS) & FAULT
        model.write(RESET, 0)
