// All of an accelerator but its program and its family's stages. Both streams are registered, and the reset is
// synchronous. The stages' stage_rst_no falls for a cycle at each edge of it, and when a request is aborted.
module kf_engine #(
  parameter int unsigned         Sets         = 1,
  parameter int unsigned         Operations   = 6,
  parameter logic [16*Sets-1:0]  SetIds       = '0,
  parameter logic [128*Sets-1:0] Entries      = '0,
  parameter logic [128*Sets-1:0] Aborts       = '0,
  parameter logic [128*Sets-1:0] RequestBytes = '0,
  parameter logic [128*Sets-1:0] ReplyBytes   = '0,
  parameter int unsigned         RamWords     = 512,
  parameter int unsigned         AuxWords     = 512,
  parameter logic [1:0]          Hash         = kf_pkg::HashSponge
) (
  input  logic                         clk_i, rst_ni,
  input  logic                         s_valid_i, s_last_i,
  output logic                         s_ready_o,
  input  logic [63:0]                  s_data_i,
  output logic                         m_valid_o, m_last_o,
  input  logic                         m_ready_i,
  output logic [63:0]                  m_data_o,
  output logic [kf_pkg::PcBits-1:0]    pc_o,
  input  logic [kf_pkg::MoveBits-1:0]  move_i,
  output logic                         stage_rst_no, stage_valid_o,
  input  logic                         stage_ready_i,
  output logic [kf_pkg::OpBits-1:0]    op_o,
  output logic [31:0]                  arg_o,
  output logic [kf_pkg::CountBits-1:0] index_o,
  output logic [63:0]                  data_o, aux_o,
  input  logic                         result_valid_i,
  input  logic [63:0]                  result_i
);
  logic [63:0]               in, out, reply;
  logic                      in_valid, in_last, in_ready, out_valid, out_last, out_ready;
  logic                      start, abort, busy, reject, request_valid, request_ready, reply_valid, reply_ready;
  logic [kf_pkg::PcBits-1:0] entry;

  assign stage_rst_no = !abort;

  kf_skid u_in (
    .clk_i, .rst_ni, .valid_i(s_valid_i), .ready_o(s_ready_o), .data_i({s_last_i, s_data_i}),
    .valid_o(in_valid), .ready_i(in_ready), .data_o({in_last, in})
  );
  kf_skid u_out (
    .clk_i, .rst_ni, .valid_i(out_valid), .ready_o(out_ready), .data_i({out_last, out}),
    .valid_o(m_valid_o), .ready_i(m_ready_i), .data_o({m_last_o, m_data_o})
  );

  kf_framer #(
    .Sets(Sets), .Operations(Operations), .SetIds(SetIds), .Entries(Entries), .Aborts(Aborts),
    .RequestBytes(RequestBytes), .ReplyBytes(ReplyBytes)
  ) u_framer (
    .clk_i, .rst_ni, .in_valid_i(in_valid), .in_last_i(in_last), .in_ready_o(in_ready), .in_i(in),
    .out_valid_o(out_valid), .out_last_o(out_last), .out_ready_i(out_ready), .out_o(out),
    .start_o(start), .abort_o(abort), .entry_o(entry), .busy_i(busy), .reject_i(reject),
    .request_valid_o(request_valid), .request_ready_i(request_ready),
    .reply_valid_i(reply_valid), .reply_ready_o(reply_ready), .reply_i(reply)
  );

  kf_mover #(.RamWords(RamWords), .AuxWords(AuxWords), .Hash(Hash)) u_mover (
    .clk_i, .rst_ni(stage_rst_no), .start_i(start), .entry_i(entry), .busy_o(busy), .reject_o(reject), .pc_o, .move_i,
    .request_valid_i(request_valid), .request_ready_o(request_ready), .request_i(in),
    .reply_valid_o(reply_valid), .reply_ready_i(reply_ready), .reply_o(reply),
    .stage_valid_o, .stage_ready_i, .op_o, .arg_o, .index_o, .data_o, .aux_o, .result_valid_i, .result_i
  );
endmodule
