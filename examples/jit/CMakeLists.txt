cmake_minimum_required(VERSION 3.25)
project(Jit LANGUAGES CXX)

find_package(Tuff REQUIRED COMPONENTS compiler)
add_executable(jit main.cpp)
target_compile_features(jit PRIVATE cxx_std_20)
target_link_libraries(jit PRIVATE Tuff::compiler Tuff::runtime)
