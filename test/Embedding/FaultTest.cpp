//===- FaultTest.cpp - Each Vulkan call fails in turn ---------------------===//

#include "Programs.h"

#include "Shim.h"

#include <set>

using namespace tuff::test;
using namespace tuff::runtime;
using testing::HasSubstr;

namespace {

/// Uses every part of the runtime once.
void useEverything(const std::string &cache) {
  Device device = openDevice();
  device.setCacheDir(cache);
  Module module = loadPrograms(device);
  Buffer input = uploadTo(device, {2, -1, 0, -2}), output(device, 16);
  bindCall(module, "branch", input, output).run();
  Buffer found(device, 16);
  Call call =
      bindCall(module, "look_up", uploadTo(device, {2, 1, 0, 1}), found);
  call.submit();
  call.poll();
  call.wait();
  EXPECT_EQ(download(output), Ints({-2, 1, 0, 2}));
  EXPECT_EQ(download(found), Ints({30, 20, 10, 20}));
  Profile({&call, 1});
}

struct Fault {
  const char *name;
  VkResult result;
  tuff_code code;
  const char *cause;
  /// Whether all later calls fail too.
  bool lasts;
};

class Faults : public testing::TestWithParam<Fault> {};

TEST_P(Faults, AreNamedAndLeakNothing) {
  const Fault &fault = GetParam();
  ShimInUse inUse;
  Shim &shim = getShim();
  // The first instance lasts as long as the process.
  DeviceList devices;
  int objects = shim.liveObjects;
  std::set<std::string> victims;
  for (int number = 0; !HasFailure(); ++number) {
    Folder cache;
    shim.calls = 0;
    shim.first = number;
    shim.last = fault.lasts ? INT_MAX : number;
    shim.fault = fault.result;
    shim.victim = nullptr;
    std::optional<Error> error;
    try {
      useEverything(cache.path);
    } catch (const Error &caught) {
      error = caught;
    }
    shim.first = shim.last = -1;
    const char *victim = shim.victim;
    SCOPED_TRACE(victim ? victim : "no fault");
    EXPECT_EQ(shim.liveObjects, objects);
    if (error) {
      EXPECT_EQ(error->code(), fault.code);
      EXPECT_THAT(error->what(), HasSubstr(fault.cause));
    } else if (victim) {
      // The allocator tries again, with a smaller block.
      EXPECT_FALSE(fault.lasts);
      EXPECT_THAT(victim, testing::AnyOf(HasSubstr("AllocateMemory"),
                                         HasSubstr("MapMemory")));
    }
    // The last round is a new device that works.
    if (!victim) {
      EXPECT_FALSE(error);
      break;
    }
    victims.insert(victim);
  }
  EXPECT_GE(victims.size(), 27U);
}

INSTANTIATE_TEST_SUITE_P(
    , Faults,
    testing::Values(Fault{"HostMemory", VK_ERROR_OUT_OF_HOST_MEMORY,
                          TUFF_ERROR_OUT_OF_MEMORY, "out of host memory", true},
                    Fault{"DeviceMemory", VK_ERROR_OUT_OF_DEVICE_MEMORY,
                          TUFF_ERROR_OUT_OF_MEMORY, "out of device memory",
                          false},
                    Fault{"Loss", VK_ERROR_DEVICE_LOST, TUFF_ERROR_DEVICE_LOST,
                          "the device was lost", true}),
    [](const auto &info) { return info.param.name; });

TEST(Failures, OfMemoryLeaveACallUsable) {
  ShimInUse inUse;
  Shim &shim = getShim();
  Device device = openDevice();
  Buffer input = uploadTo(device, {1, 2, 3}), output(device, 12);
  shim.fault = VK_ERROR_OUT_OF_HOST_MEMORY;
  for (int number = 0; number == 0 || shim.victim; ++number) {
    Call call = bindCall(loadPrograms(device), "sums", input, output);
    output.upload(Ints(3).data(), 12);
    shim.victim = nullptr;
    shim.first = shim.last = shim.calls + number;
    tuff_status_release(tuff_call_run(call.get()));
    shim.first = shim.last = -1;
    call.run();
    ASSERT_EQ(download(output), Ints({6, 3, 1}));
  }
}

TEST(Failures, OfTheDeviceAreRemembered) {
  ShimInUse inUse;
  Shim &shim = getShim();
  Device device = openDevice();
  Buffer buffer = uploadTo(device, {1});
  Call call = bindCall(loadPrograms(device), "sum", buffer, Buffer(device, 4));
  call.submit();
  shim.fault = VK_ERROR_DEVICE_LOST;
  shim.first = shim.last = shim.calls.load();
  EXPECT_FAILS(call.wait(), TUFF_ERROR_DEVICE_LOST, "lost");
  EXPECT_FAILS(call.run(), TUFF_ERROR_DEVICE_LOST, "lost");
  EXPECT_FAILS(download(buffer), TUFF_ERROR_DEVICE_LOST, "lost");
}

} // namespace
