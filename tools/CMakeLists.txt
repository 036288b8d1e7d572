# The commands. They are thin: the work is done by the two shared libraries.

# A command finds our libraries relative to itself, so that the build can be
# moved. It looks next where the other dependencies came from, since those may
# need a newer C++ library than the system's.
cmake_path(GET TUFF_VULKAN_LOADER PARENT_PATH dependency_folder)
set(CMAKE_BUILD_RPATH $ORIGIN/../lib ${dependency_folder})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_link_options(LINKER:--as-needed)

add_library(TuffToolCommon STATIC Common/DeviceFlag.cpp Common/Program.cpp
            Common/Report.cpp)
target_include_directories(TuffToolCommon PUBLIC .)
target_link_libraries(TuffToolCommon PUBLIC TuffTool Tuff::compiler
                      Tuff::runtime PRIVATE tuff_format)

add_executable(tuff-opt tuff-opt/Main.cpp)
target_link_libraries(tuff-opt PRIVATE Tuff::compiler)

add_executable(tuff-compile tuff-compile/Main.cpp)
target_link_libraries(tuff-compile PRIVATE TuffToolCommon)
# A long compilation spends a quarter of its time in glibc's allocator. The
# libraries leave that choice to their host, and a sanitizer brings its own.
find_package(mimalloc QUIET CONFIG)
if(mimalloc_FOUND AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_libraries(tuff-compile PRIVATE mimalloc)
endif()

add_executable(tuff-tune tuff-tune/Main.cpp)
target_link_libraries(tuff-tune PRIVATE TuffToolCommon)

add_executable(tuff-run
  tuff-run/DeviceFunction.cpp tuff-run/Inputs.cpp tuff-run/Main.cpp
  tuff-run/Npy.cpp tuff-run/Reference.cpp tuff-run/Summary.cpp
  tuff-run/Tensor.cpp tuff-run/Timing.cpp)
target_link_libraries(tuff-run PRIVATE TuffToolCommon)
