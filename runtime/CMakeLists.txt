# The runtime and the module format. This folder also builds alone, with no
# LLVM: cmake -S runtime -B build-runtime

cmake_minimum_required(VERSION 3.25)
project(TuffRuntime VERSION 0.1.0 LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(flatbuffers REQUIRED CONFIG GLOBAL)
find_package(Threads REQUIRED)
find_path(TUFF_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED)
find_path(TUFF_VMA_INCLUDE_DIR vk_mem_alloc.h PATH_SUFFIXES vma REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/include)
set(schema ${CMAKE_CURRENT_SOURCE_DIR}/include/tuff/module_format.fbs)
add_custom_command(OUTPUT ${generated}/tuff/module_format_generated.h
  COMMAND flatbuffers::flatc --cpp --cpp-std c++17 --gen-object-api
          -o ${generated}/tuff ${schema}
  DEPENDS ${schema} VERBATIM)

# The module format: headers alone, shared with the compiler.
add_library(tuff_format INTERFACE ${generated}/tuff/module_format_generated.h)
target_include_directories(tuff_format INTERFACE include)
target_include_directories(tuff_format SYSTEM INTERFACE ${generated}
  $<TARGET_PROPERTY:flatbuffers::flatbuffers,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_features(tuff_format INTERFACE cxx_std_20)

add_library(tuff_runtime SHARED
  src/Allocation.cpp
  src/Api.cpp
  src/Arena.cpp
  src/Buffer.cpp
  src/Call.cpp
  src/Commands.cpp
  src/Device.cpp
  src/DeviceList.cpp
  src/Dispatch.cpp
  src/Execution.cpp
  src/MemoryAllocator.cpp
  src/Module.cpp
  src/PhysicalDevice.cpp
  src/Pipeline.cpp
  src/Recording.cpp
  src/Report.cpp
  src/SelectTarget.cpp
  src/Signature.cpp
  src/Staging.cpp
  src/Status.cpp
  src/TensorType.cpp
  src/Timing.cpp
  src/Vulkan.cpp
  src/Walk.cpp)
add_library(Tuff::runtime ALIAS tuff_runtime)
target_include_directories(tuff_runtime PUBLIC include)
target_include_directories(tuff_runtime SYSTEM PRIVATE
  ${TUFF_VULKAN_INCLUDE_DIR} ${TUFF_VMA_INCLUDE_DIR})
target_compile_definitions(tuff_runtime PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(tuff_runtime PRIVATE tuff_format Threads::Threads
                      ${CMAKE_DL_LIBS})

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/src/exports.map)
target_link_options(tuff_runtime PRIVATE LINKER:--version-script=${exports})
set_target_properties(tuff_runtime PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  LINK_DEPENDS ${exports}
  BUILD_RPATH $ORIGIN)

# The loader is opened at run time. In the build tree, look for it beside the
# library, and then where the other dependencies came from.
find_library(TUFF_VULKAN_LOADER NAMES libvulkan.so.1)
if(TUFF_VULKAN_LOADER)
  cmake_path(GET TUFF_VULKAN_LOADER PARENT_PATH loader_folder)
  set_property(TARGET tuff_runtime APPEND PROPERTY BUILD_RPATH ${loader_folder})
endif()
