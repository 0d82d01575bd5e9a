// NTRU's stages: a full-width array modulo x^N - 1, arithmetic modulo 3 on either side of it, and for HPS the sorter.
// hardware/families/ntru.py says what each operation takes and gives.
module kf_ntru_stages #(
  parameter int unsigned N          = 677,
  parameter int unsigned QBits      = 11,
  parameter int unsigned HalfWeight = 127,  // 0 for HRSS, whose messages may have any weight
  parameter int unsigned SortCells  = 128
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
  localparam bit Hrss = HalfWeight == 0;

  function automatic logic [QBits-1:0] widen(input logic [1:0] digit);
    widen = {{QBits - 1{digit[1]}}, digit != '0};
  endfunction

  logic [QBits-1:0] lifted, operand_q, operand, total_q, lowest, top_q, difference;
  logic [31:0]      sorted;
  logic [9:0]       decoded, plus_q, minus_q;
  logic [7:0]       encoded, sampled;
  logic [2:0]       pluses, minuses;
  logic [1:0]       sum_q, quotient_q, before_this, quotient, low_digit, top_digit_q, tag;
  logic             first, feeds, unloads, load_q, step_q, feed_q, stepped, fed, sorted_valid, wide_q, unused;

  assign ready_o = 1'b1;
  assign first   = index_i == '0;
  assign feeds   = op_i == kf_pkg::NtruFeed || op_i == kf_pkg::NtruFeedLess;
  assign unloads = op_i == kf_pkg::NtruSeal || op_i == kf_pkg::NtruCentre || op_i == kf_pkg::NtruMessage ||
                   op_i == kf_pkg::NtruBlinder;
  assign unused  = ^{arg_i, data_i, aux_i};
  assign tag     = 32'(index_i) + 1 <= HalfWeight ? 2'd1 : 32'(index_i) + 1 <= 2 * HalfWeight ? 2'd2 : 2'd0;

  kf_trit_coder u_coder (.digits_i(data_i[9:0]), .byte_o(encoded), .byte_i(data_i[7:0]), .digits_o(decoded));

  if (Hrss) begin : g_no_sorter
    assign {sorted_valid, sorted} = '0;
  end else begin : g_sorter
    kf_sorter #(.Cells(SortCells)) u_sorter (
      .clk_i, .rst_ni, .valid_i(valid_i && op_i == kf_pkg::NtruSort), .first_i(first && arg_i == '0),
      .key_i(data_i[31:0]), .valid_o(sorted_valid), .key_o(sorted)
    );
  end

  for (genvar j = 0; j < 4; j++) begin : g_sample
    assign sampled[2*j+:2] = kf_trit_pkg::of_byte(data_i[8*j+:8]);
  end
  assign pluses  = 3'(data_i[0]) + 3'(data_i[2]) + 3'(data_i[4]) + 3'(data_i[6]);
  assign minuses = 3'(data_i[1]) + 3'(data_i[3]) + 3'(data_i[5]) + 3'(data_i[7]);

  // HRSS lifts m to (x - 1) t, where t = m / (x - 1) is a running sum once the sum of m is added to every digit.
  // That much holds when N is 2 modulo 3.
  if (Hrss && N % 3 != 2) $error("HRSS needs N to be 2 modulo 3");
  assign before_this = first ? '0 : quotient_q;
  assign quotient    = kf_trit_pkg::add(before_this, kf_trit_pkg::negate(kf_trit_pkg::add(data_i[1:0], sum_q)));
  assign lifted      = Hrss ? widen(before_this) - widen(quotient) : widen(data_i[1:0]);

  kf_mac_array #(
    .Lanes(N), .Width(QBits), .FactorBits(QBits), .LoadBits(QBits), .Wrap(1), .TagBits(QBits + 1)
  ) u_array (
    .clk_i, .rst_ni, .load_i(load_q), .factors_i(operand_q), .clear_i(load_q), .step_i(step_q),
    .coefficients_i(feed_q ? operand_q : '0), .tag_i({feed_q, operand_q}),
    .valid_o(stepped), .lowest_o(lowest), .tag_o({fed, operand})
  );

  // The last step of a product shows its top coefficient. Taking that from the rest reduces modulo Phi.
  assign difference = lowest - top_q;
  assign low_digit  = kf_trit_pkg::of_signed(16'($signed(lowest)));

  always_ff @(posedge clk_i) begin
    {load_q, step_q, feed_q} <= rst_ni && valid_i ? {op_i == kf_pkg::NtruLoad, feeds || unloads, feeds} : '0;
    if (op_i == kf_pkg::NtruFeedLess) operand_q <= aux_i[QBits-1:0] - lifted;
    else if (op_i == kf_pkg::NtruSeal) operand_q <= lifted;
    else operand_q <= arg_i[0] ? widen(data_i[1:0]) : arg_i[1] ? total_q : data_i[QBits-1:0];

    if (valid_i) begin
      quotient_q <= quotient;
      total_q    <= (first ? '0 : total_q) - data_i[QBits-1:0];
    end
    if (valid_i && op_i == kf_pkg::NtruTally) begin
      plus_q  <= (first ? '0 : plus_q) + 10'(pluses);
      minus_q <= (first ? '0 : minus_q) + 10'(minuses);
      sum_q   <= kf_trit_pkg::add(first ? '0 : sum_q, kf_trit_pkg::of_byte(data_i[7:0]));
    end
    if (stepped && fed) {top_q, top_digit_q, wide_q} <= {lowest, low_digit, 1'b0};
    else if (stepped && difference != '0 && difference != 1 && difference != '1) wide_q <= 1'b1;

    valid_o <= stepped && (unloads ? !fed : feeds);
    case (op_i)
      kf_pkg::NtruSample:  {valid_o, data_o} <= {valid_i, 64'(sampled)};
      kf_pkg::NtruEncode:  {valid_o, data_o} <= {valid_i, 64'(encoded)};
      kf_pkg::NtruDecode:  {valid_o, data_o} <= {valid_i, 64'(decoded)};
      kf_pkg::NtruTag:     {valid_o, data_o} <= {valid_i, 64'({!data_i[29], data_i[28:0], tag})};
      kf_pkg::NtruSort:    {valid_o, data_o} <= {sorted_valid, 64'(sorted)};
      kf_pkg::NtruVerdict:
        {valid_o, data_o} <= {valid_i, 64'(wide_q || (!Hrss && {plus_q, minus_q} != {2{10'(HalfWeight)}}))};
      kf_pkg::NtruSeal:    data_o <= 64'({lowest + operand});
      kf_pkg::NtruCentre:  data_o <= 64'(low_digit);
      kf_pkg::NtruMessage: data_o <= 64'(kf_trit_pkg::add(low_digit, kf_trit_pkg::negate(top_digit_q)));
      kf_pkg::NtruBlinder: data_o <= 64'({difference[1], difference[0] && !difference[1]});
      default:             data_o <= 64'(operand);
    endcase
    if (!rst_ni) valid_o <= 1'b0;
  end
endmodule
