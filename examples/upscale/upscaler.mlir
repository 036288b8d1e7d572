func.func @main(%x: tensor<1x3x128x128xf32>) -> tensor<1x3x512x512xf32> {
  %y = tuff.interpolate %x scale_factor = 4 mode = "bicubic"
      : (tensor<1x3x128x128xf32>) -> tensor<1x3x512x512xf32>
  return %y : tensor<1x3x512x512xf32>
}
