//===- ExtentTest.cpp - Extents against brute force -----------------------===//
//
// Builds random expressions together with their values at sample points, and
// checks every claim that the normal form makes of them.
//
//===----------------------------------------------------------------------===//

#include "tuff/Index/Extent.h"

#include "llvm/Support/MathExtras.h"
#include "gtest/gtest.h"

#include <array>
#include <random>

using namespace tuff;

namespace {
constexpr std::array<int64_t, 6> kValues{0, 1, 2, 5, 12, 31};
constexpr size_t kPoints = kValues.size() * kValues.size();

int64_t getSymbolAt(llvm::StringRef name, size_t point) {
  return kValues[name == "a" ? point % kValues.size() : point / kValues.size()];
}

struct Sample {
  Extent extent;
  std::array<int64_t, kPoints> values{};
};

Sample makeLeaf(std::mt19937 &random) {
  Sample leaf{static_cast<int64_t>(random() % 12) - 3};
  leaf.values.fill(leaf.extent.getStatic());
  if (random() % 3 != 0) {
    const char *name = random() % 2 ? "a" : "b";
    leaf.extent = Extent::symbol(name);
    for (size_t point = 0; point < kPoints; ++point)
      leaf.values[point] = getSymbolAt(name, point);
  }
  return leaf;
}

Sample makeSample(std::mt19937 &random, int depth) {
  if (depth == 0)
    return makeLeaf(random);
  Sample lhs = makeSample(random, depth - 1);
  Sample rhs = makeSample(random, static_cast<int>(random() % depth));
  auto kind = random() % 8;
  if (kind >= 5) {
    // A divisor of 0 may cancel, which gives another value than dividing by 1.
    rhs.extent = max(rhs.extent, 0) + 1;
    for (int64_t &value : rhs.values)
      value = std::max<int64_t>(value, 0) + 1;
  }
  const Extent &x = lhs.extent, &y = rhs.extent;
  Sample result{std::array{x + y, x - y, x * y, min(x, y), max(x, y),
                           floorDiv(x, y), ceilDiv(x, y), mod(x, y)}[kind]};
  for (size_t point = 0; point < kPoints; ++point) {
    int64_t p = lhs.values[point], q = rhs.values[point];
    int64_t divisor = std::max<int64_t>(q, 1);
    result.values[point] = std::array{p + q,
                                      p - q,
                                      p * q,
                                      std::min(p, q),
                                      std::max(p, q),
                                      llvm::divideFloorSigned(p, divisor),
                                      llvm::divideCeilSigned(p, divisor),
                                      llvm::mod(p, divisor)}[kind];
  }
  return result;
}

Extent evaluate(const Extent &extent, size_t point) {
  return extent.substitute(
      [&](const ExtentAtom &atom) -> std::optional<Extent> {
        if (atom.kind != ExtentAtom::Kind::Symbol)
          return std::nullopt;
        return getSymbolAt(atom.name, point);
      });
}

TEST(Extent, KeepsItsValuesBoundsAndDivisor) {
  std::mt19937 random(1); // NOLINT(cert-msc51-cpp,cert-msc32-c)
  for (int round = 0; round < 1500; ++round) {
    auto [extent, values] = makeSample(random, 1 + round % 3);
    int64_t divisor = extent.getKnownDivisor();
    for (size_t point = 0; point < kPoints; ++point) {
      int64_t value = values[point];
      ASSERT_EQ(evaluate(extent, point).asStatic(), value) << extent.str();
      ASSERT_LE(extent.min(), value) << extent.str();
      ASSERT_GE(extent.max(), value) << extent.str();
      ASSERT_EQ(divisor == 0 ? value : value % divisor, 0) << extent.str();
    }
  }
}

TEST(Extent, ProvesOnlyTrueOrders) {
  std::mt19937 random(2); // NOLINT(cert-msc51-cpp,cert-msc32-c)
  int proofs = 0;
  for (int round = 0; round < 3000; ++round) {
    Sample lhs = makeSample(random, 2), rhs = makeSample(random, round % 3);
    if (!isKnownAtMost(lhs.extent, rhs.extent))
      continue;
    ++proofs;
    for (size_t point = 0; point < kPoints; ++point)
      ASSERT_LE(lhs.values[point], rhs.values[point])
          << lhs.extent.str() << " <= " << rhs.extent.str();
  }
  EXPECT_GT(proofs, 300);
}

TEST(Extent, BringsTheExtentsOfProgramsTogether) {
  Extent n = Extent::symbol("n"), h = Extent::symbol("h");
  EXPECT_TRUE(floorDiv(n * 6 * (h - 2), h - 2) == 6 * n);
  EXPECT_TRUE(floorDiv(floorDiv(h, 2), 2) == floorDiv(h, 4));
  EXPECT_TRUE(floorDiv(2 * h - 2, 2) + 1 == h);
  EXPECT_TRUE(isKnownAtMost(2 * floorDiv(h, 2), h));
  EXPECT_TRUE(max(max(n - 1, 0) - 1, 0) == max(n - 2, 0));
  EXPECT_TRUE((Extent::unknown() + n).isUnknown());
}
} // namespace
