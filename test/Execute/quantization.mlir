// Round trips through packed integers in blocks, and small floats by channel.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

func.func @main(%x: tensor<5x70xf32>) -> (tensor<5x9xui32>, tensor<5x70xf32>, tensor<5x70xf16>) {
  %q, %scale, %zero = tuff.quantize_dynamic %x format = "i4" block_size = [32]
      scale_format = "f16" packing = "ui32"
      : (tensor<5x70xf32>) -> (tensor<5x9xui32>, tensor<5x3xf16>, tensor<5x3xi32>)
  %y = tuff.dequantize %q, %scale, %zero format = "i4" block_size = [32]
      packing = "ui32" packed_size = 70
      : (tensor<5x9xui32>, tensor<5x3xf16>, tensor<5x3xi32>) -> tensor<5x70xf32>
  %f, %power, %unused = tuff.quantize_dynamic %x format = "e4m3" axis = 1 scale_format = "ue8m0"
      : (tensor<5x70xf32>) -> (tensor<5x70xui8>, tensor<70xui8>, tensor<70xi32>)
  %z = tuff.dequantize %f, %power format = "e4m3" axis = 1 scale_format = "ue8m0"
      : (tensor<5x70xui8>, tensor<70xui8>) -> tensor<5x70xf16>
  return %q, %y, %z : tensor<5x9xui32>, tensor<5x70xf32>, tensor<5x70xf16>
}
