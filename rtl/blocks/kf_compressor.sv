// Compress (FIPS 203, 4.2.1): round(2^d x / q) modulo 2^d, in the top d bits of fraction_o, two cycles after x < q.
// half_i is 2^(11 - d), and holds meanwhile. 2^33 / q is about 5 * 2^19 - 41105, which is exact for d up to 11.
module kf_compressor (
  input  logic        clk_i,
  input  logic [11:0] x_i,
  input  logic [10:0] half_i,
  output logic [10:0] fraction_o
);
  logic [13:0] most_q;
  logic [27:0] excess_q;

  always_ff @(posedge clk_i) begin
    most_q     <= {x_i + 12'(half_i), 2'd0} + 14'(x_i);
    excess_q   <= 28'(x_i) * 28'd41105;
    fraction_o <= 11'(({most_q, 19'd0} - 33'(excess_q)) >> 22);
  end
endmodule
