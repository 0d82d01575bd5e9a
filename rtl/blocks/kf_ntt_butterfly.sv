// (u + w v, u - w v), or with inverse_i (x + y, w (x - y)), six cycles after the operands. The twiddle is 2^16 w, and
// comes one cycle after them. inverse_i must hold while anything is in flight. Each direction has operands of its own,
// so that no multiplexer comes before the adders.
module kf_ntt_butterfly (
  input  logic        clk_i,
  input  logic        inverse_i,
  input  logic [11:0] u_i, v_i, x_i, y_i, twiddle_i,
  output logic [11:0] u_o, v_o
);
  logic [59:0] kept_q;
  logic [23:0] product_q;
  logic [11:0] factor_q, kept, turned;

  assign kept = kept_q[59:48];

  kf_ntt_reduce u_reduce (.clk_i, .x_i({1'b0, product_q}), .x_o(turned));

  always_ff @(posedge clk_i) begin
    kept_q    <= {kept_q[47:0], inverse_i ? kf_ntt_pkg::add(x_i, y_i) : u_i};
    factor_q  <= inverse_i ? kf_ntt_pkg::subtract(x_i, y_i) : v_i;
    product_q <= factor_q * twiddle_i;
    u_o       <= inverse_i ? kept : kf_ntt_pkg::add(kept, turned);
    v_o       <= inverse_i ? turned : kf_ntt_pkg::subtract(kept, turned);
  end
endmodule
