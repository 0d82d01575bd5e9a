// ML-KEM's stages, four coefficients wide: sampling or decompression, then the inner product and the NTT, then
// compression. They serve every set. hardware/families/ml_kem.py says what each operation and its argument mean.
//
// The NTT works on by itself, and stores a forward transform in the vector, which is one side of every inner product.
// A move waits before its first beat until all that it needs is there, and is never stalled after that.
module kf_ml_kem_stages (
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
  localparam logic [11:0] Q = 12'(kf_ntt_pkg::Q);

  logic [15:0] wide_noise, noise;
  logic [47:0] operands, sums, sampled, factor_q, vector_word, dotted, transformed;
  logic [43:0] packed_11;
  logic [39:0] packed_10;
  logic [19:0] packed_5;
  logic [15:0] packed_4;
  logic [3:0]  opened, too_big;
  logic        unused;

  assign unused = ^{arg_i, data_i, aux_i};

  // A move's first beat comes in its fourth cycle, so there is time to decode it, and then to decide on ready_o.
  logic [1:0]  poly_q, top_q;
  logic [10:0] half_q;
  logic        holds_q, wide_q, samples_q, multiplies_q, checks_q, loads_noise_q, loads_u_q, dots_q, adds_q, wipes_q;
  logic        recalls_q, seals_u_q, seals_v_q, opens_q, loads, compresses;

  always_ff @(posedge clk_i) begin
    {wide_q, holds_q, top_q, poly_q} <= arg_i[5:0];
    samples_q                        <= op_i == kf_pkg::MlKemSample || op_i == kf_pkg::MlKemSampleDot;
    dots_q                           <= op_i == kf_pkg::MlKemDot || op_i == kf_pkg::MlKemWipe;
    {multiplies_q, checks_q}         <= {op_i == kf_pkg::MlKemSampleDot, op_i == kf_pkg::MlKemCheck};
    {loads_noise_q, loads_u_q}       <= {op_i == kf_pkg::MlKemLoadNoise, op_i == kf_pkg::MlKemLoadU};
    {adds_q, wipes_q}                <= {op_i == kf_pkg::MlKemDotAdd, op_i == kf_pkg::MlKemWipe};
    {seals_u_q, seals_v_q}           <= {op_i == kf_pkg::MlKemSealU, op_i == kf_pkg::MlKemSealV};
    {recalls_q, opens_q}             <= {op_i == kf_pkg::MlKemRecall, op_i == kf_pkg::MlKemOpen};
    half_q                           <= 11'(seals_u_q ? 2 >> wide_q : seals_v_q ? 128 >> wide_q : 1024);
  end

  assign loads      = loads_noise_q || loads_u_q;
  assign compresses = seals_u_q || seals_v_q || opens_q;

  // The NTT's tag says whether a transform goes to the vector, and to which polynomial.
  logic [3:0] pending_q;  // polynomials of the vector that are still in the NTT
  logic [2:0] tag;
  logic       beat, first_q, fills, claims, stores, free, full, drains, held;

  assign beat   = valid_i && ready_o;
  assign fills  = loads || (dots_q && !holds_q);
  assign claims = beat && first_q && fills;
  assign stores = loads && !holds_q;
  assign drains = full && tag[2];
  assign held   = full && !tag[2];

  always_ff @(posedge clk_i) begin
    first_q <= index_i == '0 && !beat;
    ready_o <= !first_q || ((free || !fills) && (held || !(compresses || adds_q)) &&
                            !(pending_q[top_q] && (dots_q || adds_q || multiplies_q || recalls_q)));
  end

  // The sampler gives a few words more than the 64 that its move keeps.
  logic [6:0] accepted_q;
  logic       sample_valid, accepts;

  assign accepts = sample_valid && !accepted_q[6];

  kf_rejection #(.Bound(kf_ntt_pkg::Q)) u_uniform (
    .clk_i, .rst_ni, .valid_i(beat && samples_q), .first_i(first_q), .candidates_i(data_i[47:0]),
    .valid_o(sample_valid), .accepted_o(sampled)
  );
  kf_binomial #(.Eta(3)) u_wide_noise (.bits_i(data_i[23:0]), .samples_o(wide_noise));
  kf_binomial #(.Eta(2)) u_noise (.bits_i(data_i[15:0]), .samples_o(noise));

  // The vector is written a word a cycle, so a move may follow as soon as the first word is there.
  logic [7:0] place, place_q, drain_q;
  logic [1:0] load_q;
  logic [4:0] read_q;
  logic       draining_q, term_q, last_q, dot_valid, read;

  assign place = {poly_q | (multiplies_q ? 2'd0 : index_i[7:6]), multiplies_q ? accepted_q[5:0] : index_i[5:0]};
  assign read  = adds_q ? dot_valid : beat && compresses;

  kf_ram #(.Width(48), .Words(256)) u_vector (
    .clk_i, .write_i(draining_q || (beat && wipes_q)), .write_address_i(wipes_q ? place : drain_q),
    .data_i(wipes_q ? '0 : transformed), .read_i(1'b1), .read_address_i(place), .data_o(vector_word)
  );
  kf_ntt_dot u_dot (
    .clk_i, .rst_ni, .valid_i(term_q), .plain_i(adds_q), .first_i(place_q[7:6] == '0), .last_i(last_q),
    .index_i(place_q[5:0]), .a_i(factor_q), .b_i(vector_word), .valid_o(dot_valid), .sum_o(dotted)
  );
  kf_ntt u_ntt (
    .clk_i, .rst_ni, .free_o(free), .claim_i(claims), .inverse_i(dots_q), .tag_i({stores, poly_q}),
    .write_i(load_q[1] || (dot_valid && !adds_q)), .word_i(dot_valid ? dotted : operands),
    .full_o(full), .tag_o(tag), .read_i(read || drains), .word_o(transformed)
  );

  always_ff @(posedge clk_i) begin
    if (accepts) accepted_q <= accepted_q + 7'd1;
    if (beat && first_q) accepted_q <= '0;
    {factor_q, place_q} <= {recalls_q ? vector_word : multiplies_q ? sampled : data_i[47:0], place};
    last_q              <= place[7:6] == top_q && !holds_q;
    term_q              <= multiplies_q ? accepts : beat && (dots_q || adds_q);
    load_q              <= {load_q[0], beat && loads};
    read_q              <= {read_q[3:0], read};
    draining_q          <= drains;
    drain_q             <= draining_q ? drain_q + 8'd1 : {tag[1:0], 6'd0};
    for (int j = 0; j < 4; j++) begin
      if (drains && !draining_q && tag[1:0] == 2'(j)) pending_q[j] <= 1'b0;
      if (claims && stores && poly_q == 2'(j)) pending_q[j] <= 1'b1;
    end
    if (!rst_ni) {term_q, load_q, read_q, draining_q, pending_q, accepted_q} <= {13'd0, 7'd64};
  end

  // A lane takes two cycles to make its operand, and a third to add the transform to it or take it away.
  for (genvar i = 0; i < 4; i++) begin : g_lane
    logic [3:0]  sample_q;
    logic [10:0] field, fraction;  // of the ciphertext, in the top bits
    logic [12:0] most_q;
    logic [9:0]  rest_q;
    logic [11:0] dotted_q, operand_q, transformed_q, sum_q;
    logic        decompresses_q, message_q;

    always_comb
      if (opens_q) field = wide_q ? {data_i[5*i+:5], 6'd0} : {data_i[4*i+:4], 7'd0};
      else field = wide_q ? data_i[11*i+:11] : {data_i[10*i+:10], 1'b0};

    always_ff @(posedge clk_i) begin
      // Decompress, with q = 3 * 2^10 + 2^8 + 1: the two parts are in units of 2^10, and the last bit rounds.
      most_q                      <= {1'b0, field, 1'b1} + 13'(field);
      rest_q                      <= 10'(({1'b0, field, 8'd0} + 20'(field)) >> 10);
      {decompresses_q, message_q} <= {loads_u_q || opens_q, seals_v_q && aux_i[i]};
      sample_q                    <= loads_noise_q && wide_q ? wide_noise[4*i+:4] : noise[4*i+:4];
      dotted_q                    <= dotted[12*i+:12];

      if (decompresses_q) operand_q <= 12'((most_q + 13'(rest_q)) >> 1);
      else if (adds_q) operand_q <= dotted_q;
      else operand_q <= {{8{sample_q[3]}}, sample_q} + (message_q ? 12'd1665 : sample_q[3] ? Q : '0);
      transformed_q <= transformed[12*i+:12];

      sum_q <= opens_q ? kf_ntt_pkg::subtract(operand_q, transformed_q) : kf_ntt_pkg::add(operand_q, transformed_q);
    end

    kf_compressor u_compress (.clk_i, .x_i(sum_q), .half_i(half_q), .fraction_o(fraction));

    assign operands[12*i+:12]  = operand_q;
    assign sums[12*i+:12]      = sum_q;
    assign packed_11[11*i+:11] = fraction;
    assign packed_10[10*i+:10] = fraction[10:1];
    assign packed_5[5*i+:5]    = fraction[10:6];
    assign packed_4[4*i+:4]    = fraction[10:7];
    assign opened[i]           = fraction[10];
    assign too_big[i]          = factor_q[12*i+:12] >= Q;
  end

  // A word that is checked or recalled passes through factor_q.
  logic beat_q, passed_q, flawed_q, confesses_q;

  always_ff @(posedge clk_i) begin
    {beat_q, confesses_q} <= {beat, op_i == kf_pkg::MlKemFlaw};
    passed_q              <= recalls_q ? beat_q : beat;
    flawed_q              <= (flawed_q && !(beat_q && confesses_q)) || (beat_q && checks_q && too_big != '0);
    if (samples_q) {valid_o, data_o} <= {accepts, 64'(sampled)};
    else if (checks_q || recalls_q) {valid_o, data_o} <= {passed_q, 64'(factor_q)};
    else if (confesses_q) {valid_o, data_o} <= {beat_q, 64'(flawed_q)};
    else if (adds_q) {valid_o, data_o} <= {read_q[2], 64'(sums)};
    else if (seals_u_q) {valid_o, data_o} <= {read_q[4], wide_q ? 64'(packed_11) : 64'(packed_10)};
    else if (seals_v_q) {valid_o, data_o} <= {read_q[4], wide_q ? 64'(packed_5) : 64'(packed_4)};
    else {valid_o, data_o} <= {read_q[4] && opens_q, 64'(opened)};
    if (!rst_ni) {valid_o, beat_q, passed_q, flawed_q} <= '0;
  end
endmodule
