# Lays out the wheel: the package, with the commands in its bin/, and in its lib/
# every library that is not part of any Linux system.

set(commands tuff-compile tuff-opt tuff-run tuff-tune)
# The Vulkan loader is the system's. Where scripts/setup has brought one instead,
# that needs the C++ library beside it.
cmake_path(GET TUFF_VULKAN_LOADER PARENT_PATH loader_folder)
set_target_properties(tuff_compiler tuff_runtime PROPERTIES
  INSTALL_RPATH "$ORIGIN;${loader_folder}" INSTALL_RPATH_USE_LINK_PATH OFF)
set_target_properties(${commands} PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib;${loader_folder}")
set_target_properties(tuff_python PROPERTIES
  INSTALL_RPATH "$ORIGIN/lib;${loader_folder}")

install(DIRECTORY ${PROJECT_BINARY_DIR}/python/tuff DESTINATION . COMPONENT wheel
        PATTERN __pycache__ EXCLUDE PATTERN *.so EXCLUDE)
install(TARGETS tuff_python LIBRARY DESTINATION tuff COMPONENT wheel)
install(TARGETS ${commands} tuff_compiler tuff_runtime
        RUNTIME_DEPENDENCY_SET wheel_libraries
        RUNTIME DESTINATION tuff/bin COMPONENT wheel
        LIBRARY DESTINATION tuff/lib COMPONENT wheel)
install(RUNTIME_DEPENDENCY_SET wheel_libraries
        PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|dl|gcc_s|m|pthread|rt|stdc[+][+])[.]so)"
        LIBRARY DESTINATION tuff/lib COMPONENT wheel)
