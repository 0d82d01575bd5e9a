// Counts the 24 rounds of a permutation, round and round while run_i is high, and gives the seven bits of each round
// constant that can be set. They come from the shift register of FIPS 202, algorithm 5, stepped seven times a cycle.
module kf_keccak_counter (
  input  logic       clk_i,
  input  logic       run_i,
  output logic [4:0] round_o,
  output logic [6:0] iota_o
);
  logic [7:0] register_d, register_q;

  always_comb begin
    register_d = register_q;
    for (int j = 0; j < 7; j++) begin
      iota_o[j]  = register_d[0];
      register_d = {register_d[6:0], 1'b0} ^ (register_d[7] ? 8'h71 : 8'h00);
    end
  end

  always_ff @(posedge clk_i)
    if (run_i && round_o != 5'd23) {round_o, register_q} <= {round_o + 5'd1, register_d};
    else {round_o, register_q} <= {5'd0, 8'd1};
endmodule
