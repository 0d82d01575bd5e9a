// Carries a beat alongside a pipeline: it comes out exactly Cycles cycles later. Reset drops the beats in flight.
module kf_delay #(
  parameter int unsigned Width  = 1,
  parameter int unsigned Cycles = 1
) (
  input  logic             clk_i, rst_ni,
  input  logic             valid_i,
  input  logic [Width-1:0] data_i,
  output logic             valid_o,
  output logic [Width-1:0] data_o
);
  logic [Cycles-1:0]       valid_q;
  logic [Cycles*Width-1:0] data_q;

  assign {valid_o, data_o} = {valid_q[Cycles-1], data_q[(Cycles-1)*Width+:Width]};

  always_ff @(posedge clk_i) begin
    valid_q <= rst_ni ? Cycles'({valid_q, valid_i}) : '0;
    data_q  <= (Cycles * Width)'({data_q, data_i});
  end
endmodule
