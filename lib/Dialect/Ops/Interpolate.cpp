//===- Interpolate.cpp - Resizing, and its gradient -----------------------===//
//
// Every mode but "area" is one AxisMap for each spatial axis, and the gradient
// is the same maps transposed. An axis that is not static has a DynamicResize.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Resample.h"

#include "Axes.h"
#include "AxisMap.h"
#include "DynamicResize.h"
#include "Sampling.h"
#include "ShapeRules.h"
#include "Windows.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace tuff;

namespace {

/// The input and the clauses of either op.
struct Resize {
  template <typename OpTy>
  explicit Resize(OpTy op)
      : op(op), input(op.getInput().getType()), size(op.getSize()),
        scaleFactor(op.getScaleFactor()), mode(op.getMode()),
        alignCorners(op.getAlignCorners()),
        recompute(op.getRecomputeScaleFactor()), antialias(op.getAntialias()) {}

  unsigned getSpatialRank() const { return input.getRank() - 2; }
  bool isNearest() const { return mode.starts_with("nearest"); }
  bool isLinear() const { return mode.ends_with("linear"); }

  Operation *op;
  RankedTensorType input;
  std::optional<ArrayRef<Extent>> size;
  std::optional<ArrayRef<double>> scaleFactor;
  StringRef mode;
  bool alignCorners, recompute, antialias;
};

/// One spatial axis. Consecutive outputs lie `step` inputs apart.
struct Axis {
  int64_t inputs, outputs;
  double step;
};

} // namespace

static LogicalResult checkMode(const Resize &resize) {
  Operation *op = resize.op;
  RankedTensorType input = resize.input;
  StringRef mode = resize.mode;
  if (input.getRank() < 3 || input.getRank() > 5)
    return op->emitOpError()
           << "expects input of rank 3, 4 or 5, but got " << input;
  int64_t rank = llvm::StringSwitch<int64_t>(mode)
                     .Case("linear", 3)
                     .Cases({"bilinear", "bicubic", "lanczos3", "lanczos"}, 4)
                     .Case("trilinear", 5)
                     .Default(input.getRank());
  if (input.getRank() != rank)
    return op->emitOpError()
           << "expects input of rank " << rank << " for mode \"" << mode
           << "\", but got " << input;
  if (!resize.isNearest() && !input.getElementType().isFloat())
    return op->emitOpError() << "expects a float input for mode \"" << mode
                             << "\", but got " << input;
  if (resize.alignCorners &&
      (resize.isNearest() || mode == "area" || mode == "lanczos"))
    return op->emitOpError()
           << "takes no align_corners with mode \"" << mode << "\"";
  if (resize.antialias &&
      !llvm::is_contained({"bilinear", "bicubic", "lanczos"}, mode))
    return op->emitOpError()
           << "takes no antialias with mode \"" << mode << "\"";
  if (!resize.antialias && mode == "lanczos")
    return op->emitOpError() << R"(needs antialias with mode "lanczos"; )"
                             << R"("lanczos3" is that filter without it)";
  return checkSpatialInput(op, input, resize.getSpatialRank());
}

/// Returns `p` and `q` for which `floor(n * factor)`, in f64, is `n * p / q`
/// for every `n`. There are none for 0.29, since 100 times that is below 29.
static std::optional<std::pair<int64_t, int64_t>> toFraction(double factor) {
  constexpr int64_t kMaxDenominator = 4096;
  for (int64_t q = 1; q <= kMaxDenominator; ++q) {
    auto denominator = static_cast<double>(q);
    double p = std::round(factor * denominator);
    if (p / denominator == factor &&
        std::fma(factor, denominator, -p) >= -p * 0x1p-54)
      return std::pair(static_cast<int64_t>(p), q);
  }
  return std::nullopt;
}

static FailureOr<Sizes> scaleExtents(const Resize &resize) {
  Operation *op = resize.op;
  unsigned rank = resize.getSpatialRank();
  SmallVector<double> factors = repeatPerAxis(*resize.scaleFactor, rank);
  if (factors.size() != rank)
    return op->emitOpError()
           << "expects scale_factor to have one entry per spatial axis ("
           << rank << "), but got " << factors.size();
  Sizes extents(getExtents(resize.input).take_back(rank));
  for (auto [axis, extent, factor] : llvm::enumerate(extents, factors)) {
    if (!extent.isStatic() && factor > 0 && factor <= AxisMap::kMaxExtent) {
      std::optional<std::pair<int64_t, int64_t>> fraction = toFraction(factor);
      if (!fraction)
        requireStatic(resize.input, 2 + static_cast<int64_t>(axis),
                      "input, since scale_factor is no simple fraction,");
      extent = fraction ? floorDiv(extent * fraction->first, fraction->second)
                        : Extent::unknown();
      continue;
    }
    double scaled =
        std::floor(static_cast<double>(extent.asStatic().value_or(1)) * factor);
    if (std::isnan(scaled) || scaled < 1 || scaled > AxisMap::kMaxExtent)
      return op->emitOpError() << "expects scale_factor to take the extent "
                               << extent << " into [1, " << AxisMap::kMaxExtent
                               << "], but got " << Scalar(factor).str();
    extent = static_cast<int64_t>(scaled);
  }
  return extents;
}

/// Returns the resized shape, whose spatial extents are `?` if neither `size`
/// nor `scale_factor` is given.
static FailureOr<Sizes> computeResizedShape(const Resize &resize) {
  Operation *op = resize.op;
  if (failed(checkMode(resize)))
    return failure();
  if (resize.size && resize.scaleFactor)
    return op->emitOpError() << "expects size or scale_factor, but got both";
  if (resize.recompute && !resize.scaleFactor)
    return op->emitOpError()
           << "takes recompute_scale_factor only with a scale_factor";

  unsigned rank = resize.getSpatialRank();
  Sizes shape(rank, Extent::unknown());
  if (resize.size) {
    shape = repeatPerAxis(*resize.size, rank);
    if (failed(checkPerAxis(op, "size", shape, rank, 1)))
      return failure();
  } else if (resize.scaleFactor) {
    FailureOr<Sizes> extents = scaleExtents(resize);
    if (failed(extents))
      return failure();
    shape = *extents;
  }
  Sizes leading = getExtents(resize.input).take_front(2);
  shape.insert(shape.begin(), leading.begin(), leading.end());
  return shape;
}

static LogicalResult checkExtents(const Resize &resize, const Sizes &resized) {
  for (const Sizes &shape : {getExtents(resize.input), resized})
    for (const Extent &extent : shape.drop_front(2))
      if (!mayBeAtMost(1, extent, "no empty spatial axis") ||
          !mayBeAtMost(extent, AxisMap::kMaxExtent,
                       "spatial extents of at most 2^24"))
        return resize.op->emitOpError()
               << "expects spatial extents in [1, " << AxisMap::kMaxExtent
               << "], but got " << extent;
  return success();
}

FailureOr<TensorTypes> InterpolateOp::computeResultTypes() {
  if (!getSize() && !getScaleFactor())
    return emitOpError() << "expects size or scale_factor, but got neither";
  Resize resize(*this);
  FailureOr<Sizes> shape = computeResizedShape(resize);
  if (failed(shape) || failed(checkExtents(resize, *shape)))
    return failure();
  return TensorTypes{withExtents(resize.input, *shape)};
}

FailureOr<TensorTypes> InterpolateBackwardOp::computeResultTypes() {
  Resize resize(*this);
  FailureOr<Sizes> shape = computeResizedShape(resize);
  if (failed(shape) || failed(checkSameElementType(*this, getOperands())) ||
      failed(checkShape(*this, "grad_output", getGradOutput(), *shape)) ||
      failed(checkExtents(resize, getExtents(getGradOutput()))))
    return failure();
  return TensorTypes{resize.input};
}

static double triangle(double t) { return std::max(1 - std::abs(t), 0.0); }

static double cubic(double t, double a) {
  t = std::abs(t);
  if (t >= 2)
    return 0;
  return t < 1 ? getInnerCubic(t, a) : getOuterCubic(t, a);
}

static double lanczos(double t) {
  if (std::abs(t) >= 3)
    return 0;
  double angle = std::numbers::pi * t;
  return t == 0 ? 1
                : 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle);
}

/// Returns the weight of an input at the distance `t`.
static double filter(const Resize &resize, double t) {
  if (resize.isLinear())
    return triangle(t);
  if (resize.mode == "bicubic")
    return cubic(t, resize.antialias ? -0.5 : kCubicSlope);
  return lanczos(t);
}

static int64_t getFilterRadius(const Resize &resize) {
  if (resize.isLinear())
    return 1;
  return resize.mode == "bicubic" ? 2 : 3;
}

/// Rounds as PyTorch does: with 26 inputs and 22 outputs, output 11 reads input
/// 12, since 11 times the f32 nearest to 26 / 22 is just below 13.
static int64_t findNearest(const Resize &resize, const Axis &axis,
                           int64_t output) {
  double centre =
      static_cast<double>(output) + (resize.mode == "nearest" ? 0 : 0.5);
  auto coordinate = static_cast<float>(centre * static_cast<float>(axis.step));
  return std::min(static_cast<int64_t>(coordinate), axis.inputs - 1);
}

/// Adds the taps of `output`, which lies at `coordinate`.
static void addFilterTaps(AxisMap &map, const Resize &resize, const Axis &axis,
                          int64_t output, double coordinate) {
  double width = resize.antialias ? std::max(axis.step, 1.0) : 1;
  double reach = width * static_cast<double>(getFilterRadius(resize));
  auto first = static_cast<int64_t>(std::floor(coordinate - reach)) + 1;
  auto last = static_cast<int64_t>(std::floor(coordinate + reach));
  auto weigh = [&](int64_t input) {
    return filter(resize, (static_cast<double>(input) - coordinate) / width);
  };

  // These filters leave out what is past the border; the others repeat it.
  double total = 1;
  if (resize.antialias || resize.mode == "lanczos3") {
    first = std::max<int64_t>(first, 0);
    last = std::min(last, axis.inputs - 1);
    total = 0;
    for (int64_t input = first; input <= last; ++input)
      total += weigh(input);
  }
  for (int64_t input = first; input <= last; ++input)
    map.add(output, std::clamp<int64_t>(input, 0, axis.inputs - 1),
            total == 0 ? 0 : weigh(input) / total);
}

static Axis getAxis(const Resize &resize, int64_t dim, int64_t outputs) {
  int64_t inputs = resize.input.getDimSize(dim);
  auto ratio = [](int64_t a, int64_t b) {
    return static_cast<double>(a) / static_cast<double>(b);
  };
  if (resize.alignCorners)
    return {inputs, outputs, outputs == 1 ? 0 : ratio(inputs - 1, outputs - 1)};

  unsigned rank = resize.getSpatialRank();
  bool plain = resize.mode == "nearest" && rank == 2 &&
               (outputs == inputs || outputs == 2 * inputs);
  if (!resize.scaleFactor || resize.recompute || plain)
    return {inputs, outputs, ratio(inputs, outputs)};
  return {inputs, outputs,
          1 / repeatPerAxis(*resize.scaleFactor, rank)[dim - 2]};
}

static AxisMap mapAxis(const Resize &resize, int64_t dim, int64_t outputs) {
  Axis axis = getAxis(resize, dim, outputs);
  bool copies = axis.inputs == outputs &&
                (axis.step == 1 || resize.isLinear() || resize.antialias);
  // PyTorch's antialiasing takes only the step from align_corners.
  double half = resize.alignCorners && !resize.antialias ? 0 : 0.5;
  AxisMap map(axis.inputs, outputs);
  for (int64_t output = 0; output < outputs; ++output) {
    if (copies)
      map.add(output, output);
    else if (resize.isNearest())
      map.add(output, findNearest(resize, axis, output));
    else
      addFilterTaps(map, resize, axis, output,
                    (static_cast<double>(output) + half) * axis.step - half);
  }
  return map;
}

/// Returns the step of getAxis() as a fraction.
static std::pair<Extent, Extent>
getDynamicStep(const Resize &resize, int64_t dim, const Extent &outputs) {
  Extent inputs = getExtent(resize.input, dim);
  if (resize.alignCorners)
    return {(inputs - 1) * min(outputs - 1, 1), max(outputs - 1, 1)};
  if (!resize.scaleFactor || resize.recompute) {
    if (Extent times = floorDiv(outputs, inputs);
        times.isStatic() && times * inputs == outputs)
      return {1, times};
    return {inputs, outputs};
  }
  unsigned rank = resize.getSpatialRank();
  auto [p, q] = *toFraction(repeatPerAxis(*resize.scaleFactor, rank)[dim - 2]);
  // Where rounding down leaves 1 or 2 outputs for each input, some modes take
  // that for the factor.
  int64_t whole = p / q;
  bool snaps = resize.mode == "nearest" && rank == 2
                   ? whole == 1 || whole == 2
                   : whole == 1 && (resize.isLinear() || resize.antialias);
  if (!snaps || q == 1)
    return {q, p};
  Extent isApart = min(outputs - whole * inputs, 1);
  return {1 + isApart * (q - 1), whole + isApart * (p - whole)};
}

/// Gives nothing if tables can serve.
static std::optional<DynamicResize>
getDynamicResize(const Resize &resize, int64_t dim, const Extent &outputs) {
  using Filter = DynamicResize::Filter;
  Extent inputs = getExtent(resize.input, dim);
  if (inputs.isStatic() && outputs.isStatic())
    return std::nullopt;
  auto [numerator, denominator] = getDynamicStep(resize, dim, outputs);
  Filter filter = resize.mode == "bicubic" ? Filter::Cubic : Filter::Lanczos;
  if (resize.isNearest() || resize.isLinear())
    filter = resize.isNearest() ? Filter::Nearest : Filter::Linear;
  bool isCentred =
      resize.mode != "nearest" && (!resize.alignCorners || resize.antialias);
  return DynamicResize{inputs, outputs,   numerator,       denominator,
                       filter, isCentred, resize.antialias};
}

static std::string getAreaPool(const Resize &resize) {
  return "adaptive_avg_pool" + std::to_string(resize.getSpatialRank()) + "d";
}

Decomposition InterpolateOp::decompose(OpBuilder &builder) {
  Resize resize(*this);
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  Sizes shape = getExtents(getType());
  if (resize.mode == "area")
    return replaceResults(
        *this,
        {x.apply(getAreaPool(resize), {{"output_size", shape.drop_front(2)}})});
  if (!resize.isNearest())
    x = x.widen();
  for (int64_t dim = x.rank() - 1; dim >= 2; --dim) {
    std::optional<DynamicResize> dynamic =
        getDynamicResize(resize, dim, shape[dim]);
    x = dynamic ? dynamic->apply(x, dim)
                : mapAxis(resize, dim, shape[dim].getStatic()).apply(x, dim);
  }
  return replaceResults(*this, {x});
}

Decomposition InterpolateBackwardOp::decompose(OpBuilder &builder) {
  Resize resize(*this);
  TensorBuilder b(builder, getLoc());
  if (resize.mode == "area")
    return replaceResults(*this, {b.call(getAreaPool(resize) + "_backward",
                                         {getGradOutput(), getInput()})});
  Tensor gradient = b(getGradOutput()).widen();
  for (int64_t dim = 2; dim < gradient.rank(); ++dim) {
    Extent outputs = gradient.size(dim);
    std::optional<DynamicResize> dynamic =
        getDynamicResize(resize, dim, outputs);
    gradient = dynamic ? dynamic->applyTransposed(gradient, dim)
                       : mapAxis(resize, dim, outputs.getStatic())
                             .transpose()
                             .apply(gradient, dim);
  }
  return replaceResults(*this, {gradient});
}
