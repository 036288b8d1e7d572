# A C program of the first release, built against today's headers and libraries.

add_executable(tuff-compat-program Inputs/program.c)
get_target_property(rpath tuff_runtime BUILD_RPATH)
set_target_properties(tuff-compat-program PROPERTIES
                      LINKER_LANGUAGE CXX BUILD_RPATH "${rpath}")
target_link_options(tuff-compat-program PRIVATE LINKER:--allow-shlib-undefined)
target_link_libraries(tuff-compat-program PRIVATE Tuff::compiler Tuff::runtime)
add_test(NAME Compat.CProgramStillRuns
         COMMAND tuff-compat-program ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/version-2.tuff)
