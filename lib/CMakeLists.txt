tuff_tablegen(TuffPassesGen tuff/Passes.td
  Passes.h.inc "-gen-pass-decls -name Tuff")

# Each part may use only those above it.
add_subdirectory(Files)
add_subdirectory(Index)
add_subdirectory(Dialect)
add_subdirectory(Reference)
add_subdirectory(Kernel)
add_subdirectory(Target)
add_subdirectory(Transforms)
add_subdirectory(Autodiff)
add_subdirectory(Codegen)
add_subdirectory(Plan)
add_subdirectory(Compiler)
