// NTRU Prime's stages: the product, the sorter, the mixed-radix coder, and for NTRU LPRime AES.
// hardware/families/ntruprime.py says what each operation takes and gives.
module kf_prime_stages #(
  parameter int unsigned P         = 761,
  parameter int unsigned Q         = 4591,
  parameter int unsigned Weight    = 286,
  parameter int unsigned SortCells = 128,
  parameter int unsigned Tau0      = 0, Tau1 = 0, Tau2 = 0, Tau3 = 0  // all 0 for Streamlined NTRU Prime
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
  logic [31:0] stream, sorted, word;
  logic [27:0] merged, split;
  logic [12:0] product;
  logic [9:0]  weight_q;
  logic        first, streams, stream_valid, sorted_valid, product_valid, merged_valid, split_valid;
  logic        unused, unused_merge, unused_split;

  assign first   = index_i == '0;
  assign streams = op_i == kf_pkg::PrimeStream || op_i == kf_pkg::PrimeStreamTag;
  assign ready_o = stream_valid || !streams;
  assign word    = streams ? stream : data_i[31:0];
  assign unused  = ^{arg_i, aux_i};

  if (Tau1 != 0) begin : g_aes
    kf_aes_ctr u_aes (
      .clk_i, .rst_ni, .key_valid_i(valid_i && op_i == kf_pkg::PrimeKey), .key_i(data_i),
      .valid_o(stream_valid), .ready_i(valid_i && streams), .word_o(stream)
    );
  end else begin : g_no_aes
    assign {stream_valid, stream} = '0;
  end

  kf_sorter #(.Cells(SortCells)) u_sorter (
    .clk_i, .rst_ni, .valid_i(valid_i && op_i == kf_pkg::PrimeSort), .first_i(first && arg_i == '0),
    .key_i(data_i[31:0]), .valid_o(sorted_valid), .key_o(sorted)
  );

  kf_prime_product #(.P(P), .Q(Q), .Weight(Weight), .Tau0(Tau0), .Tau1(Tau1), .Tau2(Tau2), .Tau3(Tau3)) u_product (
    .clk_i, .rst_ni, .valid_i, .first_i(first), .op_i, .data_i, .aux_i(aux_i[3:0]),
    .valid_o(product_valid), .data_o(product)
  );

  kf_radix_coder u_coder (
    .clk_i, .radix_i(arg_i[13:0]), .next_radix_i(arg_i[27:14]), .bytes_i(arg_i[29:28]),
    .digits_i({data_i[29:16], data_i[13:0]}), .merged_o(merged),
    .low_bytes_i(aux_i[15:0] & ~(16'hffff << {arg_i[29:28], 3'd0})), .digit_i(data_i[13:0]), .split_o(split)
  );
  kf_delay #(.Cycles(2)) u_merging (
    .clk_i, .rst_ni, .valid_i(valid_i && op_i == kf_pkg::PrimeMerge), .data_i(1'b0),
    .valid_o(merged_valid), .data_o(unused_merge)
  );
  kf_delay #(.Cycles(17)) u_splitting (
    .clk_i, .rst_ni, .valid_i(valid_i && op_i == kf_pkg::PrimeSplit), .data_i(1'b0),
    .valid_o(split_valid), .data_o(unused_split)
  );

  always_ff @(posedge clk_i) begin
    if (valid_i && op_i == kf_pkg::PrimeWeigh) weight_q <= (first ? '0 : weight_q) + 10'(data_i[1:0] != 2'd1);
    case (op_i)
      kf_pkg::PrimeStream:  {valid_o, data_o} <= {valid_i && ready_o, 64'(word)};
      kf_pkg::PrimeTag, kf_pkg::PrimeStreamTag:
        {valid_o, data_o} <= {valid_i && ready_o, 64'({word[31:2], 32'(index_i) < Weight ? {word[1], 1'b0} : 2'b01})};
      kf_pkg::PrimeSort:    {valid_o, data_o} <= {sorted_valid, 64'(sorted)};
      kf_pkg::PrimeMerge:   {valid_o, data_o} <= {merged_valid, 64'(merged)};
      kf_pkg::PrimeSplit:   {valid_o, data_o} <= {split_valid, 64'({split[27:14], 2'd0, split[13:0]})};
      kf_pkg::PrimeVerdict: {valid_o, data_o} <= {valid_i, 64'(weight_q != 10'(Weight))};
      default:              {valid_o, data_o} <= {product_valid, 64'(product)};
    endcase
    if (!rst_ni) valid_o <= 1'b0;
  end
endmodule
