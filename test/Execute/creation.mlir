// Tensors made from a shape alone, and from one another.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main() -> (tensor<3x5xf16>, tensor<34xi64>, tensor<34x100xf32>,
                      tensor<7x9xi1>, tensor<4x5x2xi32>, tensor<34x34xi64>) {
  %full = tuff.full fill_value = -2.5 : tensor<3x5xf16>
  %range = tuff.arange start = 99 end = -1 step = -3 : tensor<34xi64>
  %hot = tuff.one_hot %range num_classes = 100 : (tensor<34xi64>) -> tensor<34x100xf32>
  %mask = tuff.tril_mask diagonal = 1 : tensor<7x9xi1>
  %grid = tuff.cartesian_grid : tensor<4x5x2xi32>
  %u, %v = tuff.meshgrid %range, %range
      : (tensor<34xi64>, tensor<34xi64>) -> (tensor<34x34xi64>, tensor<34x34xi64>)
  %steps = tuff.sub %u, %v : tensor<34x34xi64>
  return %full, %range, %hot, %mask, %grid, %steps
      : tensor<3x5xf16>, tensor<34xi64>, tensor<34x100xf32>, tensor<7x9xi1>,
        tensor<4x5x2xi32>, tensor<34x34xi64>
}
