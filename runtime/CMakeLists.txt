find_package(flatbuffers REQUIRED CONFIG)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/include)
set(schema ${CMAKE_CURRENT_SOURCE_DIR}/include/tuff/module_format.fbs)
add_custom_command(OUTPUT ${generated}/tuff/module_format_generated.h
  COMMAND flatbuffers::flatc --cpp --cpp-std c++17 --gen-object-api
          -o ${generated}/tuff ${schema}
  DEPENDS ${schema} VERBATIM)

# The module format: headers alone, shared with the compiler.
add_library(tuff_format INTERFACE ${generated}/tuff/module_format_generated.h)
target_include_directories(tuff_format INTERFACE include)
target_include_directories(tuff_format SYSTEM INTERFACE ${generated}
  $<TARGET_PROPERTY:flatbuffers::flatbuffers,INTERFACE_INCLUDE_DIRECTORIES>)
