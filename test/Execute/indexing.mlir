// Gathers and scatters, with negative and repeated indices.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%x: tensor<5x6xf32>,
                %s: tensor<4x6xf32>)
    -> (tensor<5x4xf32>, tensor<3x2xf32>, tensor<5x6xf32>, tensor<5x6xf32>,
        tensor<3xf32>, tensor<5x6xf32>, tensor<5x6xf32>, tensor<30x2xi32>,
        tensor<i32>) {
  %k = tuff.constant dense<[3, -1, 0, 3]> : tensor<4xi32>
  %kk = tuff.constant dense<[[1, -1], [4, 0], [1, 4]]> : tensor<3x2xi64>
  %0 = tuff.index_select %x, %k dim = 1 : (tensor<5x6xf32>, tensor<4xi32>) -> tensor<5x4xf32>
  %1 = tuff.gather %x, %kk dim = 1 : (tensor<5x6xf32>, tensor<3x2xi64>) -> tensor<3x2xf32>
  %2 = tuff.index_add %x, %k, %s dim = 0 alpha = 0.5 : (tensor<5x6xf32>, tensor<4xi32>, tensor<4x6xf32>) -> tensor<5x6xf32>
  %3 = tuff.scatter_reduce %x, %kk, %s dim = 0 reduce = "amax" : (tensor<5x6xf32>, tensor<3x2xi64>, tensor<4x6xf32>) -> tensor<5x6xf32>
  %4 = tuff.gather_nd %x, %kk : (tensor<5x6xf32>, tensor<3x2xi64>) -> tensor<3xf32>
  %5 = tuff.scatter_nd %x, %kk, %4 reduce = "prod" : (tensor<5x6xf32>, tensor<3x2xi64>, tensor<3xf32>) -> tensor<5x6xf32>
  %6 = tuff.embedding_backward %s, %k num_weights = 5 : (tensor<4x6xf32>, tensor<4xi32>) -> tensor<5x6xf32>
  %ks = tuff.tril %x : tensor<5x6xf32>
  %7, %8 = tuff.nonzero %ks : (tensor<5x6xf32>) -> (tensor<30x2xi32>, tensor<i32>)
  return %0, %1, %2, %3, %4, %5, %6, %7, %8
      : tensor<5x4xf32>, tensor<3x2xf32>, tensor<5x6xf32>, tensor<5x6xf32>,
        tensor<3xf32>, tensor<5x6xf32>, tensor<5x6xf32>, tensor<30x2xi32>,
        tensor<i32>
}
