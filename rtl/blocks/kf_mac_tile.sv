// A few lanes of kf_mac_array, with their own copy of the command so that no signal drives the whole array.
// A command changes the sums two cycles later, and the factors must hold for those two cycles.
module kf_mac_tile #(
  parameter int unsigned Lanes      = 32,
  parameter int unsigned Width      = 13,
  parameter int unsigned FactorBits = 4,
  parameter int unsigned Taps       = 1
) (
  input  logic                                 clk_i,
  input  logic                                 clear_i, step_i,
  input  logic [Taps*Width-1:0]                coefficients_i,
  input  logic [(Lanes+Taps-1)*FactorBits-1:0] factors_i,  // with two taps, from the lane below the tile
  input  logic [Taps*Width-1:0]                above_i,    // the lowest sums of the next tile
  output logic [Taps*Width-1:0]                lowest_o
);
  localparam int unsigned W = Width, F = FactorBits;

  logic [Lanes*W-1:0] sums_q, shifted;
  logic [Taps*W-1:0]  coefficients_q;
  logic [1:0]         clear_q, step_q;

  assign {shifted, lowest_o} = {above_i, sums_q};

  always_ff @(posedge clk_i)
    {clear_q, step_q, coefficients_q} <= {clear_q[0], clear_i, step_q[0], step_i, coefficients_i};

  if (Taps == 2) begin : g_paired
    // A 27 x 18 multiplier makes two products at once, as a (s + 2^Gap s'). The upper one comes out one too small
    // when the lower one is negative, so that sign is kept, and carried into the sum.
    localparam int unsigned Gap = W + F;
    if (Gap + F + 1 > 27 || Lanes % 2 != 0) $error("two taps need small factors and an even number of lanes");

    function automatic logic [2*W:0] pair(input logic [W-1:0] a, input logic [2*F-1:0] s);
      logic [F:0]   upper;
      logic [F-2:0] unused;
      upper = {s[2*F-1], s[2*F-1:F]} - (F + 1)'(s[F-1]);
      {pair[2*W:W], unused, pair[W-1:0]} = (Gap + W)'($signed(a)) * (Gap + W)'($signed({upper, {W{s[F-1]}}, s[F-1:0]}));
    endfunction

    localparam int unsigned P = 2 * W + 1;
    logic [Lanes/2*P-1:0] first_q, second_q;

    always_ff @(posedge clk_i) begin
      if (step_q[0])
        for (int k = 0; k < Lanes / 2; k++) begin
          first_q[k*P+:P]  <= pair(coefficients_q[0+:W], factors_i[(2*k+1)*F+:2*F]);
          second_q[k*P+:P] <= pair(coefficients_q[W+:W], factors_i[2*k*F+:2*F]);
        end
      if (clear_q[1]) sums_q <= '0;
      else if (step_q[1])
        for (int k = 0; k < Lanes / 2; k++) begin
          sums_q[2*k*W+:W]   <= shifted[2*k*W+:W] + first_q[k*P+:W] + second_q[k*P+:W];
          sums_q[2*k*W+W+:W] <= shifted[2*k*W+W+:W] + first_q[k*P+W+1+:W] + second_q[k*P+W+1+:W] +
                                W'(first_q[k*P+W]) + W'(second_q[k*P+W]);
        end
    end
  end else if (F == 2) begin : g_ternary
    // Choosing among a, -a and 0 shares a LUT with the adder, if the old sum is what feeds the carry chain. Synthesis
    // may swap the sides of an addition, so this subtracts the product's negative.
    logic [W-1:0] plus_q, minus_q;

    always_ff @(posedge clk_i) begin
      {plus_q, minus_q} <= {coefficients_q, -coefficients_q};
      if (clear_q[1]) sums_q <= '0;
      else if (step_q[1])
        for (int j = 0; j < Lanes; j++)
          sums_q[j*W+:W] <= shifted[j*W+:W] - (!factors_i[2*j] ? '0 : factors_i[2*j+1] ? plus_q : minus_q);
    end
  end else begin : g_plain
    logic [Lanes*W-1:0] products_q;

    always_ff @(posedge clk_i) begin
      if (step_q[0])
        for (int j = 0; j < Lanes; j++) products_q[j*W+:W] <= $signed(coefficients_q) * W'($signed(factors_i[j*F+:F]));
      if (clear_q[1]) sums_q <= '0;
      else if (step_q[1]) for (int j = 0; j < Lanes; j++) sums_q[j*W+:W] <= shifted[j*W+:W] + products_q[j*W+:W];
    end
  end
endmodule
