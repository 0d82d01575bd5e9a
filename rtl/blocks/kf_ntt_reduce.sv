// x / 2^16 modulo q, in [0, q), three cycles after any 25-bit x. As 13 * 2^8 = -1, taking 13 times the low byte less
// the rest divides by -2^8 with no multiplier (Longa and Naehrig's K-RED). It is done twice.
module kf_ntt_reduce (
  input  logic        clk_i,
  input  logic [24:0] x_i,
  output logic [11:0] x_o
);
  logic [17:0] once_q;   // in (-2^17, 3315]
  logic [12:0] twice_q;  // in [-12, 3827]

  function automatic logic [11:0] times13(input logic [7:0] x);
    times13 = {1'b0, x, 3'd0} + {2'd0, x, 2'd0} + {4'd0, x};
  endfunction

  always_ff @(posedge clk_i) begin
    once_q  <= 18'(times13(x_i[7:0])) - 18'(x_i[24:8]);
    twice_q <= 13'(times13(once_q[7:0])) - {{3{once_q[17]}}, once_q[17:8]};
    x_o     <= twice_q[11:0] + (twice_q[12] ? 12'(kf_ntt_pkg::Q) :
                                twice_q[11:0] >= 12'(kf_ntt_pkg::Q) ? -12'(kf_ntt_pkg::Q) : 12'd0);
  end
endmodule
