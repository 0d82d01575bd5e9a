// The protocol of docs/protocol.md: checks each request, starts its program, and frames the reply. A program reads
// all of its request before it writes, so a malformed request can be aborted before any of the reply has gone.
//
// abort_o resets the mover and the stages, and the framer then starts a program that clears up and has no reply. After
// a reset or a bad key that program is zeroize. The next request waits until no program runs.
//
// Zeroize runs while the reset is held, so only the reset's edges abort. Its end must do so too, because at power-up
// nothing shows that it has begun.
module kf_framer #(
  parameter logic [15:0]  SetId        = '0,
  parameter int unsigned  Operations   = 6,
  // 16 bits for each operation, the first lowest.
  parameter logic [127:0] Entries      = '0,
  parameter logic [127:0] Aborts       = '0,  // where to go after an abort
  parameter logic [127:0] RequestBytes = '0,
  parameter logic [127:0] ReplyBytes   = '0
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

  localparam logic [kf_pkg::PcBits-1:0] Zeroize = Entries[16*kf_pkg::OperationZeroize+:kf_pkg::PcBits];

  state_e      state_q;
  logic [63:0] header_q;
  logic [7:0]  operation, fault, status_q;
  logic [15:0] request_bytes, reply_bytes, sent_bytes;
  logic [12:0] left_q;  // words of the request, and later of the reply
  logic        bare_q, has_public_q, has_secret_q, aborted_q, sets_secret, sets_key, evicts, begins, misframed;
  logic        held_q;  // the reset, a cycle ago

  assign operation     = header_q[15:8];
  assign request_bytes = RequestBytes[{operation[2:0], 4'd0}+:16];
  assign reply_bytes   = ReplyBytes[{operation[2:0], 4'd0}+:16];
  assign sent_bytes    = status_q == kf_pkg::StatusOk ? reply_bytes : '0;
  assign sets_secret   = operation == kf_pkg::OperationLoadSk || operation == kf_pkg::OperationKeypair;
  assign sets_key      = operation == kf_pkg::OperationLoadPk || sets_secret;
  assign misframed     = in_last_i != (left_q == 1);
  // A secret key overwrites all of the one before it, but a public key does not.
  assign evicts        = status_q == kf_pkg::StatusOk && operation == kf_pkg::OperationLoadPk && has_secret_q;
  assign begins        = state_q == Start && status_q == kf_pkg::StatusOk && !evicts;

  always_comb
    if (header_q[7:0] != kf_pkg::Version) fault = kf_pkg::StatusVersion;
    else if (operation >= 8'(Operations)) fault = kf_pkg::StatusOperation;
    else if (header_q[31:16] != SetId && operation != kf_pkg::OperationIdentify) fault = kf_pkg::StatusSet;
    else if (header_q[63:32] != 32'(request_bytes) || bare_q != (request_bytes == '0)) fault = kf_pkg::StatusLength;
    else if (operation == kf_pkg::OperationEncaps && !has_public_q) fault = kf_pkg::StatusNoKey;
    else if (operation == kf_pkg::OperationDecaps && !has_secret_q) fault = kf_pkg::StatusNoKey;
    else fault = kf_pkg::StatusOk;

  assign start_o         = begins || (aborted_q && !abort_o);
  assign request_valid_o = state_q == Receive && in_valid_i;
  assign in_ready_o      = state_q == Receive ? request_ready_i : state_q == Drain || state_q == Header;
  assign out_valid_o     = state_q == Status || (state_q == Reply && reply_valid_i);
  assign out_last_o      = state_q == Status ? sent_bytes == '0 : left_q == 1;
  assign out_o           = state_q == Status ? {16'd0, sent_bytes, SetId, status_q, kf_pkg::Version} : reply_i;
  assign reply_ready_o   = state_q == Reply && out_ready_i;

  function automatic logic [12:0] words(input logic [15:0] length);
    words = length[15:3] + 13'(length[2:0] != '0);
  endfunction

  always_ff @(posedge clk_i) begin
    {aborted_q, abort_o} <= {abort_o, 1'b0};
    case (state_q)
      Header:
      if (in_valid_i && in_ready_o) begin
        {header_q, bare_q} <= {in_i, in_last_i};
        state_q            <= Check;
      end
      Check:
      if (!busy_i && !abort_o && !aborted_q) begin
        {status_q, left_q} <= {fault, words(request_bytes)};
        entry_o            <= Entries[{operation[2:0], 4'd0}+:kf_pkg::PcBits];
        state_q            <= Start;
      end
      Start: begin
        if (begins && (sets_key || operation == kf_pkg::OperationZeroize)) {has_public_q, has_secret_q} <= '0;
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
        entry_o <= Aborts[{operation[2:0], 4'd0}+:kf_pkg::PcBits];
        if (misframed) {abort_o, status_q} <= {1'b1, kf_pkg::StatusLength};
        if (misframed && in_last_i) state_q <= Status;
        else if (misframed) state_q <= Drain;
        else if (in_last_i) state_q <= Work;
      end
      Work:
      if (reply_valid_i || !busy_i) begin
        // The verdict on a key is public. The verdict on a ciphertext is not, and never gets here.
        if (sets_key && reject_i) {abort_o, status_q} <= {1'b1, kf_pkg::StatusBadKey};
        else if (operation == kf_pkg::OperationLoadPk) has_public_q <= 1'b1;
        else if (sets_secret) has_secret_q <= 1'b1;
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
      state_q                      <= Header;
      {abort_o, entry_o}           <= {rst_ni == held_q, Zeroize};
      {has_public_q, has_secret_q} <= '0;
    end
  end

`ifndef SYNTHESIS
  ReadsBeforeItWrites_A: assert property (@(posedge clk_i) disable iff (!rst_ni) state_q == Receive |-> !reply_valid_i);
  ReadsAll_A: assert property (@(posedge clk_i) disable iff (!rst_ni) state_q == Receive |-> busy_i);
  WritesNoMore_A: assert property (@(posedge clk_i) disable iff (abort_o || held_q) state_q == Header |-> !reply_valid_i);
`endif
endmodule
