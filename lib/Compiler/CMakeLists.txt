# What the commands share. It needs only LLVM's Support library.
tuff_add_part(TuffTool Tool.cpp USES TuffFiles)
set_source_files_properties(Tool.cpp PROPERTIES
  COMPILE_DEFINITIONS TUFF_VERSION="${PROJECT_VERSION}")

# The one place where MLIR is linked.
add_library(tuff_compiler SHARED
  BuildId.cpp CApi.cpp Ceilings.cpp DumpPasses.cpp InferTypes.cpp Inference.cpp
  OptMain.cpp Pipelines.cpp Program.cpp Source.cpp SourceLimits.cpp Trial.cpp
  Tuner.cpp)
add_library(Tuff::compiler ALIAS tuff_compiler)
target_include_directories(tuff_compiler INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(tuff_compiler PRIVATE
  TuffAutodiff TuffCodegen TuffDialect TuffKernel TuffPlan TuffReference
  TuffTarget TuffTool TuffTransforms tuff_runtime)
target_precompile_headers(tuff_compiler REUSE_FROM tuff_pch)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(tuff_compiler PRIVATE LINKER:--version-script=${exports}
                    LINKER:--as-needed LINKER:--build-id=fast)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  # A sanitizer's symbols come from the executable.
  target_link_options(tuff_compiler PRIVATE LINKER:--no-undefined)
endif()
# Without DEFINE_SYMBOL, the flags match those of the precompiled header.
set_target_properties(tuff_compiler PROPERTIES
  DEFINE_SYMBOL "" LINK_DEPENDS ${exports} BUILD_RPATH $ORIGIN)
