// Resizing up and down, its gradient, and sampling on an affine grid.
//
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%x: tensor<2x3x9x12xf32>,
                %theta: tensor<2x2x3xf32>)
    -> (tensor<2x3x18x24xf32>, tensor<2x3x13x20xf32>, tensor<2x3x4x5xf32>, tensor<2x3x9x12xf32>,
        tensor<2x5x6x2xf32>, tensor<2x3x5x6xf32>) {
  %near = tuff.interpolate %x scale_factor = 2
      : (tensor<2x3x9x12xf32>)
      -> tensor<2x3x18x24xf32>
  %up = tuff.interpolate %x size = [13, 20] mode = "bilinear"
      : (tensor<2x3x9x12xf32>)
      -> tensor<2x3x13x20xf32>
  %down = tuff.interpolate %x size = [4, 5] mode = "lanczos" antialias = true
      : (tensor<2x3x9x12xf32>)
      -> tensor<2x3x4x5xf32>
  %dx = tuff.interpolate_backward %up, %x mode = "bicubic" align_corners = true
      : (tensor<2x3x13x20xf32>, tensor<2x3x9x12xf32>)
      -> tensor<2x3x9x12xf32>
  %grid = tuff.affine_grid %theta size = [2, 3, 5, 6]
      : (tensor<2x2x3xf32>)
      -> tensor<2x5x6x2xf32>
  %warped = tuff.grid_sample %x, %grid padding_mode = "reflection"
      : (tensor<2x3x9x12xf32>, tensor<2x5x6x2xf32>)
      -> tensor<2x3x5x6xf32>
  return %near, %up, %down, %dx, %grid, %warped
      : tensor<2x3x18x24xf32>, tensor<2x3x13x20xf32>, tensor<2x3x4x5xf32>, tensor<2x3x9x12xf32>,
        tensor<2x5x6x2xf32>, tensor<2x3x5x6xf32>
}
