// Rejection sampling for public data: takes two candidates a cycle, and gives those below Bound in pairs, one cycle
// after the candidate that completes a pair. first_i drops a candidate left over from before.
module kf_rejection #(
  parameter int unsigned Width = 12,
  parameter int unsigned Bound = 3329
) (
  input  logic               clk_i, rst_ni,
  input  logic               valid_i, first_i,
  input  logic [2*Width-1:0] candidates_i,
  output logic               valid_o,
  output logic [2*Width-1:0] pair_o
);
  logic [Width-1:0] low, high, spare_q;
  logic             low_ok, high_ok, spare_ok, spare_ok_q;

  assign {high, low} = candidates_i;
  assign low_ok      = low < Width'(Bound);
  assign high_ok     = high < Width'(Bound);
  assign spare_ok    = spare_ok_q && !first_i;

  always_ff @(posedge clk_i) begin
    valid_o <= rst_ni && valid_i && (spare_ok ? low_ok || high_ok : low_ok && high_ok);
    pair_o  <= spare_ok ? {low_ok ? low : high, spare_q} : candidates_i;
    if (valid_i) spare_ok_q <= spare_ok ^ low_ok ^ high_ok;
    if (valid_i && (low_ok || high_ok)) spare_q <= high_ok ? high : low;
  end

`ifndef SYNTHESIS
  InRange_A: assert property (@(posedge clk_i) disable iff (!rst_ni)
    valid_o |-> pair_o[Width-1:0] < Width'(Bound) && pair_o[2*Width-1:Width] < Width'(Bound));
`endif
endmodule
