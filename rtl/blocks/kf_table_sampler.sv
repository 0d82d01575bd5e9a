// FrodoKEM's noise, two cycles after its word: the magnitude is the number of thresholds below the top 15 bits, and
// the low bit is the sign. Every threshold is compared.
module kf_table_sampler #(
  parameter logic [12*16-1:0] Thresholds = '0  // 16 bits each, with 0 for those that are not needed
) (
  input  logic        clk_i,
  input  logic [15:0] word_i,
  output logic [4:0]  sample_o
);
  logic [11:0] above_q;
  logic [4:0]  magnitude;
  logic        negative_q;

  always_comb begin
    magnitude = '0;
    for (int i = 0; i < 12; i++) magnitude = magnitude + 5'(above_q[i]);
  end

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < 12; i++) above_q[i] <= Thresholds[16*i+:15] != '0 && word_i[15:1] > Thresholds[16*i+:15];
    negative_q <= word_i[0];
    sample_o   <= negative_q ? -magnitude : magnitude;
  end
endmodule
