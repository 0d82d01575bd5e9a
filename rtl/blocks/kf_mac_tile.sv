// A few lanes of kf_mac_array, with their own copy of the command so that no signal drives the whole array.
// A command changes the sums two cycles later, and uses the factors of the cycle between.
module kf_mac_tile #(
  parameter int unsigned Lanes      = 32,
  parameter int unsigned Width      = 13,
  parameter int unsigned FactorBits = 4,
  parameter int unsigned Stride     = 1
) (
  input  logic                        clk_i,
  input  logic                        clear_i, step_i, stride_i,
  input  logic [Width-1:0]            coefficient_i,
  input  logic [Lanes*FactorBits-1:0] factors_i,
  input  logic [Stride*Width-1:0]     above_i,  // the lowest sums of the next tile
  output logic [Stride*Width-1:0]     lowest_o
);
  logic [Lanes*Width-1:0]          sums_q;
  logic [(Lanes+Stride)*Width-1:0] chain;
  logic [Width-1:0]                coefficient_q;
  logic [1:0]                      clear_q, step_q, stride_q;

  assign chain    = {above_i, sums_q};
  assign lowest_o = sums_q[Stride*Width-1:0];

  always_ff @(posedge clk_i) begin
    {clear_q, step_q, stride_q} <= {clear_q[0], clear_i, step_q[0], step_i, stride_q[0], stride_i};
    coefficient_q               <= coefficient_i;
  end

  if (FactorBits == 2) begin : g_ternary
    // Choosing among a, -a and 0 shares a LUT with the adder. The factors must hold for one cycle more.
    logic [Width-1:0] plus_q, minus_q;

    always_ff @(posedge clk_i) begin
      {plus_q, minus_q} <= {coefficient_q, -coefficient_q};
      if (clear_q[1]) sums_q <= '0;
      else if (step_q[1])
        for (int j = 0; j < Lanes; j++)
          sums_q[j*Width+:Width] <= (stride_q[1] ? chain[(j+Stride)*Width+:Width] : chain[(j+1)*Width+:Width]) +
                                    (!factors_i[2*j] ? '0 : factors_i[2*j+1] ? minus_q : plus_q);
    end
  end else begin : g_multiplier
    logic [Lanes*Width-1:0] products_q;

    always_ff @(posedge clk_i) begin
      if (step_q[0])
        for (int j = 0; j < Lanes; j++)
          products_q[j*Width+:Width] <= $signed(coefficient_q) * Width'($signed(factors_i[j*FactorBits+:FactorBits]));
      if (clear_q[1]) sums_q <= '0;
      else if (step_q[1])
        for (int j = 0; j < Lanes; j++)
          sums_q[j*Width+:Width] <= products_q[j*Width+:Width] +
                                    (stride_q[1] ? chain[(j+Stride)*Width+:Width] : chain[(j+1)*Width+:Width]);
    end
  end
endmodule
