// Round5's secret: the first Weight distinct positions that some 16-bit words name get +1 and -1 in turn. Every word
// takes one cycle, used or not, and done_o follows 13 cycles after it. The coefficients are in the LUTs' own memory,
// whose delay does not depend on the address.
//
// word_o is the 32 coefficients at index_i, at once, in two's complement. take_i wipes them and restarts the count.
// Take every word before the first sample, and none while a sample is in flight.
module kf_sparse_sampler #(
  parameter int unsigned Length = 586,  // at most 2047
  parameter int unsigned Weight = 182   // below 256
) (
  input  logic        clk_i, rst_ni,
  input  logic        valid_i,
  input  logic [15:0] word_i,
  output logic        done_o,
  input  logic        take_i,
  input  logic [5:0]  index_i,
  output logic [63:0] word_o
);
  localparam int unsigned Divisor = 65536 / Length, D = $clog2(Divisor + 1);

  logic [63:0]  coefficients[64];
  logic [10:0]  position, position_q;
  logic [D-1:0] unused_remainder;
  logic [7:0]   count_q;
  logic [5:0]   address;
  logic         divided, placing_q, in_range_q, place, unused_tag;

  kf_divider #(.DivisorBits(D), .QuotientBits(11), .Fixed(Divisor)) u_divider (
    .clk_i, .dividend_i((D + 11)'(word_i)), .divisor_i(D'(Divisor)),
    .quotient_o(position), .remainder_o(unused_remainder)
  );
  kf_delay #(.Cycles(11)) u_valid (.clk_i, .rst_ni, .valid_i, .data_i(1'b0), .valid_o(divided), .data_o(unused_tag));

  assign address = placing_q ? position_q[10:5] : index_i;
  assign word_o  = coefficients[address];
  assign place   = placing_q && in_range_q && count_q != 8'(Weight) && !word_o[{position_q[4:0], 1'b0}];

  always_ff @(posedge clk_i) begin
    {done_o, placing_q}      <= rst_ni ? {placing_q, divided} : '0;
    {position_q, in_range_q} <= {position, position < 11'(Length)};
    if (take_i || place)
      coefficients[address] <= take_i ? '0 : word_o | 64'({count_q[0], 1'b1}) << {position_q[4:0], 1'b0};
    if (take_i) count_q <= '0;
    else if (place) count_q <= count_q + 8'd1;
  end

`ifndef SYNTHESIS
  OneAtATime_A: assert property (@(posedge clk_i) disable iff (!rst_ni) take_i |-> !placing_q && !divided);
`endif
endmodule
