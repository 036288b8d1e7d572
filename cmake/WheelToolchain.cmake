# Lets pip find what scripts/setup has installed.

find_program(TUFF_CLANG clang-22)
find_program(TUFF_CLANGXX clang++-22)
if(TUFF_CLANG AND TUFF_CLANGXX AND NOT DEFINED CMAKE_CXX_COMPILER)
  set(CMAKE_C_COMPILER ${TUFF_CLANG})
  set(CMAKE_CXX_COMPILER ${TUFF_CLANGXX})
  find_program(TUFF_CCACHE ccache)
  if(TUFF_CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_SOURCE_DIR}/scripts/cached-compile)
  endif()
endif()

set(cache "$ENV{XDG_CACHE_HOME}")
if(NOT cache)
  set(cache "$ENV{HOME}/.cache")
endif()
list(APPEND CMAKE_PREFIX_PATH ${cache}/tuff/env)
