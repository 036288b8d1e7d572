tuff_add_part(TuffReference
  Compare.cpp Evaluate.cpp HostTensor.cpp Interpreter.cpp
  Ops/Activation.cpp Ops/Convolution.cpp Ops/Elementwise.cpp Ops/Pooling.cpp
  Ops/Reduction.cpp Ops/Shape.cpp
  USES TuffDialect)
target_include_directories(TuffReference PRIVATE .)
