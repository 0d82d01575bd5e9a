"""The page is built as a tree, so that any text in it is escaped when it is written and can never be markup."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element


class Number(NamedTuple):
    """A cell that shows `text` and sorts by `value`."""

    value: float
    text: str
    style: str = ""


Cell = str | int | Number | None


def tag(name: str, /, *children: Element | str, **attributes: str) -> Element:
    """In the name of an attribute, `_` stands for `-`, and `class_` for `class`."""
    element = Element(name, {key.rstrip("_").replace("_", "-"): value for key, value in attributes.items() if value})
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def _cell(cell: Cell) -> Element:
    if isinstance(cell, int):
        cell = Number(cell, f"{cell:,}")
    if isinstance(cell, Number):
        return tag("td", cell.text, data_value=str(cell.value), class_=cell.style)
    return tag("td", cell or "")


def table(headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Element:
    """page.js sorts it by the heading that is clicked."""
    rows = list(rows)
    numeric = [any(isinstance(row[column], int | Number) for row in rows) for column in range(len(headings))]
    heads = (
        tag("th", tag("button", heading, type="button"), scope="col", class_="number" if is_numeric else "")
        for heading, is_numeric in zip(headings, numeric, strict=True)
    )
    body = tag("tbody", *(tag("tr", *map(_cell, row)) for row in rows))
    return tag("div", tag("table", tag("thead", tag("tr", *heads)), body), class_="scrolls")
