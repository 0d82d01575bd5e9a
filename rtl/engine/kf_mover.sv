// Runs programs of moves. A move is
//
//   source -> unpacker -> stage -> queue -> packer -> sinks
//
// and ends when its results have reached the sinks, or, if it has none, when the stage has accepted its beats. Only
// the streams, the hash and a stage's ready_i can stall it. docs/hardware.md gives the contract of a stage.
module kf_mover #(
  parameter int unsigned RamWords = 512,
  parameter int unsigned AuxWords = 512,  // the first words of the memory, which have a second read port
  parameter logic [1:0]  Hash     = kf_pkg::HashSponge
) (
  input  logic                         clk_i, rst_ni,
  input  logic                         start_i,
  input  logic [kf_pkg::PcBits-1:0]    entry_i,
  output logic                         busy_o, reject_o,
  output logic [kf_pkg::PcBits-1:0]    pc_o,
  input  logic [kf_pkg::MoveBits-1:0]  move_i,
  input  logic                         request_valid_i,
  output logic                         request_ready_o,
  input  logic [63:0]                  request_i,
  output logic                         reply_valid_o,
  input  logic                         reply_ready_i,
  output logic [63:0]                  reply_o,
  output logic                         stage_valid_o,
  input  logic                         stage_ready_i,
  output logic [kf_pkg::OpBits-1:0]    op_o,
  output logic [31:0]                  arg_o,
  output logic [kf_pkg::CountBits-1:0] index_o,
  output logic [63:0]                  data_o, aux_o,
  input  logic                         result_valid_i,
  input  logic [63:0]                  result_i
);
  localparam int unsigned C = kf_pkg::CountBits;

  kf_pkg::move_t coming, move;
  logic          next, running, done, fresh_q, unused;
  logic [C-1:0]  read_q, words_q, aux_q, results_q, write_q;
  logic          fetching_q, awaiting_q, counted_q, ram_valid_q, common_q, keeps_q;
  logic          from_request_q, from_hash_q, from_ram_q;
  logic          fetch, source_valid, source_ready, cut, beat_valid, beat_ready, unpacked;
  logic          offered, room, push, queued, queue_ready, over, partial;
  logic          word_valid, word_ready, written, absorb_ready, squeeze_valid;
  logic [63:0]   ram_word, squeezed, source_word, common_result, queue_beat, word, kept_q;

  assign coming = move_i;
  assign unused = ^{coming, move, running};

  kf_sequencer u_sequencer (
    .clk_i, .rst_ni, .start_i, .entry_i, .busy_o, .pc_o, .move_i, .next_o(next), .running_o(running), .move_o(move),
    .last_i(move.last), .done_i(done)
  );

  // Sources. Exactly `words` words are fetched, so that a stream can go on in the next move.
  always_comb
    if (from_ram_q) {source_valid, source_word} = {ram_valid_q, ram_word};
    else if (from_hash_q) {source_valid, source_word} = {fetching_q && squeeze_valid, squeezed};
    else if (from_request_q) {source_valid, source_word} = {fetching_q && request_valid_i, request_i};
    else {source_valid, source_word} = {fetching_q, 32'd0, move.arg};

  assign request_ready_o = fetching_q && from_request_q && source_ready;
  assign fetch           = from_ram_q ? fetching_q && (!ram_valid_q || source_ready) : source_valid && source_ready;

  kf_unpacker u_unpacker (
    .clk_i, .rst_ni, .start_i(next), .skip_i(coming.skip), .take_i(coming.take), .beats_i(coming.beats),
    .valid_i(source_valid), .ready_o(source_ready), .word_i(source_word), .cut_o(cut),
    .valid_o(beat_valid), .ready_i(beat_ready), .beat_o(data_o), .idle_o(unpacked)
  );

  // Stages.
  assign {op_o, arg_o} = {move.op, move.arg};
  assign offered       = room && (awaiting_q || !counted_q);
  assign stage_valid_o = beat_valid && offered && !common_q;
  assign beat_ready    = offered && (common_q || stage_ready_i);
  assign push          = awaiting_q && (common_q ? beat_valid && offered : result_valid_i);

  kf_verdict u_verdict (
    .clk_i, .clear_i(start_i || (fresh_q && move.forget)), .check_i(written && move.to_check), .word_i(word), .reject_o,
    .op_i(move.op), .data_i(data_o), .aux_i(aux_o), .data_o(common_result)
  );

  kf_fifo #(.Depth(kf_pkg::QueueWords), .Slack(kf_pkg::StageLatency)) u_queue (
    .clk_i, .clear_i(next || !rst_ni), .push_i(push && keeps_q),
    .data_i((common_q ? common_result : result_i) & kept_q),
    .room_o(room), .valid_o(queued), .ready_i(queue_ready), .data_o(queue_beat)
  );

  // Sinks. A word goes to all of them in the same cycle.
  assign over = (counted_q ? !awaiting_q : unpacked) && !queued;
  assign done = over && !word_valid && !(move.flush && partial);

  kf_packer u_packer (
    .clk_i, .rst_ni, .give_i(move.give), .flush_i(over && move.flush), .valid_i(queued), .ready_o(queue_ready),
    .beat_i(queue_beat), .valid_o(word_valid), .ready_i(word_ready), .word_o(word), .partial_o(partial)
  );

  assign word_ready    = (absorb_ready || !move.to_hash) && (reply_ready_i || !move.to_reply);
  assign written       = word_valid && word_ready;
  assign reply_valid_o = word_valid && move.to_reply && (absorb_ready || !move.to_hash);
  assign reply_o       = word;

  kf_ram #(.Words(RamWords), .AddressBits(C)) u_ram (
    .clk_i, .write_i(written && move.to_ram), .write_address_i(write_q), .data_i(word),
    .read_i(fetch), .read_address_i(read_q), .data_o(ram_word)
  );
  kf_ram #(.Words(AuxWords), .AddressBits(C)) u_aux (
    .clk_i, .write_i(written && move.to_ram), .write_address_i(write_q), .data_i(word),
    .read_i(cut), .read_address_i(aux_q), .data_o(aux_o)
  );

  logic hash_start_q, absorb, squeeze;
  assign absorb  = word_valid && move.to_hash && (reply_ready_i || !move.to_reply);
  assign squeeze = fetching_q && from_hash_q;

  if (Hash == kf_pkg::HashSha512) begin : g_sha512
    kf_sha512 u_hash (
      .clk_i, .rst_ni, .start_i(hash_start_q), .valid_i(absorb), .ready_o(absorb_ready), .word_i(word),
      .valid_o(squeeze_valid), .ready_i(squeeze && source_ready), .word_o(squeezed)
    );
  end else begin : g_sponge
    kf_sponge #(.Buffered(Hash == kf_pkg::HashBufferedSponge)) u_hash (
      .clk_i, .rst_ni, .start_i(hash_start_q), .rate_i(move.rate), .close_i(fresh_q && move.close),
      .valid_i(absorb), .ready_o(absorb_ready), .word_i(word),
      .squeeze_i(squeeze), .valid_o(squeeze_valid), .ready_i(source_ready), .word_o(squeezed)
    );
  end

  always_ff @(posedge clk_i) begin
    // A move's first beat comes in its fourth cycle, so what only beats need can be decoded late.
    kept_q       <= ~({64{1'b1}} << move.give);
    keeps_q      <= move.give != '0;
    hash_start_q <= fresh_q && move.rate != '0;
    fresh_q      <= next;
    ram_valid_q  <= fetch || (ram_valid_q && !source_ready);
    if (fetch) {read_q, words_q, fetching_q} <= {read_q + 1'b1, words_q - 1'b1, words_q != 1};
    if (cut) aux_q <= aux_q + 1'b1;
    if (beat_valid && beat_ready) index_o <= index_o + 1'b1;
    if (push) {results_q, awaiting_q} <= {results_q - 1'b1, results_q != 1};
    if (written) write_q <= write_q + 1'b1;
    if (next) begin
      {read_q, words_q, aux_q, results_q} <= {coming.read, coming.words, coming.aux, coming.results};
      {write_q, index_o}                  <= {coming.write, C'(0)};
      {fetching_q, ram_valid_q}           <= 2'b10;
      from_request_q                      <= coming.source == kf_pkg::FromRequest;
      from_hash_q                         <= coming.source == kf_pkg::FromHash;
      from_ram_q                          <= coming.source == kf_pkg::FromRam;
      common_q                            <= coming.op <= kf_pkg::CommonSelect;
      {awaiting_q, counted_q}             <= {2{coming.results != '0}};
    end
    if (!rst_ni) {fresh_q, fetching_q, ram_valid_q, awaiting_q} <= '0;
  end

`ifndef SYNTHESIS
  QuietWhenIdle_A: assert property (@(posedge clk_i) disable iff (!rst_ni) !running |-> !push && !word_valid);
`endif
endmodule
