// Every op of the first release, in a function of its own.

func.func @celu(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.celu %x alpha = 0.5 : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @elu(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.elu %x alpha = 0.5 : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @gelu(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.gelu %x approximate = "tanh" : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @gelu_backward(%dy: tensor<4xf32>, %x: tensor<4xf32>) -> (tensor<4xf32>) {
  %dx = tuff.gelu_backward %dy, %x : tensor<4xf32>
  return %dx : tensor<4xf32>
}

func.func @glu(%x: tensor<2x6xf32>) -> (tensor<2x3xf32>) {
  %y = tuff.glu %x dim = 1 : (tensor<2x6xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @hardshrink(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.hardshrink %x lambd = 0.25 : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @hardsigmoid(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.hardsigmoid %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @hardswish(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.hardswish %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @hardtanh(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.hardtanh %x max_val = 2.0 : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @leaky_relu(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.leaky_relu %x negative_slope = 0.2 : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @log_sigmoid(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.log_sigmoid %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @log_sigmoid_backward(%dy: tensor<4xf32>, %x: tensor<4xf32>) -> (tensor<4xf32>) {
  %dx = tuff.log_sigmoid_backward %dy, %x : tensor<4xf32>
  return %dx : tensor<4xf32>
}

func.func @log_softmax(%x: tensor<8x10xf32>) -> (tensor<8x10xf32>) {
  %p = tuff.log_softmax %x dim = -1 : tensor<8x10xf32>
  return %p : tensor<8x10xf32>
}

func.func @mish(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.mish %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @prelu(%x: tensor<2x3x8xf32>, %w: tensor<3xf32>) -> (tensor<2x3x8xf32>) {
  %y = tuff.prelu %x, %w : (tensor<2x3x8xf32>, tensor<3xf32>) -> tensor<2x3x8xf32>
  return %y : tensor<2x3x8xf32>
}

func.func @quiet_softmax(%x: tensor<8x10xf32>) -> (tensor<8x10xf32>) {
  %p = tuff.quiet_softmax %x dim = -1 : tensor<8x10xf32>
  return %p : tensor<8x10xf32>
}

func.func @relu(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.relu %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @relu6(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.relu6 %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @selu(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.selu %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @shrink(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.shrink %x lambd = 0.25 bias = 0.125 : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @sigmoid(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.sigmoid %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @sigmoid_backward(%dy: tensor<4xf32>, %x: tensor<4xf32>) -> (tensor<4xf32>) {
  %dx = tuff.sigmoid_backward %dy, %x : tensor<4xf32>
  return %dx : tensor<4xf32>
}

func.func @silu(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.silu %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @softmax(%x: tensor<8x10xf32>) -> (tensor<8x10xf32>) {
  %p = tuff.softmax %x dim = -1 : tensor<8x10xf32>
  return %p : tensor<8x10xf32>
}

func.func @softmin(%x: tensor<8x10xf32>) -> (tensor<8x10xf32>) {
  %p = tuff.softmin %x dim = -1 : tensor<8x10xf32>
  return %p : tensor<8x10xf32>
}

func.func @softplus(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.softplus %x beta = 5.0 : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @softshrink(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.softshrink %x lambd = 0.25 : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @softsign(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.softsign %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @tanhshrink(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.tanhshrink %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @threshold(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.threshold %x threshold = 1.0 value = 0.0 : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @threshold_backward(%dy: tensor<4xf32>, %x: tensor<4xf32>) -> (tensor<4xf32>) {
  %dx = tuff.threshold_backward %dy, %x threshold = 0.0 : tensor<4xf32>
  return %dx : tensor<4xf32>
}

func.func @scaled_dot_product_attention(%q: tensor<2x4x8xf32>, %k: tensor<2x6x8xf32>, %v: tensor<2x6x3xf32>) -> (tensor<2x4x3xf32>) {
  %y = tuff.scaled_dot_product_attention %q, %k, %v is_causal = true : (tensor<2x4x8xf32>, tensor<2x6x8xf32>, tensor<2x6x3xf32>) -> tensor<2x4x3xf32>
  return %y : tensor<2x4x3xf32>
}

func.func @scaled_dot_product_attention_backward(%dy: tensor<2x4x3xf32>, %q: tensor<2x4x8xf32>, %k: tensor<2x6x8xf32>, %v: tensor<2x6x3xf32>, %y: tensor<2x4x3xf32>) -> (tensor<2x4x8xf32>, tensor<2x6x8xf32>, tensor<2x6x3xf32>) {
  %dq, %dk, %dv = tuff.scaled_dot_product_attention_backward %dy, %q, %k, %v, %y is_causal = true
      : (tensor<2x4x3xf32>, tensor<2x4x8xf32>, tensor<2x6x8xf32>, tensor<2x6x3xf32>, tensor<2x4x3xf32>)
      -> (tensor<2x4x8xf32>, tensor<2x6x8xf32>, tensor<2x6x3xf32>)
  return %dq, %dk, %dv : tensor<2x4x8xf32>, tensor<2x6x8xf32>, tensor<2x6x3xf32>
}

func.func @detach(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.detach %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @conv1d(%x: tensor<1x3x8xf32>, %w: tensor<6x3x2xf32>) -> (tensor<1x6x4xf32>) {
  %y = tuff.conv1d %x, %w stride = 2 : (tensor<1x3x8xf32>, tensor<6x3x2xf32>) -> tensor<1x6x4xf32>
  return %y : tensor<1x6x4xf32>
}

func.func @conv2d(%x: tensor<1x3x8x8xf32>, %w: tensor<6x3x2x2xf32>) -> (tensor<1x6x4x4xf32>) {
  %y = tuff.conv2d %x, %w stride = 2 : (tensor<1x3x8x8xf32>, tensor<6x3x2x2xf32>) -> tensor<1x6x4x4xf32>
  return %y : tensor<1x6x4x4xf32>
}

func.func @conv3d(%x: tensor<1x3x8x8x8xf32>, %w: tensor<6x3x2x2x2xf32>) -> (tensor<1x6x4x4x4xf32>) {
  %y = tuff.conv3d %x, %w stride = 2 : (tensor<1x3x8x8x8xf32>, tensor<6x3x2x2x2xf32>) -> tensor<1x6x4x4x4xf32>
  return %y : tensor<1x6x4x4x4xf32>
}

func.func @conv_transpose1d(%x: tensor<1x6x4xf32>, %w: tensor<6x3x2xf32>) -> (tensor<1x3x8xf32>) {
  %y = tuff.conv_transpose1d %x, %w stride = 2 : (tensor<1x6x4xf32>, tensor<6x3x2xf32>) -> tensor<1x3x8xf32>
  return %y : tensor<1x3x8xf32>
}

func.func @conv_transpose2d(%x: tensor<1x6x4x4xf32>, %w: tensor<6x3x2x2xf32>) -> (tensor<1x3x8x8xf32>) {
  %y = tuff.conv_transpose2d %x, %w stride = 2 : (tensor<1x6x4x4xf32>, tensor<6x3x2x2xf32>) -> tensor<1x3x8x8xf32>
  return %y : tensor<1x3x8x8xf32>
}

func.func @conv_transpose3d(%x: tensor<1x6x4x4x4xf32>, %w: tensor<6x3x2x2x2xf32>) -> (tensor<1x3x8x8x8xf32>) {
  %y = tuff.conv_transpose3d %x, %w stride = 2 : (tensor<1x6x4x4x4xf32>, tensor<6x3x2x2x2xf32>) -> tensor<1x3x8x8x8xf32>
  return %y : tensor<1x3x8x8x8xf32>
}

func.func @convolution_backward(%dy: tensor<1x6x4xf32>, %x: tensor<1x3x8xf32>, %w: tensor<6x3x2xf32>) -> (tensor<1x3x8xf32>, tensor<6x3x2xf32>, tensor<6xf32>) {
  %dx, %dw, %db = tuff.convolution_backward %dy, %x, %w stride = 2 : (tensor<1x6x4xf32>, tensor<1x3x8xf32>, tensor<6x3x2xf32>) -> (tensor<1x3x8xf32>, tensor<6x3x2xf32>, tensor<6xf32>)
  return %dx, %dw, %db : tensor<1x3x8xf32>, tensor<6x3x2xf32>, tensor<6xf32>
}

func.func @arange() -> (tensor<4xi32>) {
  %y = tuff.arange start = 10 end = 0 step = -3 : tensor<4xi32>
  return %y : tensor<4xi32>
}

func.func @cartesian_grid() -> (tensor<4x5x2xi32>) {
  %y = tuff.cartesian_grid : tensor<4x5x2xi32>
  return %y : tensor<4x5x2xi32>
}

func.func @diag_mask() -> (tensor<3x4xi1>) {
  %m = tuff.diag_mask diagonal = 1 : tensor<3x4xi1>
  return %m : tensor<3x4xi1>
}

func.func @empty() -> (tensor<2x3xf32>) {
  %y = tuff.empty : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @empty_like(%x: tensor<2x3xf32>) -> (tensor<2x3xi32>) {
  %y = tuff.empty_like %x : (tensor<2x3xf32>) -> tensor<2x3xi32>
  return %y : tensor<2x3xi32>
}

func.func @eye() -> (tensor<2x3xf32>) {
  %y = tuff.eye : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @full() -> (tensor<2x3xf32>) {
  %y = tuff.full fill_value = 7 : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @full_like(%x: tensor<2x3xf32>) -> (tensor<2x3xi32>) {
  %y = tuff.full_like %x fill_value = 7 : (tensor<2x3xf32>) -> tensor<2x3xi32>
  return %y : tensor<2x3xi32>
}

func.func @meshgrid(%x: tensor<3xf32>, %y: tensor<2xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>) {
  %u, %v = tuff.meshgrid %x, %y indexing = "xy"
      : (tensor<3xf32>, tensor<2xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>)
  return %u, %v : tensor<2x3xf32>, tensor<2x3xf32>
}

func.func @one_hot(%i: tensor<3xi64>) -> (tensor<3x5xi64>) {
  %y = tuff.one_hot %i num_classes = 5 : (tensor<3xi64>) -> tensor<3x5xi64>
  return %y : tensor<3x5xi64>
}

func.func @one_hot_fill(%i: tensor<3xi32>) -> (tensor<5x3xf32>) {
  %y = tuff.one_hot_fill %i num_classes = 5 on_value = 0.9 off_value = 0.025 dim = 0
      : (tensor<3xi32>) -> tensor<5x3xf32>
  return %y : tensor<5x3xf32>
}

func.func @ones() -> (tensor<2x3xf32>) {
  %y = tuff.ones : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @ones_like(%x: tensor<2x3xf32>) -> (tensor<2x3xi32>) {
  %y = tuff.ones_like %x : (tensor<2x3xf32>) -> tensor<2x3xi32>
  return %y : tensor<2x3xi32>
}

func.func @tril_mask() -> (tensor<3x4xi1>) {
  %m = tuff.tril_mask diagonal = 1 : tensor<3x4xi1>
  return %m : tensor<3x4xi1>
}

func.func @triu_mask() -> (tensor<3x4xi1>) {
  %m = tuff.triu_mask diagonal = 1 : tensor<3x4xi1>
  return %m : tensor<3x4xi1>
}

func.func @zeros() -> (tensor<2x3xf32>) {
  %y = tuff.zeros : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @zeros_like(%x: tensor<2x3xf32>) -> (tensor<2x3xi32>) {
  %y = tuff.zeros_like %x : (tensor<2x3xf32>) -> tensor<2x3xi32>
  return %y : tensor<2x3xi32>
}

func.func @deform_conv2d(%x: tensor<1x3x4x4xf32>, %offset: tensor<1x8x3x3xf32>, %w: tensor<6x3x2x2xf32>) -> (tensor<1x6x3x3xf32>) {
  %y = tuff.deform_conv2d %x, %offset, %w : (tensor<1x3x4x4xf32>, tensor<1x8x3x3xf32>, tensor<6x3x2x2xf32>) -> tensor<1x6x3x3xf32>
  return %y : tensor<1x6x3x3xf32>
}

func.func @deform_conv2d_backward(%dy: tensor<1x6x3x3xf32>, %x: tensor<1x3x4x4xf32>, %offset: tensor<1x8x3x3xf32>, %w: tensor<6x3x2x2xf32>) -> (tensor<1x3x4x4xf32>, tensor<1x8x3x3xf32>, tensor<6x3x2x2xf32>, tensor<6xf32>, tensor<1x4x3x3xf32>) {
  %dx, %doffset, %dw, %db, %dmask = tuff.deform_conv2d_backward %dy, %x, %offset, %w : (tensor<1x6x3x3xf32>, tensor<1x3x4x4xf32>, tensor<1x8x3x3xf32>, tensor<6x3x2x2xf32>) -> (tensor<1x3x4x4xf32>, tensor<1x8x3x3xf32>, tensor<6x3x2x2xf32>, tensor<6xf32>, tensor<1x4x3x3xf32>)
  return %dx, %doffset, %dw, %db, %dmask : tensor<1x3x4x4xf32>, tensor<1x8x3x3xf32>, tensor<6x3x2x2xf32>, tensor<6xf32>, tensor<1x4x3x3xf32>
}

func.func @abs(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.abs %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @acos(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.acos %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @acosh(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.acosh %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @add(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xf32>) {
  %y = tuff.add %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

func.func @allclose(%a: tensor<4xf32>, %b: tensor<4xf32>) -> (tensor<i1>) {
  %y = tuff.allclose %a, %b atol = 0.5 : (tensor<4xf32>, tensor<4xf32>) -> tensor<i1>
  return %y : tensor<i1>
}

func.func @asin(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.asin %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @asinh(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.asinh %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @atan(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.atan %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @atan2(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xf32>) {
  %y = tuff.atan2 %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

func.func @atanh(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.atanh %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @bitwise_and(%a: tensor<4x3xi32>, %b: tensor<3xi32>) -> (tensor<4x3xi32>) {
  %y = tuff.bitwise_and %a, %b : (tensor<4x3xi32>, tensor<3xi32>) -> tensor<4x3xi32>
  return %y : tensor<4x3xi32>
}

func.func @bitwise_left_shift(%a: tensor<4x3xi32>, %b: tensor<3xi32>) -> (tensor<4x3xi32>) {
  %y = tuff.bitwise_left_shift %a, %b : (tensor<4x3xi32>, tensor<3xi32>) -> tensor<4x3xi32>
  return %y : tensor<4x3xi32>
}

func.func @bitwise_not(%x: tensor<4xi32>) -> (tensor<4xi32>) {
  %y = tuff.bitwise_not %x : tensor<4xi32>
  return %y : tensor<4xi32>
}

func.func @bitwise_or(%a: tensor<4x3xi32>, %b: tensor<3xi32>) -> (tensor<4x3xi32>) {
  %y = tuff.bitwise_or %a, %b : (tensor<4x3xi32>, tensor<3xi32>) -> tensor<4x3xi32>
  return %y : tensor<4x3xi32>
}

func.func @bitwise_right_shift(%a: tensor<4x3xi32>, %b: tensor<3xi32>) -> (tensor<4x3xi32>) {
  %y = tuff.bitwise_right_shift %a, %b : (tensor<4x3xi32>, tensor<3xi32>) -> tensor<4x3xi32>
  return %y : tensor<4x3xi32>
}

func.func @bitwise_xor(%a: tensor<4x3xi32>, %b: tensor<3xi32>) -> (tensor<4x3xi32>) {
  %y = tuff.bitwise_xor %a, %b : (tensor<4x3xi32>, tensor<3xi32>) -> tensor<4x3xi32>
  return %y : tensor<4x3xi32>
}

func.func @cast(%x: tensor<4xf32>) -> (tensor<4xf16>) {
  %y = tuff.cast %x : (tensor<4xf32>) -> tensor<4xf16>
  return %y : tensor<4xf16>
}

func.func @ceil(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.ceil %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @clamp(%x: tensor<4xf32>, %low: tensor<f32>, %high: tensor<f32>) -> (tensor<4xf32>) {
  %y = tuff.clamp %x, %low, %high : (tensor<4xf32>, tensor<f32>, tensor<f32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @clamp_max(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xf32>) {
  %y = tuff.clamp_max %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

func.func @clamp_min(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xf32>) {
  %y = tuff.clamp_min %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

func.func @cos(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.cos %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @cosh(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.cosh %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @deg2rad(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.deg2rad %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @div(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xf32>) {
  %y = tuff.div %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

func.func @eq(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xi1>) {
  %y = tuff.eq %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xi1>
  return %y : tensor<4x3xi1>
}

func.func @erf(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.erf %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @erfc(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.erfc %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @exp(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.exp %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @exp2(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.exp2 %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @expm1(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.expm1 %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @floor(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.floor %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @fmod(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xf32>) {
  %y = tuff.fmod %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

func.func @ge(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xi1>) {
  %y = tuff.ge %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xi1>
  return %y : tensor<4x3xi1>
}

func.func @gt(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xi1>) {
  %y = tuff.gt %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xi1>
  return %y : tensor<4x3xi1>
}

func.func @hypot(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xf32>) {
  %y = tuff.hypot %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

func.func @isclose(%a: tensor<4xf32>, %b: tensor<4xf32>) -> (tensor<4xi1>) {
  %y = tuff.isclose %a, %b rtol = 1.0e-3 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

func.func @isfinite(%x: tensor<4xf32>) -> (tensor<4xi1>) {
  %y = tuff.isfinite %x : (tensor<4xf32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

func.func @isinf(%x: tensor<4xf32>) -> (tensor<4xi1>) {
  %y = tuff.isinf %x : (tensor<4xf32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

func.func @isnan(%x: tensor<4xf32>) -> (tensor<4xi1>) {
  %y = tuff.isnan %x : (tensor<4xf32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

func.func @le(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xi1>) {
  %y = tuff.le %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xi1>
  return %y : tensor<4x3xi1>
}

func.func @log(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.log %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @log1p(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.log1p %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @log2(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.log2 %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @logical_and(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xi1>) {
  %y = tuff.logical_and %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xi1>
  return %y : tensor<4x3xi1>
}

func.func @logical_not(%x: tensor<4xf32>) -> (tensor<4xi1>) {
  %y = tuff.logical_not %x : (tensor<4xf32>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

func.func @logical_or(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xi1>) {
  %y = tuff.logical_or %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xi1>
  return %y : tensor<4x3xi1>
}

func.func @logical_xor(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xi1>) {
  %y = tuff.logical_xor %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xi1>
  return %y : tensor<4x3xi1>
}

func.func @lt(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xi1>) {
  %y = tuff.lt %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xi1>
  return %y : tensor<4x3xi1>
}

func.func @masked_fill(%x: tensor<2x4xf32>, %m: tensor<4xi1>, %v: tensor<f32>) -> (tensor<2x4xf32>) {
  %y = tuff.masked_fill %x, %m, %v : (tensor<2x4xf32>, tensor<4xi1>, tensor<f32>) -> tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

func.func @maximum(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xf32>) {
  %y = tuff.maximum %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

func.func @minimum(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xf32>) {
  %y = tuff.minimum %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

func.func @mul(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xf32>) {
  %y = tuff.mul %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

func.func @ne(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xi1>) {
  %y = tuff.ne %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xi1>
  return %y : tensor<4x3xi1>
}

func.func @neg(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.neg %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @pow(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xf32>) {
  %y = tuff.pow %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

func.func @rad2deg(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.rad2deg %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @reciprocal(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.reciprocal %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @remainder(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xf32>) {
  %y = tuff.remainder %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

func.func @round(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.round %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @rsqrt(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.rsqrt %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @sign(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.sign %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @sin(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.sin %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @sinh(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.sinh %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @sqrt(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.sqrt %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @square(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.square %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @sub(%a: tensor<4x3xf32>, %b: tensor<3xf32>) -> (tensor<4x3xf32>) {
  %y = tuff.sub %a, %b : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

func.func @tan(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.tan %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @tanh(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.tanh %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @trunc(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = tuff.trunc %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @where(%c: tensor<4xi1>, %a: tensor<4xf32>, %b: tensor<f32>) -> (tensor<4xf32>) {
  %y = tuff.where %c, %a, %b : (tensor<4xi1>, tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @gather(%x: tensor<2x5xf32>, %i: tensor<2x3xi64>) -> (tensor<2x3xf32>) {
  %y = tuff.gather %x, %i dim = 1
      : (tensor<2x5xf32>, tensor<2x3xi64>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @index_add(%x: tensor<5x2xf32>, %i: tensor<3xi64>, %s: tensor<3x2xf32>) -> (tensor<5x2xf32>) {
  %y = tuff.index_add %x, %i, %s dim = 0
      : (tensor<5x2xf32>, tensor<3xi64>, tensor<3x2xf32>) -> tensor<5x2xf32>
  return %y : tensor<5x2xf32>
}

func.func @index_copy(%x: tensor<5x2xf32>, %i: tensor<3xi64>, %s: tensor<3x2xf32>) -> (tensor<5x2xf32>) {
  %y = tuff.index_copy %x, %i, %s dim = 0
      : (tensor<5x2xf32>, tensor<3xi64>, tensor<3x2xf32>) -> tensor<5x2xf32>
  return %y : tensor<5x2xf32>
}

func.func @index_reduce(%x: tensor<5x2xf32>, %i: tensor<3xi64>, %s: tensor<3x2xf32>) -> (tensor<5x2xf32>) {
  %y = tuff.index_reduce %x, %i, %s dim = 0 reduce = "prod"
      : (tensor<5x2xf32>, tensor<3xi64>, tensor<3x2xf32>) -> tensor<5x2xf32>
  return %y : tensor<5x2xf32>
}

func.func @index_select(%x: tensor<5x2xf32>, %i: tensor<3xi64>) -> (tensor<3x2xf32>) {
  %y = tuff.index_select %x, %i dim = 0
      : (tensor<5x2xf32>, tensor<3xi64>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

func.func @scatter(%x: tensor<5xf32>, %i: tensor<3xi64>, %s: tensor<3xf32>) -> (tensor<5xf32>) {
  %y = tuff.scatter %x, %i, %s dim = 0
      : (tensor<5xf32>, tensor<3xi64>, tensor<3xf32>) -> tensor<5xf32>
  return %y : tensor<5xf32>
}

func.func @scatter_add(%x: tensor<5xf32>, %i: tensor<3xi64>, %s: tensor<3xf32>) -> (tensor<5xf32>) {
  %y = tuff.scatter_add %x, %i, %s dim = 0
      : (tensor<5xf32>, tensor<3xi64>, tensor<3xf32>) -> tensor<5xf32>
  return %y : tensor<5xf32>
}

func.func @scatter_reduce(%x: tensor<5xf32>, %i: tensor<3xi64>, %s: tensor<3xf32>) -> (tensor<5xf32>) {
  %y = tuff.scatter_reduce %x, %i, %s dim = 0 reduce = "amax"
      : (tensor<5xf32>, tensor<3xi64>, tensor<3xf32>) -> tensor<5xf32>
  return %y : tensor<5xf32>
}

func.func @cosine_similarity(%a: tensor<4x8xf32>, %b: tensor<1x8xf32>) -> (tensor<4xf32>) {
  %c = tuff.cosine_similarity %a, %b : (tensor<4x8xf32>, tensor<1x8xf32>) -> tensor<4xf32>
  return %c : tensor<4xf32>
}

func.func @cov(%x: tensor<3x50xf32>) -> (tensor<3x3xf32>) {
  %c = tuff.cov %x correction = 0 : (tensor<3x50xf32>) -> tensor<3x3xf32>
  return %c : tensor<3x3xf32>
}

func.func @cross(%a: tensor<4x3xf32>, %b: tensor<4x3xf32>) -> (tensor<4x3xf32>) {
  %y = tuff.cross %a, %b dim = -1 : tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

func.func @det(%a: tensor<8x4x4xf32>) -> (tensor<8xf32>) {
  %d = tuff.det %a : (tensor<8x4x4xf32>) -> tensor<8xf32>
  return %d : tensor<8xf32>
}

func.func @diag(%v: tensor<3xf32>) -> (tensor<4x4xf32>) {
  %m = tuff.diag %v diagonal = -1 : (tensor<3xf32>) -> tensor<4x4xf32>
  return %m : tensor<4x4xf32>
}

func.func @diagonal(%x: tensor<2x4x4xf32>) -> (tensor<2x3xf32>) {
  %d = tuff.diagonal %x offset = 1 dim1 = 1 dim2 = 2 : (tensor<2x4x4xf32>) -> tensor<2x3xf32>
  return %d : tensor<2x3xf32>
}

func.func @dot(%a: tensor<5xf32>, %b: tensor<5xf32>) -> (tensor<f32>) {
  %y = tuff.dot %a, %b : (tensor<5xf32>, tensor<5xf32>) -> tensor<f32>
  return %y : tensor<f32>
}

func.func @lu(%a: tensor<5x3xf32>) -> (tensor<5x5xf32>, tensor<5x3xf32>, tensor<3x3xf32>) {
  %p, %l, %u = tuff.lu %a
      : (tensor<5x3xf32>) -> (tensor<5x5xf32>, tensor<5x3xf32>, tensor<3x3xf32>)
  return %p, %l, %u : tensor<5x5xf32>, tensor<5x3xf32>, tensor<3x3xf32>
}

func.func @mv(%a: tensor<5x3xf32>, %v: tensor<3xf32>) -> (tensor<5xf32>) {
  %y = tuff.mv %a, %v : (tensor<5x3xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %y : tensor<5xf32>
}

func.func @normalize(%x: tensor<4x8xf32>) -> (tensor<4x8xf32>) {
  %y = tuff.normalize %x dim = -1 : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

func.func @outer(%a: tensor<5xf32>, %b: tensor<3xf32>) -> (tensor<5x3xf32>) {
  %y = tuff.outer %a, %b : (tensor<5xf32>, tensor<3xf32>) -> tensor<5x3xf32>
  return %y : tensor<5x3xf32>
}

func.func @qr(%a: tensor<5x3xf32>) -> (tensor<5x3xf32>, tensor<3x3xf32>) {
  %q, %r = tuff.qr %a : (tensor<5x3xf32>) -> (tensor<5x3xf32>, tensor<3x3xf32>)
  return %q, %r : tensor<5x3xf32>, tensor<3x3xf32>
}

func.func @trace(%m: tensor<3x4xf32>) -> (tensor<f32>) {
  %t = tuff.trace %m : (tensor<3x4xf32>) -> tensor<f32>
  return %t : tensor<f32>
}

func.func @vector_norm(%x: tensor<4x8xf32>) -> (tensor<4xf32>) {
  %n = tuff.vector_norm %x ord = 1.0 dim = [1] : (tensor<4x8xf32>) -> tensor<4xf32>
  return %n : tensor<4xf32>
}

func.func @argwhere(%x: tensor<2x3xf32>) -> (tensor<6x2xi64>, tensor<i64>) {
  %i, %n = tuff.argwhere %x
      : (tensor<2x3xf32>) -> (tensor<6x2xi64>, tensor<i64>)
  return %i, %n : tensor<6x2xi64>, tensor<i64>
}

func.func @embedding(%i: tensor<2x3xi64>, %w: tensor<10x4xf32>) -> (tensor<2x3x4xf32>) {
  %y = tuff.embedding %i, %w
      : (tensor<2x3xi64>, tensor<10x4xf32>) -> tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

func.func @embedding_backward(%g: tensor<2x3x4xf32>, %i: tensor<2x3xi64>) -> (tensor<10x4xf32>) {
  %dw = tuff.embedding_backward %g, %i num_weights = 10
      : (tensor<2x3x4xf32>, tensor<2x3xi64>) -> tensor<10x4xf32>
  return %dw : tensor<10x4xf32>
}

func.func @gather_nd(%x: tensor<4x5x6xf32>, %i: tensor<3x2xi64>) -> (tensor<3x6xf32>) {
  %y = tuff.gather_nd %x, %i
      : (tensor<4x5x6xf32>, tensor<3x2xi64>) -> tensor<3x6xf32>
  return %y : tensor<3x6xf32>
}

func.func @masked_select(%x: tensor<2x3xf32>, %m: tensor<3xi1>) -> (tensor<6xf32>, tensor<i64>) {
  %y, %n = tuff.masked_select %x, %m
      : (tensor<2x3xf32>, tensor<3xi1>) -> (tensor<6xf32>, tensor<i64>)
  return %y, %n : tensor<6xf32>, tensor<i64>
}

func.func @nonzero(%x: tensor<2x3xf32>) -> (tensor<6x2xi64>, tensor<i64>) {
  %i, %n = tuff.nonzero %x
      : (tensor<2x3xf32>) -> (tensor<6x2xi64>, tensor<i64>)
  return %i, %n : tensor<6x2xi64>, tensor<i64>
}

func.func @scatter_nd(%x: tensor<4x5x6xf32>, %i: tensor<3x2xi64>, %v: tensor<3x6xf32>) -> (tensor<4x5x6xf32>) {
  %y = tuff.scatter_nd %x, %i, %v reduce = "sum"
      : (tensor<4x5x6xf32>, tensor<3x2xi64>, tensor<3x6xf32>) -> tensor<4x5x6xf32>
  return %y : tensor<4x5x6xf32>
}

func.func @take(%x: tensor<2x9xf32>, %i: tensor<3x4xi64>) -> (tensor<2x3x4xf32>) {
  %y = tuff.take %x, %i dim = 1
      : (tensor<2x9xf32>, tensor<3x4xi64>) -> tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

func.func @ctc_alpha(%emissions: tensor<4x50x21xf32>, %skips: tensor<4x21xi1>) -> (tensor<4x50x21xf32>) {
  %alpha = tuff.ctc_alpha %emissions, %skips
      : (tensor<4x50x21xf32>, tensor<4x21xi1>) -> tensor<4x50x21xf32>
  return %alpha : tensor<4x50x21xf32>
}

func.func @ctc_loss(%log_probs: tensor<50x4x20xf32>, %targets: tensor<4x10xi32>, %input_lengths: tensor<4xi32>, %target_lengths: tensor<4xi32>) -> (tensor<f32>) {
  %loss = tuff.ctc_loss %log_probs, %targets, %input_lengths, %target_lengths
      : (tensor<50x4x20xf32>, tensor<4x10xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<f32>
  return %loss : tensor<f32>
}

func.func @ctc_loss_backward(%g: tensor<f32>, %log_probs: tensor<50x4x20xf32>, %targets: tensor<4x10xi32>, %input_lengths: tensor<4xi32>, %target_lengths: tensor<4xi32>) -> (tensor<50x4x20xf32>) {
  %dx = tuff.ctc_loss_backward %g, %log_probs, %targets, %input_lengths, %target_lengths
      : (tensor<f32>, tensor<50x4x20xf32>, tensor<4x10xi32>, tensor<4xi32>, tensor<4xi32>)
      -> tensor<50x4x20xf32>
  return %dx : tensor<50x4x20xf32>
}

func.func @bmm(%a: tensor<5x2x3xf32>, %b: tensor<5x3x4xf32>) -> (tensor<5x2x4xf32>) {
  %y = tuff.bmm %a, %b
      : (tensor<5x2x3xf32>, tensor<5x3x4xf32>) -> tensor<5x2x4xf32>
  return %y : tensor<5x2x4xf32>
}

func.func @linear(%x: tensor<5x3xf32>, %w: tensor<4x3xf32>, %b: tensor<4xf32>) -> (tensor<5x4xf32>) {
  %y = tuff.linear %x, %w, %b
      : (tensor<5x3xf32>, tensor<4x3xf32>, tensor<4xf32>) -> tensor<5x4xf32>
  return %y : tensor<5x4xf32>
}

func.func @linear_backward_bias(%g: tensor<5x4xf32>) -> (tensor<4xf32>) {
  %db = tuff.linear_backward_bias %g : (tensor<5x4xf32>) -> tensor<4xf32>
  return %db : tensor<4xf32>
}

func.func @linear_backward_input(%g: tensor<5x4xf32>, %w: tensor<4x3xf32>) -> (tensor<5x3xf32>) {
  %dx = tuff.linear_backward_input %g, %w
      : (tensor<5x4xf32>, tensor<4x3xf32>) -> tensor<5x3xf32>
  return %dx : tensor<5x3xf32>
}

func.func @linear_backward_weight(%g: tensor<5x4xf32>, %x: tensor<5x3xf32>) -> (tensor<4x3xf32>) {
  %dw = tuff.linear_backward_weight %g, %x
      : (tensor<5x4xf32>, tensor<5x3xf32>) -> tensor<4x3xf32>
  return %dw : tensor<4x3xf32>
}

func.func @matmul(%a: tensor<5x2x3xf32>, %b: tensor<3x4xf32>) -> (tensor<5x2x4xf32>) {
  %y = tuff.matmul %a, %b
      : (tensor<5x2x3xf32>, tensor<3x4xf32>) -> tensor<5x2x4xf32>
  return %y : tensor<5x2x4xf32>
}

func.func @batch_norm(%x: tensor<4x6x8xf32>, %mean: tensor<6xf32>, %var: tensor<6xf32>) -> (tensor<4x6x8xf32>) {
  %y = tuff.batch_norm %x, %mean, %var : (tensor<4x6x8xf32>, tensor<6xf32>, tensor<6xf32>) -> tensor<4x6x8xf32>
  return %y : tensor<4x6x8xf32>
}

func.func @batch_norm_with_update(%x: tensor<4x6x8xf32>, %mean: tensor<6xf32>, %var: tensor<6xf32>) -> (tensor<4x6x8xf32>, tensor<6xf32>, tensor<6xf32>) {
  %y, %new_mean, %new_var = tuff.batch_norm_with_update %x, %mean, %var : (tensor<4x6x8xf32>, tensor<6xf32>, tensor<6xf32>) -> (tensor<4x6x8xf32>, tensor<6xf32>, tensor<6xf32>)
  return %y, %new_mean, %new_var : tensor<4x6x8xf32>, tensor<6xf32>, tensor<6xf32>
}

func.func @group_norm(%x: tensor<4x6x8xf32>) -> (tensor<4x6x8xf32>) {
  %y = tuff.group_norm %x num_groups = 2 : tensor<4x6x8xf32>
  return %y : tensor<4x6x8xf32>
}

func.func @instance_norm_with_update(%x: tensor<4x6x8xf32>, %mean: tensor<6xf32>, %var: tensor<6xf32>) -> (tensor<4x6x8xf32>, tensor<6xf32>, tensor<6xf32>) {
  %y, %new_mean, %new_var = tuff.instance_norm_with_update %x, %mean, %var : (tensor<4x6x8xf32>, tensor<6xf32>, tensor<6xf32>) -> (tensor<4x6x8xf32>, tensor<6xf32>, tensor<6xf32>)
  return %y, %new_mean, %new_var : tensor<4x6x8xf32>, tensor<6xf32>, tensor<6xf32>
}

func.func @layer_norm(%x: tensor<4x8xf32>, %w: tensor<8xf32>, %b: tensor<8xf32>) -> (tensor<4x8xf32>) {
  %y = tuff.layer_norm %x, %w, %b normalized_shape = [8] : (tensor<4x8xf32>, tensor<8xf32>, tensor<8xf32>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

func.func @rms_norm(%x: tensor<4x8xf32>, %w: tensor<8xf32>) -> (tensor<4x8xf32>) {
  %y = tuff.rms_norm %x, %w normalized_shape = [8] : (tensor<4x8xf32>, tensor<8xf32>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

func.func @fold(%columns: tensor<1x12x9xf32>) -> (tensor<1x3x4x4xf32>) {
  %x = tuff.fold %columns output_size = 4 kernel_size = 2 : (tensor<1x12x9xf32>) -> tensor<1x3x4x4xf32>
  return %x : tensor<1x3x4x4xf32>
}

func.func @unfold(%x: tensor<1x3x4x4xf32>) -> (tensor<1x12x9xf32>) {
  %columns = tuff.unfold %x kernel_size = 2 : (tensor<1x3x4x4xf32>) -> tensor<1x12x9xf32>
  return %columns : tensor<1x12x9xf32>
}

func.func @adaptive_avg_pool1d(%x: tensor<1x3x8xf32>) -> (tensor<1x3x4xf32>) {
  %y = tuff.adaptive_avg_pool1d %x output_size = 4 : (tensor<1x3x8xf32>) -> tensor<1x3x4xf32>
  return %y : tensor<1x3x4xf32>
}

func.func @adaptive_avg_pool1d_backward(%dy: tensor<1x3x4xf32>, %x: tensor<1x3x8xf32>) -> (tensor<1x3x8xf32>) {
  %dx = tuff.adaptive_avg_pool1d_backward %dy, %x : (tensor<1x3x4xf32>, tensor<1x3x8xf32>) -> tensor<1x3x8xf32>
  return %dx : tensor<1x3x8xf32>
}

func.func @adaptive_avg_pool2d(%x: tensor<1x3x8x8xf32>) -> (tensor<1x3x4x4xf32>) {
  %y = tuff.adaptive_avg_pool2d %x output_size = 4 : (tensor<1x3x8x8xf32>) -> tensor<1x3x4x4xf32>
  return %y : tensor<1x3x4x4xf32>
}

func.func @adaptive_avg_pool2d_backward(%dy: tensor<1x3x4x4xf32>, %x: tensor<1x3x8x8xf32>) -> (tensor<1x3x8x8xf32>) {
  %dx = tuff.adaptive_avg_pool2d_backward %dy, %x : (tensor<1x3x4x4xf32>, tensor<1x3x8x8xf32>) -> tensor<1x3x8x8xf32>
  return %dx : tensor<1x3x8x8xf32>
}

func.func @adaptive_avg_pool3d(%x: tensor<1x3x8x8x8xf32>) -> (tensor<1x3x4x4x4xf32>) {
  %y = tuff.adaptive_avg_pool3d %x output_size = 4 : (tensor<1x3x8x8x8xf32>) -> tensor<1x3x4x4x4xf32>
  return %y : tensor<1x3x4x4x4xf32>
}

func.func @adaptive_avg_pool3d_backward(%dy: tensor<1x3x4x4x4xf32>, %x: tensor<1x3x8x8x8xf32>) -> (tensor<1x3x8x8x8xf32>) {
  %dx = tuff.adaptive_avg_pool3d_backward %dy, %x : (tensor<1x3x4x4x4xf32>, tensor<1x3x8x8x8xf32>) -> tensor<1x3x8x8x8xf32>
  return %dx : tensor<1x3x8x8x8xf32>
}

func.func @adaptive_max_pool1d(%x: tensor<1x3x8xf32>) -> (tensor<1x3x4xf32>) {
  %y = tuff.adaptive_max_pool1d %x output_size = 4 : (tensor<1x3x8xf32>) -> tensor<1x3x4xf32>
  return %y : tensor<1x3x4xf32>
}

func.func @adaptive_max_pool1d_backward(%dy: tensor<1x3x4xf32>, %x: tensor<1x3x8xf32>, %i: tensor<1x3x4xi32>) -> (tensor<1x3x8xf32>) {
  %dx = tuff.adaptive_max_pool1d_backward %dy, %x, %i : (tensor<1x3x4xf32>, tensor<1x3x8xf32>, tensor<1x3x4xi32>) -> tensor<1x3x8xf32>
  return %dx : tensor<1x3x8xf32>
}

func.func @adaptive_max_pool1d_with_indices(%x: tensor<1x3x8xf32>) -> (tensor<1x3x4xf32>, tensor<1x3x4xi32>) {
  %y, %i = tuff.adaptive_max_pool1d_with_indices %x output_size = 4 : (tensor<1x3x8xf32>) -> (tensor<1x3x4xf32>, tensor<1x3x4xi32>)
  return %y, %i : tensor<1x3x4xf32>, tensor<1x3x4xi32>
}

func.func @adaptive_max_pool2d(%x: tensor<1x3x8x8xf32>) -> (tensor<1x3x4x4xf32>) {
  %y = tuff.adaptive_max_pool2d %x output_size = 4 : (tensor<1x3x8x8xf32>) -> tensor<1x3x4x4xf32>
  return %y : tensor<1x3x4x4xf32>
}

func.func @adaptive_max_pool2d_backward(%dy: tensor<1x3x4x4xf32>, %x: tensor<1x3x8x8xf32>, %i: tensor<1x3x4x4xi32>) -> (tensor<1x3x8x8xf32>) {
  %dx = tuff.adaptive_max_pool2d_backward %dy, %x, %i : (tensor<1x3x4x4xf32>, tensor<1x3x8x8xf32>, tensor<1x3x4x4xi32>) -> tensor<1x3x8x8xf32>
  return %dx : tensor<1x3x8x8xf32>
}

func.func @adaptive_max_pool2d_with_indices(%x: tensor<1x3x8x8xf32>) -> (tensor<1x3x4x4xf32>, tensor<1x3x4x4xi32>) {
  %y, %i = tuff.adaptive_max_pool2d_with_indices %x output_size = 4 : (tensor<1x3x8x8xf32>) -> (tensor<1x3x4x4xf32>, tensor<1x3x4x4xi32>)
  return %y, %i : tensor<1x3x4x4xf32>, tensor<1x3x4x4xi32>
}

func.func @adaptive_max_pool3d(%x: tensor<1x3x8x8x8xf32>) -> (tensor<1x3x4x4x4xf32>) {
  %y = tuff.adaptive_max_pool3d %x output_size = 4 : (tensor<1x3x8x8x8xf32>) -> tensor<1x3x4x4x4xf32>
  return %y : tensor<1x3x4x4x4xf32>
}

func.func @adaptive_max_pool3d_backward(%dy: tensor<1x3x4x4x4xf32>, %x: tensor<1x3x8x8x8xf32>, %i: tensor<1x3x4x4x4xi32>) -> (tensor<1x3x8x8x8xf32>) {
  %dx = tuff.adaptive_max_pool3d_backward %dy, %x, %i : (tensor<1x3x4x4x4xf32>, tensor<1x3x8x8x8xf32>, tensor<1x3x4x4x4xi32>) -> tensor<1x3x8x8x8xf32>
  return %dx : tensor<1x3x8x8x8xf32>
}

func.func @adaptive_max_pool3d_with_indices(%x: tensor<1x3x8x8x8xf32>) -> (tensor<1x3x4x4x4xf32>, tensor<1x3x4x4x4xi32>) {
  %y, %i = tuff.adaptive_max_pool3d_with_indices %x output_size = 4 : (tensor<1x3x8x8x8xf32>) -> (tensor<1x3x4x4x4xf32>, tensor<1x3x4x4x4xi32>)
  return %y, %i : tensor<1x3x4x4x4xf32>, tensor<1x3x4x4x4xi32>
}

func.func @avg_pool1d(%x: tensor<1x3x8xf32>) -> (tensor<1x3x4xf32>) {
  %y = tuff.avg_pool1d %x kernel_size = 2 : (tensor<1x3x8xf32>) -> tensor<1x3x4xf32>
  return %y : tensor<1x3x4xf32>
}

func.func @avg_pool1d_backward(%dy: tensor<1x3x4xf32>, %x: tensor<1x3x8xf32>) -> (tensor<1x3x8xf32>) {
  %dx = tuff.avg_pool1d_backward %dy, %x kernel_size = 2 : (tensor<1x3x4xf32>, tensor<1x3x8xf32>) -> tensor<1x3x8xf32>
  return %dx : tensor<1x3x8xf32>
}

func.func @avg_pool2d(%x: tensor<1x3x8x8xf32>) -> (tensor<1x3x4x4xf32>) {
  %y = tuff.avg_pool2d %x kernel_size = 2 : (tensor<1x3x8x8xf32>) -> tensor<1x3x4x4xf32>
  return %y : tensor<1x3x4x4xf32>
}

func.func @avg_pool2d_backward(%dy: tensor<1x3x4x4xf32>, %x: tensor<1x3x8x8xf32>) -> (tensor<1x3x8x8xf32>) {
  %dx = tuff.avg_pool2d_backward %dy, %x kernel_size = 2 : (tensor<1x3x4x4xf32>, tensor<1x3x8x8xf32>) -> tensor<1x3x8x8xf32>
  return %dx : tensor<1x3x8x8xf32>
}

func.func @avg_pool3d(%x: tensor<1x3x8x8x8xf32>) -> (tensor<1x3x4x4x4xf32>) {
  %y = tuff.avg_pool3d %x kernel_size = 2 : (tensor<1x3x8x8x8xf32>) -> tensor<1x3x4x4x4xf32>
  return %y : tensor<1x3x4x4x4xf32>
}

func.func @avg_pool3d_backward(%dy: tensor<1x3x4x4x4xf32>, %x: tensor<1x3x8x8x8xf32>) -> (tensor<1x3x8x8x8xf32>) {
  %dx = tuff.avg_pool3d_backward %dy, %x kernel_size = 2 : (tensor<1x3x4x4x4xf32>, tensor<1x3x8x8x8xf32>) -> tensor<1x3x8x8x8xf32>
  return %dx : tensor<1x3x8x8x8xf32>
}

func.func @max_pool1d(%x: tensor<1x3x8xf32>) -> (tensor<1x3x4xf32>) {
  %y = tuff.max_pool1d %x kernel_size = 2 : (tensor<1x3x8xf32>) -> tensor<1x3x4xf32>
  return %y : tensor<1x3x4xf32>
}

func.func @max_pool1d_with_indices(%x: tensor<1x3x8xf32>) -> (tensor<1x3x4xf32>, tensor<1x3x4xi32>) {
  %y, %i = tuff.max_pool1d_with_indices %x kernel_size = 2 : (tensor<1x3x8xf32>) -> (tensor<1x3x4xf32>, tensor<1x3x4xi32>)
  return %y, %i : tensor<1x3x4xf32>, tensor<1x3x4xi32>
}

func.func @max_pool1d_with_indices_backward(%dy: tensor<1x3x4xf32>, %x: tensor<1x3x8xf32>, %i: tensor<1x3x4xi32>) -> (tensor<1x3x8xf32>) {
  %dx = tuff.max_pool1d_with_indices_backward %dy, %x, %i kernel_size = 2 : (tensor<1x3x4xf32>, tensor<1x3x8xf32>, tensor<1x3x4xi32>) -> tensor<1x3x8xf32>
  return %dx : tensor<1x3x8xf32>
}

func.func @max_pool2d(%x: tensor<1x3x8x8xf32>) -> (tensor<1x3x4x4xf32>) {
  %y = tuff.max_pool2d %x kernel_size = 2 : (tensor<1x3x8x8xf32>) -> tensor<1x3x4x4xf32>
  return %y : tensor<1x3x4x4xf32>
}

func.func @max_pool2d_with_indices(%x: tensor<1x3x8x8xf32>) -> (tensor<1x3x4x4xf32>, tensor<1x3x4x4xi32>) {
  %y, %i = tuff.max_pool2d_with_indices %x kernel_size = 2 : (tensor<1x3x8x8xf32>) -> (tensor<1x3x4x4xf32>, tensor<1x3x4x4xi32>)
  return %y, %i : tensor<1x3x4x4xf32>, tensor<1x3x4x4xi32>
}

func.func @max_pool2d_with_indices_backward(%dy: tensor<1x3x4x4xf32>, %x: tensor<1x3x8x8xf32>, %i: tensor<1x3x4x4xi32>) -> (tensor<1x3x8x8xf32>) {
  %dx = tuff.max_pool2d_with_indices_backward %dy, %x, %i kernel_size = 2 : (tensor<1x3x4x4xf32>, tensor<1x3x8x8xf32>, tensor<1x3x4x4xi32>) -> tensor<1x3x8x8xf32>
  return %dx : tensor<1x3x8x8xf32>
}

func.func @max_pool3d(%x: tensor<1x3x8x8x8xf32>) -> (tensor<1x3x4x4x4xf32>) {
  %y = tuff.max_pool3d %x kernel_size = 2 : (tensor<1x3x8x8x8xf32>) -> tensor<1x3x4x4x4xf32>
  return %y : tensor<1x3x4x4x4xf32>
}

func.func @max_pool3d_with_indices(%x: tensor<1x3x8x8x8xf32>) -> (tensor<1x3x4x4x4xf32>, tensor<1x3x4x4x4xi32>) {
  %y, %i = tuff.max_pool3d_with_indices %x kernel_size = 2 : (tensor<1x3x8x8x8xf32>) -> (tensor<1x3x4x4x4xf32>, tensor<1x3x4x4x4xi32>)
  return %y, %i : tensor<1x3x4x4x4xf32>, tensor<1x3x4x4x4xi32>
}

func.func @max_pool3d_with_indices_backward(%dy: tensor<1x3x4x4x4xf32>, %x: tensor<1x3x8x8x8xf32>, %i: tensor<1x3x4x4x4xi32>) -> (tensor<1x3x8x8x8xf32>) {
  %dx = tuff.max_pool3d_with_indices_backward %dy, %x, %i kernel_size = 2 : (tensor<1x3x4x4x4xf32>, tensor<1x3x8x8x8xf32>, tensor<1x3x4x4x4xi32>) -> tensor<1x3x8x8x8xf32>
  return %dx : tensor<1x3x8x8x8xf32>
}

func.func @max_unpool1d(%y: tensor<1x3x4xf32>, %i: tensor<1x3x4xi32>) -> (tensor<1x3x8xf32>) {
  %x = tuff.max_unpool1d %y, %i kernel_size = 2 : (tensor<1x3x4xf32>, tensor<1x3x4xi32>) -> tensor<1x3x8xf32>
  return %x : tensor<1x3x8xf32>
}

func.func @max_unpool2d(%y: tensor<1x3x4x4xf32>, %i: tensor<1x3x4x4xi32>) -> (tensor<1x3x8x8xf32>) {
  %x = tuff.max_unpool2d %y, %i kernel_size = 2 : (tensor<1x3x4x4xf32>, tensor<1x3x4x4xi32>) -> tensor<1x3x8x8xf32>
  return %x : tensor<1x3x8x8xf32>
}

func.func @max_unpool3d(%y: tensor<1x3x4x4x4xf32>, %i: tensor<1x3x4x4x4xi32>) -> (tensor<1x3x8x8x8xf32>) {
  %x = tuff.max_unpool3d %y, %i kernel_size = 2 : (tensor<1x3x4x4x4xf32>, tensor<1x3x4x4x4xi32>) -> tensor<1x3x8x8x8xf32>
  return %x : tensor<1x3x8x8x8xf32>
}

func.func @calibrate(%w: tensor<8x96xf16>) -> (tensor<8x3xf32>, tensor<8x3xf32>) {
  %min, %max = tuff.calibrate %w block_size = [32]
      : (tensor<8x96xf16>) -> (tensor<8x3xf32>, tensor<8x3xf32>)
  return %min, %max : tensor<8x3xf32>, tensor<8x3xf32>
}

func.func @choose_qparams(%min: tensor<8xf32>, %max: tensor<8xf32>) -> (tensor<8xf16>, tensor<8xi32>) {
  %scale, %zero = tuff.choose_qparams %min, %max format = "i4" scale_format = "f16"
      : (tensor<8xf32>, tensor<8xf32>) -> (tensor<8xf16>, tensor<8xi32>)
  return %scale, %zero : tensor<8xf16>, tensor<8xi32>
}

func.func @dequantize(%q: tensor<8x12xui32>, %scale: tensor<8x3xf16>) -> (tensor<8x96xf16>) {
  %w = tuff.dequantize %q, %scale format = "i4" block_size = [32] packing = "ui32"
      : (tensor<8x12xui32>, tensor<8x3xf16>) -> tensor<8x96xf16>
  return %w : tensor<8x96xf16>
}

func.func @dequantize_scale(%block: tensor<8x6xui8>, %global: tensor<f32>) -> (tensor<8x6xf32>) {
  %scale = tuff.dequantize_scale %block, %global scale_format = "ue4m3"
      : (tensor<8x6xui8>, tensor<f32>) -> tensor<8x6xf32>
  return %scale : tensor<8x6xf32>
}

func.func @quantize(%w: tensor<8x96xf32>, %scale: tensor<8x3xf16>) -> (tensor<8x12xui32>) {
  %q = tuff.quantize %w, %scale format = "i4" block_size = [32] packing = "ui32"
      : (tensor<8x96xf32>, tensor<8x3xf16>) -> tensor<8x12xui32>
  return %q : tensor<8x12xui32>
}

func.func @quantize_dynamic(%x: tensor<8x96xf32>) -> (tensor<8x96xui8>, tensor<8xf32>, tensor<8xi32>) {
  %q, %scale, %zero = tuff.quantize_dynamic %x format = "ui8" axis = 0
      : (tensor<8x96xf32>) -> (tensor<8x96xui8>, tensor<8xf32>, tensor<8xi32>)
  return %q, %scale, %zero : tensor<8x96xui8>, tensor<8xf32>, tensor<8xi32>
}

func.func @quantize_scale(%scale: tensor<8x6xf32>) -> (tensor<8x6xui8>, tensor<f32>) {
  %block, %global = tuff.quantize_scale %scale scale_format = "ue4m3"
      : (tensor<8x6xf32>) -> (tensor<8x6xui8>, tensor<f32>)
  return %block, %global : tensor<8x6xui8>, tensor<f32>
}

func.func @bernoulli(%p: tensor<3x5xf32>, %key: tensor<2xui32>) -> (tensor<3x5xf32>) {
  %b = tuff.bernoulli %p, %key : (tensor<3x5xf32>, tensor<2xui32>) -> tensor<3x5xf32>
  return %b : tensor<3x5xf32>
}

func.func @categorical(%w: tensor<3x5xf32>, %key: tensor<2xui32>) -> (tensor<3x4xi64>) {
  %i = tuff.categorical %w, %key num_samples = 4 : (tensor<3x5xf32>, tensor<2xui32>) -> tensor<3x4xi64>
  return %i : tensor<3x4xi64>
}

func.func @dropout(%x: tensor<3x5xf32>, %key: tensor<2xui32>) -> (tensor<3x5xf32>) {
  %y = tuff.dropout %x, %key p = 0.1 : (tensor<3x5xf32>, tensor<2xui32>) -> tensor<3x5xf32>
  return %y : tensor<3x5xf32>
}

func.func @normal(%key: tensor<2xui32>) -> (tensor<3x5xf32>) {
  %z = tuff.normal %key mean = 2.0 std = 0.5 : (tensor<2xui32>) -> tensor<3x5xf32>
  return %z : tensor<3x5xf32>
}

func.func @rand(%key: tensor<2xui32>) -> (tensor<3x5xf32>) {
  %u = tuff.rand %key : (tensor<2xui32>) -> tensor<3x5xf32>
  return %u : tensor<3x5xf32>
}

func.func @randint(%key: tensor<2xui32>) -> (tensor<3x5xi32>) {
  %i = tuff.randint %key low = 1 high = 7 : (tensor<2xui32>) -> tensor<3x5xi32>
  return %i : tensor<3x5xi32>
}

func.func @randn(%key: tensor<2xui32>) -> (tensor<3x5xf32>) {
  %z = tuff.randn %key : (tensor<2xui32>) -> tensor<3x5xf32>
  return %z : tensor<3x5xf32>
}

func.func @random_bits(%key: tensor<2xui32>) -> (tensor<3x5xui32>) {
  %bits = tuff.random_bits %key : (tensor<2xui32>) -> tensor<3x5xui32>
  return %bits : tensor<3x5xui32>
}

func.func @uniform(%key: tensor<2xui32>) -> (tensor<3x5xf32>) {
  %u = tuff.uniform %key low = -1.0 high = 1.0 : (tensor<2xui32>) -> tensor<3x5xf32>
  return %u : tensor<3x5xf32>
}

func.func @chunk(%x: tensor<5xf32>) -> (tensor<3xf32>, tensor<2xf32>) {
  %a, %b = tuff.chunk %x chunks = 2
      : (tensor<5xf32>) -> (tensor<3xf32>, tensor<2xf32>)
  return %a, %b : tensor<3xf32>, tensor<2xf32>
}

func.func @flatten(%x: tensor<2x3x4xf32>) -> (tensor<2x12xf32>) {
  %y = tuff.flatten %x start_dim = 1 : (tensor<2x3x4xf32>) -> tensor<2x12xf32>
  return %y : tensor<2x12xf32>
}

func.func @flip(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>) {
  %y = tuff.flip %x dims = [0, -1] : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @movedim(%x: tensor<2x3x4xf32>) -> (tensor<3x4x2xf32>) {
  %y = tuff.movedim %x source = 0 destination = -1
      : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  return %y : tensor<3x4x2xf32>
}

func.func @narrow(%x: tensor<2x4xf32>) -> (tensor<2x2xf32>) {
  %y = tuff.narrow %x dim = 1 start = 1 length = 2
      : (tensor<2x4xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @repeat(%x: tensor<2x3xf32>) -> (tensor<2x2x6xf32>) {
  %y = tuff.repeat %x repeats = [2, 1, 2]
      : (tensor<2x3xf32>) -> tensor<2x2x6xf32>
  return %y : tensor<2x2x6xf32>
}

func.func @roll(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>) {
  %y = tuff.roll %x shifts = 1 dims = 1 : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @slice_fill(%x: tensor<4x6xf32>) -> (tensor<4x6xf32>) {
  %y = tuff.slice_fill %x value = 0.5 start = [1] end = [3] : tensor<4x6xf32>
  return %y : tensor<4x6xf32>
}

func.func @split(%x: tensor<5xf32>) -> (tensor<3xf32>, tensor<2xf32>) {
  %a, %b = tuff.split %x split_size = 3
      : (tensor<5xf32>) -> (tensor<3xf32>, tensor<2xf32>)
  return %a, %b : tensor<3xf32>, tensor<2xf32>
}

func.func @split_with_sizes(%x: tensor<5xf32>) -> (tensor<1xf32>, tensor<4xf32>) {
  %a, %b = tuff.split_with_sizes %x split_sizes = [1, 4]
      : (tensor<5xf32>) -> (tensor<1xf32>, tensor<4xf32>)
  return %a, %b : tensor<1xf32>, tensor<4xf32>
}

func.func @squeeze(%x: tensor<1x3x1xf32>) -> (tensor<3x1xf32>) {
  %y = tuff.squeeze %x dim = 0 : (tensor<1x3x1xf32>) -> tensor<3x1xf32>
  return %y : tensor<3x1xf32>
}

func.func @stack(%a: tensor<3xf32>, %b: tensor<3xf32>) -> (tensor<3x2xf32>) {
  %y = tuff.stack %a, %b dim = 1
      : (tensor<3xf32>, tensor<3xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

func.func @transpose(%x: tensor<2x3x4xf32>) -> (tensor<4x3x2xf32>) {
  %y = tuff.transpose %x dim0 = 0 dim1 = 2
      : (tensor<2x3x4xf32>) -> tensor<4x3x2xf32>
  return %y : tensor<4x3x2xf32>
}

func.func @tril(%x: tensor<3x4xf32>) -> (tensor<3x4xf32>) {
  %y = tuff.tril %x diagonal = -1 : tensor<3x4xf32>
  return %y : tensor<3x4xf32>
}

func.func @triu(%x: tensor<3x4xf32>) -> (tensor<3x4xf32>) {
  %y = tuff.triu %x diagonal = -1 : tensor<3x4xf32>
  return %y : tensor<3x4xf32>
}

func.func @unsqueeze(%x: tensor<3xf32>) -> (tensor<3x1xf32>) {
  %y = tuff.unsqueeze %x dim = -1 : (tensor<3xf32>) -> tensor<3x1xf32>
  return %y : tensor<3x1xf32>
}

func.func @amax(%x: tensor<2x3x4xf32>) -> (tensor<3xf32>) {
  %y = tuff.amax %x dim = [0, -1] : (tensor<2x3x4xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

func.func @amin(%x: tensor<2x3x4xf32>) -> (tensor<3xf32>) {
  %y = tuff.amin %x dim = [0, -1] : (tensor<2x3x4xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

func.func @max_with_indices(%x: tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xi64>) {
  %y, %i = tuff.max_with_indices %x dim = 1
      : (tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xi64>)
  return %y, %i : tensor<2xf32>, tensor<2xi64>
}

func.func @min_with_indices(%x: tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xi64>) {
  %y, %i = tuff.min_with_indices %x dim = 1
      : (tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xi64>)
  return %y, %i : tensor<2xf32>, tensor<2xi64>
}

func.func @prod(%x: tensor<2x3x4xf32>) -> (tensor<3xf32>) {
  %y = tuff.prod %x dim = [0, -1] : (tensor<2x3x4xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

func.func @sum(%x: tensor<2x3x4xf32>) -> (tensor<3xf32>) {
  %y = tuff.sum %x dim = [0, -1] : (tensor<2x3x4xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

func.func @affine_grid(%theta: tensor<1x2x3xf32>) -> (tensor<1x4x5x2xf32>) {
  %grid = tuff.affine_grid %theta size = [1, 3, 4, 5] : (tensor<1x2x3xf32>) -> tensor<1x4x5x2xf32>
  return %grid : tensor<1x4x5x2xf32>
}

func.func @grid_sample(%x: tensor<1x3x8x8xf32>, %grid: tensor<1x4x5x2xf32>) -> (tensor<1x3x4x5xf32>) {
  %y = tuff.grid_sample %x, %grid padding_mode = "border" : (tensor<1x3x8x8xf32>, tensor<1x4x5x2xf32>) -> tensor<1x3x4x5xf32>
  return %y : tensor<1x3x4x5xf32>
}

func.func @interpolate(%x: tensor<1x3x4x4xf32>) -> (tensor<1x3x8x8xf32>) {
  %y = tuff.interpolate %x scale_factor = 2.0 mode = "bilinear" : (tensor<1x3x4x4xf32>) -> tensor<1x3x8x8xf32>
  return %y : tensor<1x3x8x8xf32>
}

func.func @interpolate_backward(%dy: tensor<1x3x8x8xf32>, %x: tensor<1x3x4x4xf32>) -> (tensor<1x3x4x4xf32>) {
  %dx = tuff.interpolate_backward %dy, %x mode = "bilinear" : (tensor<1x3x8x8xf32>, tensor<1x3x4x4xf32>) -> tensor<1x3x4x4xf32>
  return %dx : tensor<1x3x4x4xf32>
}

func.func @bitcast(%x: tensor<4xf32>) -> (tensor<4xui32>) {
  %y = tuff.bitcast %x : (tensor<4xf32>) -> tensor<4xui32>
  return %y : tensor<4xui32>
}

func.func @cat(%a: tensor<2x3xf32>, %b: tensor<2x1xf32>) -> (tensor<2x4xf32>) {
  %y = tuff.cat %a, %b dim = 1
      : (tensor<2x3xf32>, tensor<2x1xf32>) -> tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

func.func @constant() -> (tensor<2xf32>) {
  %c = tuff.constant dense<[1.0, 2.0]> : tensor<2xf32>
  return %c : tensor<2xf32>
}

func.func @expand(%x: tensor<3x1xf32>) -> (tensor<2x3x4xf32>) {
  %y = tuff.expand %x : (tensor<3x1xf32>) -> tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

func.func @extent(%x: tensor<?xf32, #tuff.extents<batch>>) -> (tensor<f32>) {
  %n = tuff.extent value = [2 * batch] : tensor<f32>
  return %n : tensor<f32>
}

func.func @iota() -> (tensor<2x3xi32>) {
  %i = tuff.iota dim = 1 : tensor<2x3xi32>
  return %i : tensor<2x3xi32>
}

func.func @pad(%x: tensor<2x3xf32>) -> (tensor<2x6xf32>) {
  %y = tuff.pad %x pad = [1, 2] mode = "reflect"
      : (tensor<2x3xf32>) -> tensor<2x6xf32>
  return %y : tensor<2x6xf32>
}

func.func @permute(%x: tensor<2x3x4xf32>) -> (tensor<4x2x3xf32>) {
  %y = tuff.permute %x dims = [2, 0, 1]
      : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  return %y : tensor<4x2x3xf32>
}

func.func @reshape(%x: tensor<2x6xf32>) -> (tensor<3x4xf32>) {
  %y = tuff.reshape %x : (tensor<2x6xf32>) -> tensor<3x4xf32>
  return %y : tensor<3x4xf32>
}

func.func @size(%x: tensor<?x3xf32>) -> (tensor<i64>) {
  %n = tuff.size %x dim = 0 : (tensor<?x3xf32>) -> tensor<i64>
  return %n : tensor<i64>
}

func.func @slice(%x: tensor<4x6xf32>) -> (tensor<2x3xf32>) {
  %y = tuff.slice %x start = [1, -1] end = [3, 0] step = [1, -2]
      : (tensor<4x6xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @slice_assign(%x: tensor<4x6xf32>, %v: tensor<2x6xf32>) -> (tensor<4x6xf32>) {
  %y = tuff.slice_assign %x, %v start = [1] end = [3]
      : (tensor<4x6xf32>, tensor<2x6xf32>) -> tensor<4x6xf32>
  return %y : tensor<4x6xf32>
}

func.func @unfold_copy(%x: tensor<7x2xf32>) -> (tensor<3x2x3xf32>) {
  %y = tuff.unfold_copy %x dimension = 0 size = 3 step = 2
      : (tensor<7x2xf32>) -> tensor<3x2x3xf32>
  return %y : tensor<3x2x3xf32>
}

func.func @blackman_window() -> (tensor<16xf32>) {
  %w = tuff.blackman_window window_length = 16 : () -> tensor<16xf32>
  return %w : tensor<16xf32>
}

func.func @fft(%a: tensor<4x12xf32>, %b: tensor<4x12xf32>) -> (tensor<4x12xf32>, tensor<4x12xf32>) {
  %re, %im = tuff.fft %a, %b
      : (tensor<4x12xf32>, tensor<4x12xf32>) -> (tensor<4x12xf32>, tensor<4x12xf32>)
  return %re, %im : tensor<4x12xf32>, tensor<4x12xf32>
}

func.func @hamming_window() -> (tensor<16xf32>) {
  %w = tuff.hamming_window window_length = 16 : () -> tensor<16xf32>
  return %w : tensor<16xf32>
}

func.func @hann_window() -> (tensor<16xf32>) {
  %w = tuff.hann_window window_length = 16 : () -> tensor<16xf32>
  return %w : tensor<16xf32>
}

func.func @ifft(%a: tensor<7x2xf32>, %b: tensor<7x2xf32>) -> (tensor<7x2xf32>, tensor<7x2xf32>) {
  %re, %im = tuff.ifft %a, %b dim = 0 norm = "ortho"
      : (tensor<7x2xf32>, tensor<7x2xf32>) -> (tensor<7x2xf32>, tensor<7x2xf32>)
  return %re, %im : tensor<7x2xf32>, tensor<7x2xf32>
}

func.func @irfft(%re: tensor<4x9xf32>, %im: tensor<4x9xf32>) -> (tensor<4x16xf32>) {
  %x = tuff.irfft %re, %im : (tensor<4x9xf32>, tensor<4x9xf32>) -> tensor<4x16xf32>
  return %x : tensor<4x16xf32>
}

func.func @istft(%re: tensor<2x9x9xf32>, %im: tensor<2x9x9xf32>, %window: tensor<16xf32>) -> (tensor<2x64xf32>) {
  %x = tuff.istft %re, %im, %window n_fft = 16 hop_length = 8
      : (tensor<2x9x9xf32>, tensor<2x9x9xf32>, tensor<16xf32>) -> tensor<2x64xf32>
  return %x : tensor<2x64xf32>
}

func.func @rfft(%x: tensor<4x12xf32>) -> (tensor<4x9xf32>, tensor<4x9xf32>) {
  %re, %im = tuff.rfft %x n = 16
      : (tensor<4x12xf32>) -> (tensor<4x9xf32>, tensor<4x9xf32>)
  return %re, %im : tensor<4x9xf32>, tensor<4x9xf32>
}

func.func @stft(%x: tensor<2x64xf32>, %window: tensor<16xf32>) -> (tensor<2x9x9xf32>, tensor<2x9x9xf32>) {
  %re, %im = tuff.stft %x, %window n_fft = 16 hop_length = 8
      : (tensor<2x64xf32>, tensor<16xf32>) -> (tensor<2x9x9xf32>, tensor<2x9x9xf32>)
  return %re, %im : tensor<2x9x9xf32>, tensor<2x9x9xf32>
}

func.func @argsort(%x: tensor<2x3xf32>) -> (tensor<2x3xi64>) {
  %i = tuff.argsort %x : (tensor<2x3xf32>) -> tensor<2x3xi64>
  return %i : tensor<2x3xi64>
}

func.func @argtopk(%x: tensor<4x9xf32>) -> (tensor<4x2xi64>) {
  %i = tuff.argtopk %x k = 2 : (tensor<4x9xf32>) -> tensor<4x2xi64>
  return %i : tensor<4x2xi64>
}

func.func @cummax(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xi64>) {
  %y, %i = tuff.cummax %x dim = 1
      : (tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xi64>)
  return %y, %i : tensor<2x3xf32>, tensor<2x3xi64>
}

func.func @cummin(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xi64>) {
  %y, %i = tuff.cummin %x dim = 1
      : (tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xi64>)
  return %y, %i : tensor<2x3xf32>, tensor<2x3xi64>
}

func.func @cumprod(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>) {
  %y = tuff.cumprod %x dim = 1 : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @cumsum(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>) {
  %y = tuff.cumsum %x dim = 1 : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

func.func @sort(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xi64>) {
  %y, %i = tuff.sort %x descending = true
      : (tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xi64>)
  return %y, %i : tensor<2x3xf32>, tensor<2x3xi64>
}

func.func @topk(%x: tensor<4x9xf32>) -> (tensor<4x2xf32>, tensor<4x2xi64>) {
  %y, %i = tuff.topk %x k = 2
      : (tensor<4x9xf32>) -> (tensor<4x2xf32>, tensor<4x2xi64>)
  return %y, %i : tensor<4x2xf32>, tensor<4x2xi64>
}

func.func @all(%x: tensor<2x3xf32>) -> (tensor<2xi1>) {
  %y = tuff.all %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xi1>
  return %y : tensor<2xi1>
}

func.func @any(%x: tensor<2x3xf32>) -> (tensor<2xi1>) {
  %y = tuff.any %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xi1>
  return %y : tensor<2xi1>
}

func.func @argmax(%x: tensor<2x3xf32>) -> (tensor<2xi64>) {
  %i = tuff.argmax %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xi64>
  return %i : tensor<2xi64>
}

func.func @argmin(%x: tensor<2x3xf32>) -> (tensor<2xi64>) {
  %i = tuff.argmin %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xi64>
  return %i : tensor<2xi64>
}

func.func @logsumexp(%x: tensor<2x3xf32>) -> (tensor<2xf32>) {
  %y = tuff.logsumexp %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @max(%x: tensor<2x3xf32>) -> (tensor<f32>) {
  %y = tuff.max %x : (tensor<2x3xf32>) -> tensor<f32>
  return %y : tensor<f32>
}

func.func @max_abs(%x: tensor<2x3xf32>) -> (tensor<2xf32>) {
  %y = tuff.max_abs %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @mean(%x: tensor<2x3xf32>) -> (tensor<2xf32>) {
  %y = tuff.mean %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @median(%x: tensor<2x3xf32>) -> (tensor<f32>) {
  %y = tuff.median %x : (tensor<2x3xf32>) -> tensor<f32>
  return %y : tensor<f32>
}

func.func @median_with_indices(%x: tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xi64>) {
  %y, %i = tuff.median_with_indices %x dim = 1
      : (tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xi64>)
  return %y, %i : tensor<2xf32>, tensor<2xi64>
}

func.func @min(%x: tensor<2x3xf32>) -> (tensor<f32>) {
  %y = tuff.min %x : (tensor<2x3xf32>) -> tensor<f32>
  return %y : tensor<f32>
}

func.func @std(%x: tensor<2x3xf32>) -> (tensor<2xf32>) {
  %y = tuff.std %x dim = 1 : (tensor<2x3xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @std_mean(%x: tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %v, %m = tuff.std_mean %x dim = 1
      : (tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return %v, %m : tensor<2xf32>, tensor<2xf32>
}

func.func @var(%x: tensor<2x3xf32>) -> (tensor<2xf32>) {
  %y = tuff.var %x dim = 1 correction = 0 : (tensor<2x3xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @var_mean(%x: tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %v, %m = tuff.var_mean %x dim = 1
      : (tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return %v, %m : tensor<2xf32>, tensor<2xf32>
}

func.func @instance_norm(%x: tensor<4x6x8xf32>, %w: tensor<6xf32>) -> tensor<4x6x8xf32> {
  %y = tuff.instance_norm %x, none, none, %w : (tensor<4x6x8xf32>, tensor<6xf32>) -> tensor<4x6x8xf32>
  return %y : tensor<4x6x8xf32>
}

func.func @weight() -> tensor<2xf32> {
  %w = tuff.weight file = "weights.safetensors" key = "bias" : tensor<2xf32>
  return %w : tensor<2xf32>
}

func.func private @loss(%x: tensor<4xf32>, %w: tensor<4xf32>) -> tensor<f32> {
  %p = tuff.mul %x, %w : tensor<4xf32>
  %s = tuff.sum %p : (tensor<4xf32>) -> tensor<f32>
  return %s : tensor<f32>
}

func.func @grad(%x: tensor<4xf32>, %w: tensor<4xf32>) -> (tensor<f32>, tensor<4xf32>) {
  %loss, %dw = tuff.grad @loss(%x, %w) wrt = [1] with_results = true
      : (tensor<4xf32>, tensor<4xf32>) -> (tensor<f32>, tensor<4xf32>)
  return %loss, %dw : tensor<f32>, tensor<4xf32>
}

func.func @vjp(%x: tensor<4xf32>, %dy: tensor<4xf32>) -> tensor<4xf32> {
  %dx = tuff.vjp @relu4(%x) grad_outputs(%dy) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %dx : tensor<4xf32>
}

func.func private @relu4(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = tuff.relu %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @pullback(%x: tensor<4xf32>, %dy: tensor<4xf32>) -> tensor<4xf32> {
  %a = tuff.watch %x : tensor<4xf32>
  %y = tuff.tanh %a : tensor<4xf32>
  %dx = tuff.pullback %y, %dy, %a : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %dx : tensor<4xf32>
}
