// Checks kf_peripheral through its bus and its interrupt, on every set that its accelerator has. It prints PASS, or
// stops with $fatal. +bus_ps=N and +core_ps=N give the periods of the two clocks.
//
// Keys and random bytes are a fixed pattern. ML-KEM makes a key from it, encapsulates and decapsulates. Other schemes
// encapsulate to the pattern, and decapsulate with the pattern as the secret key, which rejects. The checksum of all
// that they reply is that of an independent model of the scheme.
module kf_testbench #(
  parameter int TWO_CLOCKS = 1
);
  timeunit 1ps; timeprecision 1ps;

  localparam logic [3:0] Status = 4'd0, Data = 4'd4, Last = 4'd8, Reset = 4'd12;

  logic        aclk = 0, core_aclk = 0, aresetn = 0, irq;
  logic [3:0]  address = 0;
  logic [31:0] wdata = 0, rdata;
  logic        writing = 0, reading = 0, awready, bvalid, arready, rvalid;
  logic [63:0] pattern, checksum, reply[4096], ciphertext[4096];
  int          bus_ps = 10000, core_ps = 7000, checked = 0;

  initial begin
    void'($value$plusargs("bus_ps=%d", bus_ps));
    forever #(bus_ps / 2) aclk = !aclk;
  end
  initial begin
    void'($value$plusargs("core_ps=%d", core_ps));
    forever #(core_ps / 2) core_aclk = !core_aclk;
  end

  kf_peripheral #(.TWO_CLOCKS(TWO_CLOCKS)) u_peripheral (
    .aclk, .aresetn, .core_aclk, .irq,
    .s_axi_awaddr(address), .s_axi_awvalid(writing), .s_axi_awready(awready),
    .s_axi_wdata(wdata), .s_axi_wstrb(4'hf), .s_axi_wvalid(writing), .s_axi_wready(),
    .s_axi_bresp(), .s_axi_bvalid(bvalid), .s_axi_bready(1'b1),
    .s_axi_araddr(address), .s_axi_arvalid(reading), .s_axi_arready(arready),
    .s_axi_rdata(rdata), .s_axi_rresp(), .s_axi_rvalid(rvalid), .s_axi_rready(1'b1)
  );

  // One access. The bench drives and looks on falling edges, and the design on rising ones.
  task automatic access(input logic writes, input logic [3:0] register, input logic [31:0] value);
    @(negedge aclk) {writing, reading, address, wdata} = {writes, !writes, register, value};
    while (!(writes ? awready : arready)) @(negedge aclk);
    @(negedge aclk) {writing, reading} = '0;
    if (!(writes ? bvalid : rvalid)) $fatal(1, "FAIL: the bus gave no answer");
  endtask

  task automatic put(input logic [63:0] word, input logic last);
    do access(0, Status, 0); while (rdata[7:0] == 0);
    for (int half = 0; half < 2; half++) access(1, last && half == 1 ? Last : Data, word[32*half+:32]);
  endtask

  task automatic get(output logic [63:0] word);
    while (!irq) @(negedge aclk);
    for (int half = 0; half < 2; half++) begin
      access(0, Data, 0);
      word[32*half+:32] = rdata;
    end
    @(negedge aclk);  // the interrupt falls a cycle after the queue is empty
  endtask

  // The payload of a decapsulation is the last ciphertext, and any other is the pattern. With `cut`, a reset follows
  // that many words of the reply.
  task automatic exchange(input logic [7:0] operation, input logic [15:0] set, input int length, input int cut);
    put({length, set, operation, 8'd1}, length == 0);
    for (int i = 0; 8 * i < length; i++) begin
      pattern = pattern * 64'd6364136223846793005 + 64'd1442695040888963407;
      put(operation == 5 ? ciphertext[i] : pattern, 8 * i + 8 >= length);
    end
    access(1, Status, 1);
    for (int i = 0; i == 0 || (8 * i - 8 < reply[0][63:32] && i != cut); i++) begin
      get(reply[i]);
      if (i > 0) checksum = checksum * 64'd1099511628211 + reply[i];
      if (i > 0 && operation == 4) ciphertext[i-1] = reply[i];
    end
    access(0, Status, 0);
    if (rdata[31:16] != 16'h6b00) $fatal(1, "FAIL: the bridge is at fault");
    access(1, cut == 0 ? Status : Reset, 0);
  endtask

  typedef struct packed {
    logic [15:0] number, pk, sk, ct, coins;
    logic [63:0] checksum;
  } set_t;

  localparam int Sets = 21;
  localparam set_t Answers[Sets] = '{
    {16'h0101, 16'd800, 16'd1632, 16'd768, 16'd32, 64'ha421ec99095bc9cf},           // ml-kem-512
    {16'h0102, 16'd1184, 16'd2400, 16'd1088, 16'd32, 64'h415006c13121b7d5},         // ml-kem-768
    {16'h0103, 16'd1568, 16'd3168, 16'd1568, 16'd32, 64'hc35a489344895037},         // ml-kem-1024
    {16'h0201, 16'd672, 16'd1568, 16'd736, 16'd32, 64'heecf59cc47685276},           // lightsaber
    {16'h0202, 16'd992, 16'd2304, 16'd1088, 16'd32, 64'h0b0c77f3dc5ac2bb},          // saber
    {16'h0203, 16'd1312, 16'd3040, 16'd1472, 16'd32, 64'hc47d88d08de118c9},         // firesaber
    {16'h0301, 16'd9616, 16'd19888, 16'd9720, 16'd16, 64'hf695e21a7fb898fa},        // efrodokem-640-shake
    {16'h0302, 16'd15632, 16'd31296, 16'd15744, 16'd24, 64'hbbab496bc463947b},      // efrodokem-976-shake
    {16'h0303, 16'd21520, 16'd43088, 16'd21632, 16'd32, 64'h7f368edb17658147},      // efrodokem-1344-shake
    {16'h0401, 16'd676, 16'd708, 16'd740, 16'd16, 64'h640fe6dbde4022f1},            // r5nd-1cca-0d
    {16'h0402, 16'd983, 16'd1031, 16'd1103, 16'd24, 64'he5c8991fffdd6f77},          // r5nd-3cca-0d
    {16'h0403, 16'd1349, 16'd1413, 16'd1509, 16'd32, 64'hdceab52ce3bdb33b},         // r5nd-5cca-0d
    {16'h0501, 16'd930, 16'd1234, 16'd930, 16'd3211, 64'h257850e590d9c219},         // ntruhps2048677
    {16'h0502, 16'd1230, 16'd1590, 16'd1230, 16'd3895, 64'h84dc1c5b8c577bbf},       // ntruhps4096821
    {16'h0503, 16'd1138, 16'd1450, 16'd1138, 16'd1400, 64'hd1068d127ba6a106},       // ntruhrss701
    {16'h0601, 16'd994, 16'd1518, 16'd897, 16'd2612, 64'hdbcc1aa357f50922},         // sntrup653
    {16'h0602, 16'd1158, 16'd1763, 16'd1039, 16'd3044, 64'h0eac34143dcf194a},       // sntrup761
    {16'h0603, 16'd1322, 16'd1999, 16'd1184, 16'd3428, 64'h1b1cf1b0b58fb9ee},       // sntrup857
    {16'h0701, 16'd897, 16'd1125, 16'd1025, 16'd32, 64'h8d97d9333e955311},          // ntrulpr653
    {16'h0702, 16'd1039, 16'd1294, 16'd1167, 16'd32, 64'hcb270ac786e300ff},         // ntrulpr761
    {16'h0703, 16'd1184, 16'd1463, 16'd1312, 16'd32, 64'hd86dc27effa5a915}          // ntrulpr857
  };

  // The first round ends with a reset while the ciphertext is on its way, and the second must not notice.
  task automatic check(input set_t set);
    logic       makes_keys = set.number[15:8] == 1;
    logic [7:0] operation;
    int         length;

    for (int step = 0; step < 7; step++) begin
      case (step)
        0:       {operation, length} = {8'd0, 32'd0};
        1, 3:    {operation, length} = makes_keys ? {8'd6, 32'd64} : {8'd2, 32'(set.pk)};
        2, 4:    {operation, length} = {8'd4, 32'(set.coins)};
        5:       {operation, length} = {8'd3, 32'(set.sk)};
        default: {operation, length} = {8'd5, 32'(set.ct)};
      endcase
      if (step == 3) {pattern, checksum} = '0;
      if (step != 5 || !makes_keys) exchange(operation, set.number, length, step == 2 ? 5 : 0);
      if (reply[0][31:16] != set.number) return;
      if (reply[0][15:0] != 16'd1) $fatal(1, "FAIL: set %h, operation %0d gave %h", set.number, operation, reply[0]);
    end
    if (checksum !== set.checksum) $fatal(1, "FAIL: set %h gave wrong bytes", set.number);
    $display("set %h gives the known answer", set.number);
    checked++;
  endtask

  initial begin
    pattern = 1;
    @(negedge aclk) @(negedge aclk) aresetn = 1;
    for (int i = 0; i < Sets; i++) check(Answers[i]);
    if (checked == 0) $fatal(1, "FAIL: the accelerator has no set that is known");
    $display("PASS");
    $finish;
  end

  initial begin
    repeat (2000000) @(negedge aclk) @(negedge core_aclk);
    $fatal(1, "FAIL: the accelerator is stuck");
  end
endmodule
