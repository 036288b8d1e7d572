// Why ops stay apart.
// RUN: tuff-opt %s --split-input-file --verify-diagnostics -o /dev/null \
// RUN:   --tuff-form-fusions --tuff-decompose --tuff-fuse=remarks

!m = tensor<256x256xf32>
func.func @two_anchors(%x: !m) -> !m {
  // expected-note @below {{'matmul' is here}}
  %0 = tuff.matmul %x, %x : !m
  // expected-remark @below {{'softmax' is not fused with 'matmul': each has a reduction, pooling, product, scan, sort or scatter, and only reductions can share a kernel}}
  %1 = tuff.softmax %0 dim = 1 : !m
  return %1 : !m
}

// -----

!m = tensor<256x256xf32>
func.func @other_axes(%x: !m) -> tensor<f32> {
  // expected-note @below {{'sum' is here}}
  %0 = tuff.sum %x dim = [1] : (!m) -> tensor<256xf32>
  // expected-remark @below {{'amax' is not fused with 'sum': their reductions run over different axes}}
  %1 = tuff.amax %0 dim = [0] : (tensor<256xf32>) -> tensor<f32>
  return %1 : tensor<f32>
}

// -----

// Without keepdim, the sums of rows broadcast along columns.
!m = tensor<256x256xf32>
func.func @other_threads(%x: !m) -> !m {
  // expected-note @below {{'sum' is here}}
  %0 = tuff.sum %x dim = [1] : (!m) -> tensor<256xf32>
  // expected-remark @below {{would be needed by other threads than the one that has it}}
  %1 = tuff.div %x, %0 : (!m, tensor<256xf32>) -> !m
  return %1 : !m
}

// -----

!m = tensor<256x256xf32>
func.func @after_scan(%x: !m) -> !m {
  // expected-note @below {{'cumsum' is here}}
  %0 = tuff.cumsum %x dim = 1 : !m
  // expected-remark @below {{a scan, sort or scatter takes no epilogue}}
  %1 = tuff.exp %0 : !m
  return %1 : !m
}

// -----

!m = tensor<256x256xf32>
func.func @dear_prologue(%x: !m) -> !m {
  // expected-note @below {{'gelu' is here}}
  %0 = tuff.gelu %x : !m
  // expected-remark @below {{it is too much work to repeat for each load of an operand}}
  %1 = tuff.matmul %0, %x : !m
  return %1 : !m
}

// -----

!m = tensor<4096x4096xf32>
func.func @repeated_loads(%x: !m, %y: !m) -> !m {
  // expected-note @below {{'mul' is here}}
  %0 = tuff.mul %x, %y : !m
  // expected-remark @below {{repeated work or scattered loads would cost more than the trip through memory}}
  %1 = tuff.matmul %0, %x : !m
  return %1 : !m
}

// -----

!m = tensor<4096x4096xf32>
func.func @scattered_loads(%x: !m) -> !m {
  // expected-note @below {{'permute' is here}}
  %0 = tuff.permute %x dims = [1, 0] : !m
  // expected-remark @below {{repeated work or scattered loads would cost more}}
  %1 = tuff.softmax %0 dim = 1 : !m
  return %1 : !m
}

// -----

!m = tensor<256x256xf32>
func.func @bindings(%a: !m, %b: !m, %c: !m, %d: !m) -> !m {
  // expected-note @below {{'add' is here}}
  %0 = tuff.add %a, %b : !m
  // expected-remark @below {{the kernel would bind 5 buffers, and target 'portable' allows it 4}}
  %1 = tuff.mul %0, %c : !m
  %2 = tuff.sub %1, %d : !m
  return %2 : !m
}

// -----

!m = tensor<256x256xf32>
func.func @cycle(%x: !m) -> !m {
  // expected-note @below {{'matmul' is here}}
  %0 = tuff.matmul %x, %x : !m
  // expected-note @+2 {{'cumsum' is here}}
  // expected-remark @+1 {{'cumsum' is not fused with 'matmul'}}
  %1 = tuff.cumsum %0 dim = 1 : !m
  // expected-remark @+2 {{'add' is not fused with 'cumsum'}}
  // expected-remark @+1 {{'add' is not fused with 'matmul': another kernel or control flow must run between them}}
  %2 = tuff.add %0, %1 : !m
  return %2 : !m
}

// -----

!m = tensor<256x256xf32>
func.func @stored_too(%x: !m, %w: tensor<256xf32>, %v: tensor<256xf32>) -> (tensor<256xf32>, !m) {
  // expected-note @below {{'mul' is here}}
  %0 = tuff.mul %w, %v : tensor<256xf32>
  // expected-remark @below {{a value must be stored too, and the kernel's threads do not go over its elements}}
  %1 = tuff.add %x, %0 : (!m, tensor<256xf32>) -> !m
  return %0, %1 : tensor<256xf32>, !m
}

// -----

!v = tensor<256xf32>
!i = tensor<256xi32>
func.func @two_checks(%x: !v, %i: !i) -> !v {
  // expected-note @below {{'index_select' is here}}
  %0 = tuff.index_select %i, %i dim = 0 : !i
  // expected-remark @below {{both check indices, and a failure must name one op}}
  %1 = tuff.gather %x, %0 dim = 0 : (!v, !i) -> !v
  return %1 : !v
}

// -----

!v = tensor<256xf32>
func.func @skipped_check(%x: !v, %i: tensor<256xi32>) -> tensor<8xf32> {
  // expected-note @below {{'gather' is here}}
  %0 = tuff.gather %x, %i dim = 0 : (!v, tensor<256xi32>) -> !v
  // expected-remark @below {{some of its indices would go unchecked}}
  %1 = tuff.slice %0 start = [0] end = [8] : (!v) -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

!v = tensor<256xf32>
func.func @pinned(%x: !v) -> !v {
  // expected-note @below {{'exp' is here}}
  %0 = tuff.exp %x {tuff.schedule = #tuff.schedule<loop, tile = 1>} : !v
  // expected-remark @below {{one has a pinned schedule}}
  %1 = tuff.sin %0 : !v
  return %1 : !v
}

// -----

!m = tensor<256x256xf32>
func.func @recomputed(%x: !m) -> (!m, !m) {
  // expected-note @below {{'matmul' is here}}
  %z = tuff.matmul %x, %x : !m
  // expected-note @+2 {{'gelu' is here}}
  // expected-remark @+1 {{its result would be kept from the forward to the backward pass}}
  %a = tuff.gelu %z {tuff.recomputed = 0} : !m
  // expected-remark @below {{'matmul' is not fused with 'gelu'}}
  %dw = tuff.matmul %a, %x : !m
  return %z, %dw : !m, !m
}

// -----

!m = tensor<256x256xf32>
func.func @donated(%w: !m {tuff.donate}, %x: !m, %dy: !m) -> (!m, !m) {
  // expected-note @below {{'matmul' is here}}
  %dw = tuff.matmul %x, %dy : !m
  %dx = tuff.matmul %dy, %w : !m
  // expected-remark @below {{a donated argument could no longer be overwritten}}
  %new = tuff.sub %w, %dw : !m
  return %new, %dx : !m, !m
}

// -----

!m = tensor<256x256xf32>
func.func @long_epilogue(%x: !m) -> !m {
  // expected-note @below {{'matmul' is here}}
  %0 = tuff.matmul %x, %x : !m
  // expected-remark @below {{the kernel would be too long}}
  %1 = tuff.pow %0, %x : !m
  %2 = tuff.pow %1, %x : !m
  %3 = tuff.pow %2, %x : !m
  %4 = tuff.pow %3, %x : !m
  %5 = tuff.pow %4, %x : !m
  %6 = tuff.pow %5, %x : !m
  %7 = tuff.pow %6, %x : !m
  %8 = tuff.pow %7, %x : !m
  %9 = tuff.pow %8, %x : !m
  %10 = tuff.pow %9, %x : !m
  %11 = tuff.pow %10, %x : !m
  %12 = tuff.pow %11, %x : !m
  %13 = tuff.pow %12, %x : !m
  %14 = tuff.pow %13, %x : !m
  return %14 : !m
}
