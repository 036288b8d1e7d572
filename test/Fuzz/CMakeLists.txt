# libFuzzer targets for the files that Tuff parses itself. Each has its own copy of
# the sources that it fuzzes.

set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
foreach(name Json Tensors)
  string(TOLOWER tuff-fuzz-${name} target)
  add_executable(${target} Fuzz${name}.cpp)
  # LLVM's archives hold no type information for its classes.
  target_compile_options(${target} PRIVATE ${flags} -fno-sanitize=vptr -gline-tables-only)
  target_link_options(${target} PRIVATE ${flags})
  target_link_libraries(${target} PRIVATE TuffFiles)
  target_sources(${target} PRIVATE ../../lib/Files/Json.cpp ../../lib/Files/Text.cpp)
endforeach()

target_sources(tuff-fuzz-json PRIVATE
  ../../lib/Codegen/Tuning/TuningFile.cpp ../../lib/Target/TargetInfo.cpp)

set(sources Npy.cpp Tensor.cpp TensorFile.cpp Zip.cpp)
list(TRANSFORM sources PREPEND ../../tools/tuff-run/)
target_sources(tuff-fuzz-tensors PRIVATE ${sources} ../../lib/Files/Safetensors.cpp)
target_include_directories(tuff-fuzz-tensors PRIVATE ../../tools)
target_link_libraries(tuff-fuzz-tensors PRIVATE tuff_minizip Tuff::runtime)
get_target_property(rpath tuff_runtime BUILD_RPATH)
set_target_properties(tuff-fuzz-tensors PROPERTIES BUILD_RPATH "${rpath}")

add_sanitized(tuff-fuzz-module FuzzModule.cpp fuzzer,address,undefined)

find_package(Python REQUIRED COMPONENTS Interpreter)
foreach(target json module tensors)
  add_test(NAME Fuzzing.${target} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.sh
           ${PROJECT_BINARY_DIR} ${target} -seed=1 -runs=20000)
  set_tests_properties(Fuzzing.${target} PROPERTIES
                       ENVIRONMENT PYTHON=${Python_EXECUTABLE})
endforeach()
