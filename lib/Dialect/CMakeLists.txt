tuff_tablegen(TuffDialectGen tuff/Dialect/Dialect.td
  Dialect.h.inc -gen-dialect-decls Dialect.cpp.inc -gen-dialect-defs)
tuff_tablegen(TuffAttributesGen tuff/Dialect/Attributes.td
  Attributes.h.inc -gen-attrdef-decls Attributes.cpp.inc -gen-attrdef-defs)
tuff_tablegen(TuffInterfacesGen tuff/Dialect/Interfaces.td
  Interfaces.h.inc -gen-op-interface-decls
  Interfaces.cpp.inc -gen-op-interface-defs)
tuff_tablegen(TuffConvInterfaceGen tuff/Dialect/Ops/ConvInterface.td
  ConvInterface.h.inc -gen-op-interface-decls
  ConvInterface.cpp.inc -gen-op-interface-defs)


# Each has a .td file, a header, and a source that defines register<Name>Ops.
set(families
  Activation
  Attention
  Autodiff
  Convolution
  Creation
  Deformable
  Elementwise
  Indexing
  LinearAlgebra
  Lookup
  Loss
  Matmul
  Normalization
  Patches
  Pooling
  Quantization
  Random
  Rearrange
  Reduction
  Resample
  Shape
  Signal
  Sort
  Statistics
  Weights
)

foreach(family ${families})
  tuff_tablegen(Tuff${family}OpsGen tuff/Dialect/Ops/${family}.td
    ${family}.h.inc -gen-op-decls ${family}.cpp.inc -gen-op-defs)
  list(APPEND family_targets Tuff${family}OpsGen)
endforeach()

tuff_add_part(TuffDialect
  Attributes.cpp
  Axes.cpp
  AxisMap.cpp
  Binding.cpp
  Builder.cpp
  Control.cpp
  ControlBuilder.cpp
  ControlDialects.cpp
  ConvShapes.cpp
  Dialect.cpp
  DynamicResize.cpp
  ExtentLimits.cpp ExtentSolver.cpp
  Extents.cpp
  Fourier.cpp
  NarrowFormats.cpp
  Ops/ConvolutionBackward.cpp
  Ops/Factorizations.cpp
  Ops/Interpolate.cpp
  Ops/PoolingComposites.cpp
  Requirements.cpp
  Sampling.cpp
  Scalar.cpp
  ScaleGrid.cpp
  ShapeRules.cpp
  Specialize.cpp
  Syntax.cpp
  Tensor.cpp
  Windows.cpp
  GENERATED TuffAttributesGen TuffDialectGen TuffInterfacesGen
            TuffConvInterfaceGen
            ${family_targets}
  USES TuffIndex)
tuff_add_families(TuffDialect ${families})
