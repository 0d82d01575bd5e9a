// One row of a product of a small 8 x N matrix and a wide one, modulo 2^16: eight multipliers, the row of factors, and
// the row of sums. Each port is named after the cycle of the pipeline in which it is read.
//
//   0  factors i and i | 1 are fetched, from either of two banks
//   2  they multiply four entries each, and a word of sums is fetched
//   3  add_i adds all eight products to that word; dot_i adds the first to one of eight separate sums
module kf_matrix_row #(
  parameter int unsigned N = 640
) (
  input  logic         clk_i,
  input  logic         store_i,
  input  logic [9:0]   store_address_i,  // the bank, then the word of four factors
  input  logic [19:0]  factors_i,
  input  logic [9:0]   address0_i,
  input  logic [1:0]   which1_i,
  input  logic [127:0] entries2_i,
  input  logic [8:0]   column2_i, column3_i,
  input  logic         add3_i, dot3_i,
  input  logic         first3_i,  // the sum starts from zero
  input  logic [2:0]   slot3_i,
  output logic [63:0]  sums3_o,
  output logic [15:0]  dot3_o
);
  logic [15:0]  dots[8];
  logic [19:0]  four;
  logic [9:0]   pair_q;
  logic [127:0] products_q;
  logic [63:0]  added;

  kf_ram #(.Width(20), .Words(1024)) u_factors (
    .clk_i, .write_i(store_i), .write_address_i(store_address_i), .data_i(factors_i),
    .read_i(1'b1), .read_address_i(address0_i), .data_o(four)
  );
  kf_ram #(.Words(N / 4), .AddressBits(9)) u_sums (
    .clk_i, .write_i(add3_i), .write_address_i(column3_i), .data_i(added),
    .read_i(1'b1), .read_address_i(column2_i), .data_o(sums3_o)
  );

  for (genvar j = 0; j < 4; j++) begin : g_sum
    assign added[16*j+:16] = (first3_i ? '0 : sums3_o[16*j+:16]) + products_q[16*j+:16] + products_q[64+16*j+:16];
  end
  assign dot3_o = dots[slot3_i];

  always_ff @(posedge clk_i) begin
    pair_q <= which1_i[1] ? {four[19:15], which1_i[0] ? four[19:15] : four[14:10]} :
                            {four[9:5], which1_i[0] ? four[9:5] : four[4:0]};
    for (int j = 0; j < 8; j++)
      products_q[16*j+:16] <= $signed(entries2_i[16*j+:16]) * 16'($signed(pair_q[5*(j/4)+:5]));
    if (dot3_i) dots[slot3_i] <= (first3_i ? '0 : dot3_o) + products_q[15:0];
  end
endmodule
