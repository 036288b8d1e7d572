// The softmax family along inner and outer axes, and along rows too long for registers.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%x: tensor<7x19x40xf32>,
                %h: tensor<33x1024xf16>,
                %long: tensor<2x50257xf32>)
    -> (tensor<7x19x40xf32>, tensor<7x19x40xf32>, tensor<7x19x40xf32>,
        tensor<33x1024xf16>, tensor<33x1024xf16>, tensor<2x50257xf32>) {
  %0 = tuff.softmax %x dim = -1 : tensor<7x19x40xf32>
  %1 = tuff.softmax %x dim = 0 : tensor<7x19x40xf32>
  %2 = tuff.log_softmax %x dim = 1 : tensor<7x19x40xf32>
  %3 = tuff.softmin %h dim = 1 : tensor<33x1024xf16>
  %4 = tuff.log_softmax %h dim = 0 : tensor<33x1024xf16>
  %5 = tuff.softmax %long dim = 1 : tensor<2x50257xf32>
  return %0, %1, %2, %3, %4, %5
      : tensor<7x19x40xf32>, tensor<7x19x40xf32>, tensor<7x19x40xf32>,
        tensor<33x1024xf16>, tensor<33x1024xf16>, tensor<2x50257xf32>
}
