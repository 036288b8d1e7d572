// Views, and the ops that are composed of them.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%x: tensor<5x6x7xf32>,
                %b: tensor<9x3xi8>)
    -> (tensor<7x5x6xf32>, tensor<4x2x6xf32>, tensor<7x5x6xf32>,
        tensor<11x6xi8>, tensor<3x6x4xi8>, tensor<5x3xi8>, tensor<4x3xi8>,
        tensor<18x3xi8>, tensor<5x6x7xf32>, tensor<2x9x9xi8>, tensor<5x6x7xf32>)
        {
  %0 = tuff.permute %x dims = [2, 0, 1] : (tensor<5x6x7xf32>) -> tensor<7x5x6xf32>
  %1 = tuff.slice %0 start = [-1, 1] step = [-2, 3] : (tensor<7x5x6xf32>) -> tensor<4x2x6xf32>
  %2 = tuff.slice_assign %0, %1 start = [0, 3] step = [2] : (tensor<7x5x6xf32>, tensor<4x2x6xf32>) -> tensor<7x5x6xf32>
  %3 = tuff.pad %b pad = [2, 1, -1, 3] mode = "reflect" : (tensor<9x3xi8>) -> tensor<11x6xi8>
  %4 = tuff.unfold_copy %3 dimension = 0 size = 4 step = 3 : (tensor<11x6xi8>) -> tensor<3x6x4xi8>
  %5, %6 = tuff.chunk %b chunks = 2 : (tensor<9x3xi8>) -> (tensor<5x3xi8>, tensor<4x3xi8>)
  %7 = tuff.cat %6, %b, %5 : (tensor<4x3xi8>, tensor<9x3xi8>, tensor<5x3xi8>) -> tensor<18x3xi8>
  %8 = tuff.roll %x shifts = [2, -9] dims = [0, 2] : tensor<5x6x7xf32>
  %9 = tuff.repeat %b repeats = [2, 1, 3] : (tensor<9x3xi8>) -> tensor<2x9x9xi8>
  %10 = tuff.triu %x diagonal = 1 : tensor<5x6x7xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10
      : tensor<7x5x6xf32>, tensor<4x2x6xf32>, tensor<7x5x6xf32>,
        tensor<11x6xi8>, tensor<3x6x4xi8>, tensor<5x3xi8>, tensor<4x3xi8>,
        tensor<18x3xi8>, tensor<5x6x7xf32>, tensor<2x9x9xi8>, tensor<5x6x7xf32>
}
