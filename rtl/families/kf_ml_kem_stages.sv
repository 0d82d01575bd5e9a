// ML-KEM's stages, four coefficients wide: sampling or decompression, then the inner product and the NTT, then
// compression. hardware/families/ml_kem.py says what each operation takes and gives.
module kf_ml_kem_stages #(
  parameter int unsigned Rank = 3,
  parameter int unsigned Eta1 = 2,
  parameter int unsigned Du   = 10,
  parameter int unsigned Dv   = 4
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
  localparam logic [11:0]    Q    = 12'(kf_ntt_pkg::Q);
  localparam logic [Du+11:0] Half = 1 << (Du - 1);

  logic [15:0]     wide_noise, noise;
  logic [47:0]     operands, dotted, transformed;
  logic [23:0]     sampled;
  logic [4*Du-1:0] packed_u;
  logic [4*Dv-1:0] packed_v;
  logic [3:0]      opened, too_big;
  logic            loads, compresses, reads, full, load_q, read_q, dot_valid, sample_valid, compressed;
  logic            unused, unused_tag;

  assign loads      = op_i == kf_pkg::MlKemLoadNoise || op_i == kf_pkg::MlKemLoadU;
  assign compresses = op_i == kf_pkg::MlKemSealU || op_i == kf_pkg::MlKemSealV || op_i == kf_pkg::MlKemOpen;
  assign reads      = compresses || op_i == kf_pkg::MlKemUnload;
  assign ready_o    = full || !reads;
  assign unused     = ^{arg_i, data_i, aux_i};

  kf_rejection #(.Bound(kf_ntt_pkg::Q)) u_uniform (
    .clk_i, .rst_ni, .valid_i(valid_i && op_i == kf_pkg::MlKemSample), .first_i(index_i == '0),
    .candidates_i(data_i[23:0]), .valid_o(sample_valid), .pair_o(sampled)
  );
  kf_binomial #(.Eta(Eta1)) u_wide_noise (.bits_i(data_i[8*Eta1-1:0]), .samples_o(wide_noise));
  kf_binomial #(.Eta(2)) u_noise (.bits_i(data_i[15:0]), .samples_o(noise));

  kf_ntt_dot #(.Rank(Rank)) u_dot (
    .clk_i, .rst_ni, .valid_i(valid_i && op_i == kf_pkg::MlKemDot), .index_i(index_i[7:0]), .a_i(data_i[47:0]),
    .b_i(aux_i[47:0]), .valid_o(dot_valid), .sum_o(dotted)
  );
  kf_ntt u_ntt (
    .clk_i, .rst_ni, .write_i(load_q || dot_valid), .inverse_i(dot_valid), .word_i(dot_valid ? dotted : operands),
    .full_o(full), .read_i(valid_i && reads && full), .word_o(transformed)
  );
  kf_delay #(.Cycles(Du + 2)) u_compressing (
    .clk_i, .rst_ni, .valid_i(read_q && compresses), .data_i(1'b0), .valid_o(compressed), .data_o(unused_tag)
  );

  for (genvar i = 0; i < 4; i++) begin : g_lane
    logic [3:0]     sample;
    logic [Du+11:0] field;  // of the ciphertext, scaled to Du bits
    logic [11:0]    operand_q, sum_q, unused_remainder;
    logic [Du-1:0]  quotient;
    logic           unused_wrap;
    logic [Du+12:0] scaled;

    assign sample = op_i == kf_pkg::MlKemLoadNoise ? wide_noise[4*i+:4] : noise[4*i+:4];
    assign field  = op_i == kf_pkg::MlKemOpen ? (Du + 12)'(data_i[Dv*i+:Dv]) << (Du - Dv) :
                                                (Du + 12)'(data_i[Du*i+:Du]);

    always_ff @(posedge clk_i) begin
      if (op_i == kf_pkg::MlKemLoadU || op_i == kf_pkg::MlKemOpen)  // Decompress: q = 2^11 + 2^10 + 2^8 + 1
        operand_q <= 12'(((field << 11) + (field << 10) + (field << 8) + field + Half) >> Du);
      else
        operand_q <= {{8{sample[3]}}, sample} +
                     (op_i == kf_pkg::MlKemSealV && aux_i[i] ? 12'd1665 : sample[3] ? Q : '0);
      sum_q <= op_i == kf_pkg::MlKemOpen ? kf_ntt_pkg::subtract(operand_q, transformed[12*i+:12]) :
                                           kf_ntt_pkg::add(operand_q, transformed[12*i+:12]);
    end

    // Compress: (2^d x + (q - 1) / 2) / q is at most 2^d.
    assign scaled = op_i == kf_pkg::MlKemSealU ? (Du + 13)'(sum_q) << Du :
                    op_i == kf_pkg::MlKemSealV ? (Du + 13)'(sum_q) << Dv : (Du + 13)'(sum_q) << 1;
    kf_divider #(.DivisorBits(12), .QuotientBits(Du + 1), .Fixed(kf_ntt_pkg::Q)) u_compress (
      .clk_i, .dividend_i(scaled + (Du + 13)'(1664)), .divisor_i(Q), .quotient_o({unused_wrap, quotient}),
      .remainder_o(unused_remainder)
    );

    assign operands[12*i+:12] = operand_q;
    assign packed_u[Du*i+:Du] = quotient;
    assign packed_v[Dv*i+:Dv] = Dv'(quotient);
    assign opened[i]          = quotient[0];
    assign too_big[i]         = data_i[12*i+:12] >= Q;
  end

  always_ff @(posedge clk_i) begin
    {load_q, read_q} <= rst_ni && valid_i ? {loads, reads && full} : '0;
    case (op_i)
      kf_pkg::MlKemSample: {valid_o, data_o} <= {sample_valid, 64'(sampled)};
      kf_pkg::MlKemCheck:  {valid_o, data_o} <= {valid_i, 64'(too_big)};
      kf_pkg::MlKemUnload: {valid_o, data_o} <= {read_q, 64'(transformed)};
      kf_pkg::MlKemSealU:  {valid_o, data_o} <= {compressed, 64'(packed_u)};
      kf_pkg::MlKemSealV:  {valid_o, data_o} <= {compressed, 64'(packed_v)};
      default:             {valid_o, data_o} <= {compressed, 64'(opened)};
    endcase
    if (!rst_ni) valid_o <= 1'b0;
  end
endmodule
