// A window of Cells keys, kept in order. Each key that goes in pushes the least one out, two cycles later, so one pass
// of a list through it (and then Cells keys of all ones) leaves its greatest Cells keys sorted at the end. Every key
// meets every cell, whatever its value. first_i fills the window with zeros before the key that comes with it.
module kf_sorter #(
  parameter int unsigned Width = 32,
  parameter int unsigned Cells = 128  // a multiple of 16
) (
  input  logic             clk_i, rst_ni,
  input  logic             valid_i, first_i,
  input  logic [Width-1:0] key_i,
  output logic             valid_o,
  output logic [Width-1:0] key_o
);
  localparam int unsigned Tiles = Cells / 16;

  if (Cells % 16 != 0) $error("Cells must be a multiple of 16");

  logic [Width-1:0] least[Tiles+1], key_q;
  logic [Tiles:0]   below;
  logic             valid_q;

  assign {least[Tiles], below[Tiles]} = '0;

  for (genvar t = 0; t < Tiles; t++) begin : g_tile
    kf_sorter_tile #(.Width(Width), .Cells(16)) u_tile (
      .clk_i, .clear_i(valid_i && first_i), .valid_i, .key_i,
      .next_i(least[t+1]), .next_below_i(below[t+1]), .least_o(least[t]), .least_below_o(below[t])
    );
  end

  always_ff @(posedge clk_i) begin
    {valid_o, valid_q} <= rst_ni ? {valid_q, valid_i} : '0;
    key_q              <= key_i;
    key_o              <= below[0] ? least[0] : key_q;
  end

`ifndef SYNTHESIS
  ClearsAlone_A: assert property (@(posedge clk_i) disable iff (!rst_ni) valid_i && first_i |-> !valid_q);
  NeverGrows_A: assert property (@(posedge clk_i) disable iff (!rst_ni) valid_q |=> key_o <= $past(key_q));
`endif
endmodule
