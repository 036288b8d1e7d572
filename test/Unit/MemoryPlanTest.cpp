//===- MemoryPlanTest.cpp - Compiled plans, on a device -------------------===//
//
// Programs over i32 vectors give exact results, so any buffer that is reused
// too early shows. The validation layer sees any barrier that is missing.
//
//===----------------------------------------------------------------------===//

#include "tuff-c/compiler.h"
#include "tuff/runtime.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <numeric>
#include <random>

using namespace tuff::runtime;

namespace {

using Ints = std::vector<int32_t>;
using Names = std::vector<std::string>;

std::string join(const Names &names) {
  std::string text;
  for (const std::string &name : names)
    text += (text.empty() ? "" : ", ") + name;
  return text;
}

/// Writes functions of three vectors, with loops and branches, whose blocks
/// yield any values in scope.
class Generator {
public:
  explicit Generator(unsigned seed) : random(seed) {}

  std::string write(const std::string &type) {
    Names arguments = {"%a", "%b", "%c"}, parameters;
    for (const std::string &name : arguments)
      parameters.push_back(name + ": !t" + (draw(3) ? " {tuff.donate}" : ""));
    text = "!t = " + type + "\nfunc.func @main(" + join(parameters) +
           ") -> (!t, !t, !t) {\n";
    for (const char *number : {"0", "1", "2", "3"})
      text += std::string("%c") + number + " = arith.constant " + number +
              " : index\n";
    // Adding them all tells the compiler that their lengths are equal.
    std::string sum = define("tuff.add %a, %b : !t");
    define("tuff.add " + sum + ", %c : !t");
    writeBlock(arguments, "return", 3, 0);
    return text + "}\n";
  }

private:
  size_t draw(size_t count) { return random() % count; }
  std::string makeName() { return "%v" + std::to_string(names++); }
  /// Prefers recent values, which makes chains.
  std::string pick(const Names &scope) {
    return draw(2) ? scope.back() : scope[draw(scope.size())];
  }
  std::string define(const std::string &op) {
    std::string name = makeName();
    text += name + " = " + op + "\n";
    return name;
  }

  /// An index in [0, 3] that depends on data.
  std::string readBack(const Names &scope) {
    std::string sum =
        define("tuff.sum " + pick(scope) + " : (!t) -> tensor<i32>");
    std::string word = define("tensor.extract " + sum + "[] : tensor<i32>");
    std::string index = define("arith.index_cast " + word + " : i32 to index");
    return define("arith.addi " +
                  define("arith.remsi " + index + ", %c2 : index") +
                  ", %c2 : index");
  }

  void writeControl(Names &scope, int depth) {
    size_t count = 1 + draw(3);
    Names results, carried, inits;
    for (size_t i = 0; i < count; ++i) {
      results.push_back(makeName());
      carried.push_back(makeName());
      inits.push_back(carried.back() + " = " + pick(scope));
    }
    std::string types = " -> (" + join(Names(count, "!t")) + ") {\n";
    std::string bound =
        draw(3) ? "%c" + std::to_string(draw(4)) : readBack(scope);
    if (draw(2)) {
      text += join(results) + " = scf.for " + makeName() + " = %c0 to " +
              bound + " step %c1 iter_args(" + join(inits) + ")" + types;
      Names inner = scope;
      inner.insert(inner.end(), carried.begin(), carried.end());
      writeBlock(inner, "scf.yield", count, depth + 1);
    } else {
      std::string test = define("arith.cmpi sle, " + bound + ", %c1 : index");
      text += join(results) + " = scf.if " + test + types;
      writeBlock(scope, "scf.yield", count, depth + 1);
      text += "} else {\n";
      writeBlock(scope, "scf.yield", count, depth + 1);
    }
    text += "}\n";
    scope.insert(scope.end(), results.begin(), results.end());
  }

  void writeBlock(Names scope, const char *terminator, size_t count,
                  int depth) {
    for (size_t left = draw(depth == 0 ? 12 : 6); left > 0; --left) {
      std::string x = pick(scope), y = pick(scope);
      size_t kind = draw(depth < 2 ? 7 : 5);
      if (kind < 2)
        scope.push_back(
            define("tuff.add " + x.append(", ").append(y) + " : !t"));
      else if (kind == 2)
        scope.push_back(define("tuff.bitwise_not " + x + " : !t"));
      else if (kind == 3)
        scope.push_back(define("tuff.flip " + x + " dims = [0] : !t"));
      else if (kind == 4)
        scope.push_back(define("tuff.reshape " + x + " : !t"));
      else
        writeControl(scope, depth);
    }
    Names yields(count);
    for (std::string &yield : yields)
      yield = scope[scope.size() - 1 - draw(std::min<size_t>(scope.size(), 5))];
    text += terminator + (" " + join(yields)) + " : " +
            join(Names(count, "!t")) + "\n";
  }

  std::mt19937 random;
  std::string text;
  int names = 0;
};

void require(tuff_compiler_error *error) {
  std::unique_ptr<tuff_compiler_error, void (*)(tuff_compiler_error *)> owner(
      error, tuff_compiler_error_release);
  if (error)
    throw std::runtime_error(tuff_compiler_error_message(error));
}

class MemoryPlan : public testing::Test {
protected:
  Call compile(const std::string &source, bool fuse) {
    tuff_program *parsed = nullptr;
    require(
        tuff_program_parse(source.data(), source.size(), "a.mlir", &parsed));
    program.reset(parsed, tuff_program_release);
    tuff_compile_options *options = nullptr;
    require(tuff_compile_options_create(&options));
    std::shared_ptr<void> optionsOwner(options, tuff_compile_options_release);
    require(tuff_compile_options_set_fuse(options, fuse));
    tuff_bytes *bytes = nullptr;
    require(tuff_program_compile(parsed, options, &bytes));
    std::shared_ptr<void> bytesOwner(bytes, tuff_bytes_release);
    return Call(Module(
        device, {reinterpret_cast<const uint8_t *>(tuff_bytes_data(bytes)),
                 tuff_bytes_size(bytes)}));
  }

  /// Runs the last program that was compiled on the reference interpreter.
  std::vector<Ints> interpret(const std::vector<Ints> &inputs) const {
    int64_t length = std::ssize(inputs[0]);
    std::vector<tuff_host_tensor> views;
    views.reserve(inputs.size());
    for (const Ints &input : inputs)
      views.push_back({{"i32", 1, &length}, input.data(), input.size() * 4});
    tuff_reference *reference = nullptr;
    require(tuff_program_interpret(program.get(), "main", views.data(),
                                   views.size(), &reference));
    std::vector<Ints> results;
    while (const auto *result =
               tuff_reference_result(reference, results.size())) {
      const auto *data = static_cast<const int32_t *>(result->data);
      results.emplace_back(data, data + result->size / 4);
    }
    tuff_reference_release(reference);
    return results;
  }

  Buffer upload(const Ints &values) const {
    Buffer buffer(device, values.size() * 4);
    buffer.upload(values.data(), buffer.size());
    return buffer;
  }

  static Ints download(const Buffer &buffer) {
    Ints values(buffer.size() / 4);
    buffer.download(values.data(), buffer.size());
    return values;
  }

  /// Expects the reference's results, and no change to an input that is kept.
  void check(const Call &call, const std::vector<Ints> &inputs, bool donate) {
    std::vector<Buffer> arguments, results;
    for (const Ints &input : inputs) {
      arguments.push_back(upload(input));
      call.bindInput(arguments.size() - 1, arguments.back(),
                     {TUFF_ELEMENT_I32, 1, {std::ssize(input)}});
    }
    std::vector<Ints> expected = interpret(inputs), afterwards = inputs;
    for (size_t i = 0; i < expected.size(); ++i) {
      std::optional<size_t> donor = donate ? call.outputDonor(i) : std::nullopt;
      results.push_back(donor ? arguments[*donor]
                              : upload(Ints(expected[i].size())));
      call.bindOutput(i, results.back());
      if (donor)
        afterwards[*donor] = expected[i];
    }
    call.run();
    for (size_t i = 0; i < expected.size(); ++i)
      ASSERT_EQ(download(results[i]), expected[i]) << "result " << i;
    for (size_t i = 0; i < inputs.size(); ++i)
      ASSERT_EQ(download(arguments[i]), afterwards[i]) << "argument " << i;
  }

  Device device{std::getenv("TUFF_DEVICE") ? std::getenv("TUFF_DEVICE")
                                           : "auto"};
  std::shared_ptr<tuff_program> program;
};

Ints countFrom(int32_t first, size_t length) {
  Ints values(length);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST_F(MemoryPlan, RandomProgramsMatchTheReference) {
  const char *scale = std::getenv("TUFF_SWEEP_SCALE");
  double count = 24 * (scale ? std::stod(scale) : 1);
  for (unsigned seed = 0; seed < count && !HasFailure(); ++seed) {
    bool isDynamic = seed % 4 == 3;
    std::string source =
        Generator(seed).write(isDynamic ? "tensor<?xi32>" : "tensor<301xi32>");
    SCOPED_TRACE(source);
    Call call = compile(source, /*fuse=*/seed % 3 == 0);
    std::mt19937 random(seed);
    for (size_t length : {301, isDynamic ? 0 : 301, isDynamic ? 1000 : 301}) {
      std::vector<Ints> inputs(3, Ints(length));
      for (Ints &input : inputs)
        std::ranges::generate(input, [&] { return random() % 1000; });
      check(call, inputs, /*donate=*/true);
      check(call, inputs, /*donate=*/false);
    }
  }
}

TEST_F(MemoryPlan, AShiftedResultMayTakeItsArgumentsBuffer) {
  constexpr size_t kLength = 1 << 20;
  Call call = compile(R"mlir(
    !t = tensor<1048576xi32>
    func.func @main(%b: !t {tuff.donate}) -> !t {
      %rest = tuff.slice %b start = [1] end = [1048576] : (!t) -> tensor<1048575xi32>
      %last = tuff.constant dense<-1> : tensor<1xi32>
      %r = tuff.cat %rest, %last dim = 0 : (tensor<1048575xi32>, tensor<1xi32>) -> !t
      return %r : !t
    })mlir",
                      /*fuse=*/true);
  Buffer buffer = upload(countFrom(0, kLength));
  call.bindInput(0, buffer);
  call.bindOutput(0, buffer);
  for (int round = 0; round < 5; ++round)
    call.run();
  Ints expected = countFrom(5, kLength - 5);
  expected.resize(kLength, -1);
  EXPECT_TRUE(download(buffer) == expected);
}

TEST_F(MemoryPlan, AChainOfActivationsNeedsNoArena) {
  std::string source = "!t = tensor<4096xi32>\n"
                       "func.func @main(%v0: !t {tuff.donate}) -> !t {\n";
  for (int i = 0; i < 100; ++i)
    source += "%v" + std::to_string(i + 1) +
              (i % 2 ? " = tuff.abs %v" : " = tuff.bitwise_not %v") +
              std::to_string(i) + " : !t\n";
  for (bool fuse : {false, true}) {
    Call call = compile(source + "return %v100 : !t\n}", fuse);
    check(call, {countFrom(-5, 4096)}, /*donate=*/true);
    EXPECT_EQ(call.cost().arena_size, 0);
    EXPECT_EQ(call.cost().transfer_count, 0U);
  }
}

TEST_F(MemoryPlan, FollowsDataFromRunToRunAndInTimings) {
  Call call = compile(R"mlir(
    !t = tensor<i32>
    func.func @main(%x: !t) -> !t {
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %n = tensor.extract %x[] : !t
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> !t : i32 {
        %b = tuff.add %a, %x : !t
        scf.yield %b : !t
      }
      return %r : !t
    })mlir",
                      /*fuse=*/true);
  Buffer input = upload({0}), output = upload({0});
  call.bindInput(0, input);
  call.bindOutput(0, output);
  for (int32_t count : {3, -2, 3, 5}) {
    input.upload(&count, sizeof(count));
    call.run();
    EXPECT_EQ(download(output), Ints({count * (1 + std::max(count, 0))}));
  }
  Profile profile({&call, 1});
  ASSERT_EQ(profile.size(), 6U);
  EXPECT_STREQ(profile[0].kernel, "(transfer)");
  EXPECT_GT(benchmark({&call, 1}), 0);
  EXPECT_EQ(download(output), Ints({30}));
}

TEST_F(MemoryPlan, ReadsNothingBackForAKnownBound) {
  Call call = compile(R"mlir(
    !t = tensor<3xi32>
    func.func @main(%x: !t) -> !t {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %two = tuff.constant dense<2> : tensor<i32>
      %word = tensor.extract %two[] : tensor<i32>
      %step = arith.index_cast %word : i32 to index
      %unneeded = tuff.cumsum %x dim = 0 : !t
      %n = tensor.dim %unneeded, %c0 : !t
      %r = scf.for %i = %c0 to %n step %step iter_args(%a = %x) -> !t {
        %b = tuff.add %a, %x : !t
        scf.yield %b : !t
      }
      return %r : !t
    })mlir",
                      /*fuse=*/true);
  check(call, {countFrom(1, 3)}, /*donate=*/false);
  EXPECT_EQ(call.cost().transfer_count, 0U);
  EXPECT_EQ(call.cost().launch_count, 2U);
}

TEST_F(MemoryPlan, ALongLoopGoesOutInPieces) {
  Call call = compile(R"mlir(
    !t = tensor<1xi32>
    func.func @main(%x: !t) -> !t {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %end = arith.constant 66000 : index
      %r = scf.for %i = %c0 to %end step %c1 iter_args(%a = %x) -> !t {
        %b = tuff.add %a, %x : !t
        scf.yield %b : !t
      }
      return %r : !t
    })mlir",
                      /*fuse=*/true);
  Buffer output = upload({0});
  call.bindInput(0, upload({1}));
  call.bindOutput(0, output);
  call.run();
  EXPECT_EQ(download(output), Ints({66001}));
}

} // namespace
