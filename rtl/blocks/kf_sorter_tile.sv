// A few cells of kf_sorter, least first, with their own copy of the key. The cells below the key move down by one,
// and the key takes the place of the greatest of them.
module kf_sorter_tile #(
  parameter int unsigned Width = 32,
  parameter int unsigned Cells = 16
) (
  input  logic             clk_i,
  input  logic             clear_i, valid_i,
  input  logic [Width-1:0] key_i,
  input  logic [Width-1:0] next_i,  // the least cell of the next tile
  input  logic             next_below_i,
  output logic [Width-1:0] least_o,
  output logic             least_below_o
);
  logic [Width-1:0] cells[Cells+1], key_q;
  logic [Cells:0]   below;
  logic             valid_q;

  assign {cells[Cells], below[Cells]} = {next_i, next_below_i};
  assign {least_o, least_below_o}     = {cells[0], below[0]};

  always_ff @(posedge clk_i) {valid_q, key_q} <= {valid_i, key_i};

  for (genvar j = 0; j < Cells; j++) begin : g_cell
    logic [Width-1:0] cell_q;

    assign cells[j] = cell_q;
    assign below[j] = cell_q < key_q;

    always_ff @(posedge clk_i)
      if (clear_i) cell_q <= '0;
      else if (valid_q && below[j]) cell_q <= below[j+1] ? cells[j+1] : key_q;
  end
endmodule
