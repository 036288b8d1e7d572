// RUN: tuff-opt %s --tuff-to-gpu -split-input-file -verify-diagnostics

!t = tensor<4x8xf32>
!i = tensor<4x8xi32>
func.func @parameters(%x: !t, %i: !i) -> (!t, !t, !t, !i, !i, !t) {
  // expected-error @below {{schedule 'scan' does not apply to this op}}
  %0 = tuff.relu %x {tuff.schedule = #tuff.schedule<scan>} : !t
  // expected-error @below {{schedule 'row' does not apply to this op}}
  %1 = tuff.cumsum %x dim = 1 {tuff.schedule = #tuff.schedule<row>} : !t
  // expected-error @below {{schedule 'scan' expects workgroup in [64, 128], but got 32}}
  %2 = tuff.cumsum %x dim = 1 {tuff.schedule = #tuff.schedule<scan, team = 64, workgroup = 32>} : !t
  // expected-error @below {{schedule 'sort' expects team in [1, 32], but got 64}}
  %3 = tuff.argsort %x {tuff.schedule = #tuff.schedule<sort, team = 64, workgroup = 32>} : (!t) -> !i
  // expected-error @below {{schedule 'sort' expects items in [1, 32], but got 0}}
  %4 = tuff.argsort %x {tuff.schedule = #tuff.schedule<sort, items = 0>} : (!t) -> !i
  // expected-error @below {{schedule 'scatter' expects a parameter among items, merge_items, team, workgroup, but got 'vector'}}
  %5 = tuff.scatter %x, %i, %x dim = 1 {tuff.schedule = #tuff.schedule<scatter, vector = 4>} : (!t, !i, !t) -> !t
  return %0, %1, %2, %3, %4, %5 : !t, !t, !t, !i, !i, !t
}

// -----

func.func @tile_past_workgroup_memory(%x: tensor<2000xf32>) -> tensor<2000xi32> {
  // expected-error @below {{the schedule needs 16392 bytes of workgroup memory, but target 'portable' allows 16384}}
  %0 = tuff.argsort %x {tuff.schedule = #tuff.schedule<sort, items = 16>} : (tensor<2000xf32>) -> tensor<2000xi32>
  return %0 : tensor<2000xi32>
}
