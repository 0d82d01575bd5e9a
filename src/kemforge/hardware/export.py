"""What `export --rtl` adds to a folder: the RTL, the order in which to read it, a test bench and a FuseSoC core."""

from __future__ import annotations

from collections.abc import Sequence

from kemforge.build.export import library_version
from kemforge.hardware.design import Accelerator, AcceleratorDesign
from kemforge.hardware.families import ML_KEM
from kemforge.hardware.sources import RTL, rtl_sources

_PERIPHERAL, _BENCH = "rtl/kf_peripheral.v", "sim/kf_testbench.sv"

_CORE = """CAPI=2:
name: ::kemforge:{version}
description: Key encapsulation behind AXI4-Lite or AXI4-Stream, for {sets}

filesets:
  rtl:
    files:
{files}
  bench:
    files:
      - {bench}: {{file_type: systemVerilogSource}}

parameters:
  KF_TOP:
    datatype: str
    paramtype: vlogdefine
    description: The accelerator inside kf_peripheral, which is {top} unless given
  TWO_CLOCKS:
    datatype: int
    paramtype: vlogparam
    description: 1 if the accelerator runs on core_aclk, and 0 if on the bus's clock
  bus_ps: {{datatype: int, paramtype: plusarg, description: The period of the bus's clock}}
  core_ps: {{datatype: int, paramtype: plusarg, description: The period of the accelerator's clock}}

targets:
  default:
    filesets: [rtl]
    toplevel: kf_peripheral
  lint:
    filesets: [rtl]
    toplevel: kf_peripheral
    parameters: [KF_TOP, TWO_CLOCKS]
    flow: lint
    flow_options:
      tool: verilator
      verilator_options: [-Wall, --unroll-count 30]
  sim:
    filesets: [rtl, bench]
    toplevel: kf_testbench
    parameters: [KF_TOP, TWO_CLOCKS, bus_ps, core_ps]
    flow: sim
    flow_options:
      tool: verilator
      mode: binary
      verilator_options: [--assert, --timescale 1ps/1ps, --unroll-count 30, --output-split 0]
"""


def tops(designs: Sequence[AcceleratorDesign]) -> list[Accelerator]:
    """One for each set, by number. With all of ML-KEM's sets, the one that serves them all comes first."""
    own: list[Accelerator] = [*sorted(designs, key=lambda design: design.set_id)]
    return [ML_KEM, *own] if set(ML_KEM.sets) <= set(designs) else own


def rtl_files(designs: Sequence[AcceleratorDesign]) -> dict[str, bytes]:
    """kf_peripheral holds the first of the tops, unless the macro KF_TOP names another."""
    names = [accelerator.top for accelerator in tops(designs)]
    files = {f"rtl/{path.name}": path.read_text() for path in rtl_sources(*names, "kf_peripheral")}
    files[_PERIPHERAL] = f"`ifndef KF_TOP\n`define KF_TOP {names[0]}\n`endif\n{files[_PERIPHERAL]}"
    kinds = {name: "systemVerilogSource" if name.endswith(".sv") else "verilogSource" for name in files}
    files["rtl.f"] = "".join(f"{name}\n" for name in kinds)
    files[_BENCH] = (RTL / "bench/kf_testbench.sv").read_text()
    files["kemforge.core"] = _CORE.format(
        version=library_version(),
        sets=", ".join(sorted(design.name for design in designs)),
        files="\n".join(f"      - {name}: {{file_type: {kind}}}" for name, kind in kinds.items()),
        bench=_BENCH,
        top=names[0],
    )
    return {name: text.encode() for name, text in files.items()}
