tuff_add_part(TuffAutodiff
  Autodiff.cpp
  ControlFlow.cpp
  Derivative.cpp
  Recompute.cpp
  Rules.cpp
  Rules/Formulas.cpp
  Sweep.cpp
  USES TuffDialect TuffTransforms)

# The families that have gradient rules. Each defines add<Name>Rules.
tuff_add_families(TuffAutodiff FOLDER Rules
  Activation
  Elementwise
  Indexing
  LinearAlgebra
  Loss
  Normalization
  Products
  Quantization
  Reduction
  Shape
  Sort
  Windows
)
