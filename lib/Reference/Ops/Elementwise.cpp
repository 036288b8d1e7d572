//===- Elementwise.cpp - Arithmetic on the host ---------------------------===//
//
// Floats are computed as doubles, and integers in a type that holds every i64
// and ui64. The result's type then rounds or wraps them.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Elementwise.h"

#include "Evaluate.h"

#include "llvm/ADT/StringMap.h"

#include <cmath>
#include <cstring>

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

__extension__ using Whole = __int128;

/// The functions of one or two elements, by the op's name. A function of one
/// ignores its second parameter.
template <typename T>
using Functions = llvm::StringMap<T (*)(T, T)>;

/// The functions that read the same for floats and integers.
template <typename T>
static Functions<T> listCommon(Functions<T> own) {
  Functions<T> common = {
      {"add", [](T a, T b) { return a + b; }},
      {"sub", [](T a, T b) { return a - b; }},
      {"neg", [](T x, T) { return -x; }},
      {"sign", [](T x, T) -> T { return (x > 0) - (x < 0); }},
      {"eq", [](T a, T b) -> T { return a == b; }},
      {"ne", [](T a, T b) -> T { return a != b; }},
      {"gt", [](T a, T b) -> T { return a > b; }},
      {"ge", [](T a, T b) -> T { return a >= b; }},
      {"lt", [](T a, T b) -> T { return a < b; }},
      {"le", [](T a, T b) -> T { return a <= b; }},
  };
  for (const auto &entry : common)
    own[entry.first()] = entry.second;
  return own;
}

/// Whether `rest`, from a truncating division by `b`, differs from it in sign.
template <typename T>
static bool overshoots(T rest, T b) {
  return rest != 0 && (rest < 0) != (b < 0);
}

static double floorDivide(double a, double b) {
  if (b == 0)
    return a / b;
  double rest = std::fmod(a, b);
  return std::copysign(std::round((a - rest) / b) - overshoots(rest, b), a / b);
}

template <double (*Function)(double)>
static double unary(double x, double) {
  return Function(x);
}

static const Functions<double> &getFloatFunctions() {
  static const Functions<double> functions = listCommon<double>({
      {"mul", [](double a, double b) { return a * b; }},
      {"div", [](double a, double b) { return a / b; }},
      {"floor_div", floorDivide},
      {"fmod", [](double a, double b) { return std::fmod(a, b); }},
      {"remainder",
       [](double a, double b) {
         double rest = std::fmod(a, b);
         return overshoots(rest, b) ? rest + b : rest;
       }},
      {"pow", [](double a, double b) { return std::pow(a, b); }},
      {"hypot", [](double a, double b) { return std::hypot(a, b); }},
      {"atan2", [](double a, double b) { return std::atan2(a, b); }},
      {"maximum",
       [](double a, double b) { return a < b || std::isnan(b) ? b : a; }},
      {"minimum",
       [](double a, double b) { return b < a || std::isnan(b) ? b : a; }},
      {"rsqrt", [](double x, double) { return 1 / std::sqrt(x); }},
      {"isnan", [](double x, double) -> double { return std::isnan(x); }},
      {"isinf", [](double x, double) -> double { return std::isinf(x); }},
      {"isfinite", [](double x, double) -> double { return std::isfinite(x); }},
      {"abs", unary<::fabs>},
      {"round", unary<::nearbyint>},
      {"floor", unary<::floor>},
      {"ceil", unary<::ceil>},
      {"trunc", unary<::trunc>},
      {"sqrt", unary<::sqrt>},
      {"exp", unary<::exp>},
      {"exp2", unary<::exp2>},
      {"expm1", unary<::expm1>},
      {"log", unary<::log>},
      {"log2", unary<::log2>},
      {"log1p", unary<::log1p>},
      {"erf", unary<::erf>},
      {"erfc", unary<::erfc>},
      {"sin", unary<::sin>},
      {"cos", unary<::cos>},
      {"tan", unary<::tan>},
      {"asin", unary<::asin>},
      {"acos", unary<::acos>},
      {"atan", unary<::atan>},
      {"sinh", unary<::sinh>},
      {"cosh", unary<::cosh>},
      {"tanh", unary<::tanh>},
      {"asinh", unary<::asinh>},
      {"acosh", unary<::acosh>},
      {"atanh", unary<::atanh>},
  });
  return functions;
}

static Whole multiply(Whole a, Whole b) {
  return static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
}

static Whole power(Whole base, Whole exponent) {
  if (exponent < 0)
    return base == 1 || base == -1 ? power(base, -exponent) : 0;
  Whole result = 1;
  for (; exponent != 0; exponent /= 2, base = multiply(base, base))
    if (exponent % 2 != 0)
      result = multiply(result, base);
  return result;
}

static Whole keep(Whole x, Whole) { return x; }

/// Shifting by 64 leaves nothing of any type.
static int clampShift(Whole count) {
  return count < 0 || count > 64 ? 64 : static_cast<int>(count);
}

static const Functions<Whole> &getIntegerFunctions() {
  static const Functions<Whole> functions = listCommon<Whole>({
      {"mul", multiply},
      {"div", [](Whole a, Whole b) { return b == 0 ? -1 : a / b; }},
      {"floor_div",
       [](Whole a, Whole b) {
         return b == 0 ? -1 : a / b - overshoots(a % b, b);
       }},
      {"fmod", [](Whole a, Whole b) { return b == 0 ? a : a % b; }},
      {"remainder",
       [](Whole a, Whole b) {
         return b == 0 ? a : a % b + (overshoots(a % b, b) ? b : 0);
       }},
      {"pow", power},
      {"maximum", [](Whole a, Whole b) { return a < b ? b : a; }},
      {"minimum", [](Whole a, Whole b) { return a < b ? a : b; }},
      {"abs", [](Whole x, Whole) { return x < 0 ? -x : x; }},
      {"round", keep},
      {"floor", keep},
      {"ceil", keep},
      {"trunc", keep},
      {"isnan", [](Whole, Whole) -> Whole { return 0; }},
      {"isinf", [](Whole, Whole) -> Whole { return 0; }},
      {"isfinite", [](Whole, Whole) -> Whole { return 1; }},
      {"bitwise_and", [](Whole a, Whole b) { return a & b; }},
      {"bitwise_or", [](Whole a, Whole b) { return a | b; }},
      {"bitwise_xor", [](Whole a, Whole b) { return a ^ b; }},
      {"bitwise_not", [](Whole x, Whole) { return ~x; }},
      {"boolean_not", [](Whole x, Whole) -> Whole { return x == 0; }},
      {"bitwise_left_shift",
       [](Whole a, Whole b) { return a << clampShift(b); }},
      {"bitwise_right_shift",
       [](Whole a, Whole b) { return a >> clampShift(b); }},
  });
  return functions;
}

static std::vector<Whole> toWholes(const HostTensor &tensor) {
  std::vector<int64_t> bits = tensor.toIntegers();
  std::vector<Whole> values(bits.begin(), bits.end());
  if (tensor.isUnsigned())
    llvm::copy(llvm::map_range(
                   bits, [](int64_t x) { return static_cast<uint64_t>(x); }),
               values.begin());
  return values;
}

/// Applies `function` to the first and the last operand, whose elements `read`
/// gives.
template <typename Out, typename In, typename Reader>
static std::vector<Out> map(Operation *op, Operands operands,
                            In (*function)(In, In), Reader read) {
  RankedTensorType type = getResultType(op);
  std::vector<In> left = std::invoke(read, *operands.front());
  std::vector<In> right = std::invoke(read, *operands.back());
  std::vector<int64_t> leftOffsets(type.getNumElements());
  forEachBroadcast(type.getShape(), operands.front()->getShape(),
                   [&](int64_t to, int64_t from) { leftOffsets[to] = from; });
  std::vector<Out> values(leftOffsets.size());
  forEachBroadcast(type.getShape(), operands.back()->getShape(),
                   [&](int64_t to, int64_t from) {
                     values[to] = static_cast<Out>(
                         function(left[leftOffsets[to]], right[from]));
                   });
  return values;
}

/// Converts `values` to the result's type as a cast does.
static Evaluation castFloats(Operation *op, ArrayRef<double> values) {
  Type type = getResultType(op).getElementType();
  if (type.isFloat())
    return roundToResult(op, values);
  Scalar lowest = getLowest(type), highest = getHighest(type);
  return wrapToResult(op, llvm::map_to_vector(values, [&](double x) -> int64_t {
                        if (type.isInteger(1))
                          return x != 0;
                        return (x <= lowest.toDouble()    ? lowest
                                : x >= highest.toDouble() ? highest
                                                          : Scalar(x))
                            .toInteger();
                      }));
}

static Evaluation castIntegers(Operation *op, const HostTensor &input) {
  auto type = dyn_cast<FloatType>(getResultType(op).getElementType());
  if (!type)
    return wrapToResult(op, input.toIntegers());
  if (input.getElementSize() < sizeof(int64_t))
    return roundToResult(op, input.toDoubles());
  // Going through a double would round twice.
  return roundToResult(
      op, llvm::map_to_vector(input.toIntegers(), [&](int64_t bits) {
        APFloat value(type.getFloatSemantics());
        value.convertFromAPInt(APInt(64, bits), !input.isUnsigned(),
                               APFloat::rmNearestTiesToEven);
        return value.convertToDouble();
      }));
}

static Evaluation evaluateWhere(Operation *op, Operands operands) {
  HostTensor result(getResultType(op));
  std::vector<bool> picks(result.getNumElements());
  forEachBroadcast(result.getShape(), operands[0]->getShape(),
                   [&](int64_t to, int64_t from) {
                     picks[to] = operands[0]->getBytes()[from] != 0;
                   });
  size_t size = result.getElementSize();
  for (bool pick : {true, false}) {
    const HostTensor &source = *operands[pick ? 1 : 2];
    forEachBroadcast(result.getShape(), source.getShape(),
                     [&](int64_t to, int64_t from) {
                       if (picks[to] == pick)
                         std::memcpy(&result.getMutableBytes()[to * size],
                                     &source.getBytes()[from * size], size);
                     });
  }
  return asResult(std::move(result));
}

static StringRef getFunctionName(Operation *op) {
  if (auto div = dyn_cast<DivOp>(op); div && div.getRoundingMode() == "floor")
    return "floor_div";
  if (isa<BitwiseNotOp>(op) && getResultType(op).getElementType().isInteger(1))
    return "boolean_not";
  return op->getName().stripDialect();
}

namespace tuff::reference {
Evaluation evaluateElementwise(Operation *op, Operands operands) {
  if (!op->hasTrait<Pointwise>())
    return std::nullopt;
  const HostTensor &first = *operands.front();
  if (isa<WhereOp>(op))
    return evaluateWhere(op, operands);
  if (isa<CastOp>(op))
    return first.isFloat() ? castFloats(op, first.toDoubles())
                           : castIntegers(op, first);

  StringRef name = getFunctionName(op);
  if (!first.isFloat()) {
    if (auto *function = getIntegerFunctions().lookup(name))
      return wrapToResult(op, map<int64_t>(op, operands, function, toWholes));
    return std::nullopt;
  }
  auto *function = getFloatFunctions().lookup(name);
  if (!function)
    return std::nullopt;
  Evaluation results = castFloats(
      op, map<double>(op, operands, function, &HostTensor::toDoubles));
  // As in PyTorch, it is the rounded quotient that is truncated.
  if (auto div = dyn_cast<DivOp>(op); div && div.getRoundingMode() == "trunc")
    return mapUnary(op, &results->front(),
                    [](double x) { return std::trunc(x); });
  return results;
}
} // namespace tuff::reference
