// FrodoKEM's stages: eight rows of multipliers, fed by the matrix expander or by the stream. A digit in a name is the
// number of cycles since the beat. hardware/families/frodo.py says what each operation takes and gives.
module kf_frodo_stages #(
  parameter int unsigned      N           = 640,
  parameter int unsigned      QBits       = 15,
  parameter int unsigned      MessageBits = 2,
  parameter logic [12*16-1:0] Thresholds  = '0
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
  localparam int unsigned Low = QBits - MessageBits;

  // The ciphertext has its most significant bits first. With each byte mirrored it has its fields mirrored instead.
  function automatic logic [QBits-1:0] mirror(input logic [QBits-1:0] x);
    for (int i = 0; i < QBits; i++) mirror[i] = x[QBits-1-i];
  endfunction

  logic [127:0]           seed_q, expanded1, entries2_q;
  logic [63:0]            sums3[8], sums4_q, mirrored;
  logic [4*QBits-1:0]     unloaded;
  logic [QBits-1:0]       entry1_q, entry4, dot4_q, sealed, noisy;
  logic [15:0]            dots3[8];
  logic [19:0]            noise2, noise3_q, noise4_q, narrowed, narrowed2;
  logic [10:0]            row, along_q, i0;
  logic [8:0]             column, column2, column3_q;
  logic [2:0]             down_q, slot0, slot2, slot3_q, row0, row2, row3_q;
  logic [1:0]             which1_q;
  logic [MessageBits-1:0] digit4;
  logic                   expanding, expanded0, expanded1_q, taken0, taken2, taken4, first2, added2;
  logic                   times, stores, wipes, add3_q, dot3_q, first3_q, unused;

  assign ready_o = !expanding;
  assign taken0  = valid_i && ready_o;
  assign times   = op_i == kf_pkg::FrodoTimesB || op_i == kf_pkg::FrodoTimesS;
  assign stores  = op_i == kf_pkg::FrodoStoreNoise || op_i == kf_pkg::FrodoStoreKey;
  assign wipes   = taken0 && op_i == kf_pkg::FrodoWipe;
  assign unused  = ^{arg_i, aux_i, sums4_q, dots3[0]};

  kf_matrix_expander #(.N(N)) u_expander (
    .clk_i, .rst_ni, .start_i(taken0 && op_i == kf_pkg::FrodoExpand && index_i[0]), .wipe_i(wipes),
    .seed_i(seed_q), .busy_o(expanding), .valid_o(expanded0), .row_o(row), .column_o(column), .words_o(expanded1)
  );

  // B comes by rows of 8, and B' by rows of N. Either way an entry meets column i0 of the small matrix, and adds to
  // one of eight slots. Row k of the array then holds row k of S'B, but column k of B'S.
  assign i0    = expanded0 ? row : op_i == kf_pkg::FrodoTimesB ? index_i[13:3] : along_q;
  assign slot0 = op_i == kf_pkg::FrodoTimesS ? down_q : op_i == kf_pkg::FrodoOpen ? index_i[5:3] : index_i[2:0];
  assign row0  = op_i == kf_pkg::FrodoOpen ? index_i[2:0] : op_i == kf_pkg::FrodoSeal ? index_i[5:3] : arg_i[2:0];

  kf_delay #(.Width(37), .Cycles(2)) u_control (
    .clk_i, .rst_ni, .valid_i(taken0), .valid_o(taken2), .data_o({added2, first2, column2, slot2, row2, narrowed2}),
    .data_i({expanded0, i0 == '0, expanded0 ? column : index_i[8:0], slot0, row0, narrowed})
  );
  kf_delay #(.Width(QBits + MessageBits), .Cycles(4)) u_operands (
    .clk_i, .rst_ni, .valid_i(taken0), .data_i({mirror(data_i[QBits-1:0]), aux_i[MessageBits-1:0]}),
    .valid_o(taken4), .data_o({entry4, digit4})
  );

  for (genvar k = 0; k < 8; k++) begin : g_row
    kf_matrix_row #(.N(N)) u_row (
      .clk_i, .store_i(taken2 && stores && row2 == 3'(k)), .store_address_i({op_i == kf_pkg::FrodoStoreKey, column2}),
      .factors_i(op_i == kf_pkg::FrodoStoreKey ? narrowed2 : noise2),
      .address0_i({op_i == kf_pkg::FrodoTimesS && !expanded0, i0[10:2]}), .which1_i(which1_q), .entries2_i(entries2_q),
      .column2_i(column2), .column3_i(column3_q), .add3_i(add3_q), .dot3_i(dot3_q), .first3_i(first3_q),
      .slot3_i(slot3_q), .sums3_o(sums3[k]), .dot3_o(dots3[k])
    );
    for (genvar b = 0; b < 8; b++) begin : g_bit
      assign mirrored[8*k+b] = data_i[8*k+7-b];
    end
  end

  for (genvar j = 0; j < 4; j++) begin : g_lane
    kf_table_sampler #(.Thresholds(Thresholds)) u_sampler (
      .clk_i, .word_i(data_i[16*j+:16]), .sample_o(noise2[5*j+:5])
    );
    assign narrowed[5*j+:5]         = data_i[16*j+:5];
    assign unloaded[QBits*j+:QBits] = mirror(sums4_q[16*j+:QBits] + QBits'($signed(noise4_q[5*j+:5])));
  end

  assign sealed = dot4_q + QBits'($signed(noise4_q[4:0])) + {digit4, Low'(0)};
  assign noisy  = entry4 - dot4_q + (QBits'(1) << (Low - 1));

  always_ff @(posedge clk_i) begin
    if (wipes || (taken0 && op_i == kf_pkg::FrodoExpand)) seed_q <= {data_i, seed_q[127:64]};
    if (op_i != kf_pkg::FrodoTimesS) {down_q, along_q} <= '0;
    else if (taken0) {down_q, along_q} <= along_q == 11'(N - 1) ? {down_q + 3'd1, 11'd0} : {down_q, along_q + 11'd1};

    {which1_q, entry1_q, expanded1_q} <= {i0[1:0], mirror(data_i[QBits-1:0]), expanded0};
    entries2_q                        <= expanded1_q ? expanded1 : 128'(entry1_q);
    {add3_q, dot3_q}                  <= {added2 || (taken2 && op_i == kf_pkg::FrodoWipe), taken2 && times};
    {first3_q, column3_q, slot3_q}    <= {first2, column2, slot2};
    {row3_q, noise3_q, noise4_q}      <= {row2, noise2, noise3_q};
    {sums4_q, dot4_q}                 <= {sums3[row3_q], QBits'(dots3[row3_q])};

    case (op_i)
      kf_pkg::FrodoMirror: {valid_o, data_o} <= {taken0, mirrored};
      kf_pkg::FrodoUnload: {valid_o, data_o} <= {taken4, 64'(unloaded)};
      kf_pkg::FrodoSeal:   {valid_o, data_o} <= {taken4, 64'(mirror(sealed))};
      default:             {valid_o, data_o} <= {taken4, 64'(noisy) >> Low};
    endcase
    if (!rst_ni) valid_o <= 1'b0;
  end
endmodule
