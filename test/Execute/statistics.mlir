// Reductions that are composed of others.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%x: tensor<7x33x20xf32>,
                %n: tensor<40x9xi16>)
    -> (tensor<33xf32>, tensor<33xf32>, tensor<7x1x20xf32>, tensor<i64>,
        tensor<7x20xf32>, tensor<7x20xi32>, tensor<9xi16>, tensor<40xi1>) {
  %0, %1 = tuff.var_mean %x dim = [0, 2] : (tensor<7x33x20xf32>) -> (tensor<33xf32>, tensor<33xf32>)
  %2 = tuff.logsumexp %x dim = 1 keepdim = true : (tensor<7x33x20xf32>) -> tensor<7x1x20xf32>
  %3 = tuff.argmin %x : (tensor<7x33x20xf32>) -> tensor<i64>
  %4, %5 = tuff.median_with_indices %x dim = 1 : (tensor<7x33x20xf32>) -> (tensor<7x20xf32>, tensor<7x20xi32>)
  %6 = tuff.mean %n dim = 0 : (tensor<40x9xi16>) -> tensor<9xi16>
  %7 = tuff.all %n dim = 1 : (tensor<40x9xi16>) -> tensor<40xi1>
  return %0, %1, %2, %3, %4, %5, %6, %7
      : tensor<33xf32>, tensor<33xf32>, tensor<7x1x20xf32>, tensor<i64>,
        tensor<7x20xf32>, tensor<7x20xi32>, tensor<9xi16>, tensor<40xi1>
}
