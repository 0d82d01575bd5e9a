// NTRU Prime's products modulo (Q, x^P - x - 1), for kf_prime_stages. The array makes the plain product. Its low half
// comes out while it is fed, and goes to memory; that is then sent back, and the high half is folded onto it.
// A result follows 39 cycles after its beat, or 34 for PrimeReduce. op_i must hold meanwhile.
module kf_prime_product #(
  parameter int unsigned P      = 761,
  parameter int unsigned Q      = 4591,
  parameter int unsigned Weight = 286,
  parameter int unsigned Tau0   = 0, Tau1 = 0, Tau2 = 0, Tau3 = 0
) (
  input  logic                      clk_i, rst_ni,
  input  logic                      valid_i, first_i,
  input  logic [kf_pkg::OpBits-1:0] op_i,
  input  logic [63:0]               data_i,
  input  logic [3:0]                aux_i,
  output logic                      valid_o,
  output logic [12:0]               data_o
);
  // Sums are exact: |a| <= U, so a coefficient is within P U, and three times a folded one is within Bias.
  localparam int unsigned U = (Q - 1) / 2, Width = $clog2(P * U + 1) + 1, Bias = 4 * P * Q;

  logic [63:0]      factors;
  logic [Width-1:0] coefficient_q, lowest, previous_q;
  logic [25:0]      folded_q, extra_q;
  logic [31:0]      dividend_q;
  logic [19:0]      unused_quotient;
  logic [17:0]      tag_q;
  logic [12:0]      low, residue, late_residue;
  logic [21:0]      scaled_q;
  logic [11:0]      third;
  logic [3:0]       addend;
  logic [43:0]      tops_q;  // a queue, to come out with the rest
  logic [1:0]       digit;
  logic             feeds, folds, reduces, step_q, stepped, first, summed_q, reduced, divided, unused_tag;

  assign feeds   = op_i == kf_pkg::PrimeFeedFull || op_i == kf_pkg::PrimeFeedRounded || op_i == kf_pkg::PrimeFeedSmall;
  assign folds   = op_i >= kf_pkg::PrimeFoldRound && op_i <= kf_pkg::PrimeFoldBit;
  assign reduces = op_i == kf_pkg::PrimeReduce;

  for (genvar j = 0; j < 32; j++) begin : g_factor
    assign factors[2*j+:2] = data_i[2*j+:2] - 2'd1;
  end

  kf_mac_array #(.Lanes(P), .Width(Width), .FactorBits(2), .Wrap(0), .TagBits(18)) u_array (
    .clk_i, .rst_ni, .load_i(valid_i && op_i == kf_pkg::PrimeLoad), .factors_i(factors),
    .clear_i(valid_i && feeds && first_i), .step_i(step_q), .coefficients_i(coefficient_q),
    .tag_i(tag_q), .valid_o(stepped), .lowest_o(lowest), .tag_o({first, addend, low})
  );

  kf_divider #(.DivisorBits(13), .QuotientBits(20), .Fixed(Q)) u_modulo (
    .clk_i, .dividend_i({1'b0, dividend_q}), .divisor_i(13'(Q)), .quotient_o(unused_quotient), .remainder_o(residue)
  );
  kf_delay #(.Cycles(21)) u_reduce (
    .clk_i, .rst_ni, .valid_i(summed_q || (valid_i && reduces)), .data_i(1'b0), .valid_o(reduced), .data_o(unused_tag)
  );

  // A folded residue is the centred value plus U, and 3 divides U. So one division rounds it or reduces it modulo 3.
  kf_divider #(.DivisorBits(2), .QuotientBits(12), .Fixed(3)) u_third (
    .clk_i, .dividend_i(14'(residue) + 14'd1), .divisor_i(2'd3), .quotient_o(third), .remainder_o(digit)
  );
  kf_delay #(.Width(13), .Cycles(12)) u_residue (
    .clk_i, .rst_ni, .valid_i(reduced), .data_i(residue), .valid_o(divided), .data_o(late_residue)
  );

  always_ff @(posedge clk_i) begin
    step_q <= rst_ni && valid_i && (feeds || folds);
    tag_q  <= {first_i, aux_i, data_i[12:0]};
    case (op_i)
      kf_pkg::PrimeFeedFull:    coefficient_q <= Width'(data_i[12:0]) - Width'(U);
      kf_pkg::PrimeFeedRounded: coefficient_q <= Width'({data_i[10:0], 1'b0}) + Width'(data_i[10:0]) - Width'(U);
      kf_pkg::PrimeFeedSmall:   coefficient_q <= Width'(data_i[1:0]) - Width'(1);
      default:                  coefficient_q <= '0;
    endcase

    summed_q <= rst_ni && stepped;
    if (stepped) previous_q <= lowest;
    folded_q <= 26'($signed(lowest)) + (feeds ? '0 : 26'(low)) + (feeds || first ? '0 : 26'($signed(previous_q)));
    case (op_i)
      kf_pkg::PrimeFoldTop: extra_q <= addend[0] ? 26'(Bias + 2 * U) : 26'(Bias + U);
      kf_pkg::PrimeFoldBit: extra_q <= 26'(Bias + U + 4 * Weight + 1 - Tau2) + 26'(Tau3) * 26'(addend);
      default:              extra_q <= feeds ? 26'(Bias) : 26'(Bias + U);
    endcase
    case (op_i)
      kf_pkg::PrimeReduce:     dividend_q <= data_i[31:0];
      kf_pkg::PrimeFoldTriple: dividend_q <= 32'({extra_q + folded_q + (folded_q << 1)});
      kf_pkg::PrimeFoldBit:    dividend_q <= 32'({extra_q - folded_q});
      default:                 dividend_q <= 32'({extra_q + folded_q});
    endcase

    scaled_q <= 22'(Tau1) * 22'(residue);
    tops_q   <= {tops_q[39:0], 4'((scaled_q + 22'(Tau1 * (Tau0 - U) + 16384)) >> 15)};
    valid_o  <= rst_ni && divided;
    case (op_i)
      kf_pkg::PrimeFoldRound:                          data_o <= 13'(third);
      kf_pkg::PrimeFoldTriple, kf_pkg::PrimeFoldSmall: data_o <= 13'(digit);
      kf_pkg::PrimeFoldTop:                            data_o <= 13'(tops_q[43:40]);
      kf_pkg::PrimeFoldBit:                            data_o <= 13'(late_residue < 13'(U));
      default:                                         data_o <= late_residue;
    endcase
  end
endmodule
