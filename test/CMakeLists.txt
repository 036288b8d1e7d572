# The C++ tests, which `ctest --test-dir build/test` runs. The lit tests need
# nothing from CMake: see lit.cfg.py.

enable_testing()
find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

# ctest includes this script, and its tests inherit the environment. As in lit,
# what the caller has set stays, such as the layer of test/Minimum/run.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS validation.env)
file(STRINGS validation.env settings REGEX "^VK_")
list(TRANSFORM settings REPLACE "^([A-Z_]+)=(.*)$"
     "if(NOT DEFINED ENV{\\1})\n  set(ENV{\\1} \\2)\nendif()\n")
set(script ${CMAKE_CURRENT_BINARY_DIR}/Validation.cmake)
file(WRITE ${script} ${settings})
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})

# Adds a program that has its own copy of the runtime, built with `sanitizers`.
function(add_sanitized target source sanitizers)
  tuff_add_runtime_objects(${target}-runtime)
  set_target_properties(${target}-runtime PROPERTIES UNITY_BUILD ON)
  set(flags -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  target_compile_options(${target}-runtime PUBLIC ${flags} -gline-tables-only)
  add_executable(${target} ${source})
  target_link_options(${target} PRIVATE ${flags})
  target_link_libraries(${target} PRIVATE ${target}-runtime tuff_format)
  get_target_property(rpath tuff_runtime BUILD_RPATH)
  set_target_properties(${target} PROPERTIES BUILD_RPATH "${rpath}")
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set(has_sanitizers TRUE)
  add_subdirectory(Fuzz)
endif()
add_subdirectory(Compat)
add_subdirectory(Minimum)
add_subdirectory(Unit)
add_subdirectory(Runtime)
add_subdirectory(Embedding)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_subdirectory(Package)
endif()
