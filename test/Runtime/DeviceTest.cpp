//===- DeviceTest.cpp - Opening devices, and moving data ------------------===//

#include "Fixture.h"

#include <numeric>

using namespace tuff::runtime;
using namespace tuff::test;

namespace {

/// Sets an environment variable for one scope.
class ScopedVariable {
public:
  ScopedVariable(const char *name, const char *value) : name(name) {
    if (const char *old = std::getenv(name))
      saved = old;
    setenv(name, value, 1);
  }
  ~ScopedVariable() {
    saved ? setenv(name, saved->c_str(), 1) : unsetenv(name);
  }

private:
  const char *name;
  std::optional<std::string> saved;
};

TEST(Devices, MissingLoaderIsNamed) {
  ScopedVariable loader("TUFF_VULKAN_LOADER", "./no-such-loader.so");
  EXPECT_FAILS(Device(), TUFF_ERROR_NO_LOADER, "no-such-loader.so");
}

TEST(Devices, MissingDriverIsNamed) {
  ScopedVariable drivers("VK_DRIVER_FILES", "./no-such-driver.json");
  EXPECT_FAILS(Device(), TUFF_ERROR_NO_DRIVER, "no Vulkan driver");
  EXPECT_FAILS(DeviceList(), TUFF_ERROR_NO_DRIVER, "no Vulkan driver");
}

TEST(Devices, AreSelectedByIndexOrName) {
  DeviceList list;
  ASSERT_GT(list.size(), 0U);
  EXPECT_EQ(tuff_device_list_info(list.get(), list.size()), nullptr);
  EXPECT_STREQ(Device("0").info().description, list[0].description);

  std::string part = std::string(list[0].name).substr(1);
  for (char &letter : part)
    letter = static_cast<char>(std::toupper(letter));
  EXPECT_STREQ(Device(part).info().name, list[0].name);

  EXPECT_FAILS(Device("abacus"), TUFF_ERROR_NO_DEVICE, list[0].name);
  EXPECT_FAILS(Device{std::to_string(list.size())}, TUFF_ERROR_NO_DEVICE,
               "0: ");
}

TEST(Devices, CanBeListedAgainAndAgain) {
  for (int round = 0; round < 64; ++round)
    ASSERT_GT(tuff::runtime::DeviceList().size(), 0U);
}

TEST(Devices, AutoTakesACpuLast) {
  DeviceList list;
  bool hasGpu = false;
  for (size_t index = 0; index < list.size(); ++index)
    hasGpu |=
        list[index].type != TUFF_DEVICE_CPU && !list[index].unusable_reason;
  EXPECT_EQ(Device().isCpu(), !hasGpu);
}

TEST(Api, NullIsRefused) {
  tuff_buffer *buffer = nullptr;
  EXPECT_FAILS(check(tuff_buffer_create(nullptr, 4, &buffer)),
               TUFF_ERROR_INVALID_ARGUMENT, "'device' is NULL");
  EXPECT_FAILS(check(tuff_device_open(nullptr, nullptr)),
               TUFF_ERROR_INVALID_ARGUMENT, "is NULL");
  EXPECT_FAILS(check(tuff_call_run(nullptr)), TUFF_ERROR_INVALID_ARGUMENT,
               "'call' is NULL");
  EXPECT_EQ(tuff_module_function_info(nullptr, 0), nullptr);
  EXPECT_EQ(tuff_status_code(nullptr), TUFF_OK);
}

TEST(Api, TensorSizesAreChecked) {
  EXPECT_EQ(tensorSize({TUFF_ELEMENT_F16, 2, {3, 5}}), 30U);
  EXPECT_EQ(tensorSize({TUFF_ELEMENT_F64, 0}), 8U);
  EXPECT_EQ(tensorSize({TUFF_ELEMENT_F32, 2, {INT64_MAX, 0}}), 0U);
  EXPECT_FAILS(tensorSize(intsType(INT64_MAX)), TUFF_ERROR_INVALID_ARGUMENT,
               "overflows");
  EXPECT_FAILS(tensorSize(intsType(-1)), TUFF_ERROR_INVALID_ARGUMENT,
               "tensor<?xi32>");
  EXPECT_FAILS(tensorSize({TUFF_ELEMENT_F32, 9}), TUFF_ERROR_INVALID_ARGUMENT,
               "rank");
}

using Buffers = OnDevice;

TEST_F(Buffers, HoldMoreThanOnePieceOfStaging) {
  Ints values(5'000'003);
  std::iota(values.begin(), values.end(), 0);
  EXPECT_TRUE(download(upload(values)) == values);
}

TEST_F(Buffers, CopyOddRanges) {
  Buffer buffer(device, 7);
  buffer.upload("abcdefg", 7);
  buffer.upload("XYZ", 3, 1);
  std::string text(5, ' ');
  buffer.download(text.data(), 5, 2);
  EXPECT_EQ(text, "YZefg");
  EXPECT_FAILS(buffer.upload("ab", 2, 6), TUFF_ERROR_INVALID_ARGUMENT,
               "2 bytes at offset 6 do not fit in a buffer of 7 bytes");
  EXPECT_FAILS(buffer.download(text.data(), 2, UINT64_MAX),
               TUFF_ERROR_INVALID_ARGUMENT, "do not fit");
}

TEST_F(Buffers, MayBeEmpty) { EXPECT_EQ(download(upload({})), Ints()); }

TEST_F(Buffers, HaveALimit) {
  EXPECT_FAILS(Buffer(device, UINT64_MAX), TUFF_ERROR_UNSUPPORTED,
               "maxMemoryAllocationSize");
}

using RobustAccess = OnDevice;

TEST_F(RobustAccess, CanBeTurnedOn) {
  ScopedVariable robust("TUFF_ROBUST_ACCESS", "1");
  device = Device(device.info().name);
  EXPECT_EQ(run(load(makeIncrement()), {1, 2}), Ints({2, 3}));
}

} // namespace
