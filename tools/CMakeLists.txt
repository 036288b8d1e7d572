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

add_executable(tuff-compile tuff-compile/Embed.cpp tuff-compile/Main.cpp)
target_link_libraries(tuff-compile PRIVATE TuffToolCommon)
# A long compilation spends a quarter of its time in glibc's allocator. The
# libraries leave that choice to their host, and a sanitizer brings its own.
find_package(mimalloc QUIET CONFIG)
if(mimalloc_FOUND AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_libraries(tuff-compile PRIVATE mimalloc)
endif()

add_executable(tuff-tune tuff-tune/Main.cpp)
target_link_libraries(tuff-tune PRIVATE TuffToolCommon)

find_path(TUFF_MINIZIP_INCLUDE_DIR minizip/unzip.h REQUIRED)
find_library(TUFF_MINIZIP NAMES libminizip.a minizip REQUIRED)
add_library(tuff_minizip INTERFACE)
target_include_directories(tuff_minizip SYSTEM INTERFACE ${TUFF_MINIZIP_INCLUDE_DIR})
target_link_libraries(tuff_minizip INTERFACE ${TUFF_MINIZIP} z)

add_executable(tuff-run
  tuff-run/DeviceFunction.cpp tuff-run/Inputs.cpp tuff-run/Main.cpp
  tuff-run/Npy.cpp tuff-run/Reference.cpp tuff-run/Summary.cpp
  tuff-run/Tensor.cpp tuff-run/TensorFile.cpp tuff-run/Timing.cpp
  tuff-run/Trace.cpp tuff-run/Zip.cpp)
target_link_libraries(tuff-run PRIVATE TuffToolCommon tuff_minizip)

# Installed, they find our libraries and the other dependencies in the same way.
set(commands tuff-compile tuff-opt tuff-run tuff-tune)
add_executable(Tuff::tuff-compile ALIAS tuff-compile)
include(GNUInstallDirs)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR
           BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE libraries)
set_target_properties(${commands} PROPERTIES
  INSTALL_RPATH "$ORIGIN/${libraries};${dependency_folder}")
set_target_properties(tuff_compiler PROPERTIES
  EXPORT_NAME compiler INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${commands} tuff_compiler EXPORT TuffCompiler
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/tuff-c TYPE INCLUDE)
install(EXPORT TuffCompiler NAMESPACE Tuff::
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Tuff)
