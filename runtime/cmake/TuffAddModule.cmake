# tuff_add_module(<target> <name> <file.mlir> [TARGETS <portable|file.json>...]
#                 [TUNING <file>] [FLAGS <flag of tuff-compile>...])
#
# Compiles a program during the build, and embeds the module in <target>, whose
# sources then include "<name>.h" for <name>_data and <name>_size. TARGETS is
# `portable` by default. A cross build names the host's tuff-compile in
# TUFF_COMPILE.
function(tuff_add_module target name source)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" TUNING "TARGETS;FLAGS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tuff_add_module: unknown: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "tuff_add_module: '${name}' is not a C identifier")
  endif()
  if(TUFF_COMPILE)
    set(compiler "${TUFF_COMPILE}")
  elseif(TARGET Tuff::tuff-compile)
    set(compiler $<TARGET_FILE:Tuff::tuff-compile>)
  else()
    message(FATAL_ERROR "tuff_add_module: only Tuff's runtime is installed; "
                        "set TUFF_COMPILE to the path of tuff-compile")
  endif()

  get_filename_component(source "${source}" ABSOLUTE)
  set(inputs "${source}")
  set(flags ${arg_FLAGS})
  if(NOT arg_TARGETS)
    set(arg_TARGETS portable)
  endif()
  foreach(device IN LISTS arg_TARGETS)
    if(NOT device MATCHES "^(portable|native)$")
      get_filename_component(device "${device}" ABSOLUTE)
      list(APPEND inputs "${device}")
    endif()
    list(APPEND flags "--target=${device}")
  endforeach()
  if(arg_TUNING)
    get_filename_component(tuning "${arg_TUNING}" ABSOLUTE)
    list(APPEND inputs "${tuning}")
    list(APPEND flags "--tuning=${tuning}")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/tuff-modules/${target}")
  file(CONFIGURE OUTPUT "${folder}/${name}.h" @ONLY CONTENT [[
#pragma once
#include <stddef.h>
#ifdef __cplusplus
extern "C" {
#endif
extern const void *const @name@_data;
extern const size_t @name@_size;
#ifdef __cplusplus
}
#endif
]])
  set(output "${folder}/${name}.c")
  if(NOT CMAKE_C_COMPILER_LOADED)
    string(APPEND output pp)
  endif()
  add_custom_command(OUTPUT "${output}"
    COMMAND "${compiler}" "${source}" ${flags} --embed=${name} -o "${output}"
    DEPENDS "${compiler}" ${inputs} VERBATIM)
  target_sources(${target} PRIVATE "${output}")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
endfunction()
