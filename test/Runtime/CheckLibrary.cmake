# Fails unless LIBRARY exports only tuff_* and needs neither Vulkan nor LLVM to
# be loaded. NM and READELF name the tools.

execute_process(COMMAND ${NM} -D --defined-only ${LIBRARY}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "[0-9a-f]+ T tuff_[a-z_]+\n" "" others "${symbols}")
if(NOT symbols MATCHES "tuff_device_open" OR others)
  message(FATAL_ERROR "expected only tuff_* exports, but got:\n${symbols}")
endif()

execute_process(COMMAND ${READELF} -d ${LIBRARY}
                OUTPUT_VARIABLE entries COMMAND_ERROR_IS_FATAL ANY)
if(entries MATCHES "NEEDED[^\n]*(vulkan|LLVM|MLIR)[^\n]*")
  message(FATAL_ERROR "unexpected dependency: ${CMAKE_MATCH_0}")
endif()
