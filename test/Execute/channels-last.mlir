// On a device with matrix units, these run channels last.
// RUN: tuff-run %s --check --target=native --function=norm
// RUN: tuff-run %s --check --target=native --function=gradients
// RUN: tuff-run %s --check --target=native --function=tokens
// RUN: tuff-run %s --check --target=native --function=thin

!x = tensor<3x8x27x26xf16>
!w = tensor<8x8x1x1xf16>
!c = tensor<8xf16>

// Its statistics are over lines long enough to take one pass.
func.func @norm(%x: !x, %w: !w, %m: !c, %v: !c, %g: !c, %b: !c) -> (!x, !c, !c) {
  %a = tuff.conv2d %x, %w : (!x, !w) -> !x
  %n:3 = tuff.batch_norm_with_update %a, %m, %v, %g, %b : (!x, !c, !c, !c, !c) -> (!x, !c, !c)
  %y = tuff.conv2d %n#0, %w : (!x, !w) -> !x
  return %y, %n#1, %n#2 : !x, !c, !c
}

func.func private @layer(%x: !x, %w: !w, %g: !c, %b: !c) -> tensor<3x8x14x13xf16> {
  %a = tuff.conv2d %x, %w : (!x, !w) -> !x
  %n:3 = tuff.batch_norm_with_update %a, %g, %g, %g, %b : (!x, !c, !c, !c, !c) -> (!x, !c, !c)
  %y = tuff.conv2d %n#0, %w, %b stride = 2 : (!x, !w, !c) -> tensor<3x8x14x13xf16>
  return %y : tensor<3x8x14x13xf16>
}

func.func @gradients(%x: !x, %w: !w, %g: !c, %b: !c, %dy: tensor<3x8x14x13xf16>) -> (!x, !w, !c, !c) {
  %d:4 = tuff.vjp @layer(%x, %w, %g, %b) grad_outputs(%dy)
      : (!x, !w, !c, !c, tensor<3x8x14x13xf16>) -> (!x, !w, !c, !c)
  return %d#0, %d#1, %d#2, %d#3 : !x, !w, !c, !c
}

func.func @tokens(%x: !x, %w: tensor<16x8x4x4xf16>) -> tensor<3x36x16xf16> {
  %a = tuff.conv2d %x, %w stride = 4 : (!x, tensor<16x8x4x4xf16>) -> tensor<3x16x6x6xf16>
  %b = tuff.reshape %a : (tensor<3x16x6x6xf16>) -> tensor<3x16x36xf16>
  %c = tuff.permute %b dims = [0, 2, 1] : (tensor<3x16x36xf16>) -> tensor<3x36x16xf16>
  return %c : tensor<3x36x16xf16>
}

func.func @thin(%x: tensor<2x5x7x16xf16>, %w: tensor<2x16x1x1xf16>, %dy: tensor<2x2x5x7xf16>)
    -> (tensor<2x2x5x7xf16>, tensor<2x16x1x1xf16>, tensor<16x2x1x1xf16>) {
  %a = tuff.permute %x dims = [0, 3, 1, 2] : (tensor<2x5x7x16xf16>) -> tensor<2x16x5x7xf16>
  %y = tuff.conv2d %a, %w : (tensor<2x16x5x7xf16>, tensor<2x16x1x1xf16>) -> tensor<2x2x5x7xf16>
  %d:3 = tuff.convolution_backward %dy, %a, %w
      : (tensor<2x2x5x7xf16>, tensor<2x16x5x7xf16>, tensor<2x16x1x1xf16>)
      -> (tensor<2x16x5x7xf16>, tensor<2x16x1x1xf16>, tensor<2xf16>)
  %v = tuff.reshape %w : (tensor<2x16x1x1xf16>) -> tensor<16x2x1x1xf16>
  %e:3 = tuff.convolution_backward %a, %dy, %v
      : (tensor<2x16x5x7xf16>, tensor<2x2x5x7xf16>, tensor<16x2x1x1xf16>)
      -> (tensor<2x2x5x7xf16>, tensor<16x2x1x1xf16>, tensor<16xf16>)
  return %y, %d#1, %e#1 : tensor<2x2x5x7xf16>, tensor<2x16x1x1xf16>, tensor<16x2x1x1xf16>
}
