//===- IndexTest.cpp - Index expressions against brute force --------------===//
//
// Builds random expressions alongside their plain values at every point, and
// checks that simplification changed none of them.
//
//===----------------------------------------------------------------------===//

#include "tuff/Index/IndexMap.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <gtest/gtest.h>

#include <random>

using namespace tuff;

namespace {
using Point = std::map<IndexExpr, int64_t>;

/// The values of the symbols in dynamic extents.
std::map<std::string, int64_t> symbols;

int64_t evaluate(const Extent &extent) {
  return extent
      .substitute([](const ExtentAtom &atom) {
        return atom.name.empty() ? std::nullopt
                                 : std::optional<Extent>(symbols.at(atom.name));
      })
      .getStatic();
}

int64_t evaluate(IndexExpr expr, const Point &point) {
  if (expr.kind() == IndexKind::Variable)
    return point.at(expr);
  if (expr.kind() == IndexKind::Sum) {
    int64_t sum = evaluate(expr.offset());
    for (const auto &[factor, atom] : expr.terms())
      sum += evaluate(factor) * evaluate(atom, point);
    return sum;
  }
  int64_t lhs = evaluate(expr.lhs(), point), rhs = evaluate(expr.rhs(), point);
  switch (expr.kind()) {
  case IndexKind::Product:
    return lhs * rhs;
  case IndexKind::FloorDiv:
    return llvm::divideFloorSigned(lhs, std::max<int64_t>(rhs, 1));
  case IndexKind::Mod:
    return llvm::mod(lhs, std::max<int64_t>(rhs, 1));
  case IndexKind::Min:
    return std::min(lhs, rhs);
  default:
    return std::max(lhs, rhs);
  }
}

bool holds(const Guard &guard, const Point &point) {
  return !guard.isNever() &&
         llvm::all_of(guard.getTests(), [&](IndexExpr test) {
           return evaluate(test, point) >= 0;
         });
}

/// An expression, and what it should be at each point.
struct Sample {
  IndexExpr expr;
  std::vector<int64_t> values;
};

class Generator {
public:
  explicit Generator(unsigned seed, bool isDynamic)
      : random(seed), points(1), isDynamic(isDynamic) {
    symbols = {{"h", draw(0, 3)}, {"w", draw(0, 3)}};
    for (int i = 0; i < 3; ++i) {
      Extent low = draw(-2, 1), high = low + draw(1, 6);
      if (isDynamic && draw(0, 1)) {
        low = 0;
        high = max(drawExtent(1, 2), 1) * 2 - 1;
      }
      variables.push_back(context.variable(low, high));
      for (const Point &point : std::exchange(points, {}))
        for (int64_t value = evaluate(low); value <= evaluate(high); ++value)
          points.emplace_back(point)[variables.back()] = value;
    }
  }

  /// A number in [low, high], or a multiple of one.
  Extent drawExtent(int64_t low, int64_t high) {
    Extent h = Extent::symbol("h"), w = max(Extent::symbol("w"), 1);
    Extents forms = {1, w, w, w * max(h, 1), h, w + 1};
    return forms[isDynamic ? draw(0, 5) : 0] * draw(low, high);
  }

  Sample generate(int depth) {
    if (depth == 0) {
      Sample leaf{variables[draw(0, 2)]};
      for (const Point &point : points)
        leaf.values.push_back(point.at(leaf.expr));
      return leaf;
    }
    Sample a = generate(depth - 1),
           b = generate(static_cast<int>(draw(0, depth - 1)));
    int64_t most = isDynamic ? 4 : 12;
    Extent factor = drawExtent(-most, most), divisor = drawExtent(1, most);
    int64_t c = evaluate(factor), d = std::max<int64_t>(evaluate(divisor), 1);
    auto make = [&](IndexExpr expr, auto function) {
      Sample result{expr};
      for (auto [x, y] : llvm::zip_equal(a.values, b.values))
        result.values.push_back(function(x, y));
      return result;
    };
    auto down = [d](int64_t x) { return llvm::divideFloorSigned(x, d); };
    switch (draw(0, 9)) {
    case 0:
      return make(a.expr + factor, [&](auto x, auto) { return x + c; });
    case 1:
    case 2:
      return make(a.expr * factor + b.expr,
                  [&](auto x, auto y) { return x * c + y; });
    case 3:
      return make(floorDiv(a.expr, divisor),
                  [&](auto x, auto) { return down(x); });
    case 4:
      return make(mod(a.expr, divisor),
                  [&](auto x, auto) { return x - d * down(x); });
    case 5:
      return make(min(a.expr, b.expr),
                  [](auto x, auto y) { return std::min(x, y); });
    case 6:
      return make(max(a.expr, b.expr),
                  [](auto x, auto y) { return std::max(x, y); });
    case 7:
      return make(a.expr * mod(b.expr, divisor),
                  [&](auto x, auto y) { return x * (y - d * down(y)); });
    case 8:
      return make(floorDiv(a.expr, divisor) * (factor * max(divisor, 1)) +
                      b.expr + mod(a.expr, divisor) * factor,
                  [&](auto x, auto y) { return x * c + y; });
    default: {
      IndexExpr top = max(a.expr, 0), bottom = max(b.expr, 1);
      return make(floorDiv(top, bottom) * factor + mod(top, bottom),
                  [&](int64_t x, int64_t y) {
                    auto [quotient, rest] = std::div(std::max<int64_t>(x, 0),
                                                     std::max<int64_t>(y, 1));
                    return quotient * c + rest;
                  });
    }
    }
  }

  int64_t draw(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random() % (high - low + 1));
  }

  std::mt19937 random;
  IndexContext context;
  std::vector<IndexExpr> variables;
  std::vector<Point> points;
  bool isDynamic;
};

TEST(IndexExpr, SimplifiesWithoutChangingValuesOrLeavingItsRange) {
  for (unsigned seed = 0; seed < 5000; ++seed) {
    Generator generator(seed, /*isDynamic=*/seed >= 3000);
    Sample sample = generator.generate(static_cast<int>(1 + seed % 5));
    Extent extent = generator.drawExtent(1, 20);
    Guard guard = Guard::within(sample.expr, extent);
    int64_t limit = evaluate(extent), lower = evaluate(sample.expr.lower()),
            upper = evaluate(sample.expr.upper());
    std::optional<VectorLane> place = findVectorLane(sample.expr, 4);
    for (auto [point, value] :
         llvm::zip_equal(generator.points, sample.values)) {
      ASSERT_EQ(evaluate(sample.expr, point), value) << "seed " << seed;
      ASSERT_GE(value, sample.expr.min()) << "seed " << seed;
      ASSERT_LE(value, sample.expr.max()) << "seed " << seed;
      ASSERT_GE(value, lower) << "seed " << seed;
      ASSERT_LE(value, upper) << "seed " << seed;
      ASSERT_EQ(holds(guard, point), value >= 0 && value < limit)
          << "seed " << seed;
      if (place)
        ASSERT_EQ(evaluate(place->vector, point) * 4 + place->lane, value)
            << "seed " << seed;
    }
  }
}

TEST(IndexMap, KeepsVectorsWholeInDynamicShapes) {
  Extent n = max(Extent::symbol("n"), 1), h = max(Extent::symbol("h"), 1),
         w = max(Extent::symbol("w"), 1);
  Extents shape = {n, 3, h, 4 * w};
  IndexContext context;
  IndexExpr thread = context.variable(0, n * 3 * h * w - 1);
  Index first = unflatten(thread * 4, shape);
  for (int64_t lane = 0; lane < 4; ++lane) {
    Index index = unflatten(thread * 4 + lane, shape);
    EXPECT_EQ(flatten(context, index, shape), thread * 4 + lane);
    EXPECT_EQ(index[1], first[1]);
    EXPECT_EQ(index[3], first[3] + lane);
    EXPECT_TRUE(isInside(index, shape).isAlways());
  }
}

TEST(IndexMap, FlatteningUndoesUnflattening) {
  for (const Shape &shape : {Shape{5, 3, 7}, Shape{2, 1, 6, 10},
                             Shape{1, 9, 4, 8}, Shape{3, 5, 7, 11, 2}}) {
    IndexContext context;
    IndexExpr thread = context.variable(0, getVolume(shape) / 4 - 1);
    for (int64_t lane = 0; lane < 4; ++lane) {
      IndexExpr offset = thread * 4 + lane;
      EXPECT_EQ(flatten(context, unflatten(offset, shape), shape), offset);
    }
  }
}

TEST(IndexMap, FindsTheLaneOfAlignedOffsetsAlone) {
  IndexContext context;
  IndexExpr t = context.variable(0, 99);
  VectorLane place = findVectorLane(t * 8 - 1, 4).value_or(VectorLane{});
  EXPECT_EQ(place.vector, t * 2 - 1);
  EXPECT_EQ(place.lane, 3);
  EXPECT_FALSE(findVectorLane(t * 2, 4));
}

TEST(Guard, IsSharedByTheLanesOfAVector) {
  IndexContext context;
  IndexExpr t = context.variable(0, 99);
  EXPECT_EQ(Guard::within(t * 4 - 8, 64), Guard::within(t * 4 - 5, 64));
  EXPECT_NE(Guard::within(t * 4 - 8, 64), Guard::within(t * 4 - 9, 64));
  EXPECT_TRUE(Guard::within(t, 100).isAlways());
  EXPECT_TRUE(Guard::nonNegative(t - 100).isNever());
}
} // namespace
