// Round5's stages: a ternary array modulo x^(N + 1) - 1, the secret's sampler, and rounding.
// hardware/families/round5.py says what each operation takes and gives.
module kf_round5_stages #(
  parameter int unsigned N      = 586,
  parameter int unsigned Weight = 182,
  parameter int unsigned QBits  = 13,
  parameter int unsigned TBits  = 4
) (
  input  logic                         clk_i, rst_ni,
  input  logic                         valid_i,
  output logic                         ready_o,
  input  logic [kf_pkg::OpBits-1:0]    op_i,
  input  logic [31:0]                  arg_i,
  input  logic [kf_pkg::CountBits-1:0] index_i,
  input  logic [63:0]                  data_i, aux_i,
  output logic                         valid_o,
  output logic [63:0]                  data_o
);
  localparam int unsigned Rounding = 1 << (QBits - 10), Offset = 128 + (256 >> TBits) - Rounding;

  logic [63:0]      sampled;
  logic [QBits-1:0] lowest, top_q, sum_q;
  logic [TBits-1:0] operand, operand_q;
  logic             feeds, unloads, placed, stepped, fed, summed_q, unused;

  assign ready_o = 1'b1;
  assign feeds   = op_i == kf_pkg::Round5Feed;
  assign unloads = op_i == kf_pkg::Round5Round || op_i == kf_pkg::Round5Seal || op_i == kf_pkg::Round5Open;
  assign unused  = ^{arg_i, index_i, aux_i};

  kf_sparse_sampler #(.Length(N), .Weight(Weight)) u_sampler (
    .clk_i, .rst_ni, .valid_i(valid_i && op_i == kf_pkg::Round5Place), .word_i(data_i[15:0]), .done_o(placed),
    .take_i(valid_i && op_i == kf_pkg::Round5Take), .index_i(index_i[5:0]), .word_o(sampled)
  );

  kf_mac_array #(.Lanes(N + 1), .Width(QBits), .FactorBits(2), .Wrap(1), .TagBits(TBits + 1)) u_array (
    .clk_i, .rst_ni, .load_i(valid_i && op_i == kf_pkg::Round5Load), .factors_i(data_i),
    .clear_i(valid_i && op_i == kf_pkg::Round5Clear), .step_i(valid_i && (feeds || unloads)),
    .coefficients_i(feeds ? data_i[QBits-1:0] : '0), .tag_i({feeds, data_i[TBits-1:0]}),
    .valid_o(stepped), .lowest_o(lowest), .tag_o({fed, operand})
  );

  always_ff @(posedge clk_i) begin
    // The last step of a product shows its top coefficient. Taking that from the rest reduces modulo 1 + x + ... + x^N.
    if (stepped && fed) top_q <= lowest;
    sum_q                 <= lowest - top_q + QBits'(op_i == kf_pkg::Round5Open ? -Offset : Rounding);
    {summed_q, operand_q} <= {rst_ni && stepped && !fed, operand};
    case (op_i)
      kf_pkg::Round5Place: {valid_o, data_o} <= {placed, 64'd0};
      kf_pkg::Round5Take:  {valid_o, data_o} <= {valid_i, sampled};
      kf_pkg::Round5Round: {valid_o, data_o} <= {summed_q, 64'(sum_q[QBits-1-:9])};
      kf_pkg::Round5Seal:  {valid_o, data_o} <= {summed_q, 64'({sum_q[8] ^ operand_q[0], sum_q[7-:TBits-1]})};
      default:             {valid_o, data_o} <= {summed_q, 64'({9'({operand_q, {9 - TBits{1'b0}}} - sum_q[8:0]) >> 8})};
    endcase
    if (!rst_ni) valid_o <= 1'b0;
  end
endmodule
