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

foreach(family Activation Convolution Elementwise Pooling Reduction Shape)
  tuff_tablegen(Tuff${family}OpsGen tuff/Dialect/Ops/${family}.td
    ${family}.h.inc -gen-op-decls ${family}.cpp.inc -gen-op-defs)
  list(APPEND family_sources Ops/${family}.cpp)
  list(APPEND family_targets Tuff${family}OpsGen)
endforeach()

tuff_add_part(TuffDialect
  Attributes.cpp Builder.cpp Dialect.cpp ShapeRules.cpp Syntax.cpp Windows.cpp
  ConvShapes.cpp
  ${family_sources}
  GENERATED TuffAttributesGen TuffDialectGen TuffInterfacesGen
            TuffConvInterfaceGen
            ${family_targets})
target_include_directories(TuffDialect PRIVATE .)
