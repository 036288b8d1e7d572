//===- ThreadTest.cpp - Eight threads on one device and one module --------===//
//
// This is built with ThreadSanitizer.
//
//===----------------------------------------------------------------------===//

#include "Programs.h"

#include <thread>

using namespace tuff::test;
using namespace tuff::runtime;
using testing::HasSubstr;

namespace {

using Threads = OnDevice;

TEST_F(Threads, ShareADeviceAndAModule) {
  Folder cache;
  std::string log;
  device.setLog(collectLog, &log);
  device.setCacheDir(cache.path);
  Module module = loadPrograms(device);
  auto work = [&](int value) {
    Buffer input = upload(Ints(4096, value)), output = upload({0});
    Call sum = bindCall(module, "sum", input, output);
    for (int round = 0; round < 1000; ++round) {
      if (round % 100 == 0) {
        Buffer sums = upload(Ints(3));
        bindCall(module, "sums", upload(Ints(3, value)), sums).submit();
        ASSERT_EQ(download(sums), Ints({3 * value, 2 * value, value}));
        ASSERT_GT(device.stats().device_bytes, 0U);
        sum.bindOutput(0, output = upload({0}));
      }
      sum.run();
      ASSERT_EQ(download(output), Ints({4096 * value}));
    }
  };
  std::vector<std::jthread> threads;
  for (int value = 1; value <= 8; ++value)
    threads.emplace_back(work, value);
  threads.clear();
  EXPECT_THAT(log, HasSubstr("built "));
  device.setLog(nullptr);
}

} // namespace
