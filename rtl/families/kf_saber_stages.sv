// Saber's stages: a 256-lane array, the secret's sampler, and the rounding of what the array unloads.
// hardware/families/saber.py says what each operation takes and gives.
module kf_saber_stages #(
  parameter int unsigned Mu    = 8,
  parameter int unsigned TBits = 4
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
  localparam logic [9:0] H1 = 10'd4, H2 = 10'(256 - (512 >> TBits) + 4);

  logic [15:0]        samples, narrowed;
  logic [25:0]        coefficients, lowest;
  logic [19:0]        rounded;
  logic [2*TBits-1:0] sealed, operand;
  logic [1:0]         opened;
  logic               feeds, unloads, unloading, stepped, unused;

  assign ready_o = 1'b1;
  assign feeds   = op_i == kf_pkg::SaberFeed || op_i == kf_pkg::SaberFeedShort;
  assign unloads = op_i == kf_pkg::SaberRound || op_i == kf_pkg::SaberSeal || op_i == kf_pkg::SaberOpen;
  assign unused  = ^{arg_i, index_i, aux_i};

  kf_binomial #(.Eta(Mu / 2)) u_sampler (.bits_i(data_i[4*Mu-1:0]), .samples_o(samples));
  assign narrowed = {data_i[39+:4], data_i[26+:4], data_i[13+:4], data_i[0+:4]};

  kf_mac_array #(.Lanes(256), .Width(13), .FactorBits(4), .Taps(2), .Wrap(-1), .TagBits(2 * TBits + 1)) u_array (
    .clk_i, .rst_ni, .load_i(valid_i && (op_i == kf_pkg::SaberLoad || op_i == kf_pkg::SaberLoadFirst)),
    .factors_i(data_i), .clear_i(valid_i && op_i == kf_pkg::SaberLoadFirst), .step_i(valid_i && (feeds || unloads)),
    .coefficients_i(coefficients), .tag_i({unloads, data_i[2*TBits-1:0]}),
    .valid_o(stepped), .lowest_o(lowest), .tag_o({unloading, operand})
  );

  for (genvar i = 0; i < 2; i++) begin : g_lane
    logic [12:0] a, sum;
    assign a                      = op_i == kf_pkg::SaberFeed ? data_i[13*i+:13] : 13'(data_i[10*i+:10]);
    assign sum                    = lowest[13*i+:13];
    assign coefficients[13*i+:13] = unloads ? '0 : arg_i[0] ? -a : a;
    assign rounded[10*i+:10]      = 10'((sum + 13'd4) >> 3);
    assign sealed[TBits*i+:TBits] = TBits'((sum[9:0] + H1 + {operand[i], 9'd0}) >> (10 - TBits));
    assign opened[i]              = 1'((sum[9:0] + H2 - {operand[TBits*i+:TBits], {10 - TBits{1'b0}}}) >> 9);
  end

  always_ff @(posedge clk_i) begin
    valid_o <= rst_ni && (op_i == kf_pkg::SaberSample || op_i == kf_pkg::SaberNarrow ? valid_i : stepped && unloading);
    case (op_i)
      kf_pkg::SaberSample: data_o <= 64'(samples);
      kf_pkg::SaberNarrow: data_o <= 64'(narrowed);
      kf_pkg::SaberRound:  data_o <= 64'(rounded);
      kf_pkg::SaberSeal:   data_o <= 64'(sealed);
      default:             data_o <= 64'(opened);
    endcase
  end
endmodule
