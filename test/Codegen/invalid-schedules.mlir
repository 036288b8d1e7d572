// RUN: tuff-opt %s --tuff-to-gpu -split-input-file -verify-diagnostics

!t = tensor<1x4x8xf32>
func.func @names_and_values(%x: !t) -> (!t, !t, !t, !t, !t, !t, !t, !t) {
  // expected-error @below {{expects a schedule among loop, row, column, direct, col2im, phases}}
  %0 = tuff.relu %x {tuff.schedule = #tuff.schedule<fast>} : !t
  // expected-error @below {{schedule 'loop' expects a parameter among tile, workgroup, but got 'team'}}
  %1 = tuff.relu %x {tuff.schedule = #tuff.schedule<loop, team = 4>} : !t
  // expected-error @below {{schedule 'loop' expects workgroup in [1, 128], but got 256}}
  %2 = tuff.relu %x {tuff.schedule = #tuff.schedule<loop, workgroup = 256>} : !t
  // expected-error @below {{schedule 'loop' expects workgroup to be a power of two, but got 96}}
  %3 = tuff.relu %x {tuff.schedule = #tuff.schedule<loop, workgroup = 96>} : !t
  // expected-error @below {{schedule 'loop' expects tile to have a length of at most 1, but got 2}}
  %4 = tuff.relu %x {tuff.schedule = #tuff.schedule<loop, tile = [2, 2]>} : !t
  // expected-error @below {{schedule 'row' expects a reduction, a product or forward pooling}}
  %5 = tuff.relu %x {tuff.schedule = #tuff.schedule<row>} : !t
  // expected-error @below {{schedule 'phases' expects a transposed convolution}}
  %6 = tuff.relu %x {tuff.schedule = #tuff.schedule<phases>} : !t
  // expected-error @below {{schedule 'loop' expects a tile of at most 256 elements, but got 1024}}
  %7 = tuff.max_pool1d %x kernel_size = 1 {tuff.schedule = #tuff.schedule<loop, tile = [32, 32]>} : !t
  return %0, %1, %2, %3, %4, %5, %6, %7 : !t, !t, !t, !t, !t, !t, !t, !t
}

// -----

!x = tensor<1x4x8xf32>
!w = tensor<4x4x3xf32>
!y = tensor<1x4x17xf32>
func.func @tiles(%x: !x, %w: !w) -> (!y, !y, !y, !y, !y) {
  // expected-error @below {{expects tile and thread to hold powers of two}}
  %0 = tuff.conv_transpose1d %x, %w stride = 2 {tuff.schedule = #tuff.schedule<phases, tile = [48, 32, 8]>} : (!x, !w) -> !y
  // expected-error @below {{expects a tile depth of at most 64, but got 128}}
  %1 = tuff.conv_transpose1d %x, %w stride = 2 {tuff.schedule = #tuff.schedule<phases, tile = 128>} : (!x, !w) -> !y
  // expected-error @below {{expects a tile no smaller than a thread's block}}
  %2 = tuff.conv_transpose1d %x, %w stride = 2 {tuff.schedule = #tuff.schedule<col2im, tile = [2, 32, 8]>} : (!x, !w) -> !y
  // expected-error @below {{expects at most 128 threads on target 'portable', but the tile needs 256}}
  %3 = tuff.conv_transpose1d %x, %w stride = 2 {tuff.schedule = #tuff.schedule<phases, tile = [128, 128, 8], thread = [8, 8]>} : (!x, !w) -> !y
  // expected-error @below {{expects a shared axis to have no dilation, and a stride that divides the kernel}}
  %4 = tuff.conv_transpose1d %x, %w stride = 2 {tuff.schedule = #tuff.schedule<phases, shared = 1>} : (!x, !w) -> !y
  return %0, %1, %2, %3, %4 : !y, !y, !y, !y, !y
}

// -----

func.func @workgroup_memory(%x: tensor<1x4x8xf32>, %w: tensor<4x4x1xf32>) -> tensor<1x4x8xf32> {
  // expected-error @below {{the schedule needs 32768 bytes of workgroup memory, but target 'portable' allows 16384}}
  %y = tuff.conv_transpose1d %x, %w {tuff.schedule = #tuff.schedule<phases, tile = [64, 64, 64], thread = [8, 8]>}
      : (tensor<1x4x8xf32>, tensor<4x4x1xf32>) -> tensor<1x4x8xf32>
  return %y : tensor<1x4x8xf32>
}

// -----

func.func @scratch(%x: tensor<1x1x1048576xf32>, %w: tensor<1x1x1024xf32>) -> tensor<1x1x1049599xf32> {
  // expected-error @below {{schedule 'col2im' expects its scratch to be smaller than 4 GiB}}
  %y = tuff.conv_transpose1d %x, %w {tuff.schedule = #tuff.schedule<col2im>}
      : (tensor<1x1x1048576xf32>, tensor<1x1x1024xf32>) -> tensor<1x1x1049599xf32>
  return %y : tensor<1x1x1049599xf32>
}

// -----

func.func @wide_index(%x: tensor<1x1x8xf32>, %w: tensor<1x1x2xf32>) -> tensor<1x1x8xf32> {
  // expected-error @below {{its index arithmetic needs more than 32 bits}}
  %y = tuff.conv_transpose1d %x, %w stride = 306783379 dilation = 2147483646 padding = 2147483646
      : (tensor<1x1x8xf32>, tensor<1x1x2xf32>) -> tensor<1x1x8xf32>
  return %y : tensor<1x1x8xf32>
}
