cmake_minimum_required(VERSION 3.25)
if(SKBUILD)
  include(cmake/WheelToolchain.cmake)
endif()
project(Tuff VERSION 0.1.0 LANGUAGES C CXX)

option(TUFF_BUILD_PYTHON "Build the Python extension" ON)
option(TUFF_BUILD_TESTS "Build the tests and benchmarks" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# With no build type, optimise lightly and keep assertions: this compiles
# several times faster than Release.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O1)
endif()
add_compile_options(-Wall -Wextra -Wno-unused-parameter
                    -Wno-missing-field-initializers)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(TuffCompiler)

add_subdirectory(runtime)
add_subdirectory(lib)
add_subdirectory(tools)
if(TUFF_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(SKBUILD)
  include(Wheel)
endif()
if(TUFF_BUILD_TESTS)
  add_subdirectory(benchmarks)
  add_subdirectory(test)
endif()
