# The C++ tests, which `ctest --test-dir build/test` runs. The lit tests need
# nothing from CMake: see lit.cfg.py.

enable_testing()
find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

# ctest includes this script, and its tests inherit the environment.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS validation.env)
file(STRINGS validation.env settings REGEX "^VK_")
list(TRANSFORM settings REPLACE "^([A-Z_]+)=(.*)$" "set(ENV{\\1} \\2)\n")
set(script ${CMAKE_CURRENT_BINARY_DIR}/Validation.cmake)
file(WRITE ${script} ${settings})
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})

add_subdirectory(Unit)
add_subdirectory(Runtime)
add_subdirectory(Embedding)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_subdirectory(Package)
endif()
