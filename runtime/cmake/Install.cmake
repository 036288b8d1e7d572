# Installs the runtime, with its CMake package and its pkg-config file.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Tuff)

install(TARGETS tuff_runtime tuff_runtime_static EXPORT TuffRuntime
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tuff TYPE INCLUDE FILES_MATCHING PATTERN "runtime*")
install(EXPORT TuffRuntime NAMESPACE Tuff:: DESTINATION ${package})
install(FILES ../LICENSE ../NOTICE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tuff)

# A program keeps working with every later release.
write_basic_package_version_file(TuffConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/TuffConfig.cmake cmake/TuffAddModule.cmake
        ${CMAKE_CURRENT_BINARY_DIR}/TuffConfigVersion.cmake DESTINATION ${package})

# The paths are relative to the file, so that the installation can be moved.
set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${folder}
           OUTPUT_VARIABLE includes)
list(TRANSFORM system_libraries PREPEND -l OUTPUT_VARIABLE flags)
list(JOIN flags " " flags)
configure_file(cmake/tuff.pc.in tuff.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tuff.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
