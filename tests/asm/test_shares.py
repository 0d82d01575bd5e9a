"""The pass that keeps shares apart, and its test of independence."""

import pytest

from kemforge.asm import AssemblyError, Target
from kemforge.asm.secrets import is_safe, mask, result, share
from kemforge.asm.thumb.shares import Shares
from kemforge.catalogue.cores import M4
from kemforge.kernels.masked import words
from kemforge.kernels.masked.gadget import Gadget, shared

A0, A1, B0, B1, R = *(share(name, side) for name in "ab" for side in (0, 1)), mask("r")


def op(name, *args):
    return result(name, args, ())


def test_a_mask_hides_only_where_it_is_used_once():
    cross, straight = op("and", A0, B1), op("and", A0, B0)
    assert is_safe(cross) and is_safe(A0, B1) and is_safe(op("eor", op("eor", R, cross), straight))
    assert not is_safe(A0, A1) and not is_safe(cross, straight) and not is_safe(op("eor", cross, straight))
    assert is_safe(op("eor", A0, R), A1) and not is_safe(op("eor", A0, R), op("eor", A1, R))
    assert not is_safe(op("and", A0, R), A1)


def test_a_share_that_is_not_uniform_is_no_mask():
    x, y = (share("x", side, uniform=False) for side in (0, 1))
    assert is_safe(op("eor", B0, A0), A1) and not is_safe(op("eor", x, A0), A1) and not is_safe(x, y)


def test_a_kernel_that_joins_two_shares_is_refused_at_its_line():
    f = Gadget("join", Target(M4), "", x=shared("x"))
    f.store(f.op("eor", *f.get(f.arguments[0])), f.arguments[0])
    with pytest.raises(AssemblyError, match=r"test_shares\.py.*eor would bring shares together"):
        f.finish()


def test_the_last_pass_refuses_code_that_was_not_separated(monkeypatch):
    monkeypatch.setattr(Shares, "separate", lambda *_: None)
    with pytest.raises(AssemblyError, match="would bring shares together"):
        words.select(Target(M4))
