//===- SubmitTest.cpp - Calls that run on, keep state, or take long -------===//

#include "Programs.h"

using namespace tuff::test;
using namespace tuff::runtime;

namespace {

using Submissions = WithPrograms;

TEST_F(Submissions, KeepStateOnTheDevice) {
  Buffer total = upload({0, 0, 0, 100});
  Call call(module, "accumulate");
  call.bindInput(0, upload({1, 2, 3, 4}));
  call.bindState(1, total);
  for (int i = 0; i < 10; ++i)
    call.submit();
  EXPECT_EQ(download(total), Ints({10, 20, 30, 140}));
  EXPECT_TRUE(call.poll());
  call.wait();
  EXPECT_FAILS(call.bindState(0, total), TUFF_ERROR_INVALID_ARGUMENT,
               "input 0 of 'accumulate' is no state");
}

TEST_F(Submissions, OutliveTheirCallAndInputs) {
  Buffer output = upload({0});
  bindCall(module, "sum", upload(Ints(100'000, 2)), output).submit();
  EXPECT_EQ(download(output), Ints({200'000}));
}

TEST_F(Submissions, KeepAnIndexErrorUntilTheNextWait) {
  Buffer output = upload(Ints(4));
  Call call = bindCall(module, "look_up", upload({0, 1, 2, 3}), output);
  call.submit();
  call.bindInput(0, upload({2, 1, 0, 1}));
  call.submit();
  EXPECT_FAILS(call.wait(), TUFF_ERROR_INDEX, "programs.mlir:");
  call.wait();
  call.run();
  EXPECT_EQ(download(output), Ints({30, 20, 10, 20}));
}

TEST_F(Submissions, FollowControlFlowThatDependsOnData) {
  Buffer output = upload(Ints(4));
  Call call = bindCall(module, "branch", upload({1, -9, 3, 4}), output);
  call.submit();
  call.wait();
  EXPECT_EQ(download(output), Ints({-1, 9, -3, -4}));
}

/// Binds ones and an identity, which the call multiplies 2000 times.
Call bindChain(const Device &device, const Module &module, int64_t side,
               const Buffer &output) {
  std::vector<float> ones(side * side, 1), identity(side * side);
  for (int64_t i = 0; i < side; ++i)
    identity[i * (side + 1)] = 1;
  Call call(module, "chain");
  for (size_t index : {0, 1}) {
    Buffer input(device, output.size());
    input.upload(index ? identity.data() : ones.data(), input.size());
    call.bindInput(index, input, {TUFF_ELEMENT_F32, 2, {side, side}});
  }
  call.bindOutput(0, output);
  return call;
}

TEST_F(Submissions, OfALongChainAreShort) {
  // A CPU would take an hour for the larger size.
  const int64_t side = device.isCpu() ? 128 : 2048;
  Buffer output(device, 4 * side * side);
  Call call = bindChain(device, module, side, output);
  uint64_t before = device.stats().submission_count;
  call.run();
  EXPECT_GE(device.stats().submission_count - before,
            device.isCpu() ? 2U : 20U);
  std::vector<float> result(side * side);
  output.download(result.data(), output.size());
  EXPECT_EQ(result, std::vector<float>(side * side, 1));
}

TEST_F(Submissions, CountProductsWhoseDepthIsDynamic) {
  if (!device.isCpu())
    GTEST_SKIP() << "the count is that of a small device";
  std::string log;
  device.setLog(collectLog, &log);
  bindChain(device, module, 1024, Buffer(device, 4 << 20)).prepare();
  device.setLog(nullptr);
  EXPECT_THAT(log, testing::HasSubstr("2000 dispatches in 2000 submissions"));
}

} // namespace
