//===- CompilerApiTest.cpp - The compiler's C API -------------------------===//
//
// Uses tuff-c/compiler.h as an application would.
//
//===----------------------------------------------------------------------===//

#include "tuff-c/compiler.h"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <memory>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

using testing::ElementsAre;
using testing::HasSubstr;

namespace {

constexpr std::string_view kSource = R"mlir(
func.func private @hidden()
func.func @main(%x: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %y = tuff.relu %x : tensor<1x3xf32>
  return %y : tensor<1x3xf32>
})mlir";
constexpr std::array<int64_t, 2> kShape = {1, 3};

using Row = std::array<float, 3>;

tuff_host_tensor view(const Row &row) {
  return {{"f32", kShape.size(), kShape.data()}, row.data(), sizeof(row)};
}

/// Returns "" on success.
std::string take(tuff_compiler_error *error) {
  std::string message = error ? tuff_compiler_error_message(error) : "";
  tuff_compiler_error_release(error);
  return message;
}

std::string take(tuff_bytes *bytes) {
  std::string data(tuff_bytes_data(bytes), tuff_bytes_size(bytes));
  tuff_bytes_release(bytes);
  return data;
}

class CompilerApi : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_EQ(take(tuff_program_parse(kSource.data(), kSource.size(), "a.mlir",
                                      &program)),
              "");
  }

  void TearDown() override {
    tuff_program_release(program);
    tuff_reference_release(reference);
  }

  std::string interpret(const tuff_host_tensor &argument) {
    return take(
        tuff_program_interpret(program, "main", &argument, 1, &reference));
  }

  std::string compile() const {
    tuff_bytes *module = nullptr;
    EXPECT_EQ(take(tuff_program_compile(program, nullptr, &module)), "");
    return take(module);
  }

  tuff_program *program = nullptr;
  tuff_reference *reference = nullptr;
};

TEST_F(CompilerApi, ReflectsPublicFunctions) {
  ASSERT_EQ(tuff_program_function_count(program), 1U);
  EXPECT_EQ(tuff_program_function_at(program, 1), nullptr);
  const tuff_program_function *function = tuff_program_function_at(program, 0);
  EXPECT_STREQ(function->name, "main");
  ASSERT_EQ(function->argument_count, 1U);
  ASSERT_EQ(function->result_count, 1U);
  const tuff_program_type &type = function->results[0];
  EXPECT_STREQ(type.element, "f32");
  EXPECT_THAT(std::vector(type.extents, type.extents + type.rank),
              ElementsAre(1, 3));

  EXPECT_EQ(take(tuff_program_find_function(program, "hidden", &function)),
            "'a.mlir' has no public function @hidden; it has @main");
  EXPECT_EQ(function, nullptr);
}

TEST_F(CompilerApi, ErrorsQuoteTheSourceAsValidUtf8) {
  std::string_view source = "\n  tuff.nothing // caf\xE9";
  tuff_program *bad = program;
  std::string message =
      take(tuff_program_parse(source.data(), source.size(), "b.mlir", &bad));
  EXPECT_EQ(bad, nullptr);
  EXPECT_THAT(message, testing::StartsWith("b.mlir:2:3: error: "));
  EXPECT_THAT(message, HasSubstr("\n  tuff.nothing // caf\uFFFD"));
}

TEST_F(CompilerApi, ResultsOutliveTheProgram) {
  ASSERT_EQ(interpret(view({-1, 0, 2})), "");
  tuff_program_release(std::exchange(program, nullptr));
  EXPECT_EQ(tuff_reference_result(reference, 1), nullptr);
  const tuff_host_tensor *result = tuff_reference_result(reference, 0);
  EXPECT_STREQ(result->type.element, "f32");
  EXPECT_EQ(result->type.extents[1], 3);
  ASSERT_EQ(result->size, sizeof(Row));
  EXPECT_THAT(*static_cast<const Row *>(result->data), ElementsAre(0, 0, 2));
}

TEST_F(CompilerApi, ComparesWithTheReference) {
  ASSERT_EQ(interpret(view({-1, 1, 2})), "");
  auto compare = [&](const Row &row, bool expected) {
    tuff_host_tensor actual = view(row);
    bool matches = !expected;
    tuff_bytes *report = nullptr;
    EXPECT_EQ(
        take(tuff_reference_compare(reference, 0, &actual, &matches, &report)),
        "");
    EXPECT_EQ(matches, expected);
    return take(report);
  };
  compare({0, 1, std::nextafter(2.0F, 3.0F)}, true);
  compare({NAN, 1, 2}, false);
  EXPECT_THAT(compare({0, 1.5, 2}, false),
              HasSubstr("1 of 3 elements are out of tolerance; worst element "
                        "[0, 1] is 1.5, expected 1"));
}

TEST_F(CompilerApi, RefusesArgumentsThatDoNotFit) {
  Row row = {};
  tuff_host_tensor argument = view(row);
  argument.type.element = "i32";
  EXPECT_EQ(interpret(argument), "expected a tensor<1x3xf32> for argument 0, "
                                 "but got a tensor<1x3xi32>");
  argument = view(row);
  argument.type.rank = 1;
  EXPECT_THAT(interpret(argument), HasSubstr("but got a tensor<1xf32>"));
  argument = view(row);
  argument.size = 8;
  EXPECT_THAT(interpret(argument),
              HasSubstr("12 bytes for argument 0, but got 8"));
  argument.data = nullptr;
  EXPECT_EQ(interpret(argument), "the data of argument 0 is NULL");
  EXPECT_THAT(
      take(tuff_program_interpret(program, "main", nullptr, 0, &reference)),
      HasSubstr("but got 0"));
  EXPECT_EQ(take(tuff_program_compile(program, nullptr, nullptr)),
            "out_module is NULL");
}

TEST_F(CompilerApi, ThreadsShareAProgram) {
  std::string expected = compile();
  EXPECT_THAT(expected, testing::StartsWith("\x89TUFF"));
  std::array<std::string, 4> modules;
  {
    std::array<std::jthread, 4> threads;
    for (size_t i = 0; i < threads.size(); ++i)
      threads[i] = std::jthread([&, i] { modules[i] = compile(); });
  }
  EXPECT_THAT(modules, testing::Each(expected));
}

TEST_F(CompilerApi, InfersResultTypes) {
  auto infer = [&](const std::string &dim) {
    std::string source = R"mlir(
func.func @main(%x: tensor<2x3xf32>) -> tensor<f64> {
  %s = tuff.sum %x dim = )mlir" +
                         dim + R"mlir( : (tensor<2x3xf32>) -> tensor<f32>
  %y = tuff.cast %s : (tensor<f32>) -> tensor<f64>
  return %y : tensor<f64>
})mlir";
    tuff_program_release(program);
    return take(
        tuff_program_infer(source.data(), source.size(), "b.mlir", &program));
  };
  EXPECT_TRUE(tuff_program_is_portable(program));
  ASSERT_EQ(infer("0"), "");
  const tuff_program_type &type =
      tuff_program_function_at(program, 0)->results[0];
  EXPECT_STREQ(type.element, "f64");
  EXPECT_THAT(std::vector(type.extents, type.extents + type.rank),
              ElementsAre(3));
  EXPECT_FALSE(tuff_program_is_portable(program));

  EXPECT_THAT(infer("2"),
              HasSubstr("b.mlir:3:8: error: 'tuff.sum' op expects dim"));
  EXPECT_EQ(program, nullptr);
}

TEST_F(CompilerApi, HasABuildId) {
  EXPECT_THAT(tuff_compiler_build_id(), testing::MatchesRegex("[0-9a-f]{16,}"));
}
TEST(CompilerOptions, RemarksComeOnlyFromFusing) {
  constexpr std::string_view source = R"mlir(
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = tuff.cumsum %x dim = 0 : tensor<8xf32>
  %z = tuff.exp %y : tensor<8xf32>
  return %z : tensor<8xf32>
})mlir";
  tuff_program *program = nullptr;
  ASSERT_EQ(take(tuff_program_parse(source.data(), source.size(), "a.mlir",
                                    &program)),
            "");
  tuff_compile_options *options = nullptr;
  ASSERT_EQ(take(tuff_compile_options_create(&options)), "");
  using Remarks = std::vector<std::string>;
  Remarks remarks;
  auto keep = [](const char *text, void *list) {
    static_cast<Remarks *>(list)->emplace_back(text);
  };
  EXPECT_EQ(
      take(tuff_compile_options_set_remark_handler(options, keep, &remarks)),
      "");
  for (bool fuse : {true, false}) {
    tuff_bytes *module = nullptr;
    EXPECT_EQ(take(tuff_compile_options_set_fuse(options, fuse)), "");
    EXPECT_EQ(take(tuff_program_compile(program, options, &module)), "");
    tuff_bytes_release(module);
    EXPECT_THAT(remarks, ElementsAre(HasSubstr("a.mlir:4:8: remark: 'exp'")));
  }
  EXPECT_THAT(take(tuff_compile_options_set_fuse(nullptr, true)),
              HasSubstr("options"));
  tuff_compile_options_release(options);
  tuff_program_release(program);
}

} // namespace
