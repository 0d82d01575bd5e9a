// Block memory with one write port and one read port. data_o follows one cycle after read_i, and is then held.
// Writes beyond the last word are dropped. Reading a word in the cycle that writes it gives an unspecified value.
module kf_ram #(
  parameter int unsigned Width       = 64,
  parameter int unsigned Words       = 512,
  parameter int unsigned AddressBits = $clog2(Words)
) (
  input  logic                   clk_i,
  input  logic                   write_i,
  input  logic [AddressBits-1:0] write_address_i,
  input  logic [Width-1:0]       data_i,
  input  logic                   read_i,
  input  logic [AddressBits-1:0] read_address_i,
  output logic [Width-1:0]       data_o
);
  localparam int unsigned A = $clog2(Words);

  (* no_rw_check *) logic [Width-1:0] words[Words];
  logic unused;

  assign unused = ^read_address_i;

  always_ff @(posedge clk_i) begin
    if (write_i && 32'(write_address_i) < Words) words[write_address_i[A-1:0]] <= data_i;
    if (read_i) data_o <= words[read_address_i[A-1:0]];
  end
endmodule
