// ML-KEM's NTT, or 128 times its inverse (FIPS 203, algorithms 9 and 10), on four butterflies.
//
// Write 64 words of four coefficients. The transform starts with the last, and full_o rises 232 cycles later. Each
// read_i then gives the next word one cycle later, and the 64th frees the unit.
//
// Every layer has the same shape (Pease): step t of 32 reads words t and t + 32 and writes words 2 t and 2 t + 1, or
// the reverse, from one side of the memory to the other. Word w is in bank w[5] ^ w[0], so no pair shares a bank. A
// word is read at least 16 steps after the step that makes it, so the layers follow each other with no pause.
module kf_ntt (
  input  logic        clk_i, rst_ni,
  input  logic        write_i, inverse_i,
  input  logic [47:0] word_i,
  output logic        full_o,
  input  logic        read_i,
  output logic [47:0] word_o
);
  logic [11:0] twiddles[256];
  initial for (int k = 0; k < 256; k++) twiddles[k] = kf_ntt_pkg::twiddle(k % 128, k / 128);

  logic [5:0]  at_q;  // the next word to write or read
  logic [7:0]  step_q, step_out;  // layer, then t
  logic [2:0]  layer;
  logic        running_q, inverse_q, swap_q, stepped;
  logic [5:0]  reads[2], writes[2];
  logic [47:0] banked[2], fetched[2], made[2];

  // The two words of step t, far apart or side by side.
  function automatic logic [5:0] word_of(input logic [4:0] t, input logic second, input logic adjacent);
    word_of = adjacent ? {t, second} : {second, t};
  endfunction

  assign layer  = inverse_q ? 3'd6 - step_q[7:5] : step_q[7:5];
  assign word_o = fetched[0];

  kf_delay #(.Width(8), .Cycles(7)) u_step (
    .clk_i, .rst_ni, .valid_i(running_q), .data_i(step_q), .valid_o(stepped), .data_o(step_out)
  );

  for (genvar e = 0; e < 2; e++) begin : g_half
    localparam logic Second = e == 1;
    logic [47:0] bank[64];
    logic [47:0] banked_q;
    logic [11:0] twiddle_q;
    logic [7:0]  which_q;
    logic        read_which, write_which;

    assign reads[e]    = running_q ? word_of(step_q[4:0], Second, inverse_q) : at_q;
    assign writes[e]   = stepped ? word_of(step_out[4:0], Second, !inverse_q) : at_q;
    assign read_which  = reads[0][5] ^ reads[0][0] ^ Second;
    assign write_which = writes[0][5] ^ writes[0][0] ^ Second;
    assign banked[e]   = banked_q;
    assign fetched[e]  = banked[swap_q^Second];

    always_ff @(posedge clk_i) begin
      if (stepped || (write_i && !write_which))
        bank[{stepped && !step_out[5], writes[write_which][5:1]}] <= stepped ? made[write_which] : word_i;
      banked_q  <= bank[{!running_q || step_q[5], reads[read_which][5:1]}];
      which_q   <= {inverse_q, (7'd1 << layer) | ({1'b0, step_q[4:0], Second} & ~(7'h7f << layer))};
      twiddle_q <= twiddles[which_q];
    end
  end

  // A word is two pairs of coefficients, and both of a pair take the same twiddle. Butterfly (e, c) has coefficient c
  // of pair e of both far words, which is coefficient c of both pairs of adjacent word e.
  logic [47:0] us, vs;
  for (genvar e = 0; e < 2; e++) begin : g_pair
    for (genvar c = 0; c < 2; c++) begin : g_coefficient
      kf_ntt_butterfly u_butterfly (
        .clk_i, .inverse_i(inverse_q), .twiddle_i(g_half[e].twiddle_q),
        .u_i(inverse_q ? fetched[e][12*c+:12] : fetched[0][24*e+12*c+:12]),
        .v_i(inverse_q ? fetched[e][24+12*c+:12] : fetched[1][24*e+12*c+:12]),
        .u_o(us[24*e+12*c+:12]), .v_o(vs[24*e+12*c+:12])
      );
    end
  end
  assign made[0] = inverse_q ? us : {vs[23:0], us[23:0]};
  assign made[1] = inverse_q ? vs : {vs[47:24], us[47:24]};

  always_ff @(posedge clk_i) begin
    swap_q <= reads[0][5] ^ reads[0][0];
    step_q <= running_q ? step_q + 8'd1 : '0;
    if (write_i || read_i) at_q <= at_q + 6'd1;
    if (write_i && at_q == '1) {running_q, inverse_q} <= {1'b1, inverse_i};
    if (running_q && step_q == 8'd223) running_q <= 1'b0;
    if (stepped && step_out == 8'd223) full_o <= 1'b1;
    if (read_i && at_q == '1) full_o <= 1'b0;
    if (!rst_ni) {at_q, running_q, full_o} <= '0;
  end

`ifndef SYNTHESIS
  WrittenWhenFree_A: assert property (@(posedge clk_i) disable iff (!rst_ni)
    write_i |-> !running_q && !stepped && !full_o);
  ReadWhenFull_A: assert property (@(posedge clk_i) disable iff (!rst_ni) read_i |-> full_o);
`endif
endmodule
