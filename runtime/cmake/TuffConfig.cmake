# find_package(Tuff) gives Tuff::runtime, Tuff::runtime_static and
# tuff_add_module(). Unless only the runtime is installed, it also gives
# Tuff::compiler and Tuff::tuff-compile: the component `compiler`.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/TuffRuntime.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TuffCompiler.cmake OPTIONAL)
include(${CMAKE_CURRENT_LIST_DIR}/TuffAddModule.cmake)

foreach(tuff_component ${Tuff_FIND_COMPONENTS})
  if(TARGET Tuff::${tuff_component})
    set(Tuff_${tuff_component}_FOUND TRUE)
  elseif(Tuff_FIND_REQUIRED_${tuff_component})
    set(Tuff_FOUND FALSE)
    set(Tuff_NOT_FOUND_MESSAGE "This Tuff has no component '${tuff_component}'")
  endif()
endforeach()
unset(tuff_component)
