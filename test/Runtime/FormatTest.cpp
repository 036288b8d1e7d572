//===- FormatTest.cpp - Encoding, decoding and checking modules -----------===//

#include "Modules.h"

#include <gmock/gmock.h>
#include <random>

using namespace tuff::format;
using namespace tuff::test;
using testing::HasSubstr;

namespace {

const std::vector<uint8_t> kData = {1, 2, 3, 4, 5};

TEST(Format, ChecksumIsCrc32) {
  std::string_view text = "123456789";
  EXPECT_EQ(checksum({reinterpret_cast<const uint8_t *>(text.data()), 9}),
            0xcbf43926);
}

TEST(Format, RoundTripsFromAnOddAddress) {
  std::vector<uint8_t> file = encodeModule(makeIncrement(), kData);
  std::vector<uint8_t> shifted = file;
  shifted.insert(shifted.begin(), 0);
  DecodedModule decoded = decodeModule(std::span(shifted).subspan(1));
  ASSERT_EQ(decoded.defect, Defect::None) << decoded.message;
  EXPECT_EQ((decoded.data.data() - &shifted[1]) % kAlignment, 0U);
  EXPECT_EQ(encodeModule(decoded.module, decoded.data), file);
}

TEST(Format, EveryPrefixIsTruncated) {
  std::vector<uint8_t> file = encodeModule(makeIncrement(), kData);
  EXPECT_EQ(decodeModule({}).defect, Defect::NotAModule);
  for (size_t size = 1; size < file.size(); ++size)
    ASSERT_EQ(decodeModule({file.data(), size}).defect, Defect::Truncated)
        << size;
  file.push_back(0);
  EXPECT_EQ(decodeModule(file).defect, Defect::Damaged);
}

TEST(Format, EveryChangedByteIsNoticed) {
  std::vector<uint8_t> file = encodeModule(makeIncrement(), kData);
  for (size_t index = 0; index < file.size(); ++index) {
    file[index] ^= 2;
    Defect expected = index < 8    ? Defect::NotAModule
                      : index < 12 ? Defect::Newer
                                   : Defect::Damaged;
    ASSERT_EQ(decodeModule(file).defect, expected) << index;
    file[index] ^= 2;
  }
}

TEST(Format, ScrambledTablesWithRightChecksumsAreSafe) {
  const std::vector<uint8_t> original = encodeModule(makeIncrement(), {});
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    std::vector<uint8_t> file = original;
    std::span tables = std::span(file).subspan(sizeof(Header));
    for (int count = 0; count < 2; ++count)
      tables[random() % tables.size()] = random() % (round % 2 ? 8 : 256);
    Header header{};
    std::memcpy(&header, file.data(), sizeof(header));
    header.tablesChecksum = checksum(tables);
    header.headerChecksum = checksum(header);
    std::memcpy(file.data(), &header, sizeof(header));
    Defect defect = decodeModule(file).defect;
    ASSERT_TRUE(defect == Defect::None || defect == Defect::Damaged);
    refused += defect == Defect::Damaged;
  }
  EXPECT_GT(refused, 1000);
}

TEST(Format, BrokenRulesAreNamed) {
  using M = ModuleT &;
  static constexpr auto addConstant = [](M m, uint64_t offset, uint64_t size) {
    m.constants.push_back(
        std::make_unique<ConstantT>(ConstantT{{}, offset, size}));
  };
  const std::pair<const char *, void (*)(M)> cases[] = {
      {"outside the data", [](M m) { addConstant(m, 0, 6); }},
      {"outside the data", [](M m) { addConstant(m, 4, UINT64_MAX); }},
      {"misaligned", [](M m) { addConstant(m, 4, 1); }},
      {"no target", [](M m) { m.targets.clear(); }},
      {"used twice",
       [](M m) {
         m.functions.push_back(std::make_unique<FunctionT>(*m.functions[0]));
       }},
      {"gives a symbol", [](M m) { m.functions[0]->symbol_count = 2; }},
      {"negative", [](M m) { m.functions[0]->results[0] = vectorType("-2"); }},
      {"element type",
       [](M m) {
         m.functions[0]->results[0]->element = static_cast<ElementType>(99);
       }},
      {"rank",
       [](M m) {
         for (int axis = 0; axis < 8; ++axis)
           m.functions[0]->results[0]->extents.push_back(expr("1"));
       }},
      {"unknown symbol", [](M m) { m.functions[0]->flops = expr("m"); }},
      {"lacks an operand", [](M m) { getPlan(m).arena_size = expr("1 +"); }},
      {"one value", [](M m) { getVariant(m).grid[1] = expr("1 2"); }},
      {"one value", [](M m) { getVariant(m).push_constants[0] = expr(""); }},
      {"unknown opcode",
       [](M m) {
         getVariant(m).grid[0]->steps[2] = {0, static_cast<Opcode>(99)};
       }},
      {"not SPIR-V", [](M m) { getKernel(m).spirv[0] = 0; }},
      {"empty workgroup", [](M m) { getKernel(m).workgroup_size = 0; }},
      {"whole subgroups", [](M m) { getKernel(m).subgroup_size = 128; }},
      {"one plan", [](M m) { getTarget(m).plans.clear(); }},
      {"unknown kernel", [](M m) { getVariant(m).kernel = 1; }},
      {"three axes", [](M m) { getVariant(m).grid.pop_back(); }},
      {"push constants", [](M m) { getVariant(m).push_constants.pop_back(); }},
      {"their bindings", [](M m) { getVariant(m).bindings.pop_back(); }},
      {"unknown buffer", [](M m) { getVariant(m).bindings[1]->index = 1; }},
      {"unknown buffer",
       [](M m) { getVariant(m).bindings[0]->space = Space::Constant; }},
      {"divisor",
       [](M m) {
         auto &guard =
             getVariant(m).guards.emplace_back(std::make_unique<GuardT>());
         guard->value = expr("n");
         guard->divisor = 0;
       }},
  };
  for (auto [text, breakRule] : cases) {
    ModuleT module = makeIncrement();
    breakRule(module);
    DecodedModule decoded = decodeModule(encodeModule(module, kData));
    EXPECT_EQ(decoded.defect, Defect::Damaged) << text;
    EXPECT_THAT(decoded.message, HasSubstr(text));
  }
}

TEST(Format, EvaluatesExpressions) {
  auto value = [](const char *text) {
    return evaluate(*expr(text), std::array<int64_t, 2>{7, INT64_MIN});
  };
  EXPECT_EQ(value("n 3 - 5 * 1 +"), 21);
  EXPECT_EQ(value("n 9 min 8 max"), 8);
  EXPECT_EQ(value("n 2 /"), 3);
  EXPECT_EQ(value("-7 2 /"), -4);
  EXPECT_EQ(value("-7 2 %"), 1);
  EXPECT_EQ(value("n -2 %"), -1);
  for (const char *text :
       {"n 0 /", "n 0 %", "m -1 /", "m n *", "m 1 -", "m m +"})
    EXPECT_EQ(value(text), std::nullopt) << text;
}

} // namespace
