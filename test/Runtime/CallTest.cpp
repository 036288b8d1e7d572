//===- CallTest.cpp - Binding, running and timing calls -------------------===//

#include "Fixture.h"

#include <thread>

using namespace tuff;
using namespace tuff::test;
using format::Space;
using runtime::Buffer;
using runtime::Call;
using runtime::Module;

namespace {

using Calls = OnDevice;
constexpr tuff_code kInvalid = TUFF_ERROR_INVALID_ARGUMENT;

/// Returns x + 1 + 10, by way of the arena.
format::ModuleT makeChain() {
  format::ModuleT tables = makeIncrement();
  getPlan(tables).arena_size = expr("n 4 *");
  getVariant(tables).bindings[1]->space = Space::Arena;
  addLaunch(tables, addVariant(Space::Arena, Space::Result, 10));
  return tables;
}

TEST_F(Calls, FollowTheirBindingsAndShapes) {
  Call call(load(makeChain()));
  for (int length : {3, 1000, 0, 65}) {
    Buffer output = upload(Ints(length));
    call.bindInput(0, upload(Ints(length, length)), intsType(length));
    call.bindOutput(0, output);
    EXPECT_EQ(call.outputType(0).extents[0], length);
    EXPECT_EQ(call.flops(), 2U * length);
    call.run();
    EXPECT_EQ(download(output), Ints(length, length + 11));
  }
}

TEST_F(Calls, ReplayOnNewContents) {
  Buffer input = upload({0});
  Buffer output = upload({0});
  Call call = bind(load(makeIncrement()), input, output);
  for (int32_t value : {5, 7}) {
    input.upload(&value, sizeof(value));
    call.run();
    EXPECT_EQ(download(output), Ints({value + 1}));
  }
}

TEST_F(Calls, NoticeANewShapeInTheSameBuffer) {
  Buffer input = upload({1, 2});
  Buffer output = upload({0, 0});
  Call call = bind(load(makeIncrement()), input, output);
  call.prepare();
  call.bindInput(0, input, intsType(1));
  call.run();
  EXPECT_EQ(download(output), Ints({2, 0}));
}

TEST_F(Calls, MaySwapInputAndOutput) {
  Buffer from = upload({0});
  Buffer to = upload({0});
  Call call(load(makeIncrement()));
  for (int round = 0; round < 5; ++round) {
    call.bindInput(0, from, intsType(1));
    call.bindOutput(0, to);
    call.run();
    std::swap(from, to);
  }
  EXPECT_EQ(download(from), Ints({5}));
}

TEST_F(Calls, OutliveTheOtherHandles) {
  Buffer output = upload({0});
  Call call = bind(load(makeIncrement()), upload({8}), output);
  device = runtime::Device(device.info().name);
  call.run();
  EXPECT_EQ(download(output), Ints({9}));
  EXPECT_FAILS(call.bindOutput(0, upload({0})), kInvalid, "different devices");
}

TEST_F(Calls, TakeTheFirstVariantWhoseGuardsHold) {
  format::ModuleT tables = makeIncrement();
  auto &guard = getVariant(tables).guards.emplace_back(
      std::make_unique<format::GuardT>());
  guard->value = expr("n");
  guard->min = 4;
  guard->max = 6;
  guard->divisor = 2;
  EXPECT_FAILS(run(load(tables), Ints(5)), kInvalid,
               "5 is not a multiple of 2");
  EXPECT_FAILS(run(load(tables), Ints(8)), kInvalid, "8 is not in [4, 6]");

  getPlan(tables).launches[0]->variants.push_back(
      addVariant(Space::Argument, Space::Result, -3));
  Module module = load(tables);
  for (int length = 1; length <= 8; ++length)
    EXPECT_EQ(run(module, Ints(length)),
              Ints(length, length == 4 || length == 6 ? 1 : -3));
}

TEST_F(Calls, KeepTheBarrierOfAnEmptyLaunch) {
  format::ModuleT tables = makeChain();
  auto &launches = getPlan(tables).launches;
  launches[1]->variants[0]->grid[2] = expr("0");
  addLaunch(tables, addVariant(Space::Arena, Space::Result, 100));
  launches[2]->barrier = false;
  EXPECT_EQ(run(load(tables), {0}), Ints({101}));
}

TEST_F(Calls, RefuseWrongBindings) {
  Call call(load(makeIncrement()));
  Buffer buffer = upload({1, 2});
  EXPECT_FAILS(call.run(), kInvalid, "input 0 of 'main' is not bound");
  EXPECT_FAILS(call.bindInput(1, buffer), kInvalid, "'main' has no input 1");
  EXPECT_FAILS(call.bindOutput(1, buffer), kInvalid, "'main' has no output 1");
  EXPECT_FAILS(call.bindInput(0, buffer), kInvalid, "needs a type");
  EXPECT_FAILS(call.bindInput(0, buffer, {TUFF_ELEMENT_F32, 2, {1, 2}}),
               kInvalid, "expects tensor<?xi32>, but got tensor<1x2xf32>");
  EXPECT_FAILS(call.bindInput(0, buffer, intsType(3)), kInvalid,
               "takes 12 bytes, but its buffer has only 8");
  call.bindInput(0, buffer, intsType(2));
  EXPECT_FAILS(call.run(), kInvalid, "output 0 of 'main' is not bound");
  call.bindOutput(0, upload({0}));
  EXPECT_FAILS(call.run(), kInvalid,
               "takes 8 bytes, but its buffer has only 4");
  call.bindOutput(0, buffer);
  EXPECT_FAILS(call.run(), kInvalid, "same buffer as input 0");
}

TEST_F(Calls, RefuseOneBufferForTwoOutputs) {
  format::ModuleT tables = makeIncrement();
  tables.functions[0]->results.push_back(vectorType("n"));
  Buffer output = upload({0});
  Call call = bind(load(tables), upload({0}), output);
  call.bindOutput(1, output);
  EXPECT_FAILS(call.run(), kInvalid, "same buffer as output 0");
}

TEST_F(Calls, RefuseExtentsThatDisagree) {
  format::ModuleT tables = makeIncrement();
  tables.functions[0]->arguments.push_back(vectorType("n 1 +"));
  Call call = bind(load(tables), upload({0, 0}), upload({0, 0}));
  call.bindInput(1, upload({0, 0}), intsType(2));
  EXPECT_FAILS(call.run(), kInvalid,
               "input 1 of 'main' is tensor<2xi32>, but its axis 0 must be 3 "
               "since input 0 is tensor<2xi32>");
}

TEST_F(Calls, RefuseLaunchesThatCannotRun) {
  auto runChanged = [&](auto change) {
    format::ModuleT tables = makeIncrement();
    change(getVariant(tables));
    run(load(tables), {1, 2});
  };
  EXPECT_FAILS(runChanged([](auto &v) { v.grid[1] = expr("n 4294967296 *"); }),
               TUFF_ERROR_UNSUPPORTED,
               "kernel 'add' (add.mlir:2:8) needs 8589934592 workgroups");
  EXPECT_FAILS(runChanged([](auto &v) { v.grid[1] = expr("1 n -"); }), kInvalid,
               "a grid's size is -1");
  EXPECT_FAILS(runChanged([](auto &v) { v.grid[1] = expr("n 0 /"); }), kInvalid,
               "divides by zero");
  EXPECT_FAILS(
      runChanged([](auto &v) { v.push_constants[1] = expr("4294967296"); }),
      TUFF_ERROR_UNSUPPORTED, "does not fit in 32 bits");
  EXPECT_FAILS(runChanged([](auto &v) { v.bindings[1]->size = expr("20"); }),
               TUFF_ERROR_DAMAGED_MODULE, "binds 20 bytes at offset 0 of 8");
  EXPECT_FAILS(runChanged([](auto &v) { v.bindings[1]->offset = expr("4"); }),
               TUFF_ERROR_DAMAGED_MODULE, "at offset 4");
}

TEST_F(Calls, RefuseABindingBeyondTheLimit) {
  int64_t size = getLimit("max_storage_buffer_range") / 4 * 4 + 4;
  if (size > 1 << 30)
    GTEST_SKIP() << "not every device has a buffer larger than this limit";
  format::ModuleT tables = makeChain();
  getPlan(tables).arena_size = expr(std::to_string(size));
  getVariant(tables).bindings[1]->size = expr(std::to_string(size));
  EXPECT_FAILS(run(load(tables), {1}), TUFF_ERROR_UNSUPPORTED,
               "maxStorageBufferRange");
}

TEST_F(Calls, ShareADeviceAndAModuleBetweenThreads) {
  Module module = load(makeChain());
  std::array<std::jthread, 8> threads;
  for (int thread = 0; thread < 8; ++thread)
    threads[thread] = std::jthread([&, thread] {
      for (int round = 0; round < 25; ++round)
        ASSERT_EQ(run(module, Ints(4096, thread + round)),
                  Ints(4096, thread + round + 11));
    });
}

using Timing = OnDevice;

TEST_F(Timing, RunsEveryCall) {
  Module module = load(makeChain());
  std::vector outputs = {upload({0}), upload({0})};
  std::vector calls = {bind(module, upload({1}), outputs[0]),
                       bind(module, upload({2}), outputs[1])};
  EXPECT_GT(runtime::benchmark(calls), 0);
  EXPECT_EQ(download(outputs[0]), Ints({12}));
  EXPECT_EQ(download(outputs[1]), Ints({13}));
}

TEST_F(Timing, ListsEveryLaunch) {
  Buffer output = upload(Ints(4096));
  std::vector calls = {bind(load(makeChain()), upload(Ints(4096)), output)};
  runtime::Profile profile(calls);
  ASSERT_EQ(profile.size(), 2U);
  EXPECT_STREQ(profile[1].kernel, "add");
  EXPECT_STREQ(profile[1].location, "add.mlir:2:8");
  EXPECT_GT(profile[1].seconds, 0);
  EXPECT_EQ(download(output), Ints(4096, 11));
}

TEST_F(Timing, AcceptsACallWithoutLaunches) {
  std::vector calls = {bind(load(makeIncrement()), upload({}), upload({}))};
  EXPECT_GE(runtime::benchmark(calls), 0);
  EXPECT_EQ(runtime::Profile(calls).size(), 0U);
}

TEST_F(Timing, RefusesUnlikeCalls) {
  Module module = load(makeIncrement());
  std::vector calls = {bind(module, upload({1}), upload({0})),
                       bind(module, upload({1, 2}), upload({0, 0}))};
  EXPECT_FAILS(runtime::benchmark(calls), kInvalid, "same shapes");
  EXPECT_FAILS(runtime::benchmark({}), kInvalid, "at least one call");
}

} // namespace
