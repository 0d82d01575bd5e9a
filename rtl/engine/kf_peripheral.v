// The accelerator that the macro KF_TOP names, behind its bridge: a whole AXI4-Lite peripheral. Verilog-2001.
`ifdef KF_TOP
module kf_peripheral #(
  parameter TWO_CLOCKS = 0  // if 1, the accelerator runs on core_aclk, which is otherwise not used
) (
  input  wire        aclk,
  input  wire        aresetn,
  input  wire [3:0]  s_axi_awaddr, s_axi_araddr, s_axi_wstrb,
  input  wire [31:0] s_axi_wdata,
  input  wire        s_axi_awvalid, s_axi_wvalid, s_axi_bready, s_axi_arvalid, s_axi_rready,
  output wire        s_axi_awready, s_axi_wready, s_axi_bvalid, s_axi_arready, s_axi_rvalid,
  output wire [1:0]  s_axi_bresp, s_axi_rresp,
  output wire [31:0] s_axi_rdata,
  output wire        irq,  // on aclk
  input  wire        core_aclk
);
  wire [64:0] request, reply, core_request, core_reply;  // {tlast, tdata}
  wire        resetn, request_valid, request_ready, reply_valid, reply_ready;
  wire        core_clk, core_resetn, core_request_valid, core_request_ready, core_reply_valid, core_reply_ready;

  kf_axil_bridge u_bridge (
    .aclk(aclk), .aresetn(aresetn), .irq(irq), .core_aresetn(resetn),
    .s_axi_awaddr(s_axi_awaddr), .s_axi_awvalid(s_axi_awvalid), .s_axi_awready(s_axi_awready),
    .s_axi_wdata(s_axi_wdata), .s_axi_wstrb(s_axi_wstrb), .s_axi_wvalid(s_axi_wvalid), .s_axi_wready(s_axi_wready),
    .s_axi_bresp(s_axi_bresp), .s_axi_bvalid(s_axi_bvalid), .s_axi_bready(s_axi_bready),
    .s_axi_araddr(s_axi_araddr), .s_axi_arvalid(s_axi_arvalid), .s_axi_arready(s_axi_arready),
    .s_axi_rdata(s_axi_rdata), .s_axi_rresp(s_axi_rresp), .s_axi_rvalid(s_axi_rvalid), .s_axi_rready(s_axi_rready),
    .m_axis_tdata(request[63:0]), .m_axis_tlast(request[64]),
    .m_axis_tvalid(request_valid), .m_axis_tready(request_ready),
    .s_axis_tdata(reply[63:0]), .s_axis_tlast(reply[64]), .s_axis_tvalid(reply_valid), .s_axis_tready(reply_ready)
  );

  generate
    if (TWO_CLOCKS != 0) begin : g_two_clocks
      assign core_clk = core_aclk;
      kf_crossing u_crossing (
        .bus_clk(aclk), .bus_resetn(resetn), .core_clk(core_clk), .core_resetn(core_resetn),
        .bus_request(request), .bus_request_valid(request_valid), .bus_request_ready(request_ready),
        .bus_reply(reply), .bus_reply_valid(reply_valid), .bus_reply_ready(reply_ready),
        .core_request(core_request), .core_request_valid(core_request_valid), .core_request_ready(core_request_ready),
        .core_reply(core_reply), .core_reply_valid(core_reply_valid), .core_reply_ready(core_reply_ready)
      );
    end else begin : g_one_clock
      wire unused = core_aclk;
      assign core_clk                                          = aclk;
      assign core_resetn                                       = resetn;
      assign {core_request, core_request_valid, request_ready} = {request, request_valid, core_request_ready};
      assign {reply, reply_valid, core_reply_ready}            = {core_reply, core_reply_valid, reply_ready};
    end
  endgenerate

  `KF_TOP u_accelerator (
    .aclk(core_clk), .aresetn(core_resetn),
    .s_axis_tdata(core_request[63:0]), .s_axis_tlast(core_request[64]),
    .s_axis_tvalid(core_request_valid), .s_axis_tready(core_request_ready),
    .m_axis_tdata(core_reply[63:0]), .m_axis_tlast(core_reply[64]),
    .m_axis_tvalid(core_reply_valid), .m_axis_tready(core_reply_ready)
  );
endmodule
`endif
