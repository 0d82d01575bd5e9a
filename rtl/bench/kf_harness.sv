// For simulation: the accelerator KF_TOP behind the bridge. With `direct`, its streams come to the ports instead.
module kf_harness (
  input  logic        clk, rst_n, direct,
  input  logic [63:0] in_data,
  input  logic        in_last, in_valid,
  output logic        in_ready,
  output logic [63:0] out_data,
  output logic        out_last, out_valid,
  input  logic        out_ready,
  input  logic [3:0]  awaddr, araddr, wstrb,
  input  logic [31:0] wdata,
  input  logic        awvalid, wvalid, bready, arvalid, rready,
  output logic        awready, wready, bvalid, arready, rvalid, irq,
  output logic [1:0]  bresp, rresp,
  output logic [31:0] rdata
);
  logic [63:0] data;
  logic        core_rst_n, last, valid, ready;

  kf_axil_bridge u_bridge (
    .aclk(clk), .aresetn(rst_n), .irq(irq), .core_aresetn(core_rst_n),
    .s_axi_awaddr(awaddr), .s_axi_awvalid(awvalid), .s_axi_awready(awready),
    .s_axi_wdata(wdata), .s_axi_wstrb(wstrb), .s_axi_wvalid(wvalid), .s_axi_wready(wready),
    .s_axi_bresp(bresp), .s_axi_bvalid(bvalid), .s_axi_bready(bready),
    .s_axi_araddr(araddr), .s_axi_arvalid(arvalid), .s_axi_arready(arready),
    .s_axi_rdata(rdata), .s_axi_rresp(rresp), .s_axi_rvalid(rvalid), .s_axi_rready(rready),
    .m_axis_tdata(data), .m_axis_tlast(last), .m_axis_tvalid(valid), .m_axis_tready(in_ready && !direct),
    .s_axis_tdata(out_data), .s_axis_tlast(out_last), .s_axis_tvalid(out_valid && !direct), .s_axis_tready(ready)
  );

  `KF_TOP u_accelerator (
    .aclk(clk), .aresetn(core_rst_n),
    .s_axis_tdata(direct ? in_data : data), .s_axis_tlast(direct ? in_last : last),
    .s_axis_tvalid(direct ? in_valid : valid), .s_axis_tready(in_ready),
    .m_axis_tdata(out_data), .m_axis_tlast(out_last), .m_axis_tvalid(out_valid),
    .m_axis_tready(direct ? out_ready : ready)
  );

  ReadHeld_A: assert property (@(posedge clk) disable iff (!rst_n) rvalid && !rready |=> rvalid && $stable(rdata));
  WriteHeld_A: assert property (@(posedge clk) disable iff (!rst_n) bvalid && !bready |=> bvalid);
endmodule
