// The centred binomial sampler, with no registers: each sample is the number of ones in Eta bits, less the number in
// the next Eta, in two's complement.
module kf_binomial #(
  parameter int unsigned Eta     = 2,  // at most 7
  parameter int unsigned Samples = 4
) (
  input  logic [Samples*2*Eta-1:0] bits_i,
  output logic [Samples*4-1:0]     samples_o
);
  function automatic logic [3:0] ones(input logic [Eta-1:0] bits);
    ones = '0;
    for (int i = 0; i < Eta; i++) ones = ones + 4'(bits[i]);
  endfunction

  for (genvar i = 0; i < Samples; i++) begin : g_sample
    assign samples_o[4*i+:4] = ones(bits_i[2*Eta*i+:Eta]) - ones(bits_i[2*Eta*i+Eta+:Eta]);
  end
endmodule
