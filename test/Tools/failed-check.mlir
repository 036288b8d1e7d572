// A result that is out of tolerance fails --check, and is still written. Summed
// in order in f32, 1e8 + 1 - 1e8 is 0; the reference sums in f64, and gets 1.

// RUN: rm -f %t.y.npy
// RUN: %python -c "import numpy, sys; numpy.save(sys.argv[1], numpy.float32([[[1e8, 1, -1e8]]]))" %t.x.npy
// RUN: %exits 1 tuff-run %s --check --input=@%t.x.npy --output=@%t.y.npy 2>&1 | FileCheck %s
// RUN: test -s %t.y.npy

// CHECK:      check: result 0 DIFFERS: 1 of 1 elements are out of tolerance;
// CHECK-SAME: worst element [0, 0, 0] is 0, expected 0.3333
// CHECK-NEXT: error: check failed
func.func @main(%x: tensor<1x1x3xf32>) -> tensor<1x1x1xf32> {
  %y = tuff.avg_pool1d %x kernel_size = [3] {tuff.schedule = #tuff.schedule<loop>}
      : (tensor<1x1x3xf32>) -> tensor<1x1x1xf32>
  return %y : tensor<1x1x1xf32>
}
