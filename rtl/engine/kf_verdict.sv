// Constant-time compare and select. A word that is not zero sets `reject` one cycle after check_i. Nothing but the
// multiplexer here reads it during encapsulation or decapsulation, so it cannot change a cycle count.
module kf_verdict #(
  parameter int unsigned Width = 64
) (
  input  logic                      clk_i,
  input  logic                      clear_i,
  input  logic                      check_i,
  input  logic [Width-1:0]          word_i,
  output logic                      reject_o,
  // The engine's own stages, which have no latency.
  input  logic [kf_pkg::OpBits-1:0] op_i,
  input  logic [Width-1:0]          data_i, aux_i,
  output logic [Width-1:0]          data_o
);
  assign data_o = op_i == kf_pkg::CommonDiffer ? data_i ^ aux_i :
                  op_i == kf_pkg::CommonSelect && reject_o ? aux_i : data_i;

  always_ff @(posedge clk_i) reject_o <= !clear_i && (reject_o || (check_i && word_i != '0));

`ifndef SYNTHESIS
  Sticks_A: assert property (@(posedge clk_i) check_i && word_i != '0 && !clear_i |=> reject_o);
`endif
endmodule
