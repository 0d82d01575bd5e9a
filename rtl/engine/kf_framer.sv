// The protocol of docs/hardware.md: checks each request, starts its program, and frames the reply. A program reads
// all of its request before it writes, so a malformed request can be aborted before any of the reply has gone.
//
// abort_o resets the mover and the stages, and the framer then starts a program that clears up and has no reply. After
// a reset or a bad key that program is zeroize. The next request waits until no program runs.
//
// Zeroize runs while the reset is held, so only the reset's edges abort. Its end must do so too, because at power-up
// nothing shows that it has begun.
module kf_framer #(
  parameter int unsigned         Sets         = 1,  // at most 4; they share one zeroize
  parameter int unsigned         Operations   = 6,
  parameter logic [16*Sets-1:0]  SetIds       = '0,
  // 16 bits for each of 8 operations of each set, the first lowest.
  parameter logic [128*Sets-1:0] Entries      = '0,
  parameter logic [128*Sets-1:0] Aborts       = '0,  // where to go after an abort
  parameter logic [128*Sets-1:0] RequestBytes = '0,
  parameter logic [128*Sets-1:0] ReplyBytes   = '0
) (
  input  logic                      clk_i, rst_ni,
  input  logic                      in_valid_i, in_last_i,
  output logic                      in_ready_o,
  input  logic [63:0]               in_i,
  output logic                      out_valid_o, out_last_o,
  input  logic                      out_ready_i,
  output logic [63:0]               out_o,
  output logic                      start_o, abort_o,
  output logic [kf_pkg::PcBits-1:0] entry_o,
  input  logic                      busy_i, reject_i,
  output logic                      request_valid_o,
  input  logic                      request_ready_i,
  input  logic                      reply_valid_i,
  output logic                      reply_ready_o,
  input  logic [63:0]               reply_i
);
  typedef enum logic [2:0] {Header, Check, Start, Receive, Work, Drain, Status, Reply} state_e;

  localparam int unsigned  P       = kf_pkg::PcBits;
  localparam logic [P-1:0] Zeroize = Entries[16*kf_pkg::OperationZeroize+:P];

  function automatic logic [15:0] field(input logic [128*Sets-1:0] fields, input logic [4:0] at);
    field = '0;
    for (int i = 0; i < 8 * Sets; i++) if (at == 5'(i)) field = fields[16*i+:16];
  endfunction

  state_e      state_q;
  logic [63:0] header_q;
  logic [7:0]  operation, fault, status_q;
  logic [15:0] set_id, request_bytes, reply_bytes, sent_bytes;
  logic [4:0]  which;
  logic [1:0]  named, set_q, key_set_q;  // the first set stands for any that is unknown
  logic [12:0] left_q;  // words of the request, and later of the reply
  logic        bare_q, has_public_q, has_secret_q, aborted_q, sets_secret, sets_key, evicts, begins, misframed;
  logic        replaces, uses_key, has_key;
  logic        held_q;  // the reset, a cycle ago

  assign operation     = header_q[15:8];
  assign which         = {set_q, operation[2:0]};
  assign set_id        = field((128 * Sets)'(SetIds), 5'(set_q));
  assign request_bytes = field(RequestBytes, which);
  assign reply_bytes   = field(ReplyBytes, which);
  assign has_key       = key_set_q == set_q && (operation == kf_pkg::OperationEncaps ? has_public_q : has_secret_q);
  assign sent_bytes    = status_q == kf_pkg::StatusOk ? reply_bytes : '0;
  assign sets_secret   = operation == kf_pkg::OperationLoadSk || operation == kf_pkg::OperationKeypair;
  assign sets_key      = operation == kf_pkg::OperationLoadPk || sets_secret;
  assign uses_key      = operation == kf_pkg::OperationEncaps || operation == kf_pkg::OperationDecaps;
  assign misframed     = in_last_i != (left_q == 1);
  // Only a secret key of the same set overwrites all of the one before it.
  assign replaces      = sets_secret && key_set_q == set_q;
  assign evicts        = status_q == kf_pkg::StatusOk && sets_key && has_secret_q && !replaces;
  assign begins        = state_q == Start && status_q == kf_pkg::StatusOk && !evicts;

  always_comb begin
    named = '0;
    for (int i = 1; i < Sets; i++) if (in_i[31:16] == SetIds[16*i+:16]) named = 2'(i);
  end

  always_comb
    if (header_q[7:0] != kf_pkg::Version) fault = kf_pkg::StatusVersion;
    else if (operation >= 8'(Operations)) fault = kf_pkg::StatusOperation;
    else if (header_q[31:16] != set_id && operation != kf_pkg::OperationIdentify) fault = kf_pkg::StatusSet;
    else if (header_q[63:32] != 32'(request_bytes) || bare_q != (request_bytes == '0)) fault = kf_pkg::StatusLength;
    else if (uses_key && !has_key) fault = kf_pkg::StatusNoKey;
    else fault = kf_pkg::StatusOk;

  assign start_o         = begins || (aborted_q && !abort_o);
  assign request_valid_o = state_q == Receive && in_valid_i;
  assign in_ready_o      = state_q == Receive ? request_ready_i : state_q == Drain || state_q == Header;
  assign out_valid_o     = state_q == Status || (state_q == Reply && reply_valid_i);
  assign out_last_o      = state_q == Status ? sent_bytes == '0 : left_q == 1;
  assign out_o           = state_q == Status ? {16'd0, sent_bytes, set_id, status_q, kf_pkg::Version} : reply_i;
  assign reply_ready_o   = state_q == Reply && out_ready_i;

  function automatic logic [12:0] words(input logic [15:0] length);
    words = length[15:3] + 13'(length[2:0] != '0);
  endfunction

  always_ff @(posedge clk_i) begin
    {aborted_q, abort_o} <= {abort_o, 1'b0};
    case (state_q)
      Header:
      if (in_valid_i && in_ready_o) begin
        {header_q, bare_q, set_q} <= {in_i, in_last_i, named};
        state_q                   <= Check;
      end
      Check:
      if (!busy_i && !abort_o && !aborted_q) begin
        {status_q, left_q} <= {fault, words(request_bytes)};
        entry_o            <= P'(field(Entries, which));
        state_q            <= Start;
      end
      Start: begin
        if (begins && (sets_key || operation == kf_pkg::OperationZeroize)) {has_public_q, has_secret_q} <= '0;
        if (begins && sets_key) key_set_q <= set_q;
        if (evicts) {abort_o, entry_o, has_secret_q} <= {1'b1, Zeroize, 1'b0};
        if (evicts) state_q <= Check;
        else if (begins && bare_q) state_q <= Work;
        else if (begins) state_q <= Receive;
        else if (bare_q) state_q <= Status;
        else state_q <= Drain;
      end
      Receive:
      if (in_valid_i && in_ready_o) begin
        left_q  <= left_q - 1'b1;
        entry_o <= P'(field(Aborts, which));
        if (misframed) {abort_o, status_q} <= {1'b1, kf_pkg::StatusLength};
        if (misframed && in_last_i) state_q <= Status;
        else if (misframed) state_q <= Drain;
        else if (in_last_i) state_q <= Work;
      end
      Work:
      if (reply_valid_i || !busy_i) begin
        // The verdict on a key is public. The verdict on a ciphertext is not, and never gets here.
        if (sets_key && reject_i) {abort_o, status_q} <= {1'b1, kf_pkg::StatusBadKey};
        else if (sets_key) {has_public_q, has_secret_q} <= {operation != kf_pkg::OperationLoadSk, sets_secret};
        state_q <= Status;
      end
      Drain: if (in_valid_i && in_last_i) state_q <= Status;
      default:
      if (out_valid_o && out_ready_i) begin
        left_q <= state_q == Status ? words(reply_bytes) : left_q - 1'b1;
        if (out_last_o) state_q <= Header;
        else state_q <= Reply;
      end
    endcase
    held_q <= !rst_ni;
    if (!rst_ni || held_q) begin
      state_q                                 <= Header;
      {abort_o, entry_o}                      <= {rst_ni == held_q, Zeroize};
      {has_public_q, has_secret_q, key_set_q} <= '0;
    end
  end

`ifndef SYNTHESIS
  ReadsBeforeItWrites_A: assert property (@(posedge clk_i) disable iff (!rst_ni) state_q == Receive |-> !reply_valid_i);
  ReadsAll_A: assert property (@(posedge clk_i) disable iff (!rst_ni) state_q == Receive |-> busy_i);
  WritesNoMore_A: assert property (@(posedge clk_i) disable iff (abort_o || held_q) state_q == Header |-> !reply_valid_i);
`endif
endmodule
