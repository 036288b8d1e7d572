// Ops whose kernels would use more threads, memory or bindings if they could.
!m = tensor<160x160xf16>
!v = tensor<5000xf32>

func.func @main(%a: !m, %b: !m, %p: !v, %q: !v, %r: !v, %s: !v) -> (!m, !v, !v) {
  %c = tuff.matmul %a, %b : !m
  %0 = tuff.add %p, %q : !v
  %1 = tuff.mul %r, %s : !v
  %2 = tuff.maximum %0, %1 : !v
  %soft = tuff.softmax %2 dim = 0 : !v
  %sorted, %order = tuff.sort %p : (!v) -> (!v, tensor<5000xi32>)
  return %c, %soft, %sorted : !m, !v, !v
}
