// Restoring division with one stage for each bit of the quotient: results follow QuotientBits cycles after their
// dividend, whatever the data, and one can follow every cycle. The quotient must fit. The divisor is Fixed, or, if
// that is 0, divisor_i, which must hold while any division is in flight.
module kf_divider #(
  parameter int unsigned DivisorBits  = 12,
  parameter int unsigned QuotientBits = 12,
  parameter int unsigned Fixed        = 0
) (
  input  logic                                clk_i,
  input  logic [DivisorBits+QuotientBits-1:0] dividend_i,
  input  logic [DivisorBits-1:0]              divisor_i,
  output logic [QuotientBits-1:0]             quotient_o,
  output logic [DivisorBits-1:0]              remainder_o
);
  localparam int unsigned D = DivisorBits, Q = QuotientBits;

  // The remainder, then the bits of the dividend still to come, then the bits of the quotient so far.
  logic [D+Q-1:0] work[Q+1];
  logic [D-1:0]   divisor;

  assign divisor                   = Fixed != 0 ? D'(Fixed) : divisor_i;
  assign work[0]                   = dividend_i;
  assign {remainder_o, quotient_o} = work[Q];

  for (genvar i = 0; i < Q; i++) begin : g_bit
    logic [D:0]     trial;  // in [-divisor, divisor)
    logic [D+Q-1:0] work_q;

    assign trial     = work[i][D+Q-1:Q-1] - {1'b0, divisor};
    assign work[i+1] = work_q;
    always_ff @(posedge clk_i) work_q <= {trial[D] ? work[i][D+Q-2:Q-1] : trial[D-1:0], work[i][Q-2:0], !trial[D]};
  end
endmodule
