file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tuff-unit-tests ${sources})
target_include_directories(tuff-unit-tests SYSTEM PRIVATE
                           ${TUFF_VULKAN_INCLUDE_DIR})
target_link_libraries(tuff-unit-tests PRIVATE TuffIndex Tuff::compiler Tuff::runtime
                      GTest::gmock GTest::gtest_main ${TUFF_VULKAN_LOADER})
# Optimising GoogleTest's macros takes far longer than running them.
target_compile_options(tuff-unit-tests PRIVATE -O0)
gtest_discover_tests(tuff-unit-tests DISCOVERY_MODE PRE_TEST)

add_test(NAME CompilerApi.HeaderIsC99
  COMMAND ${CMAKE_C_COMPILER} -std=c99 -Wall -Wpedantic -Werror -fsyntax-only
          ${PROJECT_SOURCE_DIR}/include/tuff-c/compiler.h)
add_test(NAME CompilerApi.ExportsNothingElse
  COMMAND ${CMAKE_NM} --dynamic --defined-only $<TARGET_FILE:tuff_compiler>)
set_tests_properties(CompilerApi.ExportsNothingElse PROPERTIES
  PASS_REGULAR_EXPRESSION "^([0-9a-f]+ T tuff_[a-z_]+\n)+$")
