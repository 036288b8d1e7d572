# Assembles the package `tuff` in the build tree's python/ folder.

find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind REQUIRED CONFIG HINTS ${nanobind_folder})

# nanobind uses the stable ABI only if this target exists, which CMake 3.25
# cannot provide. Outside Windows it is the same as Python::Module.
if(NOT TARGET Python::SABIModule)
  add_library(Python::SABIModule INTERFACE IMPORTED)
  target_link_libraries(Python::SABIModule INTERFACE Python::Module)
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/tuff)
find_program(TUFF_LLVM_TABLEGEN llvm-tblgen HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS generator/*.py tuff/*.py tuff/*.pyi
     ${PROJECT_SOURCE_DIR}/include/tuff/Dialect/*.td)
list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND --include= OUTPUT_VARIABLE includes)
add_custom_command(OUTPUT ${package}/_ops.json
  COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generator/assemble.py
          ${package} --tablegen=${TUFF_LLVM_TABLEGEN} ${includes}
  DEPENDS ${sources} VERBATIM)
add_custom_target(tuff_python_sources DEPENDS ${package}/_ops.json)

nanobind_add_module(tuff_python STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS
  NB_DOMAIN tuff
  src/Bfloat16.cpp
  src/Compiler.cpp
  src/Extension.cpp
  src/Runtime.cpp)
add_dependencies(tuff_python tuff_python_sources)
target_link_libraries(tuff_python PRIVATE tuff_compiler tuff_runtime)

# The relative path lets the build tree be moved. The runtime's own path finds
# the C++ library that the Vulkan loader and its drivers were built against.
get_target_property(runtime_rpath tuff_runtime BUILD_RPATH)
set_target_properties(tuff_python PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${package}
  BUILD_RPATH "$ORIGIN/../../lib;${runtime_rpath}")

file(CONFIGURE OUTPUT tuff-import.in CONTENT [[#!/bin/sh
PYTHONPATH="$(dirname "$0")/../python" exec '@Python_EXECUTABLE@' -m tuff._import_command "$@"
]] @ONLY)
configure_file(${CMAKE_CURRENT_BINARY_DIR}/tuff-import.in
  ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tuff-import COPYONLY FILE_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
