// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%long: tensor<1x1x160001xf32>, %many: tensor<140001xf32>, %rows: tensor<3x70000xf32>)
    -> (tensor<1x1x100003xf32>, tensor<1x1x160001xf32>, tensor<140001xf32>, tensor<3x70000xf32>) {
  // A position times the other extent passes 2^32.
  %y = tuff.adaptive_avg_pool1d %long output_size = 100003 : (tensor<1x1x160001xf32>) -> tensor<1x1x100003xf32>
  %dx = tuff.adaptive_avg_pool1d_backward %y, %long
      : (tensor<1x1x100003xf32>, tensor<1x1x160001xf32>) -> tensor<1x1x160001xf32>
  // More workgroups than one axis of a grid may have, and not a whole number of rows.
  %folded = tuff.relu %many {tuff.schedule = #tuff.schedule<loop, tile = 1, workgroup = 1>} : tensor<140001xf32>
  // Rows that several workgroups share.
  %split = tuff.log_softmax %rows dim = 1 {tuff.schedule = #tuff.schedule<row, split = 7>} : tensor<3x70000xf32>
  return %y, %dx, %folded, %split : tensor<1x1x100003xf32>, tensor<1x1x160001xf32>, tensor<140001xf32>, tensor<3x70000xf32>
}
