# Finds MLIR, and defines how the parts of the compiler are built.

if(NOT MLIR_DIR)
  find_program(TUFF_LLVM_CONFIG NAMES llvm-config-22 llvm-config)
  if(TUFF_LLVM_CONFIG)
    execute_process(COMMAND ${TUFF_LLVM_CONFIG} --prefix
                    OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
endif()
find_package(MLIR REQUIRED CONFIG HINTS ${llvm_prefix})
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Tuff needs MLIR 22, but found ${LLVM_PACKAGE_VERSION}")
endif()
find_package(SPIRV-Tools REQUIRED CONFIG)

find_program(TUFF_TABLEGEN mlir-tblgen HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

# MLIR's imported targets name shared libraries of some 250 MB. Linking the
# archives, and dropping what is unused, gives a compiler that can be shipped.
file(GLOB mlir_archives ${LLVM_LIBRARY_DIR}/libMLIR*.a
     ${LLVM_LIBRARY_DIR}/libLLVM*.a)
list(FILTER mlir_archives EXCLUDE REGEX "libMLIR[^/]*Test[^/]*$")
list(JOIN mlir_archives "," mlir_archives)
add_library(tuff_mlir INTERFACE)
target_include_directories(tuff_mlir SYSTEM INTERFACE ${MLIR_INCLUDE_DIRS}
                           ${LLVM_INCLUDE_DIRS} ${PROJECT_BINARY_DIR}/include)
target_include_directories(tuff_mlir INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(tuff_mlir INTERFACE -ffunction-sections -fdata-sections)
target_link_options(tuff_mlir INTERFACE -fuse-ld=lld LINKER:--gc-sections)
target_link_libraries(tuff_mlir INTERFACE
                      "$<LINK_GROUP:RESCAN,${mlir_archives}>" z zstd)

add_library(tuff_pch OBJECT ${PROJECT_SOURCE_DIR}/cmake/Precompiled.cpp)
target_link_libraries(tuff_pch PRIVATE tuff_mlir)
target_precompile_headers(tuff_pch PRIVATE
  <llvm/ADT/TypeSwitch.h> <mlir/Bytecode/BytecodeOpInterface.h>
  <mlir/IR/Builders.h> <mlir/IR/BuiltinOps.h> <mlir/IR/BuiltinTypes.h>
  <mlir/IR/DialectImplementation.h> <mlir/IR/OpImplementation.h>
  <mlir/IR/PatternMatch.h> <mlir/Interfaces/SideEffectInterfaces.h>
  <mlir/Pass/Pass.h>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # ccache can reuse a precompiled header only if it holds no time stamp.
  target_compile_options(tuff_pch PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
endif()

# tuff_tablegen(<target> <file.td> <output> <flags> [<output> <flags>]...)
#
# Runs mlir-tblgen on a file under include/, once for each output. The outputs
# land in the same folder of the build tree's include/. Several flags for one
# output go in one quoted string.
function(tuff_tablegen target source)
  cmake_path(GET source PARENT_PATH folder)
  set(folder ${PROJECT_BINARY_DIR}/include/${folder})
  set(source ${PROJECT_SOURCE_DIR}/include/${source})
  file(MAKE_DIRECTORY ${folder})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  while(ARGN)
    list(POP_FRONT ARGN output flags)
    separate_arguments(flags)
    set(output ${folder}/${output})
    add_custom_command(OUTPUT ${output}
      COMMAND ${TUFF_TABLEGEN} ${flags} ${includes}
              -I${PROJECT_SOURCE_DIR}/include ${source} --write-if-changed
              -o ${output} -d ${output}.d
      DEPENDS ${source} DEPFILE ${output}.d VERBATIM)
    list(APPEND outputs ${output})
  endwhile()
  add_custom_target(${target} DEPENDS ${outputs})
endfunction()

# tuff_add_part(<target> <sources>... [GENERATED <tablegen targets>...]
#               [USES <targets>...])
#
# Adds one folder of the compiler, as an archive.
function(tuff_add_part target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "GENERATED;USES")
  add_library(${target} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${target} PUBLIC ${arg_USES} tuff_mlir)
  target_precompile_headers(${target} REUSE_FROM tuff_pch)
  if(arg_GENERATED)
    add_dependencies(${target} ${arg_GENERATED})
  endif()
endfunction()

# tuff_add_families(<target> [FOLDER <folder>] <names>...)
#
# Adds <name>.cpp in the folder, Ops by default, to the target for each family
# of ops, and writes Families.inc, which holds TUFF_FAMILY(<name>) for each.
function(tuff_add_families target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" FOLDER "")
  if(NOT arg_FOLDER)
    set(arg_FOLDER Ops)
  endif()
  foreach(family ${arg_UNPARSED_ARGUMENTS})
    target_sources(${target} PRIVATE ${arg_FOLDER}/${family}.cpp)
    string(APPEND lines "TUFF_FAMILY(${family})\n")
  endforeach()
  file(CONFIGURE OUTPUT Families.inc CONTENT "${lines}")
  target_include_directories(${target} PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
