//===- MemoryAllocator.cpp - Compiles VulkanMemoryAllocator ---------------===//

// The library also asserts on failures that it then returns, and the runtime
// must not abort on those.
#define VMA_ASSERT(condition) ((void)0)
#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 1
#define VMA_STATS_STRING_ENABLED 0
#define VMA_IMPLEMENTATION
#include <vk_mem_alloc.h>
