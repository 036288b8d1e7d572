// Attention with grouped heads, and with a mask, a bias and a cap.
//
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%q: tensor<2x4x9x16xf32>,
                %k: tensor<2x2x20x16xf32>,
                %v: tensor<2x2x20x8xf32>,
                %mask: tensor<20x20xi1>,
                %bias: tensor<2x1x20xf32>)
    -> (tensor<2x4x9x8xf32>, tensor<2x2x20x8xf32>) {
  %causal = tuff.scaled_dot_product_attention %q, %k, %v is_causal = true enable_gqa = true
      : (tensor<2x4x9x16xf32>, tensor<2x2x20x16xf32>, tensor<2x2x20x8xf32>)
      -> tensor<2x4x9x8xf32>
  %masked = tuff.scaled_dot_product_attention %k, %k, %v, %mask, %bias softcap = 2
      : (tensor<2x2x20x16xf32>, tensor<2x2x20x16xf32>, tensor<2x2x20x8xf32>, tensor<20x20xi1>, tensor<2x1x20xf32>)
      -> tensor<2x2x20x8xf32>
  return %causal, %masked
      : tensor<2x4x9x8xf32>, tensor<2x2x20x8xf32>
}
