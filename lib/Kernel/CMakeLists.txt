tuff_tablegen(TuffKernelGen tuff/Kernel/Ops.td
  Dialect.h.inc -gen-dialect-decls Dialect.cpp.inc -gen-dialect-defs
  Ops.h.inc -gen-op-decls Ops.cpp.inc -gen-op-defs
  Types.h.inc -gen-typedef-decls Types.cpp.inc -gen-typedef-defs)

tuff_add_part(TuffKernel
  EmitExtent.cpp EmitIndex.cpp KernelBuilder.cpp Matrices.cpp Ops.cpp
  ScalarOps.cpp TensorAccess.cpp WideIntegers.cpp
  GENERATED TuffKernelGen USES TuffDialect TuffIndex)
