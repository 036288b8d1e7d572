cmake_minimum_required(VERSION 3.25)
project(Gelu LANGUAGES C)

find_package(Tuff REQUIRED)
add_executable(gelu main.c)
target_link_libraries(gelu PRIVATE Tuff::runtime_static)
tuff_add_module(gelu gelu gelu.mlir)
