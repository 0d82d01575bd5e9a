// Multiplies polynomials modulo 2^Width. One operand s stands in the lanes as signed factors. The other arrives one
// coefficient a a cycle, lowest first, and each step makes
//
//   sums = sums / x + a s,   where x^Lanes = Wrap.
//
// With Wrap = 0, lane 0 holds coefficient k of the plain product after step k. Otherwise it holds the top coefficient
// of the ring product after Lanes steps, and further steps with a = 0 bring Wrap times coefficients 0, 1 and so on.
// A step with stride_i and a = 0 moves Stride lanes at once, to unload faster.
//
// valid_o, tag_o and lowest_o show the sums three cycles after a step. load_i shifts LoadBits of factors in from the
// top, and must not come straight after a step. clear_i zeroes the sums, and is not a step.
module kf_mac_array #(
  parameter int unsigned Lanes      = 256,
  parameter int unsigned Width      = 13,
  parameter int unsigned FactorBits = 4,   // 2 means -1, 0 or 1, and needs no multipliers
  parameter int unsigned LoadBits   = 64,
  parameter int unsigned Stride     = 1,
  parameter int          Wrap       = -1,  // -1, 0 or 1
  parameter int unsigned TagBits    = 1
) (
  input  logic                    clk_i, rst_ni,
  input  logic                    load_i,
  input  logic [LoadBits-1:0]     factors_i,
  input  logic                    clear_i, step_i, stride_i,
  input  logic [Width-1:0]        coefficient_i,
  input  logic [TagBits-1:0]      tag_i,
  output logic                    valid_o,
  output logic [Stride*Width-1:0] lowest_o,
  output logic [TagBits-1:0]      tag_o
);
  localparam int unsigned TileLanes = 32;
  localparam int unsigned Tiles     = (Lanes + TileLanes - 1) / TileLanes;
  localparam int unsigned Held      = (Lanes * FactorBits + LoadBits - 1) / LoadBits * LoadBits;

  if ((Lanes - 1) % TileLanes + 1 < Stride) $error("the last tile has fewer lanes than Stride");

  logic [Held-1:0]         factors_q;
  logic [LoadBits-1:0]     loaded_q;
  logic                    load_q;
  logic [Stride*Width-1:0] links[Tiles], wrapped;

  always_ff @(posedge clk_i) begin
    {load_q, loaded_q} <= {load_i, factors_i};
    if (load_q) factors_q <= {loaded_q, factors_q[Held-1:LoadBits]};
  end

  assign lowest_o = links[0];
  for (genvar j = 0; j < Stride; j++) begin : g_wrap
    assign wrapped[j*Width+:Width] = Wrap == 0 ? '0 : Wrap > 0 ? lowest_o[j*Width+:Width] : -lowest_o[j*Width+:Width];
  end

  for (genvar t = 0; t < Tiles; t++) begin : g_tile
    localparam int unsigned Here = t == Tiles - 1 ? Lanes - t * TileLanes : TileLanes;
    kf_mac_tile #(.Lanes(Here), .Width(Width), .FactorBits(FactorBits), .Stride(Stride)) u_tile (
      .clk_i, .clear_i, .step_i, .stride_i, .coefficient_i,
      .factors_i(factors_q[t*TileLanes*FactorBits+:Here*FactorBits]),
      .above_i(t == Tiles - 1 ? wrapped : links[(t+1)%Tiles]), .lowest_o(links[t])
    );
  end

  kf_delay #(.Width(TagBits), .Cycles(3)) u_tag (
    .clk_i, .rst_ni, .valid_i(step_i), .data_i(tag_i), .valid_o, .data_o(tag_o)
  );

`ifndef SYNTHESIS
  OneCommand_A: assert property (@(posedge clk_i) disable iff (!rst_ni) step_i |-> !clear_i && !load_i);
  FactorsHold_A: assert property (@(posedge clk_i) disable iff (!rst_ni) step_i |=> !load_i);
  StridesAddNothing_A: assert property (@(posedge clk_i) disable iff (!rst_ni)
    step_i && stride_i |-> coefficient_i == '0);
`endif
endmodule
