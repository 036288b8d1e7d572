// Gradients of a small network, and a penalty on them that is differentiated in
// turn. The network serves any batch.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --function=second

!batch = tensor<?x8xf32>
!x = tensor<5x8xf32>
!w = tensor<8x8xf32>
!b = tensor<8xf32>
!s = tensor<f32>

func.func private @layer(%x: !batch, %w: !w, %b: !b) -> !batch {
  %h = tuff.matmul %x, %w : (!batch, !w) -> !batch
  %a = tuff.add %h, %b : (!batch, !b) -> !batch
  %y = tuff.gelu %a : !batch
  return %y : !batch
}

func.func private @loss(%x: !batch, %w: !w, %b: !b) -> !s {
  %0 = call @layer(%x, %w, %b) : (!batch, !w, !b) -> !batch
  %1 = tuff.tanh %0 : !batch
  %2 = call @layer(%1, %w, %b) : (!batch, !w, !b) -> !batch
  %3 = tuff.mean %2 : (!batch) -> !s
  return %3 : !s
}

func.func @main(%x: !x, %w: !w, %b: !b) -> (!s, !w, !b) {
  %0:3 = tuff.grad @loss(%x, %w, %b) wrt = [1, 2] with_results = true
      : (!x, !w, !b) -> (!s, !w, !b)
  return %0#0, %0#1, %0#2 : !s, !w, !b
}

func.func private @penalty(%x: !x, %w: !w, %b: !b) -> !s {
  %dx = tuff.grad @loss(%x, %w, %b) wrt = [0] : (!x, !w, !b) -> !x
  %0 = tuff.square %dx : !x
  %1 = tuff.sum %0 : (!x) -> !s
  return %1 : !s
}

func.func @second(%x: !x, %w: !w, %b: !b) -> !w {
  %dw = tuff.grad @penalty(%x, %w, %b) wrt = [1] : (!x, !w, !b) -> !w
  return %dw : !w
}
