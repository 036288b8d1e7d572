add_executable(tuff-runtime-tests
  CallTest.cpp
  DeviceTest.cpp
  FormatTest.cpp
  ModuleTest.cpp
  Modules.cpp
  PlanTest.cpp)
target_link_libraries(tuff-runtime-tests PRIVATE Tuff::runtime tuff_format
                      SPIRV-Tools GTest::gmock GTest::gtest_main)
# Optimising GoogleTest's macros takes far longer than running them.
target_compile_options(tuff-runtime-tests PRIVATE -O0)
# GoogleTest may need a newer C++ library than the compiler's, and finds it at
# run time.
target_link_options(tuff-runtime-tests PRIVATE LINKER:--allow-shlib-undefined)
gtest_discover_tests(tuff-runtime-tests DISCOVERY_MODE PRE_TEST)

add_test(NAME Runtime.HeadersAreC99
  COMMAND ${CMAKE_C_COMPILER} -std=c99 -Wall -Wpedantic -Werror -fsyntax-only
          -I${PROJECT_SOURCE_DIR}/runtime/include -isystem ${TUFF_VULKAN_INCLUDE_DIR}
          ${PROJECT_SOURCE_DIR}/runtime/include/tuff/runtime_vulkan.h)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_test(NAME Runtime.StandsAlone
    COMMAND ${CMAKE_COMMAND} -DSHARED=$<TARGET_FILE:tuff_runtime>
            -DSTATIC=$<TARGET_FILE:tuff_runtime_static> -DNM=${CMAKE_NM}
            -DREADELF=${CMAKE_READELF} -DSTRIP=${CMAKE_STRIP}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckLibrary.cmake)
endif()
