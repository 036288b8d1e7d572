// Each way in which ops share a kernel, at sizes that fill no tile.
// RUN: tuff-run %s --check --target=portable --function=rows
// RUN: tuff-run %s --check --target=native --function=rows
// RUN: tuff-run %s --check --target=portable --function=epilogues
// RUN: tuff-run %s --check --target=native --function=epilogues
// RUN: tuff-run %s --check --target=portable --function=updates
// RUN: tuff-run %s --check --target=native --function=updates
// RUN: tuff-run %s --check --target=native --function=unit_axes
// RUN: tuff-run %s --check --target=portable --function=long_lines
// RUN: tuff-run %s --check --target=portable --function=across_rows
// RUN: tuff-run %s --check --target=native --function=across_rows
// RUN: tuff-run %s --check --function=returned
// RUN: tuff-opt %s --tuff-to-gpu=target=%S/../Inputs/h200.json | FileCheck %s

!x = tensor<3x7x50xf32>
!long = tensor<3001x12xf32>
func.func @rows(%x: !x, %w: tensor<50xf32>, %long: !long, %unit: tensor<5x1xf32>)
    -> (tensor<21x50xf32>, tensor<3x7xf32>, tensor<3x7xi32>, !x, tensor<12xf32>, tensor<12xf32>, !long, !long, tensor<5x1xf32>) {
  // Statistics that drop their axis, and a reshape on the way back.
  %top, %where = tuff.max_with_indices %x dim = 2 : (!x) -> (tensor<3x7xf32>, tensor<3x7xi32>)
  %kept = tuff.reshape %top : (tensor<3x7xf32>) -> tensor<3x7x1xf32>
  %wide = tuff.expand %kept : (tensor<3x7x1xf32>) -> !x
  %shifted = tuff.sub %x, %wide : !x
  %flat = tuff.reshape %shifted : (!x) -> tensor<21x50xf32>
  %y = tuff.mul %flat, %w : (tensor<21x50xf32>, tensor<50xf32>) -> tensor<21x50xf32>
  %sibling = tuff.sin %x : !x

  // Columns split over launches: two sums in one pass, a result written by that
  // pass, and one that waits for it.
  %squares = tuff.mul %long, %long : !long
  %sum = tuff.sum %squares dim = [0] : (!long) -> tensor<12xf32>
  %low = tuff.amin %long dim = [0] : (!long) -> tensor<12xf32>
  %raised = tuff.sub %long, %low : (!long, tensor<12xf32>) -> !long

  %same = tuff.sum %unit dim = [1] : (tensor<5x1xf32>) -> tensor<5xf32>
  %back = tuff.reshape %same : (tensor<5xf32>) -> tensor<5x1xf32>
  %twice = tuff.add %back, %unit : tensor<5x1xf32>
  return %y, %top, %where, %sibling, %sum, %low, %squares, %raised, %twice
      : tensor<21x50xf32>, tensor<3x7xf32>, tensor<3x7xi32>, !x, tensor<12xf32>, tensor<12xf32>, !long, !long, tensor<5x1xf32>
}

!image = tensor<2x6x5x5xf32>
!filters = tensor<6x4x2x2xf32>
!up = tensor<2x4x10x10xf32>
!half = tensor<9x11xf16>
func.func @epilogues(%x: tensor<21x20xf32>, %w: tensor<20x50xf32>, %b: tensor<7x1xf32>,
                     %narrow: tensor<20x1xf32>, %image: !image, %filters: !filters,
                     %other: !filters, %third: !filters, %gain: tensor<4x1x1xf32>, %h: !half)
    -> (tensor<21x50xf32>, !x, tensor<21x1xf32>, !up, tensor<2x400xf32>, !up, !up, tensor<2x6x2x2xi32>, tensor<2x24xf32>, tensor<9x11xi1>) {
  %z = tuff.matmul %x, %w : (tensor<21x20xf32>, tensor<20x50xf32>) -> tensor<21x50xf32>
  %tokens = tuff.reshape %z : (tensor<21x50xf32>) -> !x
  %biased = tuff.add %tokens, %b : (!x, tensor<7x1xf32>) -> !x
  %a = tuff.tanh %biased : !x

  %column = tuff.matmul %x, %narrow : (tensor<21x20xf32>, tensor<20x1xf32>) -> tensor<21x1xf32>
  %half = tuff.constant dense<0.5> : tensor<1xf32>
  %moved = tuff.add %column, %half : (tensor<21x1xf32>, tensor<1xf32>) -> tensor<21x1xf32>
  %bent = tuff.tanh %moved : tensor<21x1xf32>

  %positive = tuff.relu %image : !image
  %0 = tuff.conv_transpose2d %positive, %filters stride = 2 {tuff.schedule = #tuff.schedule<phases>} : (!image, !filters) -> !up
  %1 = tuff.reshape %0 : (!up) -> tensor<2x400xf32>
  %phases = tuff.sigmoid %1 : tensor<2x400xf32>
  %2 = tuff.conv_transpose2d %positive, %other stride = 2 {tuff.schedule = #tuff.schedule<col2im>} : (!image, !filters) -> !up
  %col2im = tuff.mul %2, %gain : (!up, tensor<4x1x1xf32>) -> !up
  %3 = tuff.conv_transpose2d %positive, %third stride = 2 {tuff.schedule = #tuff.schedule<direct>} : (!image, !filters) -> !up
  %direct = tuff.relu %3 : !up

  %negated = tuff.neg %image : !image
  %best, %places = tuff.max_pool2d_with_indices %negated kernel_size = [2, 2] : (!image) -> (tensor<2x6x2x2xf32>, tensor<2x6x2x2xi32>)
  %4 = tuff.reshape %best : (tensor<2x6x2x2xf32>) -> tensor<2x24xf32>
  %pooled = tuff.exp %4 : tensor<2x24xf32>

  // Each op sees the rounded result of the one before.
  %big = tuff.constant dense<64.0> : tensor<f16>
  %5 = tuff.add %h, %big : (!half, tensor<f16>) -> !half
  %6 = tuff.sub %5, %big : (!half, tensor<f16>) -> !half
  %grew = tuff.gt %6, %h : (!half, !half) -> tensor<9x11xi1>
  return %z, %a, %bent, %0, %phases, %col2im, %direct, %places, %pooled, %grew
      : tensor<21x50xf32>, !x, tensor<21x1xf32>, !up, tensor<2x400xf32>, !up, !up, tensor<2x6x2x2xi32>, tensor<2x24xf32>, tensor<9x11xi1>
}

!a = tensor<33x31xf32>
!b = tensor<7xf16>
!c = tensor<3x171xi8>
!s = tensor<f32>
func.func @updates(%a: !a, %da: !a, %b: !b, %c: !c, %d: !a, %rate: !s)
    -> (!a, !a, !b, !c, !a, !s, tensor<31x33xf32>, tensor<31x33xf32>) {
  %step = tuff.mul %da, %rate : (!a, !s) -> !a
  %0 = tuff.sub %a, %step : !a
  %1 = tuff.mul %b, %b : !b
  %2 = tuff.neg %c : !c
  %3 = tuff.exp %d : !a
  %4 = tuff.abs %rate : !s
  %t = tuff.permute %d dims = [1, 0] : (!a) -> tensor<31x33xf32>
  %5 = tuff.sin %t : tensor<31x33xf32>
  %6 = tuff.cos %t : tensor<31x33xf32>
  return %step, %0, %1, %2, %3, %4, %5, %6 : !a, !a, !b, !c, !a, !s, tensor<31x33xf32>, tensor<31x33xf32>
}

// Reductions that differ only in a unit axis.
!one = tensor<1x7xf32>
func.func @unit_axes(%x: !one, %w: !one) -> !one {
  %top = tuff.amax %x dim = [1] keepdim = true : (!one) -> tensor<1x1xf32>
  %shifted = tuff.sub %x, %top : (!one, tensor<1x1xf32>) -> !one
  %y = tuff.layer_norm %shifted, %w normalized_shape = [1, 7] : (!one, !one) -> !one
  return %y : !one
}

// A long line's last launch needs a buffer beside those of its prologue.
!line = tensor<40000xf32>
func.func @long_lines(%a: !line, %b: !line, %c: !line) -> (!line, !line) {
  %ab = tuff.maximum %a, %b : !line
  %abc = tuff.minimum %ab, %c : !line
  %sorted, %order = tuff.sort %abc dim = 0 : (!line) -> (!line, tensor<40000xi32>)
  %bc = tuff.maximum %b, %c : !line
  %bca = tuff.maximum %bc, %a : !line
  %sums = tuff.cumsum %bca dim = 0 : (!line) -> !line
  return %sorted, %sums : !line, !line
}

// The launch along the rows also starts the sums down the columns.
// CHECK-LABEL: func @across_rows(
// CHECK-NEXT: :2 = tuff_kernel.dispatch @{{.*}}_row
// CHECK-NEXT: dispatch @{{.*}}_column
// CHECK-NEXT: return
!many = tensor<9001x516xf32>
func.func @across_rows(%x: !many) -> (!many, tensor<516xf32>) {
  %mean = tuff.mean %x dim = [1] keepdim = true : (!many) -> tensor<9001x1xf32>
  %centred = tuff.sub %x, %mean : (!many, tensor<9001x1xf32>) -> !many
  %square = tuff.mul %centred, %centred : !many
  %total = tuff.sum %square dim = [0] : (!many) -> tensor<516xf32>
  return %centred, %total : !many, tensor<516xf32>
}

func.func @returned(%x: tensor<70001xi8>) -> tensor<70001xi8> {
  return %x : tensor<70001xi8>
}
