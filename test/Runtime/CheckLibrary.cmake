# Fails unless SHARED and STATIC export only tuff_*, and SHARED needs only the
# system's C and C++ libraries and is under 1 MB once stripped. NM, READELF and
# STRIP name the tools.

function(run output)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${output} "${text}" PARENT_SCOPE)
endfunction()

run(shared ${NM} --dynamic --defined-only ${SHARED})
run(static ${NM} --extern-only --defined-only ${STATIC})
foreach(symbols "${shared}" "${static}")
  string(REGEX REPLACE "[0-9a-f]+ T tuff_[a-z_]+\n|\n?tuff_runtime.o:\n" ""
         others "${symbols}")
  if(NOT symbols MATCHES "tuff_device_open" OR others)
    message(FATAL_ERROR "expected only tuff_* exports, but got:\n${others}")
  endif()
endforeach()

run(entries ${READELF} -d ${SHARED})
string(REPLACE "[" "<" entries "${entries}")
string(REGEX MATCHALL "Shared library: <[^]]*" needed "${entries}")
list(TRANSFORM needed REPLACE "^Shared library: <" "")
list(FILTER needed EXCLUDE REGEX "^(lib(c|m|dl|pthread|gcc_s|stdc[+][+])[.]so|ld-linux)")
if(needed)
  message(FATAL_ERROR "unexpected dependencies: ${needed}")
endif()

run(ignored ${STRIP} -o ${SHARED}.stripped ${SHARED})
file(SIZE ${SHARED}.stripped size)
file(REMOVE ${SHARED}.stripped)
message(STATUS "the stripped runtime has ${size} bytes")
if(size GREATER_EQUAL 1000000)
  message(FATAL_ERROR "that is not under 1 MB")
endif()
