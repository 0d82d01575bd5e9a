// Carries an accelerator's two streams and its reset between the bus's clock and its own, at any ratio. Verilog-2001.
// A stream is {tlast, tdata}. One cycle of bus_resetn is enough, even if core_clk has no edge in it.
module kf_crossing (
  input  wire        bus_clk, bus_resetn,
  input  wire [64:0] bus_request,
  input  wire        bus_request_valid,
  output wire        bus_request_ready,
  output wire [64:0] bus_reply,
  output wire        bus_reply_valid,
  input  wire        bus_reply_ready,
  input  wire        core_clk,
  output reg         core_resetn,  // to the accelerator's aresetn
  output wire [64:0] core_request,
  output wire        core_request_valid,
  input  wire        core_request_ready,
  input  wire [64:0] core_reply,
  input  wire        core_reply_valid,
  output wire        core_reply_ready
);
  // The reset empties both sides of both queues at once, without a clock. The accelerator's reset is synchronous and
  // comes later, so its side of the queues stays shut until it has had that.
  reg near_resetn;
  (* ASYNC_REG = "TRUE" *) reg [5:0] released;
  (* ASYNC_REG = "TRUE" *) reg       caught;

  always @(posedge bus_clk) near_resetn <= bus_resetn;
  always @(posedge core_clk) {core_resetn, caught} <= {caught, released[2]};
  always @(posedge core_clk or negedge near_resetn)
    if (!near_resetn) released <= 6'd0;
    else released <= {released[4:0], 1'b1};

  wire far_resetn = released[5];

  kf_crossing_queue u_requests (
    .in_clk(bus_clk), .in_resetn(near_resetn),
    .in_data(bus_request), .in_valid(bus_request_valid), .in_ready(bus_request_ready),
    .out_clk(core_clk), .out_resetn(far_resetn),
    .out_data(core_request), .out_valid(core_request_valid), .out_ready(core_request_ready)
  );
  kf_crossing_queue u_replies (
    .in_clk(core_clk), .in_resetn(far_resetn),
    .in_data(core_reply), .in_valid(core_reply_valid), .in_ready(core_reply_ready),
    .out_clk(bus_clk), .out_resetn(near_resetn),
    .out_data(bus_reply), .out_valid(bus_reply_valid), .out_ready(bus_reply_ready)
  );
endmodule
