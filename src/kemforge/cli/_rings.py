"""Options that `polymul` and `explore` share."""

from __future__ import annotations

from typing import Annotated

import typer

RingOption = Annotated[
    str, typer.Option("--ring", metavar="RING", help="plain, cyclic, negacyclic, ntruprime or trinomial.")
]
SmallOption = Annotated[
    int | None,
    typer.Option("--small", metavar="B", help="b holds signed values from -B to B, which makes an NTT cheaper."),
]
WideOption = Annotated[bool, typer.Option("--wide", help="Coefficients take 32 bits, as they do for q above 65536.")]
StackOption = Annotated[int | None, typer.Option("--max-stack", metavar="BYTES", help="The budget of stack.")]
FlashOption = Annotated[int | None, typer.Option("--max-flash", metavar="BYTES", help="The budget of code and tables.")]
