#include "Renderer.h"

#include "draw.h"
#include "present.h"

static void check(VkResult result) {
  if (result < VK_SUCCESS)
    throw std::runtime_error("Vulkan error " + std::to_string(result));
}

Renderer::Renderer() {
  VkApplicationInfo app{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                        .apiVersion = kVersion};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &app};
  check(vkCreateInstance(&info, nullptr, &instance));
  VkPhysicalDevice all[16];
  uint32_t count = std::size(all);
  check(vkEnumeratePhysicalDevices(instance, &count, all));
  for (VkPhysicalDevice each : std::span(all, count)) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(each, &properties);
    if (!physical || properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
      physical = each;
  }
}

Renderer::~Renderer() {
  for (; !cleanUps.empty(); cleanUps.pop_back())
    cleanUps.back()();
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
}

template <typename Info, typename Handle, typename Destroy>
Handle Renderer::make(VkResult(VKAPI_PTR *create)(VkDevice, const Info *,
                                                  const VkAllocationCallbacks *,
                                                  Handle *),
                      Destroy destroy, const Info &info) {
  Handle handle{};
  check(create(device, &info, nullptr, &handle));
  cleanUps.emplace_back([=, this] { destroy(device, handle, nullptr); });
  return handle;
}

tuff_vulkan_buffer Renderer::makeBuffer(VkDeviceSize size, void **mapped) {
  VkBuffer buffer = make(vkCreateBuffer, vkDestroyBuffer,
                         {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                          .size = size,
                          .usage = TUFF_VULKAN_BUFFER_USAGE});
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  VkPhysicalDeviceMemoryProperties kinds;
  vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
  VkMemoryPropertyFlags wanted = mapped
                                     ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                           VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                                     : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  // Vulkan promises that there is such a kind.
  uint32_t kind = 0;
  while (!(needs.memoryTypeBits >> kind & 1) ||
         (~kinds.memoryTypes[kind].propertyFlags & wanted))
    ++kind;
  VkDeviceMemory memory = make(vkAllocateMemory, vkFreeMemory,
                               {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                .allocationSize = needs.size,
                                .memoryTypeIndex = kind});
  check(vkBindBufferMemory(device, buffer, memory, 0));
  if (mapped)
    check(vkMapMemory(device, memory, 0, size, 0, mapped));
  return {buffer, TUFF_VULKAN_BUFFER_USAGE, 0, size};
}

void Renderer::makeDescriptors(std::span<const tuff_vulkan_buffer> buffers) {
  constexpr VkDescriptorType kType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  std::vector<VkDescriptorBufferInfo> ranges;
  uint32_t count = 0;
  for (const tuff_vulkan_buffer &buffer : buffers) {
    bindings.push_back({count++, kType, 1, VK_SHADER_STAGE_COMPUTE_BIT});
    ranges.push_back({buffer.handle, 0, buffer.size});
  }
  VkDescriptorSetLayout setLayout =
      make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
           {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
            .bindingCount = count,
            .pBindings = bindings.data()});
  layout = make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                 .setLayoutCount = 1,
                 .pSetLayouts = &setLayout});
  VkDescriptorPoolSize size{kType, count};
  VkDescriptorSetAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool =
          make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
               {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                .maxSets = 1,
                .poolSizeCount = 1,
                .pPoolSizes = &size}),
      .descriptorSetCount = 1,
      .pSetLayouts = &setLayout};
  check(vkAllocateDescriptorSets(device, &info, &set));
  VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                             .dstSet = set,
                             .descriptorCount = count,
                             .descriptorType = kType,
                             .pBufferInfo = ranges.data()};
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
}

VkPipeline Renderer::makePipeline(std::span<const uint32_t> code) {
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module =
                    make(vkCreateShaderModule, vkDestroyShaderModule,
                         {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                          .codeSize = code.size_bytes(),
                          .pCode = code.data()}),
                .pName = "main"},
      .layout = layout};
  VkPipeline pipeline{};
  check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr,
                                 &pipeline));
  cleanUps.emplace_back(
      [=, this] { vkDestroyPipeline(device, pipeline, nullptr); });
  return pipeline;
}

void Renderer::start(const VkDeviceCreateInfo &info) {
  check(vkCreateDevice(physical, &info, nullptr, &device));
  uint32_t family = info.pQueueCreateInfos->queueFamilyIndex;
  vkGetDeviceQueue(device, family, 0, &queue);
  const tuff_vulkan_buffer buffers[] = {
      lowImage = makeBuffer(sizeof(float[3][128][128])),
      highImage = makeBuffer(sizeof(float[3][512][512])),
      makeBuffer(sizeof(uint32_t[512][512]), &screen)};
  makeDescriptors(buffers);
  drawing = makePipeline(draw_code);
  presenting = makePipeline(present_code);
  VkCommandBufferAllocateInfo one{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool =
          make(vkCreateCommandPool, vkDestroyCommandPool,
               {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                .queueFamilyIndex = family}),
      .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(device, &one, &commands));
}

VkCommandBuffer Renderer::beginFrame() {
  VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands, &info));
  return commands;
}

void Renderer::dispatch(VkPipeline pipeline, uint32_t side) {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0,
                          1, &set, 0, nullptr);
  vkCmdDispatch(commands, side / 8, side / 8, 1);
}

std::span<const uint32_t> Renderer::finishFrame() {
  VkMemoryBarrier toHost{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                         .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                         .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                       VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &toHost, 0, nullptr, 0,
                       nullptr);
  check(vkEndCommandBuffer(commands));
  VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                    .commandBufferCount = 1,
                    .pCommandBuffers = &commands};
  check(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
  check(vkQueueWaitIdle(queue));
  return {static_cast<const uint32_t *>(screen), 512 * 512};
}
