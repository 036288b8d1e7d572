# The runtime as an app meets it, with programs that the compiler has built.

add_library(tuff_test_programs STATIC)
tuff_add_module(tuff_test_programs programs programs.mlir)
target_link_libraries(tuff_test_programs INTERFACE tuff_format GTest::gmock
                      GTest::gtest_main)
target_include_directories(tuff_test_programs SYSTEM INTERFACE
                           ${TUFF_VULKAN_INCLUDE_DIR})
target_compile_options(tuff_test_programs INTERFACE -O0)
target_link_options(tuff_test_programs INTERFACE LINKER:--allow-shlib-undefined)

add_library(tuff_test_shim SHARED Shim.cpp)
target_include_directories(tuff_test_shim SYSTEM PRIVATE ${TUFF_VULKAN_INCLUDE_DIR})

add_executable(tuff-embedding-tests
  AdoptTest.cpp
  App.cpp
  FaultTest.cpp
  FileTest.cpp
  MemoryTest.cpp
  SubmitTest.cpp)
# The loader comes before the shim, so that the app's own calls reach it.
target_link_libraries(tuff-embedding-tests PRIVATE ${TUFF_VULKAN_LOADER}
                      tuff_test_shim tuff_test_programs Tuff::runtime)
gtest_discover_tests(tuff-embedding-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
# The heap also grows by what glibc caches for each thread, and by what the
# validation layer keeps of each load.
add_test(NAME Memory.KeepsTheHeapLevel
         COMMAND tuff-embedding-tests --gtest_filter=Memory.IsLevel*)
set_tests_properties(Memory.KeepsTheHeapLevel PROPERTIES ENVIRONMENT
  "TUFF_TEST_HEAP=1;GLIBC_TUNABLES=glibc.malloc.tcache_count=0;VK_INSTANCE_LAYERS=")

if(NOT has_sanitizers)
  return()
endif()

add_sanitized(tuff-thread-tests ThreadTest.cpp thread)
target_link_libraries(tuff-thread-tests PRIVATE tuff_test_programs)
add_test(NAME Threads.AreCleanUnderThreadSanitizer COMMAND tuff-thread-tests)
set_tests_properties(Threads.AreCleanUnderThreadSanitizer PROPERTIES
  ENVIRONMENT TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/races.supp)
