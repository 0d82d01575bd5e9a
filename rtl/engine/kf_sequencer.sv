// Steps through a program, one move at a time. There are no branches. The program memory answers pc_o one cycle
// later, and next_o takes its word as the current move: two cycles after start_i, and then with each done_i.
module kf_sequencer (
  input  logic                        clk_i, rst_ni,
  input  logic                        start_i,
  input  logic [kf_pkg::PcBits-1:0]   entry_i,
  output logic                        busy_o,
  output logic [kf_pkg::PcBits-1:0]   pc_o,
  input  logic [kf_pkg::MoveBits-1:0] move_i,
  output logic                        next_o,
  output logic                        running_o,
  output logic [kf_pkg::MoveBits-1:0] move_o,
  input  logic                        last_i,
  input  logic                        done_i
);
  logic fetching_q, fetched_q;

  assign next_o = fetched_q || (running_o && done_i && !last_i);
  assign busy_o = fetching_q || fetched_q || running_o;

  always_ff @(posedge clk_i) begin
    if (start_i) pc_o <= entry_i;
    else if (next_o) pc_o <= pc_o + 1'b1;
    if (next_o) move_o <= move_i;
    if (!rst_ni) {fetching_q, fetched_q, running_o} <= '0;
    else {fetching_q, fetched_q, running_o} <= {start_i, fetching_q, next_o || (running_o && !done_i)};
  end

`ifndef SYNTHESIS
  StartsWhenIdle_A: assert property (@(posedge clk_i) disable iff (!rst_ni) start_i |-> !busy_o);
  MemoryHasTime_A: assert property (@(posedge clk_i) disable iff (!rst_ni) next_o |=> !next_o);
`endif
endmodule
