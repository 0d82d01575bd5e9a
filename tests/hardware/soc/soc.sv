// PicoRV32, a memory at 0, the peripheral at 0x40000000 on interrupt 3, and a port at 0x80000000 that takes the result.
// After that the reset is held, and every queue between the bus and the accelerator must become zero.
module soc;
  timeunit 1ps; timeprecision 1ps;

  logic        clk = 0, core_clk = 0, resetn = 0, trap, irq, finished = 0;
  logic        awvalid, wvalid, bready, arvalid, rready, awready, wready, bvalid, arready, rvalid;
  logic        own_bvalid = 0, own_rvalid = 0;
  logic [31:0] awaddr, araddr, wdata, rdata, own_rdata;
  logic [3:0]  wstrb;
  logic [7:0]  memory[1 << 17];
  int          bus_ps, core_ps;

  initial if ($value$plusargs("bus_ps=%d", bus_ps)) forever #(bus_ps / 2) clk = !clk;
  initial if ($value$plusargs("core_ps=%d", core_ps)) forever #(core_ps / 2) core_clk = !core_clk;

  wire own_write = awvalid && wvalid && !awaddr[30] && !own_bvalid;
  wire own_read  = arvalid && !araddr[30] && !own_rvalid;

  picorv32_axi #(
    .COMPRESSED_ISA(1), .ENABLE_FAST_MUL(1), .ENABLE_DIV(1), .BARREL_SHIFTER(1), .ENABLE_IRQ(1), .LATCHED_IRQ(~32'd8),
    .STACKADDR(1 << 17)
  ) u_cpu (
    .clk, .resetn, .trap, .irq({28'd0, irq, 3'd0}),
    .mem_axi_awvalid(awvalid), .mem_axi_awready(own_write || awready), .mem_axi_awaddr(awaddr),
    .mem_axi_wvalid(wvalid), .mem_axi_wready(own_write || wready), .mem_axi_wdata(wdata), .mem_axi_wstrb(wstrb),
    .mem_axi_bvalid(own_bvalid || bvalid), .mem_axi_bready(bready),
    .mem_axi_arvalid(arvalid), .mem_axi_arready(araddr[30] ? arready : own_read), .mem_axi_araddr(araddr),
    .mem_axi_rvalid(own_rvalid || rvalid), .mem_axi_rready(rready), .mem_axi_rdata(own_rvalid ? own_rdata : rdata)
  );

  kf_peripheral #(.TWO_CLOCKS(1)) u_kem (
    .aclk(clk), .aresetn(resetn), .core_aclk(core_clk), .irq,
    .s_axi_awaddr(awaddr[3:0]), .s_axi_awvalid(awvalid && awaddr[30]), .s_axi_awready(awready),
    .s_axi_wdata(wdata), .s_axi_wstrb(wstrb), .s_axi_wvalid(wvalid && awaddr[30]), .s_axi_wready(wready),
    .s_axi_bresp(), .s_axi_bvalid(bvalid), .s_axi_bready(bready),
    .s_axi_araddr(araddr[3:0]), .s_axi_arvalid(arvalid && araddr[30]), .s_axi_arready(arready),
    .s_axi_rdata(rdata), .s_axi_rresp(), .s_axi_rvalid(rvalid), .s_axi_rready(rready)
  );

  always @(posedge clk) begin
    own_bvalid <= own_write || (own_bvalid && !bready);
    own_rvalid <= own_read || (own_rvalid && !rready);
    for (int i = 0; i < 4; i++) begin
      if (own_read) own_rdata[8*i+:8] <= memory[{araddr[16:2], 2'(i)}];
      if (own_write && !awaddr[31] && wstrb[i]) memory[{awaddr[16:2], 2'(i)}] <= wdata[8*i+:8];
    end
    if (own_write && awaddr[31] && wdata != 0) $fatal(1, "the firmware failed at its line %0d", wdata);
    if (own_write && awaddr[31]) finished <= 1;
    if (resetn && trap) $fatal(1, "the processor trapped");
  end

  function automatic logic queued();
    queued = 0;
    for (int i = 0; i < 32; i++)
      queued |= |{u_kem.u_bridge.requests[i], u_kem.u_bridge.replies[i],
                  u_kem.g_two_clocks.u_crossing.u_requests.words[i%8], u_kem.g_two_clocks.u_crossing.u_replies.words[i%8]};
  endfunction

  initial begin
    $readmemh("firmware.hex", memory);
    repeat (4) @(negedge clk);
    resetn = 1;
    for (int cycles = 0; !finished; cycles++) @(negedge clk) if (cycles > 5000000) $fatal(1, "the firmware is stuck");
    if (!queued()) $fatal(1, "the firmware left nothing in the queues");
    resetn = 0;
    repeat (40) @(negedge clk) @(negedge core_clk);
    if (queued()) $fatal(1, "a queue kept a word through the reset");
    $display("PASS");
    $finish;
  end
endmodule
