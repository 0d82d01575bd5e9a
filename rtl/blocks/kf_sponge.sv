// A Keccak sponge that absorbs or squeezes one word a cycle, and pauses 25 cycles to permute when a block is used up
// and another word is wanted. start_i wipes the state, at any time. The caller absorbs the domain byte that opens the
// padding, and close_i ends the padding and starts a permutation, no later than the first squeeze_i.
//
// If Buffered, blocks are read from a copy of the state. The next is then made while one is squeezed, but a block that
// is waited for comes a cycle later.
module kf_sponge #(
  parameter bit Buffered = 1'b0
) (
  input  logic        clk_i, rst_ni,
  input  logic        start_i,
  input  logic [4:0]  rate_i,  // in words: 9, 17 or 21
  input  logic        close_i,
  input  logic        valid_i,
  output logic        ready_o,
  input  logic [63:0] word_i,
  input  logic        squeeze_i,
  output logic        valid_o,
  input  logic        ready_i,
  output logic [63:0] word_o
);
  logic [1599:0] state_q, rounded;
  logic [1343:0] block;
  logic [63:0]   absorbed_q;
  logic [20:0]   at_q, last_q, writing_q;  // a bit for each lane: the next, the last of a block, the one just absorbed
  logic [4:0]    round;
  logic [6:0]    iota;
  logic          permuting_q, squeezing_q, spent_q, absorb, ends, finishes, permutes, renews;

  assign ready_o  = !spent_q;
  assign valid_o  = ready_o && squeezing_q;
  assign absorb   = valid_i && ready_o;
  assign ends     = (at_q & last_q) != '0;
  assign finishes = permuting_q && round == 5'd23;

  always_comb begin
    word_o = '0;
    for (int i = 0; i < 21; i++) word_o = word_o | (at_q[i] ? block[64*i+:64] : '0);
  end

  // Between permutations the round gives zero, so an absorbed lane is written a cycle late through one XOR, with no
  // multiplexer. Each bit of the state then needs one 4-input LUT for theta and one for chi.
  kf_keccak_counter u_counter (.clk_i, .run_i(permuting_q), .round_o(round), .iota_o(iota));
  kf_keccak_round u_round (
    .state_i(state_q), .iota_i(permuting_q ? iota : '0), .blank_i(!permuting_q), .state_o(rounded)
  );

  for (genvar i = 0; i < 25; i++) begin : g_lane
    localparam bit InRate = i < 21, EndsRate = i == 8 || i == 16 || i == 20;

    always_ff @(posedge clk_i)
      if (start_i) state_q[64*i+:64] <= '0;
      else if (permuting_q || (InRate && writing_q[i%21]))
        state_q[64*i+:64] <= rounded[64*i+:64] ^ (InRate ? absorbed_q : '0);
      else if (EndsRate && close_i && last_q[i%21]) state_q[64*i+63] <= !state_q[64*i+63];
  end

  if (Buffered) begin : g_buffered
    logic [1343:0] block_q;
    logic          ahead_q, copies_q;  // a permutation has begun whose block is not yet copied; it is copied now

    assign {block, renews} = {block_q, copies_q};
    assign permutes        = close_i || (squeezing_q ? copies_q : spent_q && valid_i && !ahead_q);

    always_ff @(posedge clk_i) begin
      if (start_i) block_q <= '0;
      else if (copies_q) block_q <= state_q[1343:0];
      ahead_q  <= permutes || (ahead_q && !copies_q);
      copies_q <= ahead_q && spent_q && !copies_q && (finishes || !permuting_q);
      if (start_i || !rst_ni) {ahead_q, copies_q} <= '0;
    end
  end else begin : g_direct
    assign {block, renews} = {state_q[1343:0], finishes};
    assign permutes        = close_i || (spent_q && !permuting_q && (valid_i || squeeze_i));
  end

  always_ff @(posedge clk_i) begin
    {writing_q, absorbed_q} <= absorb ? {at_q, word_o ^ word_i} : '0;
    if (absorb || (squeeze_i && valid_o && ready_i)) {spent_q, at_q} <= {ends, ends ? 21'd1 : at_q << 1};
    if (close_i) {squeezing_q, spent_q, at_q} <= {2'b11, 21'd1};
    if (renews) spent_q <= 1'b0;
    permuting_q <= permutes || (permuting_q && !finishes);
    if (start_i) last_q <= {rate_i == 21, 3'd0, rate_i == 17, 7'd0, rate_i == 9, 8'd0};
    if (start_i || !rst_ni) {permuting_q, squeezing_q, spent_q, at_q} <= 24'd1;
  end

`ifndef SYNTHESIS
  AbsorbsFirst_A: assert property (@(posedge clk_i) disable iff (!rst_ni) valid_i |-> !squeezing_q && !squeeze_i);
  ClosesAtRest_A: assert property (@(posedge clk_i) disable iff (!rst_ni)
    close_i |-> !permuting_q && !squeezing_q && writing_q == '0);
  KnownRate_A: assert property (@(posedge clk_i) disable iff (!rst_ni)
    start_i |-> rate_i == 9 || rate_i == 17 || rate_i == 21);
  AllRounds_A: assert property (@(posedge clk_i) disable iff (!rst_ni) $rose(permuting_q) |-> round == '0);
`endif
endmodule
