tuff_add_part(TuffReference
  Compare.cpp
  Evaluate.cpp
  HostTensor.cpp
  Interpreter.cpp Scalars.cpp
  USES TuffDialect)

# The families that have loops of their own. Each defines evaluate<Name>.
tuff_add_families(TuffReference
  Activation
  Convolution
  Elementwise
  Indexing
  Matmul
  Loss
  Pooling
  Random
  Reduction
  Shape
  Sort
)
