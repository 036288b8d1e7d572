// Functions, comparisons, integer arithmetic and casts between kinds.
// RUN: tuff-run %s --check --target=portable
// RUN: tuff-run %s --check --target=native

!floats = tensor<5x67xf32>
!bytes = tensor<5x67xi8>
!longs = tensor<5x67xi64>
!mask = tensor<5x67xi1>

func.func @main(%x: !floats, %y: !floats, %a: !bytes, %b: !bytes)
    -> (!floats, !floats, !bytes, !longs, !mask) {
  %angle = tuff.atan2 %y, %x : !floats
  %sine = tuff.sin %angle : !floats
  %length = tuff.hypot %x, %y : !floats
  %power = tuff.pow %length, %sine : !floats
  %below = tuff.lt %x, %y : (!floats, !floats) -> !mask
  %gated = tuff.mish %x : !floats
  %picked = tuff.where %below, %gated, %sine : (!mask, !floats, !floats) -> !floats
  %product = tuff.mul %a, %b : !bytes
  %quotient = tuff.div %product, %a rounding_mode = "floor" : !bytes
  %wide = tuff.cast %product : (!bytes) -> !longs
  %divisor = tuff.cast %b : (!bytes) -> !longs
  %shifted = tuff.bitwise_left_shift %wide, %divisor : !longs
  %rest = tuff.remainder %shifted, %wide : !longs
  %either = tuff.logical_xor %a, %quotient : (!bytes, !bytes) -> !mask
  return %power, %picked, %quotient, %rest, %either
      : !floats, !floats, !bytes, !longs, !mask
}
