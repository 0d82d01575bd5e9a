"""The checks of register assignments, of new orders and of neighbours; the search for a schedule; errors; guards."""

import inspect
from dataclasses import replace

import pytest

from kemforge.asm import AssemblyError, Function, Listing, Target, allocate, dependence, flow, schedule_search
from kemforge.asm.fragment import Fragment
from kemforge.asm.neighbours import Neighbours
from kemforge.catalogue.cores import M0PLUS, M3, M4, M7, M33, Profile
from kemforge.generate._kernel import FOR_M7, Variant, ranked


def _sum_of_squares(target, count=6):
    f = Function("f", target)
    words = f.argument("words")
    total = f.const(0)
    with f.loop(10):
        for value in [f.load(words, step=4) for _ in range(count)]:
            f.op("add", total, f.op("lsr", f.op("mul", value, value), 3), to=total)
    return f.finish(total)


def test_two_live_values_in_one_register_are_refused(monkeypatch):
    def clash(colouring):
        by_weight = sorted(map(colouring.find, colouring.webs.all), key=lambda web: -web.weight)
        other = next(web for web in by_weight if web is not by_weight[0] and web.points & by_weight[0].points)
        other.place = by_weight[0].place

    monkeypatch.setattr(allocate._Colouring, "order_lists", clash)
    with pytest.raises(AssemblyError, match="place"):
        _sum_of_squares(Target(M4))


def _overwrites(target, through_memory):
    """Each late value would fill a stall, if only it could come first."""
    f = Function("f", target)
    p, x, y = f.argument(), f.argument(), f.argument()
    if through_memory:
        f.store(f.op("mul", f.load(p, 4), x), p)
        return f.finish(f.op("mul", f.load(y), x))
    total = f.op("add", f.op("mul", f.load(p), y), x)
    return f.finish(total, f.op("mul", f.op("add", x, 1, to=x), y))


@pytest.mark.parametrize("through_memory", [False, True])
def test_a_wrong_order_is_refused(monkeypatch, through_memory):
    def careless(a, b):
        hazard = a.writes & b.reads if through_memory else set()
        return not (b.writes & a.reads or hazard or a.instr.op.fixed or b.instr.op.fixed)

    _overwrites(Target(M7, effort=8), through_memory)
    monkeypatch.setattr(dependence.Node, "commutes", careless)
    with pytest.raises(AssemblyError, match="new order"):
        _overwrites(Target(M7, effort=8), through_memory)


def _two_shares(parted=True, others=2):
    """As written, the shares follow one another on the buses, and the second could take the first one's register."""
    f = Function("f", Target(M4))
    shares, public = [f.argument("a"), f.argument("b")], f.argument("public")
    x = [f.variable(), f.variable()]
    for value, pointer in zip(x, shares, strict=True):
        f.store(f.load(pointer, to=value), pointer, 4)
    for n in range(others):
        f.store(f.load(public, 8 * n), public, 8 * n + 4)
    if parted:
        f.keep_apart(*x)
    code = [i for i in f.finish().blocks[0].code if i.op.width]
    return "".join(i.region[0] for i in code), {i.outs for i in code if i.outs and i.region != "public"}


def test_values_that_must_stay_apart_share_no_register_and_never_meet_on_a_bus():
    order, _ = _two_shares(parted=False)
    assert "ab" in order or "ba" in order
    order, registers = _two_shares()
    assert "ab" not in order and "ba" not in order and len(registers) == 2
    with pytest.raises(AssemblyError, match="must stay apart"):
        _two_shares(others=0)


def test_passes_that_ignore_the_constraint_are_caught(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(AssemblyError, match="must stay apart"):
        patch.setattr(schedule_search, "_MEETING", 0)
        _two_shares()
    monkeypatch.setattr(flow.Webs, "_part", lambda *_: None)
    monkeypatch.setattr(Neighbours, "ports", lambda *_: iter(()))
    f = Function("f", Target(M4))
    f.keep_apart(x := f.argument(), y := f.variable())
    with pytest.raises(AssemblyError, match="register"):
        f.finish(f.op("mvn", x, to=y))


def test_an_error_in_a_pass_names_the_line_of_the_kernel():
    f = Function("f", Target(M0PLUS))
    x, line = f.argument(), inspect.currentframe().f_lineno
    f.compare("cmp", x, 1)
    y = f.op("eor", x, f.argument())
    f.branch(done := f.label(), "eq")
    f.place(done)
    with pytest.raises(AssemblyError, match=rf"test_passes.py:{line + 2}: in f: eor would change flags"):
        f.finish(y)
    with pytest.raises(AssemblyError, match=rf"test_passes.py:{line + 8}: in f: cortex-m0plus has no smlad"):
        f.op("smlad", x, x, x)


def test_so_does_an_error_in_what_a_pass_expands_or_a_fragment_pastes():
    f = Function("f", Target(M0PLUS))
    x, line = f.argument(), inspect.currentframe().f_lineno
    f.compare("cmp", x, 1)
    y = f.const(0x12345)
    f.branch(done := f.label(), "eq")
    f.place(done)
    with pytest.raises(AssemblyError, match=rf"test_passes.py:{line + 2}: in f: \w+ would change flags"):
        f.finish(y)
    (piece := Fragment()).store("str", piece.op("sadd16", word := piece.load("ldr", 0, 0), word), 0, 0)
    with pytest.raises(AssemblyError, match=rf"test_passes.py:{line + 9}: in f: cortex-m0plus has no sadd16"):
        piece.fit(f.target, 4).paste(f, lambda _, offset: (x, offset))


def test_the_search_hides_every_latency_of_the_m33():
    routine = _sum_of_squares(Target(M33, effort=8))
    loop = max(routine.blocks, key=lambda block: block.times)
    usages = map(Target(M33).backend.usage, loop.code)
    assert M33.pipeline.run(usages)[0] <= len(loop.code)


def test_the_search_pairs_instructions_on_the_m7():
    quick, searched = (_sum_of_squares(Target(M7, effort=effort), 12) for effort in (0, 8))
    loop = max(searched.blocks, key=lambda block: block.times)
    assert searched.cycles < quick.cycles
    assert searched.cycles < 0.7 * 10 * len(loop.code)


def test_a_run_of_accesses_moves_its_pointer_once():
    code = [i for block in _sum_of_squares(Target(M4)).blocks for i in block.code if i.name == "ldr"]
    assert [(i.mode.name, *i.imms) for i in code] == [("AFTER", 24), *(("OFFSET", at) for at in range(-20, 0, 4))]


def test_a_guard_tries_tuned_variants_first_and_then_the_richest():
    code = Listing("", 0, 0)
    wanted = [
        Variant(replace(FOR_M7, isa=M3.isa), code),
        Variant(M4, code, Profile.SMALL),
        Variant(M4, code),
        Variant(M3, code),
        Variant(M0PLUS, code),
    ]
    assert ranked(reversed(wanted)) == wanted
