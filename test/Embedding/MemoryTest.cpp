//===- MemoryTest.cpp - Statistics, and memory that stays level -----------===//

#include "Programs.h"

#include <malloc.h>

using namespace tuff::test;
using namespace tuff::runtime;

namespace {

using Memory = WithPrograms;

/// The bytes that malloc has given out, to the driver too.
int64_t getHeapSize() {
  struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

/// Expects nothing to grow after the first tenth of `count` steps.
template <typename Step>
void expectLevel(const Device &device, int count, Step step) {
  for (int i = 0; i < count / 10; ++i)
    step(i);
  tuff_device_stats before = device.stats();
  int64_t heap = getHeapSize();
  for (int i = count / 10; i < count; ++i)
    step(i);
  tuff_device_stats after = device.stats();
  EXPECT_EQ(after.device_bytes, before.device_bytes);
  EXPECT_EQ(after.host_bytes, before.host_bytes);
  EXPECT_EQ(after.reserved_bytes, before.reserved_bytes);
  // Only Memory.KeepsTheHeapLevel has an environment in which the heap is ours.
  if (std::getenv("TUFF_TEST_HEAP"))
    EXPECT_LT(getHeapSize() - heap, 32 << 10);
}

TEST_F(Memory, IsCounted) {
  tuff_device_stats before = device.stats();
  {
    Buffer buffer(device, 1 << 20);
    EXPECT_EQ(device.stats().device_bytes, before.device_bytes + (1 << 20));
  }
  tuff_device_stats after = device.stats();
  EXPECT_EQ(after.device_bytes, before.device_bytes);
  EXPECT_EQ(after.peak_device_bytes, before.device_bytes + (1 << 20));
  EXPECT_EQ(after.allocation_count, before.allocation_count + 1);
  EXPECT_GE(after.reserved_bytes, after.device_bytes + after.host_bytes);
}

TEST_F(Memory, IsNotAllocatedNorRecordedAgainByARepeatedCall) {
  Buffer input = upload({1, 2, 3}), output = upload(Ints(3));
  Call call = bindCall(module, "sums", input, output);
  call.run();
  tuff_device_stats before = device.stats();
  call.bindInput(0, input, intsType(3));
  call.bindOutput(0, output);
  call.run();
  tuff_device_stats after = device.stats();
  EXPECT_EQ(after.allocation_count, before.allocation_count);
  EXPECT_EQ(after.pipeline_count, before.pipeline_count);
  EXPECT_EQ(after.recording_count, before.recording_count);
  EXPECT_EQ(after.submission_count, before.submission_count + 1);
}

TEST_F(Memory, IsLevelOverCallsWithChangingShapes) {
  Buffer input = upload(Ints(500, 1)), output = upload(Ints(500));
  Call call = bindCall(module, "sums", input, output);
  expectLevel(device, 100'000, [&](int i) {
    call.bindInput(0, input, intsType(1 + i * 37 % 500));
    call.run();
  });
  EXPECT_EQ(download(output)[0], 1 + 99'999 * 37 % 500);
}

TEST_F(Memory, IsLevelOverLoadsAndReleases) {
  Buffer input = upload({2, 1, 0, 1}), output = upload(Ints(4));
  expectLevel(device, 1000, [&](int i) {
    Call call = bindCall(loadPrograms(device), "look_up", input, output);
    call.prepare();
    // lavapipe itself leaks some 200 bytes for each pipeline that it launches.
    if (!device.isCpu() || i % 50 == 0)
      call.run();
  });
  EXPECT_EQ(download(output), Ints({30, 20, 10, 20}));
}

} // namespace
