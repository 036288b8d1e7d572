file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tuff-unit-tests ${sources})
target_include_directories(tuff-unit-tests SYSTEM PRIVATE
                           ${TUFF_VULKAN_INCLUDE_DIR})
target_link_libraries(tuff-unit-tests PRIVATE TuffIndex Tuff::compiler
                      GTest::gmock GTest::gtest_main ${TUFF_VULKAN_LOADER})
gtest_discover_tests(tuff-unit-tests DISCOVERY_MODE PRE_TEST)
