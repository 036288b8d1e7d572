// CMake builds the precompiled header as part of this otherwise empty file.
