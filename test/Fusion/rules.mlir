// What shares a kernel. A kernel is named after the ops in it.
// RUN: tuff-opt %s --tuff-to-gpu=target=%S/../Inputs/h200.json | FileCheck %s

!x = tensor<4096x1024xf32>
!h = tensor<4096x1024xf16>
!m = tensor<1024x1024xf32>
!rows = tensor<4096xf32>
!w = tensor<1024xf32>

// CHECK-LABEL: func @chain(
// CHECK-NEXT: dispatch @exp_add_tanh_loop(%arg0, %arg1)
// CHECK-NEXT: return
func.func @chain(%x: !x, %w: !w) -> tensor<2048x1024xf32> {
  %0 = tuff.exp %x : !x
  %1 = tuff.add %0, %w : (!x, !w) -> !x
  %2 = tuff.slice %1 start = [0] end = [2048] : (!x) -> tensor<2048x1024xf32>
  %3 = tuff.tanh %2 : tensor<2048x1024xf32>
  return %3 : tensor<2048x1024xf32>
}

// CHECK-LABEL: func @around_reduction(
// CHECK-NEXT: dispatch @sum_exp_log_row
// CHECK-NEXT: return
func.func @around_reduction(%x: !x) -> !rows {
  %0 = tuff.exp %x : !x
  %1 = tuff.sum %0 dim = [1] : (!x) -> !rows
  %2 = tuff.log %1 : !rows
  return %2 : !rows
}

// CHECK-LABEL: func @around_pooling(
// CHECK-NEXT: dispatch @avg_pool2d_relu_tanh_loop
// CHECK-NEXT: return
!image = tensor<16x32x64x64xf32>
!half = tensor<16x32x32x32xf32>
func.func @around_pooling(%x: !image) -> !half {
  %0 = tuff.relu %x : !image
  %1 = tuff.avg_pool2d %0 kernel_size = [2, 2] : (!image) -> !half
  %2 = tuff.tanh %1 : !half
  return %2 : !half
}

// CHECK-LABEL: func @around_product(
// CHECK-NEXT: %[[TURNED:.*]] = tuff_kernel.dispatch @matmul_relu_cast_pack(%arg1)
// CHECK-NEXT: dispatch @matmul_relu_cast_tiled(%[[TURNED]], %arg0)
// CHECK-NEXT: return
func.func @around_product(%x: !h, %w: !m) -> !h {
  %0 = tuff.cast %x : (!h) -> !x
  %1 = tuff.permute %w dims = [1, 0] : !m
  %2 = tuff.matmul %0, %1 : (!x, !m) -> !x
  %3 = tuff.relu %2 : !x
  %4 = tuff.cast %3 : (!x) -> !h
  return %4 : !h
}

// Between two products, an activation is the first one's epilogue.
// CHECK-LABEL: func @between_products(
// CHECK-NEXT: dispatch @matmul_relu_tiled
// CHECK-NEXT: dispatch @matmul_tiled
// CHECK-NEXT: return
func.func @between_products(%x: !x, %w: !m) -> !x {
  %0 = tuff.matmul %x, %w : (!x, !m) -> !x
  %1 = tuff.relu %0 : !x
  %2 = tuff.matmul %1, %w : (!x, !m) -> !x
  return %2 : !x
}

// CHECK-LABEL: func @epilogue_across_reshape(
// CHECK-NEXT: dispatch @matmul_add_gelu_tiled
// CHECK-NOT: dispatch
// CHECK: return
!tokens = tensor<8x512x1024xf32>
func.func @epilogue_across_reshape(%x: !tokens, %w: !m, %b: tensor<512x1xf32>) -> !tokens {
  %0 = tuff.reshape %x : (!tokens) -> !x
  %1 = tuff.matmul %0, %w : (!x, !m) -> !x
  %2 = tuff.reshape %1 : (!x) -> !tokens
  %3 = tuff.add %2, %b : (!tokens, tensor<512x1xf32>) -> !tokens
  %4 = tuff.gelu %3 : !tokens
  return %4 : !tokens
}

// CHECK-LABEL: func @stored_and_used(
// CHECK-NEXT: :2 = tuff_kernel.dispatch @matmul_gelu_tiled
// CHECK-NEXT: return
func.func @stored_and_used(%x: !x, %w: !m) -> (!x, !x) {
  %z = tuff.matmul %x, %w : (!x, !m) -> !x
  %a = tuff.gelu %z : !x
  return %z, %a : !x, !x
}

// CHECK-LABEL: func @siblings(
// CHECK-NEXT: :2 = tuff_kernel.dispatch @sin_cos_loop(%arg0)
// CHECK-NEXT: return
func.func @siblings(%x: !x) -> (!x, !x) {
  %0 = tuff.sin %x : !x
  %1 = tuff.cos %x : !x
  return %0, %1 : !x, !x
}

// CHECK-LABEL: func @sibling_reductions(
// CHECK-NEXT: :3 = tuff_kernel.dispatch @sum_amax_exp_row(%arg0)
// CHECK-NOT: dispatch
// CHECK: return
func.func @sibling_reductions(%x: !x) -> (!rows, tensor<4096x1xf32>, !x) {
  %0 = tuff.sum %x dim = [1] : (!x) -> !rows
  %1 = tuff.amax %x dim = [-1] keepdim = true : (!x) -> tensor<4096x1xf32>
  %2 = tuff.exp %x : !x
  return %0, %1, %2 : !rows, tensor<4096x1xf32>, !x
}

// Two kernels need the mask, and neither loads it.
// CHECK-LABEL: func @recomputed_mask(
// CHECK-NEXT: dispatch @{{.*}}_loop({{.*}}) -> tensor<4096x1024xf32>
// CHECK-NEXT: dispatch @matmul_{{.*}}_tiled({{.*}}) -> tensor<4096x1024xf32>
// CHECK-NEXT: return
func.func @recomputed_mask(%x: !x, %w: !m, %key: tensor<2xui32>) -> !x {
  %ones = tuff.constant dense<1.0> : !x
  %mask = tuff.dropout %ones, %key p = 0.5 : (!x, tensor<2xui32>) -> !x
  %0 = tuff.mul %x, %mask : !x
  %1 = tuff.matmul %0, %w : (!x, !m) -> !x
  %2 = tuff.mul %1, %mask : !x
  return %2 : !x
}

// CHECK-LABEL: func @recomputed_cast(
// CHECK-NEXT: dispatch @sum_row(%arg0)
// CHECK-NEXT: dispatch @sum_partial(%arg0)
func.func @recomputed_cast(%x: !h) -> (!rows, !w) {
  %0 = tuff.cast %x : (!h) -> !x
  %1 = tuff.sum %0 dim = [1] : (!x) -> !rows
  %2 = tuff.sum %0 dim = [0] : (!x) -> !w
  return %1, %2 : !rows, !w
}

// The gradient of pooling needs only the shape of the forward input.
// CHECK-LABEL: func @unread_operand(
// CHECK-NEXT: dispatch @avg_pool2d_backward_loop(%arg1)
// CHECK-NEXT: return
func.func @unread_operand(%x: !image, %dy: !half) -> !image {
  %0 = tuff.exp %x : !image
  %1 = tuff.avg_pool2d_backward %dy, %0 kernel_size = [2, 2] : (!half, !image) -> !image
  return %1 : !image
}

// CHECK-LABEL: func @free_reshapes(
// CHECK-NOT: dispatch
// CHECK: dispatch @exp_loop
// CHECK-NOT: dispatch
// CHECK: dispatch @matmul_tiled
// CHECK-NOT: dispatch
// CHECK: return
func.func @free_reshapes(%x: !tokens, %w: !m) -> (tensor<4194304xf32>, !x) {
  %0 = tuff.exp %x : !tokens
  %1 = tuff.reshape %0 : (!tokens) -> tensor<4194304xf32>
  %2 = tuff.reshape %0 : (!tokens) -> !x
  %3 = tuff.matmul %2, %w : (!x, !m) -> !x
  return %1, %3 : tensor<4194304xf32>, !x
}

// CHECK-LABEL: func @small_updates(
// CHECK-NEXT: :3 = tuff_kernel.dispatch @sub_batch({{.*}}) grid [12, 1, 1]
// CHECK-NEXT: return
!a = tensor<64x64xf32>
!b = tensor<10xf32>
!c = tensor<3x500xf32>
func.func @small_updates(%a: !a, %da: !a, %b: !b, %db: !b, %c: !c, %dc: !c) -> (!a, !b, !c) {
  %0 = tuff.sub %a, %da : !a
  %1 = tuff.sub %b, %db : !b
  %2 = tuff.sub %c, %dc : !c
  return %0, %1, %2 : !a, !b, !c
}

// A pinned product keeps its schedule, and gains an epilogue.
// CHECK-LABEL: func @pinned_product(
// CHECK-NEXT: dispatch @matmul_relu_tiled{{.*}} grid [4096, 1, 1]
// CHECK-NEXT: return
func.func @pinned_product(%x: !x, %w: !m) -> !x {
  %0 = tuff.matmul %x, %w {tuff.schedule = #tuff.schedule<tiled, tile = [32, 32, 8]>} : (!x, !m) -> !x
  %1 = tuff.relu %0 : !x
  return %1 : !x
}

// CHECK-LABEL: func @in_a_loop(
// CHECK: scf.for
// CHECK-NEXT: dispatch @matmul_add_tanh_tiled
// CHECK-NEXT: scf.yield
func.func @in_a_loop(%x: !x, %w: !m, %b: !w) -> !x {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %end = arith.constant 100 : index
  %y = scf.for %i = %zero to %end step %one iter_args(%h = %x) -> (!x) {
    %0 = tuff.matmul %h, %w : (!x, !m) -> !x
    %1 = tuff.add %0, %b : (!x, !w) -> !x
    %2 = tuff.tanh %1 : !x
    scf.yield %2 : !x
  }
  return %y : !x
}

// Both workgroups use the same offsets, but only the first reads %x, so only its
// result may overwrite it.
// CHECK-LABEL: func @offsets_of_a_batch(
// CHECK-NEXT: dispatch @neg_abs_batch{{.*}} {in_place = array<i64: 0, 0>,
!three = tensor<3xf32>
func.func @offsets_of_a_batch(%x: !three, %y: !three) -> (!three, !three) {
  %a = tuff.neg %x : !three
  %b = tuff.abs %y : !three
  return %a, %b : !three, !three
}

// CHECK-LABEL: func @returned(
// CHECK-NEXT: dispatch @copy_loop(%arg0)
func.func @returned(%x: !x) -> !x {
  return %x : !x
}
