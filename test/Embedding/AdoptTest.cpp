//===- AdoptTest.cpp - Running on an app's own Vulkan objects -------------===//

#include "Programs.h"

#include "App.h"

#include <thread>

using namespace tuff::test;
using namespace tuff::runtime;
using testing::HasSubstr;

namespace {

constexpr VkBufferUsageFlags kUsage = TUFF_VULKAN_BUFFER_USAGE;
constexpr tuff_code kInvalid = TUFF_ERROR_INVALID_ARGUMENT;

Ints copy(std::span<const int32_t> values) {
  return {values.begin(), values.end()};
}

TEST_F(App, HasAllTheFeaturesOfADeviceThatTuffOpens) {
  Device adopted = adoptWithAll(), opened = openDevice();
  EXPECT_STREQ(adopted.info().description, opened.info().description);
}

TEST_F(App, HasOnlyTheFeaturesThatItEnabled) {
  VkPhysicalDeviceTimelineSemaphoreFeatures timeline{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
      .timelineSemaphore = VK_TRUE};
  create(&timeline);
  Device device = adopt(vulkan);
  for (const char *feature :
       {"\"float16", "storage8", "device_addresses", "matrix_"})
    EXPECT_THAT(device.info().description, testing::Not(HasSubstr(feature)));
  Buffer output(device, 4);
  bindCall(loadPrograms(device), "sum", uploadTo(device, {3, 4}), output).run();
  EXPECT_EQ(download(output), Ints({7}));
}

TEST_F(App, IsToldWhatItsDeviceLacks) {
  create(nullptr);
  EXPECT_FAILS(adopt(vulkan), TUFF_ERROR_UNSUPPORTED, "'timelineSemaphore'");
  VkDeviceCreateInfo claimed{.pNext = &needs->features()};
  vulkan.create_info = &claimed;
  vulkan.queue_family = 99;
  EXPECT_FAILS(adopt(vulkan), TUFF_ERROR_UNSUPPORTED,
               "queue family has no compute");
  vulkan.physical.api_version = VK_API_VERSION_1_1;
  EXPECT_FAILS(adopt(vulkan), TUFF_ERROR_UNSUPPORTED, "needs 1.2");
  vulkan.lock_queue = [](void *) {};
  EXPECT_FAILS(adopt(vulkan), kInvalid, "both of lock_queue");
  vulkan.queue = nullptr;
  EXPECT_FAILS(adopt(vulkan), kInvalid, "queue' is NULL");
}

TEST_F(App, LocksItsQueueForEachSubmission) {
  std::string calls;
  vulkan.user_data = &calls;
  vulkan.lock_queue = [](void *log) {
    *static_cast<std::string *>(log) += '(';
  };
  vulkan.unlock_queue = [](void *log) {
    *static_cast<std::string *>(log) += ')';
  };
  Device device = adoptWithAll();
  download(uploadTo(device, {1}));
  EXPECT_EQ(calls, "()()");
}

TEST_F(App, LendsRangesOfOneBuffer) {
  Device device = adoptWithAll();
  VkBuffer handle = createBuffer();
  Buffer input = wrap(device, {handle, kUsage, 256, 16}),
         output = wrap(device, {handle, kUsage, 512, 16});
  input.upload(Ints{1, 2, 3, 4}.data(), 16);
  EXPECT_EQ(copy(memory.subspan(63, 6)), Ints({-1, 1, 2, 3, 4, -1}));
  bindCall(loadPrograms(device), "sums", input, output).run();
  EXPECT_EQ(copy(memory.subspan(127, 6)), Ints({-1, 10, 6, 3, 1, -1}));
  EXPECT_EQ(download(output), Ints({10, 6, 3, 1}));
  EXPECT_EQ(getVulkan(output).offset, 512U);
}

TEST_F(App, IsRefusedRangesThatCannotWork) {
  Device device = adoptWithAll();
  VkBuffer handle = createBuffer();
  EXPECT_FAILS(wrap(device, {nullptr, kUsage, 0, 16}), kInvalid, "null");
  EXPECT_FAILS(
      wrap(device, {handle, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, 0, 16}),
      kInvalid, "TRANSFER_SRC");
  EXPECT_FAILS(wrap(device, {handle, kUsage, 4, 16}), kInvalid, "offset, 4,");
  EXPECT_FAILS(wrap(device, {handle, kUsage, 0, 12}), kInvalid, "size, 12,");
  EXPECT_FAILS(wrap(device, {handle, kUsage, 256, 1 << 20}), kInvalid,
               "pass its end");

  Module module = loadPrograms(device);
  auto run = [&](VkDeviceSize from, VkDeviceSize to) {
    bindCall(module, "sums", wrap(device, {handle, kUsage, from, 512}),
             wrap(device, {handle, kUsage, to, 512}))
        .run();
  };
  EXPECT_FAILS(run(0, 0), kInvalid, "same buffer as input 0");
  EXPECT_FAILS(run(0, 256), kInvalid, "overlaps input 0");
  EXPECT_FAILS(run(256, 0), kInvalid, "overlaps input 0");
  run(0, 512);
}

TEST_F(App, OrdersCallsWithItsSemaphores) {
  Device device = adoptWithAll();
  VkBuffer handle = createBuffer();
  VkSemaphore ready = createSemaphore(), done = createSemaphore();
  Module module = loadPrograms(device);
  uint64_t frame = 0;
  for (const char *function : {"sums", "branch"}) {
    Call call =
        bindCall(module, function, wrap(device, {handle, kUsage, 0, 16}),
                 wrap(device, {handle, kUsage, 256, 16}));
    call.prepare();
    const tuff_vulkan_point waits[] = {{ready, ++frame}},
                            signals[] = {{done, frame}};
    auto produce = [&] {
      std::ranges::fill(memory.first(4), -static_cast<int32_t>(frame));
      VkSemaphoreSignalInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
                                 nullptr, ready, frame};
      EXPECT_EQ(vkSignalSemaphore(vulkan.handle, &info), VK_SUCCESS);
    };
    if (frame == 1) {
      submitBetween(call, waits, signals);
      EXPECT_FALSE(call.poll());
      produce();
    } else {
      std::jthread producer(produce);
      submitBetween(call, waits, signals);
    }
    VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                             .semaphoreCount = 1,
                             .pSemaphores = &done,
                             .pValues = &frame};
    ASSERT_EQ(vkWaitSemaphores(vulkan.handle, &info, UINT64_MAX), VK_SUCCESS);
    EXPECT_EQ(copy(memory.subspan(64, 4)),
              frame == 1 ? Ints({-4, -3, -2, -1}) : Ints(4, 2));
    call.wait();
  }
}

TEST_F(App, RecordsACallAmongItsOwnCommands) {
  Device device = adoptWithAll();
  VkBuffer handle = createBuffer();
  Buffer output(device, 16), status = wrap(device, {handle, kUsage, 256, 16});
  Call call = bindCall(loadPrograms(device), "look_up",
                       wrap(device, {handle, kUsage, 0, 16}), output);
  ASSERT_EQ(statusSize(call), 4U);
  auto run = [&](uint32_t index) {
    runCommands([&](VkCommandBuffer commands) {
      vkCmdFillBuffer(commands, handle, 0, 16, index);
      record(call, commands, &status);
      VkBufferCopy region{0, 512, 16};
      vkCmdCopyBuffer(commands, getVulkan(output).handle, handle, 1, &region);
    });
    checkStatus(call, &memory[64], 4);
  };
  EXPECT_FAILS(run(3), TUFF_ERROR_INDEX, "programs.mlir:");
  run(2);
  EXPECT_EQ(download(wrap(device, {handle, kUsage, 512, 16})), Ints(4, 30));
  EXPECT_FAILS(checkStatus(call, memory.data(), 3), kInvalid, "has 4 bytes");
}

TEST_F(App, IsRefusedRecordingsThatCannotWork) {
  Device device = adoptWithAll();
  Module module = loadPrograms(device);
  Buffer input(device, 16), output(device, 16);
  runCommands([&](VkCommandBuffer commands) {
    EXPECT_FAILS(record(bindCall(module, "branch", input, output), commands),
                 TUFF_ERROR_UNSUPPORTED, "control flow depends on data");
    EXPECT_FAILS(record(bindCall(module, "look_up", input, output), commands),
                 kInvalid, "status buffer of 4 bytes");
  });
}

} // namespace
