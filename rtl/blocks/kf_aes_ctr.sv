// The key stream of AES-256 in counter mode from a zero block, at one round a cycle. Bytes are in little-endian words.
// Each key_valid_i shifts in a word of the key and restarts the stream. A block is ready 15 cycles after the last
// one was begun, and is handed out in four words while the next is made.
module kf_aes_ctr #(
  parameter int unsigned CounterBits = 8  // at most 8: the stream has 2^CounterBits blocks
) (
  input  logic        clk_i, rst_ni,
  input  logic        key_valid_i,
  input  logic [63:0] key_i,
  output logic        valid_o,
  input  logic        ready_i,
  output logic [31:0] word_o
);
  logic [255:0]           key_q, window_q;  // the window is the last round's key, and above it this round's
  logic [127:0]           state_q, block_q, shifted, mixed, grown;
  logic [31:0]            substituted, running;
  logic [7:0]             rcon_q;
  logic [CounterBits-1:0] counter_q;
  logic [3:0]             round_q;
  logic [2:0]             left_q;
  logic                   waits;

  function automatic logic [7:0] double(input logic [7:0] x);
    double = {x[6:0], 1'b0} ^ (x[7] ? 8'h1b : 8'h00);
  endfunction

  for (genvar c = 0; c < 4; c++) begin : g_column
    kf_aes_sbox u_key (.x_i(window_q[224+8*c+:8]), .x_o(substituted[8*c+:8]));
    for (genvar r = 0; r < 4; r++) begin : g_row
      kf_aes_sbox u_state (.x_i(state_q[32*((c+r)%4)+8*r+:8]), .x_o(shifted[32*c+8*r+:8]));
      assign mixed[32*c+8*r+:8] = double(shifted[32*c+8*r+:8] ^ shifted[32*c+8*((r+1)%4)+:8]) ^
          shifted[32*c+8*((r+1)%4)+:8] ^ shifted[32*c+8*((r+2)%4)+:8] ^ shifted[32*c+8*((r+3)%4)+:8];
    end
  end

  always_comb begin
    running = round_q[0] ? {substituted[7:0], substituted[31:8]} ^ 32'(rcon_q) : substituted;
    for (int c = 0; c < 4; c++) begin
      running         = running ^ window_q[32*c+:32];
      grown[32*c+:32] = running;
    end
  end

  assign valid_o = left_q != '0;
  assign word_o  = block_q[31:0];
  assign waits   = round_q == 4'd14 && valid_o;

  always_ff @(posedge clk_i) begin
    if (valid_o && ready_i) {block_q, left_q} <= {block_q >> 32, left_q - 3'd1};
    if (round_q == '0) begin
      state_q                      <= key_q[127:0] ^ {8'(counter_q), 120'd0};
      {window_q, rcon_q, round_q}  <= {key_q, 8'd1, 4'd1};
    end else if (round_q != 4'd14) begin
      state_q                      <= mixed ^ window_q[255:128];
      {window_q, rcon_q, round_q}  <= {grown, window_q[255:128], round_q[0] ? double(rcon_q) : rcon_q, round_q + 4'd1};
    end else if (!waits) begin
      {block_q, left_q}            <= {shifted ^ window_q[255:128], 3'd4};
      {counter_q, round_q}         <= {counter_q + 1'b1, 4'd0};
    end
    if (key_valid_i) key_q <= {key_i, key_q[255:64]};
    if (key_valid_i || !rst_ni) {counter_q, round_q, left_q} <= '0;
  end

`ifndef SYNTHESIS
  HeldUntilTaken_A: assert property (@(posedge clk_i) disable iff (!rst_ni)
    valid_o && !ready_i && !key_valid_i |=> valid_o && $stable(word_o));
`endif
endmodule
