// The inner product of two vectors in the NTT domain (FIPS 203, algorithms 11 and 12). It is divided by 128 to suit
// kf_ntt, unless plain_i is high as it comes out. It takes a word of four coefficients from each vector, every cycle,
// and these may be any 12 bits. index_i is the word's place in its polynomial, and first_i and last_i tell which that
// is. A word of the sum follows 15 cycles after its word of the last polynomial.
module kf_ntt_dot (
  input  logic        clk_i, rst_ni,
  input  logic        valid_i, plain_i, first_i, last_i,
  input  logic [5:0]  index_i,
  input  logic [47:0] a_i, b_i,
  output logic        valid_o,
  output logic [47:0] sum_o
);
  logic [11:0] roots[64];
  initial for (int k = 0; k < 64; k++) roots[k] = kf_ntt_pkg::twiddle(64 + k, 0);

  (* ram_style = "distributed" *) logic [47:0] sums[64];

  logic [47:0] term, total, before_this;
  logic [11:0] root_q;
  logic [7:0]  index_early, index_late;  // with last and first above
  logic        valid_early, valid_late, unused;

  kf_delay #(.Width(8), .Cycles(3)) u_early (
    .clk_i, .rst_ni, .valid_i, .data_i({last_i, first_i, index_i}), .valid_o(valid_early), .data_o(index_early)
  );
  kf_delay #(.Width(8), .Cycles(6)) u_late (
    .clk_i, .rst_ni, .valid_i(valid_early), .data_i(index_early), .valid_o(valid_late), .data_o(index_late)
  );
  kf_delay #(.Cycles(6)) u_out (
    .clk_i, .rst_ni, .valid_i(valid_late && index_late[7]), .data_i(1'b0), .valid_o, .data_o(unused)
  );

  for (genvar e = 0; e < 2; e++) begin : g_pair
    logic [11:0] a0, a1, b0, b1, gamma_q, high, odd;
    logic [23:0] high_q, cross0_q, cross1_q;
    logic [95:0] low_q;
    logic [47:0] odd_q;
    logic [24:0] even_q;

    assign term[24*e+12+:12] = odd_q[47:36];

    kf_ntt_reduce u_high (.clk_i, .x_i({1'b0, high_q}), .x_o(high));
    kf_ntt_reduce u_odd (.clk_i, .x_i(25'(cross0_q) + 25'(cross1_q)), .x_o(odd));
    kf_ntt_reduce u_even (.clk_i, .x_i(even_q), .x_o(term[24*e+:12]));

    always_ff @(posedge clk_i) begin
      {a1, a0} <= a_i[24*e+:24];
      {b1, b0} <= b_i[24*e+:24];
      high_q   <= a1 * b1;
      cross0_q <= a0 * b1;
      cross1_q <= a1 * b0;
      low_q    <= {low_q[71:0], 24'(a0) * 24'(b0)};
      gamma_q  <= e == 0 ? root_q : 12'(kf_ntt_pkg::Q) - root_q;
      even_q   <= 25'(high) * 25'(gamma_q) + 25'(low_q[95:72]);
      odd_q    <= {odd_q[35:0], odd};
    end
  end

  assign before_this = index_late[6] ? '0 : sums[index_late[5:0]];

  // The terms are too small by 2^16, and so will the last reduction be. Modulo q,
  // 2^32 = 1281 + 2^6 + 2^3, and 2^32 / 128 = 1281 + 2^7 + 2^5.
  for (genvar i = 0; i < 4; i++) begin : g_coefficient
    logic [11:0] total_q;
    logic [22:0] most_q, rest_q, scaled_q, x;

    assign total[12*i+:12] = kf_ntt_pkg::add(before_this[12*i+:12], term[12*i+:12]);
    assign x               = 23'(total_q);

    always_ff @(posedge clk_i) begin
      total_q  <= total[12*i+:12];
      most_q   <= (x << 10) + (x << 8) + x;
      rest_q   <= (plain_i ? x << 6 : x << 7) + (plain_i ? x << 3 : x << 5);
      scaled_q <= most_q + rest_q;
    end
    kf_ntt_reduce u_scale (.clk_i, .x_i(25'(scaled_q)), .x_o(sum_o[12*i+:12]));
  end

  always_ff @(posedge clk_i) begin
    root_q <= roots[index_early[5:0]];
    if (valid_late) sums[index_late[5:0]] <= total;
  end
endmodule
