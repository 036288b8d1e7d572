# A Vulkan layer that lowers a device's limits; `run` applies it to a command.

add_library(tuff_minimum_layer MODULE Layer.cpp)
target_include_directories(tuff_minimum_layer SYSTEM PRIVATE ${TUFF_VULKAN_INCLUDE_DIR})
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/lib/layers/minimum.json CONTENT [[{
  "file_format_version": "1.1.0",
  "layer": {
    "name": "VK_LAYER_TUFF_minimum",
    "type": "GLOBAL",
    "library_path": "../$<TARGET_FILE_NAME:tuff_minimum_layer>",
    "api_version": "1.4.0",
    "implementation_version": "1",
    "description": "Reports the least that Vulkan allows"
  }
}
]])
