!ints = tensor<?xi32>
!int = tensor<i32>
!four = tensor<4xi32>

func.func @sum(%x: !ints) -> !int {
  %y = tuff.sum %x dim = [0] : (!ints) -> !int
  return %y : !int
}

// Two kernels, with a value in the arena between them.
func.func @sums(%x: !ints) -> !ints {
  %0 = tuff.cumsum %x dim = 0 : !ints
  %1 = tuff.flip %0 dims = [0] : !ints
  return %1 : !ints
}

func.func @look_up(%k: !four) -> !four {
  %table = tuff.constant dense<[10, 20, 30]> : tensor<3xi32>
  %y = tuff.index_select %table, %k dim = 0 : (tensor<3xi32>, !four) -> !four
  return %y : !four
}

func.func @accumulate(%x: !four, %total: !four {tuff.donate}) -> !four {
  %y = tuff.add %total, %x : !four
  return %y : !four
}

// Negates `x` if its sum is negative.
func.func @branch(%x: !four) -> !four {
  %zero = arith.constant 0 : i32
  %total = tuff.sum %x dim = [0] : (!four) -> !int
  %value = tensor.extract %total[] : !int
  %negative = arith.cmpi slt, %value, %zero : i32
  %y = scf.if %negative -> !four {
    %0 = tuff.neg %x : !four
    scf.yield %0 : !four
  } else {
    scf.yield %x : !four
  }
  return %y : !four
}

!matrix = tensor<?x?xf32, #tuff.extents<n, n>>
func.func @chain(%x: !matrix, %w: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 2000 : index
  %y = scf.for %i = %c0 to %count step %c1 iter_args(%a = %x) -> !matrix {
    %0 = tuff.matmul %a, %w : (!matrix, !matrix) -> !matrix
    scf.yield %0 : !matrix
  }
  return %y : !matrix
}
