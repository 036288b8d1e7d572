//===- PlanTest.cpp - Blocks, conditions, loops and donation --------------===//

#include "Fixture.h"

#include "tuff/arena_packing.h"

#include <random>

using namespace tuff;
using namespace tuff::test;
using format::Action;
using format::Space;
using runtime::Buffer;
using runtime::Call;
using runtime::Module;

namespace {

using Plans = OnDevice;

void addBlock(format::ModuleT &tables, const std::string &size, uint32_t first,
              uint32_t last) {
  auto &block =
      getPlan(tables).blocks.emplace_back(std::make_unique<format::BlockT>());
  block->size = expr(size);
  block->first = first;
  block->last = last;
}

/// Returns x + 1 + 10 + 100, by way of blocks 0 and 1.
format::ModuleT makeBlockChain(const std::string &size) {
  format::ModuleT tables = makeIncrement();
  addBlock(tables, size, 0, 1);
  addBlock(tables, size, 1, 2);
  getVariant(tables).bindings[1]->space = Space::Block;
  auto second = addVariant(Space::Block, Space::Block, 10);
  auto third = addVariant(Space::Block, Space::Result, 100);
  second->bindings[1]->index = third->bindings[0]->index = 1;
  addLaunch(tables, std::move(second));
  addLaunch(tables, std::move(third));
  return tables;
}

TEST(ArenaPacking, KeepsLiveValuesApartAndWastesLittle) {
  std::mt19937 random(1);
  for (uint64_t pageSize : {uint64_t{1} << 62, uint64_t{300}}) {
    std::vector<format::Lifetime> lives(300);
    std::vector<uint64_t> load(130);
    for (format::Lifetime &life : lives) {
      life = {random() % 100, random() % 100, random() % 30};
      life.last += life.first;
      for (uint64_t time = life.first; time <= life.last; ++time)
        load[time] += life.size;
    }
    std::vector<uint64_t> offsets = format::packArena(lives, pageSize);
    for (size_t a = 0; a < lives.size(); ++a) {
      ASSERT_LE(offsets[a] % pageSize + lives[a].size, pageSize);
      ASSERT_LE(offsets[a] + lives[a].size, std::ranges::max(load) * 5 / 4);
      for (size_t b = 0; b < a; ++b)
        ASSERT_TRUE(lives[a].last < lives[b].first ||
                    lives[b].last < lives[a].first ||
                    offsets[a] + lives[a].size <= offsets[b] ||
                    offsets[b] + lives[b].size <= offsets[a]);
    }
  }
}

TEST(ArenaPacking, StacksTheActivationsOfADeepNetwork) {
  std::vector<format::Lifetime> lives;
  uint64_t total = 0, top = 0;
  for (uint64_t layer = 0; layer < 5000; ++layer)
    total +=
        lives
            .emplace_back(format::Lifetime{1 + layer % 7, layer, 10000 - layer})
            .size;
  std::vector<uint64_t> offsets = format::packArena(lives);
  for (size_t index = 0; index < lives.size(); ++index)
    top = std::max(top, offsets[index] + lives[index].size);
  EXPECT_EQ(top, total);
}

TEST_F(Plans, PackBlocksForEachShape) {
  format::ModuleT tables = makeBlockChain("n 4 *");
  addBlock(tables, "1000000", 0, 2);
  getPlan(tables).blocks.back()->conditions.push_back(expr("-1"));
  EXPECT_EQ(format::getOldestVersion(tables), 2U);
  Call call(load(tables));
  for (int length : {64, 1024, 128}) {
    Buffer output = upload(Ints(length));
    call.bindInput(0, upload(Ints(length)), intsType(length));
    call.bindOutput(0, output);
    call.run();
    EXPECT_EQ(download(output), Ints(length, 111));
    EXPECT_EQ(call.cost().arena_size, 2 * 4 * length);
  }
}

TEST_F(Plans, SpreadBlocksOverSeveralAllocations) {
  if (!device.isCpu())
    GTEST_SKIP() << "only lavapipe is known to allocate at most 2 GiB at once";
  EXPECT_EQ(run(load(makeBlockChain("1100000000")), {5}), Ints({116}));
}

TEST_F(Plans, RefuseABlockBeyondOneAllocation) {
  EXPECT_FAILS(run(load(makeBlockChain("n 4611686018427387904 *")), {0}),
               TUFF_ERROR_UNSUPPORTED, "maxMemoryAllocationSize");
}

TEST_F(Plans, CheckConditionsLimitsAndSharedValues) {
  format::ModuleT tables = makeIncrement();
  // The one shared value is the symbol m. It overflows if n is above 4.
  getPlan(tables).values.push_back(expr("n 1 - 2305843009213693952 *"));
  format::LaunchT &launch = *getPlan(tables).launches[0];
  launch.conditions.push_back(expr("2 n -"));
  launch.limits.push_back(expr("m"));
  launch.failure = "a.mlir:1:2: too large";
  Module module = load(tables);
  EXPECT_EQ(run(module, Ints(1)), Ints(1, 1));
  EXPECT_FAILS(run(module, Ints(2)), TUFF_ERROR_UNSUPPORTED,
               "a.mlir:1:2: too large: with these input shapes it reaches "
               "2305843009213693952, and the limit is 2147483647");
  EXPECT_EQ(run(module, Ints(9)), Ints(9, -1));
}

TEST_F(Plans, CheckRequirementsBeforeAnythingIsBound) {
  format::ModuleT tables = makeIncrement();
  auto &requirement = tables.functions[0]->requirements.emplace_back(
      std::make_unique<format::RequirementT>());
  requirement->value = expr("n 2 %");
  requirement->is_equality = true;
  requirement->message = "expects an even length";
  Call call(load(tables));
  EXPECT_EQ(call.inferTypes({{intsType(6)}})[0].extents[0], 6);
  EXPECT_FAILS(call.inferTypes({{intsType(7)}}), TUFF_ERROR_INVALID_ARGUMENT,
               "expects an even length (in this call of 'main', input 0 is "
               "tensor<7xi32>, whose axis 0 is 7)");
  EXPECT_FAILS(call.inferTypes({{intsType(int64_t{1} << 31)}}),
               TUFF_ERROR_UNSUPPORTED, "at most 2147483647");
}

TEST_F(Plans, ShareADonatedBufferWithItsResultAlone) {
  format::ModuleT tables = makeIncrement();
  tables.functions[0]->arguments.push_back(vectorType("n"));
  tables.functions[0]->donations.emplace_back(0, 0);
  Buffer shared = upload({1, 2});
  Call call = bind(load(tables), shared, shared);
  EXPECT_EQ(call.outputDonor(0), 0U);
  call.bindInput(1, shared, intsType(2));
  EXPECT_FAILS(call.run(), TUFF_ERROR_INVALID_ARGUMENT,
               "same buffer as input 1");
  call.bindInput(1, upload({0, 0}), intsType(2));
  call.run();
  call.run();
  EXPECT_EQ(download(shared), Ints({3, 4}));
  // The plan does not say that it works in place, so the input is saved first.
  EXPECT_EQ(call.cost().transfer_count, 1U);
}

TEST(Format, BrokenActionsAreNamed) {
  for (auto [action, text] : {std::pair{Action::Copy, "no source"},
                              {Action::Write, "no target"},
                              {Action::Assign, "no value"},
                              {Action::Jump, "leaves its plan"},
                              {static_cast<Action>(99), "unknown action"}}) {
    format::ModuleT tables = makeIncrement();
    getPlan(tables).launches[0]->action = action;
    getPlan(tables).launches[0]->index = 2;
    EXPECT_THAT(format::decodeModule(format::encodeModule(tables, {})).message,
                testing::HasSubstr(text));
  }
}

} // namespace
