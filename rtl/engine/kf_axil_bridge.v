// Puts an accelerator's two streams behind four 32-bit AXI4-Lite registers (docs/hardware.md). Verilog-2001.
//
// Every access is answered within three cycles, whatever the accelerator does, so the bus never hangs. Software reads
// STATUS to learn how many words it may write or read. An access beyond that changes nothing but the fault bit.
module kf_axil_bridge #(
  parameter DEPTH_LOG2 = 5  // each queue holds 2^DEPTH_LOG2 stream words; 1 to 7
) (
  input  wire        aclk,
  input  wire        aresetn,
  input  wire [3:0]  s_axi_awaddr,
  input  wire        s_axi_awvalid,
  output wire        s_axi_awready,
  input  wire [31:0] s_axi_wdata,
  input  wire [3:0]  s_axi_wstrb,
  input  wire        s_axi_wvalid,
  output wire        s_axi_wready,
  output wire [1:0]  s_axi_bresp,
  output reg         s_axi_bvalid,
  input  wire        s_axi_bready,
  input  wire [3:0]  s_axi_araddr,
  input  wire        s_axi_arvalid,
  output wire        s_axi_arready,
  output reg  [31:0] s_axi_rdata,
  output wire [1:0]  s_axi_rresp,
  output reg         s_axi_rvalid,
  input  wire        s_axi_rready,
  output reg         irq,           // high while it is enabled and a reply word waits
  output reg         core_aresetn,  // to the accelerator's aresetn
  output wire [63:0] m_axis_tdata,
  output wire        m_axis_tlast,
  output wire        m_axis_tvalid,
  input  wire        m_axis_tready,
  input  wire [63:0] s_axis_tdata,
  input  wire        s_axis_tlast,
  input  wire        s_axis_tvalid,
  output wire        s_axis_tready
);
  localparam [1:0] STATUS = 2'd0, DATA = 2'd1, LAST = 2'd2, RESET = 2'd3;
  localparam [7:0] MAGIC = 8'h6b;
  localparam [7:0] DEPTH = 8'd1 << DEPTH_LOG2;
  localparam       A = DEPTH_LOG2;

  reg  [64:0] requests[0:DEPTH-1];
  reg  [63:0] replies[0:DEPTH-1];
  reg  [7:0]  request_head, request_tail, reply_head, reply_tail;
  reg  [31:0] low;
  reg         write, write_high, read_high, fault, irq_enabled;

  wire [7:0]  room    = DEPTH - (request_tail - request_head);
  wire [7:0]  waiting = reply_tail - reply_head;
  wire        read    = s_axi_arvalid && s_axi_arready;
  wire        put     = write && (s_axi_awaddr[3:2] == DATA || s_axi_awaddr[3:2] == LAST);
  wire        put_ok  = room != 0 && s_axi_wstrb == 4'hf && (write_high || s_axi_awaddr[3:2] == DATA);
  wire        get     = read && s_axi_araddr[3:2] == DATA;
  wire        push    = put && put_ok && write_high;
  wire        receive = s_axis_tvalid && s_axis_tready;
  wire [63:0] reply   = replies[reply_head[A-1:0]];
  wire        unused  = ^{s_axi_awaddr[1:0], s_axi_araddr[1:0], s_axis_tlast};

  assign {s_axi_awready, s_axi_wready} = {2{write}};
  assign s_axi_arready                 = !s_axi_rvalid;
  assign {s_axi_bresp, s_axi_rresp}    = 4'd0;
  assign {m_axis_tlast, m_axis_tdata}  = requests[request_head[A-1:0]];
  assign m_axis_tvalid                 = request_head != request_tail;
  assign s_axis_tready                 = waiting != DEPTH;

  // Keys and secrets pass through the queues, so an empty queue wipes itself, one word a cycle. That goes on during a
  // reset, and may start from any word: the first value is only for simulators.
  reg  [A-1:0] sweep = 0;
  wire [A-1:0] request_slot = push ? request_tail[A-1:0] : sweep;
  wire [A-1:0] reply_slot   = receive ? reply_tail[A-1:0] : sweep;

  always @(posedge aclk) begin
    sweep <= sweep + 1'b1;
    if (push || !m_axis_tvalid) requests[request_slot] <= push ? {s_axi_awaddr[3:2] == LAST, s_axi_wdata, low} : 65'd0;
    if (receive || waiting == 0) replies[reply_slot] <= receive ? s_axis_tdata : 64'd0;
  end

  always @(posedge aclk) begin
    write        <= s_axi_awvalid && s_axi_wvalid && !write && !s_axi_bvalid;
    s_axi_bvalid <= write || (s_axi_bvalid && !s_axi_bready);
    s_axi_rvalid <= read || (s_axi_rvalid && !s_axi_rready);
    core_aresetn <= !(write && s_axi_awaddr[3:2] == RESET);
    if (!s_axi_rvalid || s_axi_rready) s_axi_rdata <= 32'd0;
    if (read && s_axi_araddr[3:2] == STATUS) s_axi_rdata <= {MAGIC, 7'd0, fault, waiting, room};
    if (get && waiting != 0) s_axi_rdata <= read_high ? reply[63:32] : reply[31:0];
    if (!aresetn) {write, s_axi_bvalid, s_axi_rvalid, core_aresetn} <= 4'd0;
  end

  always @(posedge aclk)
    if (!aresetn || !core_aresetn) begin
      {request_head, request_tail, reply_head, reply_tail, low} <= 64'd0;
      {write_high, read_high, fault, irq_enabled, irq}          <= 5'd0;
    end else begin
      irq <= irq_enabled && waiting != 0;
      if (write && s_axi_awaddr[3:2] == STATUS && s_axi_wstrb[0]) irq_enabled <= s_axi_wdata[0];
      if (put && put_ok) {write_high, low} <= write_high ? 33'd0 : {1'b1, s_axi_wdata};
      if (push) request_tail <= request_tail + 1'b1;
      if (m_axis_tvalid && m_axis_tready) request_head <= request_head + 1'b1;
      if (receive) reply_tail <= reply_tail + 1'b1;
      if (get && waiting != 0) {reply_head, read_high} <= {reply_head, read_high} + 1'b1;
      if ((put && !put_ok) || (get && waiting == 0)) fault <= 1'b1;
    end
endmodule
