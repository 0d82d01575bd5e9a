// SHA-512 (FIPS 180-4) at one round a cycle, on bytes in little-endian words. It takes a word a cycle, and pauses for
// 67 cycles after each 16. The caller absorbs the padding too. Whenever no block is under way, the words of the digest
// are on offer in turn. start_i begins a new message, at any time.
module kf_sha512 (
  input  logic        clk_i, rst_ni,
  input  logic        start_i,
  input  logic        valid_i,
  output logic        ready_o,
  input  logic [63:0] word_i,
  output logic        valid_o,
  input  logic        ready_i,
  output logic [63:0] word_o
);
  // Sections 5.3.5 and 4.2.3, first word highest.
  localparam logic [8*64-1:0] Initial = {
    64'h6a09e667f3bcc908, 64'hbb67ae8584caa73b, 64'h3c6ef372fe94f82b, 64'ha54ff53a5f1d36f1,
    64'h510e527fade682d1, 64'h9b05688c2b3e6c1f, 64'h1f83d9abfb41bd6b, 64'h5be0cd19137e2179
  };
  localparam logic [80*64-1:0] Constants = {
    64'h428a2f98d728ae22, 64'h7137449123ef65cd, 64'hb5c0fbcfec4d3b2f, 64'he9b5dba58189dbbc,
    64'h3956c25bf348b538, 64'h59f111f1b605d019, 64'h923f82a4af194f9b, 64'hab1c5ed5da6d8118,
    64'hd807aa98a3030242, 64'h12835b0145706fbe, 64'h243185be4ee4b28c, 64'h550c7dc3d5ffb4e2,
    64'h72be5d74f27b896f, 64'h80deb1fe3b1696b1, 64'h9bdc06a725c71235, 64'hc19bf174cf692694,
    64'he49b69c19ef14ad2, 64'hefbe4786384f25e3, 64'h0fc19dc68b8cd5b5, 64'h240ca1cc77ac9c65,
    64'h2de92c6f592b0275, 64'h4a7484aa6ea6e483, 64'h5cb0a9dcbd41fbd4, 64'h76f988da831153b5,
    64'h983e5152ee66dfab, 64'ha831c66d2db43210, 64'hb00327c898fb213f, 64'hbf597fc7beef0ee4,
    64'hc6e00bf33da88fc2, 64'hd5a79147930aa725, 64'h06ca6351e003826f, 64'h142929670a0e6e70,
    64'h27b70a8546d22ffc, 64'h2e1b21385c26c926, 64'h4d2c6dfc5ac42aed, 64'h53380d139d95b3df,
    64'h650a73548baf63de, 64'h766a0abb3c77b2a8, 64'h81c2c92e47edaee6, 64'h92722c851482353b,
    64'ha2bfe8a14cf10364, 64'ha81a664bbc423001, 64'hc24b8b70d0f89791, 64'hc76c51a30654be30,
    64'hd192e819d6ef5218, 64'hd69906245565a910, 64'hf40e35855771202a, 64'h106aa07032bbd1b8,
    64'h19a4c116b8d2d0c8, 64'h1e376c085141ab53, 64'h2748774cdf8eeb99, 64'h34b0bcb5e19b48a8,
    64'h391c0cb3c5c95a63, 64'h4ed8aa4ae3418acb, 64'h5b9cca4f7763e373, 64'h682e6ff3d6b2b8a3,
    64'h748f82ee5defb2fc, 64'h78a5636f43172f60, 64'h84c87814a1f0ab72, 64'h8cc702081a6439ec,
    64'h90befffa23631e28, 64'ha4506cebde82bde9, 64'hbef9a3f7b2c67915, 64'hc67178f2e372532b,
    64'hca273eceea26619c, 64'hd186b8c721c0c207, 64'heada7dd6cde0eb1e, 64'hf57d4f7fee6ed178,
    64'h06f067aa72176fba, 64'h0a637dc5a2c898a6, 64'h113f9804bef90dae, 64'h1b710b35131c471b,
    64'h28db77f523047d84, 64'h32caab7b40c72493, 64'h3c9ebe0a15c9bebc, 64'h431d67c49c100d4c,
    64'h4cc5d4becb3e42b6, 64'h597f299cfc657e2a, 64'h5fcb6fab3ad6faec, 64'h6c44198c4a475817
  };

  logic [63:0] constants[80];
  initial for (int t = 0; t < 80; t++) constants[t] = Constants[64*(79-t)+:64];

  function automatic logic [63:0] turn(input logic [63:0] x, input integer by);
    turn = (x >> by) | (x << (64 - by));
  endfunction

  function automatic logic [63:0] swap(input logic [63:0] x);
    for (int i = 0; i < 8; i++) swap[8*i+:8] = x[56-8*i+:8];
  endfunction

  // The schedule runs two cycles ahead of the rounds, and h + K + W is added in between. The newest word is lowest.
  logic [1023:0] schedule_q;
  logic [511:0]  digest_q, work_q, sum;
  logic [63:0]   w2, w7, w15, w16, a, b, c, d, e, f, g, h, constant_q, early_q, t1;
  logic [6:0]    t_q;
  logic [2:0]    out_q;
  logic          expands, schedules, scheduled_q, rounding_q;

  assign {w16, w15, w7, w2}       = {schedule_q[896+:128], schedule_q[384+:64], schedule_q[64+:64]};
  assign {a, b, c, d, e, f, g, h} = work_q;

  assign ready_o   = t_q < 7'd16;
  assign expands   = !ready_o && t_q < 7'd80;
  assign schedules = expands || (valid_i && ready_o);
  assign valid_o   = t_q == '0;
  assign word_o    = swap(digest_q[{~out_q, 6'd0}+:64]);
  assign t1        = early_q + (turn(e, 14) ^ turn(e, 18) ^ turn(e, 41)) + ((e & f) | (~e & g));

  for (genvar i = 0; i < 8; i++) begin : g_word
    assign sum[64*i+:64] = digest_q[64*i+:64] + work_q[64*i+:64];
  end

  always_ff @(posedge clk_i) begin
    if (schedules) begin
      constant_q <= constants[t_q];
      schedule_q <= {schedule_q[959:0], ready_o ? swap(word_i) :
                     (turn(w2, 19) ^ turn(w2, 61) ^ (w2 >> 6)) + w7 + (turn(w15, 1) ^ turn(w15, 8) ^ (w15 >> 7)) + w16};
    end
    if (rounding_q)
      work_q <= {t1 + (turn(a, 28) ^ turn(a, 34) ^ turn(a, 39)) + ((a & b) | (c & (a | b))), a, b, c, d + t1, e, f, g};
    early_q                   <= (rounding_q ? g : h) + constant_q + schedule_q[63:0];
    {scheduled_q, rounding_q} <= {schedules, scheduled_q};
    if (valid_i || !ready_o) t_q <= t_q + 7'd1;
    if (t_q == 7'd82) {digest_q, work_q, t_q} <= {sum, sum, 7'd0};
    if (valid_o && ready_i) out_q <= out_q + 3'd1;
    if (start_i) {digest_q, work_q, schedule_q} <= {Initial, Initial, 1024'd0};
    if (start_i || !rst_ni) {t_q, out_q, scheduled_q, rounding_q} <= '0;
  end

`ifndef SYNTHESIS
  WholeBlocks_A: assert property (@(posedge clk_i) disable iff (!rst_ni) ready_i |-> !ready_o || valid_o);
`endif
endmodule
