cmake_minimum_required(VERSION 3.25)
project(Upscale LANGUAGES CXX)

find_package(Tuff REQUIRED)
find_package(Vulkan 1.3 REQUIRED COMPONENTS glslangValidator)
add_executable(upscale main.cpp Renderer.cpp)
target_compile_features(upscale PRIVATE cxx_std_20)
target_link_libraries(upscale PRIVATE Tuff::runtime Vulkan::Vulkan)
tuff_add_module(upscale upscaler upscaler.mlir)

target_include_directories(upscale PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
foreach(shader draw present)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${shader}.comp)
  add_custom_command(OUTPUT ${shader}.h
    COMMAND Vulkan::glslangValidator --quiet -V --vn ${shader}_code -o ${shader}.h ${source}
    DEPENDS ${source} VERBATIM)
  target_sources(upscale PRIVATE ${shader}.h)
endforeach()
