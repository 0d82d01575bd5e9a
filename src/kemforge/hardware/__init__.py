"""The FPGA accelerators: their programs, and the drivers of Verilator and Yosys. The RTL is in rtl/."""
