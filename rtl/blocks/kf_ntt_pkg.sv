// Arithmetic modulo ML-KEM's q = 13 * 2^8 + 1. Values are in [0, q) unless a comment says otherwise.
package kf_ntt_pkg;
  localparam integer Q = 3329;

  function automatic logic [11:0] add(input logic [11:0] a, input logic [11:0] b);
    logic [12:0] less;
    less = {1'b0, a} + {1'b0, b} - 13'(Q);
    add  = less[12] ? a + b : less[11:0];
  endfunction

  function automatic logic [11:0] subtract(input logic [11:0] a, input logic [11:0] b);
    logic [12:0] difference;
    difference = {1'b0, a} - {1'b0, b};
    subtract   = difference[11:0] + (difference[12] ? 12'(Q) : 12'd0);
  endfunction

  // For tables: 2^16 times 17^BitRev7(k) (FIPS 203, 4.3), or times its inverse. kf_ntt_reduce takes the 2^16 away.
  function automatic logic [11:0] twiddle(input integer k, input integer inverse);
    integer product, power;
    product = 65536 % Q;
    power   = inverse != 0 ? 1175 : 17;  // 17 * 1175 = 1 modulo q
    for (integer i = 6; i >= 0; i--) begin
      if ((k >> i) % 2 == 1) product = product * power % Q;
      power = power * power % Q;
    end
    twiddle = product[11:0];
  endfunction
endpackage
