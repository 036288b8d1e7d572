// RUN: tuff-opt %s --tuff-bind-extents --mlir-print-local-scope | FileCheck %s
// RUN: tuff-opt %s --tuff-bind-extents | tuff-opt --tuff-bind-extents --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @equal_extents_share_a_symbol
// CHECK-SAME: (%arg0: tensor<?x3xf32, #tuff.extents<arg0_0>>, %arg1: tensor<?x3xf32, #tuff.extents<arg0_0>>)
// CHECK-SAME: -> tensor<?x3xf32, #tuff.extents<arg0_0>> attributes {tuff.requires = []}
func.func @equal_extents_share_a_symbol(%a: tensor<?x3xf32>, %b: tensor<?x?xf32>) -> tensor<?x3xf32> {
  %0 = tuff.add %a, %b : (tensor<?x3xf32>, tensor<?x?xf32>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: func @a_given_name_stays
// CHECK-SAME: (%arg0: tensor<?xf32, #tuff.extents<batch>>, %arg1: tensor<?xf32, #tuff.extents<batch>>)
func.func @a_given_name_stays(%a: tensor<?xf32>, %b: tensor<?xf32, #tuff.extents<batch>>) -> tensor<f32> {
  %0 = tuff.dot %a, %b : (tensor<?xf32>, tensor<?xf32, #tuff.extents<batch>>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func @a_solved_one_does_not_broadcast
// CHECK-SAME: (%arg0: tensor<1xf32>, %arg1: tensor<1xf32>, %arg2: tensor<1xf32>)
func.func @a_solved_one_does_not_broadcast(%a: tensor<?xf32>, %one: tensor<1xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tuff.dot %a, %one : (tensor<?xf32>, tensor<1xf32>) -> tensor<f32>
  %1 = tuff.relu %a : tensor<?xf32>
  %2 = tuff.add %1, %b : tensor<?xf32>
  return %2 : tensor<?xf32>
}

// CHECK-LABEL: func @an_argument_becomes_an_expression
// CHECK-SAME: %arg2: tensor<?xf32, #tuff.extents<arg0_0 + arg1_0>>)
func.func @an_argument_becomes_an_expression(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tuff.cat %a, %b : tensor<?xf32>
  %1 = tuff.mul %0, %c : tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: func @a_window_must_fit
// CHECK-SAME: -> tensor<1x1x?xf32, #tuff.extents<w floordiv 4>>
// CHECK-SAME: #tuff.requirement<w - 4 ge 0, "'tuff.max_pool1d' op expects the window to fit along spatial axis 0 (4 <= w)"
func.func @a_window_must_fit(%x: tensor<1x1x?xf32, #tuff.extents<w>>) -> tensor<1x1x?xf32> {
  %0 = tuff.max_pool1d %x kernel_size = 4 : (tensor<1x1x?xf32, #tuff.extents<w>>) -> tensor<1x1x?xf32>
  return %0 : tensor<1x1x?xf32>
}

// CHECK-LABEL: func @reshape_infers_one_extent
// CHECK-SAME: -> tensor<?x4xf32, #tuff.extents<arg0_0 floordiv 4>>
// CHECK-SAME: #tuff.requirement<{{.*}} eq 0, "'tuff.reshape' op expects
func.func @reshape_infers_one_extent(%x: tensor<?xf32>) -> tensor<?x4xf32> {
  %0 = tuff.reshape %x : (tensor<?xf32>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// CHECK-LABEL: func @a_later_use_determines_a_result
// CHECK: tuff.iota dim = 1 : tensor<?x?xf32, #tuff.extents<arg0_0, arg0_1>>
func.func @a_later_use_determines_a_result(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = tuff.iota dim = 1 : tensor<?x?xf32>
  %1 = tuff.add %0, %x : tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// CHECK-LABEL: func @every_symbol_stands_alone
// CHECK-SAME: (%arg0: tensor<?xf32, #tuff.extents<arg0_0>>)
// CHECK: tuff.extent value = [arg0_0 floordiv 2]
func.func @every_symbol_stands_alone(%x: tensor<?xf32, #tuff.extents<2 * n>>) -> tensor<i32> {
  %0 = tuff.extent value = n : tensor<i32>
  return %0 : tensor<i32>
}

// CHECK-LABEL: func @size_and_idle_casts_go
// CHECK-NEXT: tuff.extent value = [arg0_0] : tensor<f32>
// CHECK-NEXT: return
func.func @size_and_idle_casts_go(%x: tensor<?xf32>) -> tensor<f32> {
  %0 = tuff.cast %x : (tensor<?xf32>) -> tensor<?xf32, #tuff.extents<inner>>
  %1 = tuff.size %0 dim = 0 : (tensor<?xf32, #tuff.extents<inner>>) -> tensor<f32>
  return %1 : tensor<f32>
}

// CHECK-LABEL: func @a_solved_bound_does_not_count_from_the_end
// CHECK: tuff.slice %arg1 start = [-9223372036854775807] : tensor<8xf32>
func.func @a_solved_bound_does_not_count_from_the_end(%a: tensor<?xf32, #tuff.extents<n>>, %x: tensor<8xf32>) -> tensor<?xf32> {
  %0 = tuff.reshape %a : (tensor<?xf32, #tuff.extents<n>>) -> tensor<2xf32>
  %1 = tuff.slice %x start = [n - 3] : (tensor<8xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: func @loops_keep_extents
// CHECK-SAME: %arg1: tensor<?x?xf32, #tuff.extents<arg0_0, arg0_0>>)
// CHECK: scf.for {{.*}} -> (tensor<?xf32, #tuff.extents<arg0_0>>)
func.func @loops_keep_extents(%x: tensor<?xf32>, %m: tensor<?x?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%v = %x) -> tensor<?xf32> {
    %next = tuff.mv %m, %v : (tensor<?x?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @branches_agree
// CHECK-SAME: "'scf.if' op expects both branches to give the same extents
// CHECK: else
// CHECK: %[[SAME:.*]] = tuff.reshape {{.*}} -> tensor<?xf32, #tuff.extents<arg1_0>>
// CHECK-NEXT: scf.yield %[[SAME]]
func.func @branches_agree(%p: tensor<i1>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %c = tensor.extract %p[] : tensor<i1>
  %0 = scf.if %c -> tensor<?xf32> {
    scf.yield %x : tensor<?xf32>
  } else {
    %head = tuff.slice %x end = [5] : tensor<?xf32>
    scf.yield %head : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @static_is_left_alone(%arg0: tensor<2xf32>) -> tensor<2xf32> {
// CHECK-NEXT: tuff.cast
func.func @static_is_left_alone(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tuff.cast %x : tensor<2xf32>
  return %0 : tensor<2xf32>
}
