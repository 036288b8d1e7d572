// Reductions along inner, outer, scattered and all axes.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%x: tensor<12x35x64xf32>,
                %h: tensor<3000x9xf16>)
    -> (tensor<12x35xf32>, tensor<1x35x1xf32>, tensor<9xf16>,
        tensor<12x64xf32>, tensor<f16>) {
  %0 = tuff.sum %x dim = -1 : (tensor<12x35x64xf32>) -> tensor<12x35xf32>
  %1 = tuff.sum %x dim = [0, 2] keepdim = true : (tensor<12x35x64xf32>) -> tensor<1x35x1xf32>
  %2 = tuff.sum %h dim = 0 : (tensor<3000x9xf16>) -> tensor<9xf16>
  %3 = tuff.amax %x dim = 1 : (tensor<12x35x64xf32>) -> tensor<12x64xf32>
  %4 = tuff.amax %h : (tensor<3000x9xf16>) -> tensor<f16>
  return %0, %1, %2, %3, %4
      : tensor<12x35xf32>, tensor<1x35x1xf32>, tensor<9xf16>,
        tensor<12x64xf32>, tensor<f16>
}
