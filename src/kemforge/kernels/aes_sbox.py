"""The AES S-box as a circuit, which the portable C and the kernel both come from.

It is that of Boyar and Peralta (SEA 2010): 32 ANDs and 83 XORs. Their four complements are left out, so it gives
S(x) ^ 0x63, and the round keys carry the constant. x0 and s0 are the most significant bits. The order of the gates
is ours: simulated annealing chose it for few spills from 14 registers.
"""

from __future__ import annotations

import re
from typing import NamedTuple

_CIRCUIT = """
    t0=x1^x2 y13=x0^x6 y14=x3^x5 y12=y13^y14 t1=x4^y12 y20=t1^x1 y15=t1^x5 y6=y15^x7 y10=y15^t0 t2=y12&y15 y1=t0^x7
    y5=y1^x6 y8=x0^x5 y3=y5^y8 t3=y3&y6 t4=t3^t2 y4=y1^x3 t5=y4&x7 t6=t5^t2 y9=x0^x3 y11=y20^y9 y16=t0^y11
    t12=y9&y11 y7=x7^y11 y17=y10^y11 t13=y14&y17 t14=t13^t12 t17=t4^t14 y2=y1^x0 t21=t17^y20 t8=y5&y1 t7=y13&y16
    t9=t8^t7 t19=t9^t14 t15=y8&y10 t16=t15^t12 t18=t6^t16 t10=y2&y7 t11=t10^t7 t20=t11^t16 y18=x0^y16 t24=t20^y18
    y21=y13^y16 t23=t19^y21 t26=t21&t23 y19=y10^y8 t22=t18^y19 t25=t21^t22 t31=t22^t26 t27=t24^t26 t30=t23^t24
    t32=t31&t30 t33=t32^t24 t34=t23^t33 t35=t27^t33 t36=t24&t35 t38=t27^t36 t37=t36^t34 t28=t25&t27 t29=t28^t22
    z14=t29&y2 z5=t29&y7 t39=t29&t38 t40=t25^t39 t43=t29^t40 z12=t43&y13 z3=t43&y16 z13=t40&y5 t48=z5^z13
    t42=t29^t33 t41=t40^t37 z8=t41&y10 z17=t41&y8 t45=t42^t41 z7=t45&y17 t52=z7^z8 z6=t42&y11 t54=z6^z7 z16=t45&y14
    t55=z16^z17 t59=z3^t54 z15=t42&y9 t46=z15^z16 z4=t40&y1 t44=t33^t37 z0=t44&y15 t53=z0^z3 z2=t33&x7 t51=z2^z5
    t50=z2^z12 t57=t50^t53 t61=z14^t57 t56=z12^t48 t60=t46^t57 s7=t48^t60 t58=z4^t46 t62=t52^t58 s6=t56^t62
    t65=t61^t62 z10=t37&y3 z9=t44&y12 t49=z9^z10 z11=t33&y4 t47=z10^z11 t64=z4^t59 s5=t47^t65 t63=t49^t58 s0=t59^t63
    t67=t64^t65 s2=t55^t67 z1=t37&y6 t66=z1^t63 s3=t53^t66 s4=t51^t66 s1=t64^s3
"""


class Gate(NamedTuple):
    result: str
    left: str
    operator: str  # ^ or &
    right: str


GATES = [Gate(*parts) for parts in re.findall(r"(\w+)=(\w+)([&^])(\w+)", _CIRCUIT)]
INPUTS = [f"x{7 - bit}" for bit in range(8)]  # by bit plane, the least significant first
OUTPUTS = [f"s{7 - bit}" for bit in range(8)]


def substitute(byte: int) -> int:
    """S(byte), by the circuit."""
    wires = {name: byte >> bit & 1 for bit, name in enumerate(INPUTS)}
    for gate in GATES:
        left, right = wires[gate.left], wires[gate.right]
        wires[gate.result] = left ^ right if gate.operator == "^" else left & right
    return sum(wires[name] << bit for bit, name in enumerate(OUTPUTS)) ^ 0x63
