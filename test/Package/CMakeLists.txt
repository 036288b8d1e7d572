# Builds the examples in the tree too, so that the linters see them. In their
# find_package(Tuff), this build stands for an installation.

file(CONFIGURE OUTPUT ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/TuffConfig.cmake CONTENT "")
unset(CMAKE_RUNTIME_OUTPUT_DIRECTORY)
add_link_options(LINKER:--allow-shlib-undefined)
foreach(example c jit upscale)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/${example} ${example})
endforeach()
