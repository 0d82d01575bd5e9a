// A queue of 8 stream words between two unrelated clocks. Verilog-2001. Only Gray-coded counts are synchronised, and a
// word is read no sooner than two of the reader's cycles after it was written. Both resets must fall together, and
// each must rise on its own clock.
module kf_crossing_queue (
  input  wire        in_clk, in_resetn,
  input  wire [64:0] in_data,
  input  wire        in_valid,
  output wire        in_ready,
  input  wire        out_clk, out_resetn,
  output wire [64:0] out_data,
  output wire        out_valid,
  input  wire        out_ready
);
  reg [64:0] words[0:7];
  reg [3:0]  tail, head, tail_gray, head_gray;
  reg        awake;
  (* ASYNC_REG = "TRUE" *) reg [3:0] head_caught, head_seen, tail_caught, tail_seen;

  wire [3:0] next_tail = tail + 1'b1, next_head = head + 1'b1;
  wire       push      = in_valid && in_ready;

  assign in_ready  = awake && tail_gray != (head_seen ^ 4'b1100);
  assign out_valid = head_gray != tail_seen;
  assign out_data  = out_valid ? words[head[2:0]] : 65'd0;

  // As the bridge's queues do, it wipes itself while it is empty, in a reset too.
  reg  [2:0] sweep = 0;
  wire [2:0] slot  = push ? tail[2:0] : sweep;

  always @(posedge in_clk) begin
    sweep <= sweep + 1'b1;
    if (push || tail_gray == head_seen) words[slot] <= push ? in_data : 65'd0;
  end

  always @(posedge in_clk or negedge in_resetn)
    if (!in_resetn) begin
      {awake, tail, tail_gray, head_caught, head_seen} <= 17'd0;
    end else begin
      {awake, head_seen, head_caught} <= {1'b1, head_caught, head_gray};
      if (push) {tail, tail_gray} <= {next_tail, next_tail ^ (next_tail >> 1)};
    end

  always @(posedge out_clk or negedge out_resetn)
    if (!out_resetn) begin
      {head, head_gray, tail_caught, tail_seen} <= 16'd0;
    end else begin
      {tail_seen, tail_caught} <= {tail_caught, tail_gray};
      if (out_valid && out_ready) {head, head_gray} <= {next_head, next_head ^ (next_head >> 1)};
    end
endmodule
