// Five ternary digits in a byte, first digit lowest, and back. There are no registers. Any byte gives valid digits.
module kf_trit_coder (
  input  logic [9:0] digits_i,
  output logic [7:0] byte_o,
  input  logic [7:0] byte_i,
  output logic [9:0] digits_o
);
  logic [9:0] digits[256];
  initial
    for (int x = 0; x < 256; x++) digits[x] = {2'(x / 81 % 3), 2'(x / 27 % 3), 2'(x / 9 % 3), 2'(x / 3 % 3), 2'(x % 3)};

  assign digits_o = digits[byte_i];

  always_comb begin
    byte_o = '0;
    for (int j = 0; j < 5; j++)
      byte_o = byte_o + (digits_i[2*j+1] ? 8'(2 * 3 ** j) : digits_i[2*j] ? 8'(3 ** j) : 8'd0);
  end
endmodule
