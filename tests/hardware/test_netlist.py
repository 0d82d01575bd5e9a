"""Counts and paths of a small netlist that can be checked by eye."""

from kemforge.hardware.netlist import count_cells, longest_paths


def cell(kind, inputs, outputs):
    directions = dict.fromkeys(inputs, "input") | dict.fromkeys(outputs, "output")
    return {"type": kind, "port_directions": directions, "connections": inputs | outputs}


def test_paths_cross_modules_and_stop_at_registers():
    adder = {
        "ports": {"a": {"bits": [2]}, "y": {"bits": [4, 2]}},
        "cells": {
            "lut": cell("LUT2", {"I0": [2], "I1": ["1"]}, {"O": [3]}),
            "carry": cell("CARRY4", {"S": [3]}, {"O": [4]}),
        },
    }
    top = {
        "cells": {
            "first": cell("adder", {"a": [2]}, {"y": [3, 9]}),
            "second": cell("adder", {"a": [3]}, {"y": [4, 10]}),
            "memory": cell("RAM32M16", {"ADDRA": [4], "ADDRH": [6], "DIA": [6]}, {"DOA": [5]}),
            "invert": cell("INV", {"I": [5]}, {"O": [6]}),
            "register": cell("FDRE", {"D": [6]}, {"Q": [2]}),
        }
    }
    modules = {"top": top, "adder": adder}
    assert count_cells(modules, "top") == {"LUT2": 2, "CARRY4": 2, "RAM32M16": 1, "INV": 1, "FDRE": 1}
    assert longest_paths(modules, "top") == (4, 6)
