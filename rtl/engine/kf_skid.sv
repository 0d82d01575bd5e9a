// A two-word queue that registers both directions of a stream. A word comes out one cycle after it is accepted, is
// held until taken, and is then wiped.
module kf_skid #(
  parameter int unsigned Width = 65
) (
  input  logic             clk_i, rst_ni,
  input  logic             valid_i,
  output logic             ready_o,
  input  logic [Width-1:0] data_i,
  output logic             valid_o,
  input  logic             ready_i,
  output logic [Width-1:0] data_o
);
  logic             spare_valid_q;
  logic [Width-1:0] spare_q;

  assign ready_o = !spare_valid_q;

  always_ff @(posedge clk_i)
    if (!rst_ni) begin
      {valid_o, data_o, spare_valid_q, spare_q} <= '0;
    end else if (!valid_o || ready_i) begin
      {valid_o, data_o}        <= spare_valid_q ? {1'b1, spare_q} : valid_i ? {1'b1, data_i} : '0;
      {spare_valid_q, spare_q} <= '0;
    end else if (valid_i && ready_o) begin
      {spare_valid_q, spare_q} <= {1'b1, data_i};
    end

`ifndef SYNTHESIS
  HeldUntilTaken_A: assert property (@(posedge clk_i) disable iff (!rst_ni)
    valid_o && !ready_i |=> valid_o && $stable(data_o));
`endif
endmodule
