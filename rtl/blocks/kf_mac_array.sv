// Multiplies polynomials modulo 2^Width. One operand s stands in the lanes as signed factors. The other arrives Taps
// coefficients a cycle, lowest first. With those as the polynomial a, each step makes
//
//   sums = sums / x^Taps + a s,   where x^Lanes = Wrap.
//
// With Wrap = 0 and one tap, lane 0 holds coefficient k of the plain product after step k. Otherwise the lowest lanes
// hold the top coefficients of the ring product after its last step, and further steps with a = 0 bring Wrap times
// coefficients 0, 1 and so on.
//
// valid_o, tag_o and lowest_o show the sums three cycles after a step. load_i shifts LoadBits of factors in from the
// top, and must not come straight after a step. clear_i zeroes the sums, and is not a step.
module kf_mac_array #(
  parameter int unsigned Lanes      = 256,
  parameter int unsigned Width      = 13,
  parameter int unsigned FactorBits = 4,   // 2 means -1, 0 or 1, and with one tap needs no multipliers
  parameter int unsigned LoadBits   = 64,
  parameter int unsigned Taps       = 1,   // 1 or 2, on one multiplier a lane either way
  parameter int          Wrap       = -1,  // -1, 0 or 1
  parameter int unsigned TagBits    = 1
) (
  input  logic                  clk_i, rst_ni,
  input  logic                  load_i,
  input  logic [LoadBits-1:0]   factors_i,
  input  logic                  clear_i, step_i,
  input  logic [Taps*Width-1:0] coefficients_i,
  input  logic [TagBits-1:0]    tag_i,
  output logic                  valid_o,
  output logic [Taps*Width-1:0] lowest_o,
  output logic [TagBits-1:0]    tag_o
);
  localparam int unsigned F         = FactorBits;
  localparam int unsigned TileLanes = 32;
  localparam int unsigned Tiles     = (Lanes + TileLanes - 1) / TileLanes;
  localparam int unsigned Held      = (Lanes * F + LoadBits - 1) / LoadBits * LoadBits;

  if (Taps != 1 && Taps != 2) $error("Taps must be 1 or 2");

  logic [Held-1:0]       factors_q;
  logic [LoadBits-1:0]   loaded_q;
  logic                  load_q;
  logic [Taps*Width-1:0] links[Tiles], wrapped;

  always_ff @(posedge clk_i) begin
    {load_q, loaded_q} <= {load_i, factors_i};
    if (load_q) factors_q <= {loaded_q, factors_q[Held-1:LoadBits]};
  end

  assign lowest_o = links[0];
  for (genvar j = 0; j < Taps; j++) begin : g_wrap
    assign wrapped[j*Width+:Width] = Wrap == 0 ? '0 : Wrap > 0 ? lowest_o[j*Width+:Width] : -lowest_o[j*Width+:Width];
  end

  for (genvar t = 0; t < Tiles; t++) begin : g_tile
    localparam int unsigned Here = t == Tiles - 1 ? Lanes - t * TileLanes : TileLanes, Seen = (Here + Taps - 1) * F;
    logic [Seen-1:0] factors;

    if (t == 0 && Taps == 2) begin : g_round_the_ring
      logic [F-1:0] top;
      assign top     = factors_q[(Lanes-1)*F+:F];
      assign factors = {factors_q[Here*F-1:0], Wrap == 0 ? F'(0) : Wrap > 0 ? top : -top};
    end else begin : g_straight
      assign factors = factors_q[(t*TileLanes+1-Taps)*F+:Seen];
    end

    kf_mac_tile #(.Lanes(Here), .Width(Width), .FactorBits(F), .Taps(Taps)) u_tile (
      .clk_i, .clear_i, .step_i, .coefficients_i, .factors_i(factors),
      .above_i(t == Tiles - 1 ? wrapped : links[(t+1)%Tiles]), .lowest_o(links[t])
    );
  end

  kf_delay #(.Width(TagBits), .Cycles(3)) u_tag (
    .clk_i, .rst_ni, .valid_i(step_i), .data_i(tag_i), .valid_o, .data_o(tag_o)
  );

`ifndef SYNTHESIS
  OneCommand_A: assert property (@(posedge clk_i) disable iff (!rst_ni) step_i |-> !clear_i && !load_i);
  FactorsHold_A: assert property (@(posedge clk_i) disable iff (!rst_ni) step_i |=> !load_i);
`endif
endmodule
