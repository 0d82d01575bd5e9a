// Arithmetic on the digits 0, 1 and 2, where 2 also stands for -1.
package kf_trit_pkg;
  // Either operand may be 3.
  function automatic logic [1:0] add(input logic [1:0] a, input logic [1:0] b);
    case ({a, b})
      4'b0001, 4'b0100, 4'b1010, 4'b1101, 4'b0111: add = 2'd1;
      4'b0010, 4'b1000, 4'b0101, 4'b1110, 4'b1011: add = 2'd2;
      default: add = 2'd0;
    endcase
  endfunction

  function automatic logic [1:0] negate(input logic [1:0] a);
    negate = {a[0], a[1]};
  endfunction

  // As 4 is 1 modulo 3, a number is the sum of its pairs of bits.
  function automatic logic [1:0] of_byte(input logic [7:0] x);
    of_byte = add(add(x[1:0], x[3:2]), add(x[5:4], x[7:6]));
  endfunction

  // Of a signed number. Its sign is worth -2^15, which is 1 where 2^15 is 2.
  function automatic logic [1:0] of_signed(input logic [15:0] x);
    of_signed = add(add(of_byte(x[7:0]), of_byte({1'b0, x[14:8]})), {1'b0, x[15]});
  endfunction
endpackage
