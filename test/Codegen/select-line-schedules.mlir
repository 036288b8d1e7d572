// RUN: tuff-opt %s --tuff-form-fusions --tuff-decompose --tuff-select-schedules=target=%S/../Inputs/h200.json | FileCheck %s

!x = tensor<8192x4096xf32>
!flat = tensor<33554432xf32>

// Only lines too few to fill the device are read twice.
// CHECK-LABEL: func @scans
// CHECK: #tuff.schedule<scan, split = 1, team = 256, unroll = 4, vector = 4, workgroup = 256>
// CHECK: #tuff.schedule<scan, split = 1, team = 64, unroll = 8, vector = 4, workgroup = 512>
// CHECK: #tuff.schedule<scan, split = {{[0-9][0-9][0-9]+}},
func.func @scans(%x: !x, %flat: !flat) -> (!x, !x, !flat) {
  %rows = tuff.cumsum %x dim = 1 : !x
  %columns = tuff.cumsum %x dim = 0 : !x
  %all = tuff.cumsum %flat dim = 0 : !flat
  return %rows, %columns, %all : !x, !x, !flat
}

// A tile holds a whole row if it can, and a workgroup several short ones.
// CHECK-LABEL: func @sorts
// CHECK: #tuff.schedule<sort, items = 17, {{.*}}team = 256, workgroup = 256>
// CHECK: #tuff.schedule<sort, items = 13, {{.*}}team = 4, workgroup = 128>
func.func @sorts(%x: !x, %short: tensor<100000x50xf32>) -> (tensor<8192x4096xi64>, tensor<100000x50xi64>) {
  %0 = tuff.argsort %x : (!x) -> tensor<8192x4096xi64>
  %1 = tuff.argsort %short : (tensor<100000x50xf32>) -> tensor<100000x50xi64>
  return %0, %1 : tensor<8192x4096xi64>, tensor<100000x50xi64>
}

// CHECK-LABEL: func @scatter
// CHECK: #tuff.schedule<scatter, {{.*}}unroll = 8, vector = 4,
func.func @scatter(%x: !x, %i: tensor<8192xi64>, %s: !x) -> !x {
  %y = tuff.index_reduce %x, %i, %s dim = 0 reduce = "sum" : (!x, tensor<8192xi64>, !x) -> !x
  return %y : !x
}
