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

set(sources
  src/Allocator.cpp
  src/Api.cpp
  src/ApiVulkan.cpp
  src/Arena.cpp
  src/Buffer.cpp
  src/Call.cpp
  src/Commands.cpp
  src/Device.cpp
  src/DeviceList.cpp
  src/Dispatch.cpp
  src/Execution.cpp
  src/Features.cpp
  src/MemoryAllocator.cpp
  src/Module.cpp
  src/PhysicalDevice.cpp
  src/Pipeline.cpp
  src/PipelineCache.cpp
  src/Pipelines.cpp
  src/Platform.cpp
  src/Queue.cpp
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
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set_property(GLOBAL PROPERTY TUFF_RUNTIME_SOURCES ${sources})

# Adds the runtime's objects. The tests add more sets, with sanitizers.
function(tuff_add_runtime_objects target)
  get_property(sources GLOBAL PROPERTY TUFF_RUNTIME_SOURCES)
  add_library(${target} OBJECT ${sources})
  target_include_directories(${target} SYSTEM PRIVATE
    ${TUFF_VULKAN_INCLUDE_DIR} ${TUFF_VMA_INCLUDE_DIR})
  target_compile_definitions(${target} PRIVATE VK_NO_PROTOTYPES)
  target_link_libraries(${target} PRIVATE tuff_format)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    UNITY_BUILD_BATCH_SIZE 0)
  # These two include headers whose macros would break the others.
  list(FILTER sources INCLUDE REGEX "/(MemoryAllocator|Platform).cpp$")
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

tuff_add_runtime_objects(tuff_runtime_objects)
set(objects $<TARGET_OBJECTS:tuff_runtime_objects>)
if(WIN32)
  # A DLL's objects would make a program that links them export the API too.
  tuff_add_runtime_objects(tuff_runtime_dll_objects)
  target_compile_definitions(tuff_runtime_dll_objects PRIVATE TUFF_BUILDING_DLL)
  add_library(tuff_runtime SHARED $<TARGET_OBJECTS:tuff_runtime_dll_objects>)
else()
  add_library(tuff_runtime SHARED ${objects})
endif()

if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/src/exports.map)
  target_link_options(tuff_runtime PRIVATE LINKER:--version-script=${exports}
                      LINKER:--gc-sections)
  set_target_properties(tuff_runtime PROPERTIES LINK_DEPENDS ${exports})
  target_compile_options(tuff_runtime_objects PRIVATE -ffunction-sections
                         $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)

  # The archive is one object whose other symbols are local, so that an app can
  # have a VulkanMemoryAllocator or FlatBuffers of its own.
  add_custom_command(OUTPUT tuff_runtime.o
    COMMAND ${CMAKE_LINKER} -r --force-group-allocation ${objects} -o tuff_runtime.o
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=tuff_* tuff_runtime.o
    DEPENDS tuff_runtime_objects ${objects} COMMAND_EXPAND_LISTS VERBATIM)
  set(objects ${CMAKE_CURRENT_BINARY_DIR}/tuff_runtime.o)
endif()
add_library(tuff_runtime_static STATIC ${objects})
set_target_properties(tuff_runtime_static PROPERTIES LINKER_LANGUAGE CXX)
if(NOT MSVC)
  set_target_properties(tuff_runtime_static PROPERTIES OUTPUT_NAME tuff_runtime)
endif()

# A C program that links the archive needs these named.
set(system_libraries ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER system_libraries INCLUDE REGEX "^(stdc[+][+]|c[+][+]|m)$")
list(REMOVE_DUPLICATES system_libraries)
list(APPEND system_libraries ${CMAKE_DL_LIBS})
target_link_libraries(tuff_runtime_static PRIVATE ${system_libraries}
                      Threads::Threads)
target_link_libraries(tuff_runtime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

foreach(name runtime runtime_static)
  add_library(Tuff::${name} ALIAS tuff_${name})
  set_target_properties(tuff_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(tuff_${name} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
endforeach()

# The loader is opened at run time. In the build tree, look for it beside the
# library, and then where the other dependencies came from.
set_target_properties(tuff_runtime PROPERTIES BUILD_RPATH $ORIGIN)
find_library(TUFF_VULKAN_LOADER NAMES libvulkan.so.1)
if(TUFF_VULKAN_LOADER)
  cmake_path(GET TUFF_VULKAN_LOADER PARENT_PATH loader_folder)
  set_property(TARGET tuff_runtime APPEND PROPERTY BUILD_RPATH ${loader_folder})
endif()

include(cmake/TuffAddModule.cmake)
include(cmake/Install.cmake)
