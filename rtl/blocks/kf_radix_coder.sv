// One step of NTRU Prime's mixed-radix coding, on digits below 2^14. The radices and bytes_i must hold while anything
// is in flight. One of each can start every cycle.
//
//   merged_o = (low + radix * high) / 256^bytes,                         two cycles after digits_i = {high, low}
//   split_o  = {v / radix mod next_radix, v mod radix}, for v = low_bytes_i + 256^bytes * digit_i,  17 cycles after
//
// The quotient must be below 2^15 and twice next_radix, which it is for any bytes at any level of the code.
module kf_radix_coder (
  input  logic        clk_i,
  input  logic [13:0] radix_i, next_radix_i,
  input  logic [1:0]  bytes_i,
  input  logic [27:0] digits_i,
  output logic [27:0] merged_o,
  input  logic [15:0] low_bytes_i,
  input  logic [13:0] digit_i,
  output logic [27:0] split_o
);
  logic [27:0] product_q;
  logic [28:0] joined_q;
  logic [14:0] quotient;
  logic [13:0] remainder, low_q;

  kf_divider #(.DivisorBits(14), .QuotientBits(15)) u_divider (
    .clk_i, .dividend_i(joined_q), .divisor_i(radix_i), .quotient_o(quotient), .remainder_o(remainder)
  );

  always_ff @(posedge clk_i) begin
    product_q <= radix_i * digits_i[27:14];
    low_q     <= digits_i[13:0];
    merged_o  <= (product_q + 28'(low_q)) >> {bytes_i, 3'd0};
    joined_q  <= 29'(digit_i) << {bytes_i, 3'd0} | 29'(low_bytes_i);
    split_o   <= {14'(quotient) - (quotient >= 15'(next_radix_i) ? next_radix_i : '0), remainder};
  end
endmodule
