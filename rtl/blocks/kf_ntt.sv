// ML-KEM's NTT, or 128 times its inverse (FIPS 203, algorithms 9 and 10), on eight butterflies. It holds up to three
// polynomials: one being written, one being transformed and one being read. They leave in the order in which they came.
//
// While free_o is high, claim_i takes the input and gives the polynomial its direction and a tag. Then write 64 words of
// four coefficients. If nothing is in the way, full_o rises 105 cycles after the last, and a transform can start every
// 121. Each read_i gives the next word one cycle later, and the 64th lowers full_o.
//
// Every layer has the same shape (Pease). A row is two words, and step t of 16 reads rows t and t + 16 and writes rows
// 2 t and 2 t + 1, or the reverse. Row r is in bank r[4] ^ r[0], so no pair shares a bank. A row is read at least 8
// steps after the step that makes it, so the layers follow each other with no pause.
module kf_ntt #(
  parameter int unsigned TagBits = 3
) (
  input  logic               clk_i, rst_ni,
  output logic               free_o,
  input  logic               claim_i, inverse_i,
  input  logic [TagBits-1:0] tag_i,
  input  logic               write_i,
  input  logic [47:0]        word_i,
  output logic               full_o,
  output logic [TagBits-1:0] tag_o,
  input  logic               read_i,
  output logic [47:0]        word_o
);
  localparam logic [2:0] LastLayer = 3'd6;

  // The twiddles of a step, by its direction, layer and t.
  function automatic logic [47:0] twiddles_of(input integer at);
    integer inverse, layer;
    inverse = at / 128;
    layer   = inverse != 0 ? 6 - at % 128 / 16 : at / 16;
    for (integer e = 0; e < 4; e++)
      twiddles_of[12*e+:12] = kf_ntt_pkg::twiddle((1 << layer) + (at % 16 * 4 + e) % (1 << layer), inverse);
  endfunction

  // Where a step's row is in a bank, when its two rows are side by side or far apart.
  function automatic logic [3:0] slot_of(input logic [3:0] t, input logic bank, input logic adjacent);
    slot_of = adjacent ? t : {bank ^ t[0], t[3:1]};
  endfunction

  logic [47:0] twiddles[256];
  initial for (int k = 0; k < 256; k++) twiddles[k] = k % 128 < 112 ? twiddles_of(k) : '0;

  logic [TagBits-1:0] waiting_tag_q, tag_q;
  logic [5:0]         write_q, read_q;  // the next word
  logic [6:0]         step_q, step_out;  // layer, then t
  logic               waiting_q, waiting_inverse_q, busy_q, running_q, inverse_q, swap_q, swap_out;
  logic               starts, steps, stepped, finishes;
  logic [47:0]        looked_up_q, twiddles_q, leaving[4];
  logic [95:0]        banked[2], fetched[2], made[2], us, vs;

  assign starts   = waiting_q && !busy_q;
  assign steps    = running_q && !(full_o && step_q == {LastLayer, 4'd0});
  assign finishes = stepped && step_out[6:4] == LastLayer;
  assign swap_out = inverse_q ? step_out[0] : step_out[3];

  kf_delay #(.Width(7), .Cycles(7)) u_step (
    .clk_i, .rst_ni, .valid_i(steps), .data_i(step_q), .valid_o(stepped), .data_o(step_out)
  );

  for (genvar b = 0; b < 2; b++) begin : g_bank
    localparam logic Bank = b == 1;
    (* ram_style = "distributed" *) logic [95:0] working[32];  // a layer reads one half and writes the other
    logic [95:0] arrived, banked_q, result;
    logic [3:0]  from, to;

    assign from       = slot_of(step_q[3:0], Bank, inverse_q);
    assign to         = slot_of(step_out[3:0], Bank, !inverse_q);
    assign banked[b]  = banked_q;
    assign fetched[b] = banked[swap_q^Bank];
    assign result     = made[swap_out^Bank];

    always_ff @(posedge clk_i) begin
      if (stepped) working[{!step_out[4], to}] <= result;
      banked_q <= step_q[6:4] == '0 ? arrived : working[{step_q[4], from}];
    end

    for (genvar h = 0; h < 2; h++) begin : g_word
      (* ram_style = "distributed" *) logic [47:0] incoming[16];
      (* ram_style = "distributed" *) logic [47:0] outgoing[16];

      assign arrived[48*h+:48] = incoming[from];
      assign leaving[2*b+h]    = outgoing[read_q[5:2]];

      always_ff @(posedge clk_i) begin
        if (write_i && {write_q[5] ^ write_q[1], write_q[0]} == 2'(2 * b + h)) incoming[write_q[5:2]] <= word_i;
        if (finishes) outgoing[to] <= result[48*h+:48];
      end
    end
  end

  // A row is four pairs of coefficients, and both of a pair take the same twiddle. Butterfly (e, c) has coefficient c
  // of pair e of both far rows, which is coefficient c of pairs 2 e and 2 e + 1 of the two adjacent rows.
  logic [191:0] side_by_side, woven;
  assign side_by_side = {fetched[1], fetched[0]};

  for (genvar e = 0; e < 4; e++) begin : g_pair
    assign woven[48*e+:48] = {vs[24*e+:24], us[24*e+:24]};
    for (genvar c = 0; c < 2; c++) begin : g_coefficient
      kf_ntt_butterfly u_butterfly (
        .clk_i, .inverse_i(inverse_q), .twiddle_i(twiddles_q[12*e+:12]),
        .u_i(fetched[0][24*e+12*c+:12]), .v_i(fetched[1][24*e+12*c+:12]),
        .x_i(side_by_side[48*e+12*c+:12]), .y_i(side_by_side[48*e+24+12*c+:12]),
        .u_o(us[24*e+12*c+:12]), .v_o(vs[24*e+12*c+:12])
      );
    end
  end
  assign made[0] = inverse_q ? us : woven[95:0];
  assign made[1] = inverse_q ? vs : woven[191:96];

  always_ff @(posedge clk_i) begin
    looked_up_q <= twiddles[{inverse_q, step_q}];
    twiddles_q  <= looked_up_q;
    swap_q      <= inverse_q ? step_q[3] : step_q[0];
    word_o      <= leaving[{read_q[5]^read_q[1], read_q[0]}];

    if (claim_i) {free_o, waiting_inverse_q, waiting_tag_q} <= {1'b0, inverse_i, tag_i};
    if (write_i) {write_q, waiting_q} <= {write_q + 6'd1, write_q == '1};

    if (starts) {waiting_q, busy_q, running_q, inverse_q, tag_q} <= {3'b011, waiting_inverse_q, waiting_tag_q};
    if (steps) step_q <= step_q + 7'd1;
    if (step_q == 7'd15) free_o <= 1'b1;
    if (step_q == {LastLayer, 4'd15}) {running_q, step_q} <= '0;
    if (finishes && step_out[3:0] == '1) busy_q <= 1'b0;

    // The last layer writes its rows in order and faster than they can be read, so reading may start with the first.
    if (finishes && step_out[3:0] == '0) {full_o, tag_o} <= {1'b1, tag_q};
    if (read_i) {read_q, full_o} <= {read_q + 6'd1, read_q != '1};

    if (!rst_ni) {free_o, waiting_q, busy_q, running_q, full_o, write_q, read_q, step_q} <= {1'b1, 23'd0};
  end

`ifndef SYNTHESIS
  ClaimedWhenFree_A: assert property (@(posedge clk_i) disable iff (!rst_ni) claim_i |-> free_o);
  WrittenWhenClaimed_A: assert property (@(posedge clk_i) disable iff (!rst_ni) write_i |-> !free_o && !waiting_q);
  ReadWhenFull_A: assert property (@(posedge clk_i) disable iff (!rst_ni) read_i |-> full_o);
`endif
endmodule
