// FrodoKEM's matrix A, two rows at a time. After start_i it runs to the end with no stalls: each valid_o gives words
// `column_o` of rows `row_o` and `row_o` + 1, four entries each, in 21 cycles out of 24. The seed must hold meanwhile.
// The words follow one cycle after valid_o and their indices. Four cycles of wipe_i leave nothing of an earlier seed.
module kf_matrix_expander #(
  parameter int unsigned N = 640  // a multiple of 4, below 2048
) (
  input  logic         clk_i, rst_ni,
  input  logic         start_i, wipe_i,
  input  logic [127:0] seed_i,
  output logic         busy_o, valid_o,
  output logic [10:0]  row_o,
  output logic [8:0]   column_o,
  output logic [127:0] words_o
);
  localparam int unsigned Words = N / 4, Blocks = (Words + 20) / 21;

  logic [10:0] row_q;
  logic [6:0]  iota;
  logic [4:0]  round, at_q, block_q;
  logic        begin_q, run_q, keep_q, load_q, copy_q, begins, keeps, ends_row;

  assign ends_row = round == 5'd23 && block_q == 5'(Blocks - 1);
  assign begins   = start_i || (run_q && ends_row && row_q != 11'(N - 2));
  assign keeps    = run_q && round == 5'd23;
  assign busy_o   = begin_q || run_q || keep_q || valid_o;

  kf_keccak_counter u_counter (.clk_i, .run_i(run_q), .round_o(round), .iota_o(iota));

  for (genvar h = 0; h < 2; h++) begin : g_hasher
    kf_row_hasher u_hasher (
      .clk_i, .begin_i(load_q), .run_i(run_q), .keep_i(copy_q), .message_i({seed_i, 16'(row_q) | 16'(h)}),
      .iota_i(iota), .at_i(at_q), .word_o(words_o[64*h+:64])
    );
  end

  always_ff @(posedge clk_i) begin
    {begin_q, load_q} <= {begins, begins || wipe_i};
    {keep_q, copy_q}  <= {keeps, keeps || wipe_i};
    run_q             <= begin_q || (run_q && !ends_row);
    if (keeps) {row_q, block_q} <= ends_row ? {row_q + 11'd2, 5'd0} : {row_q, block_q + 5'd1};

    valid_o <= keep_q || (valid_o && at_q != 5'd20 && column_o != 9'(Words - 1));
    at_q    <= valid_o && at_q != 5'd20 ? at_q + 5'd1 : '0;
    if (valid_o) {row_o, column_o} <= column_o == 9'(Words - 1) ? {row_o + 11'd2, 9'd0} : {row_o, column_o + 9'd1};

    if (start_i) {row_q, block_q, row_o, column_o} <= '0;
    if (!rst_ni) {begin_q, run_q, keep_q, valid_o} <= '0;
  end

`ifndef SYNTHESIS
  BufferIsFree_A: assert property (@(posedge clk_i) disable iff (!rst_ni) keep_q |-> !valid_o);
  StartsWhenIdle_A: assert property (@(posedge clk_i) disable iff (!rst_ni) start_i |-> !busy_o);
`endif
endmodule
