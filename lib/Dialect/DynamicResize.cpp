//===- DynamicResize.cpp - Resizing an axis that is not static ------------===//

#include "DynamicResize.h"

#include "Sampling.h"

#include <numbers>

using namespace mlir;
using namespace tuff;
using Filter = DynamicResize::Filter;

/// As in AxisMap, so that few taps along several axes fuse into one loop.
constexpr int64_t kMaxUnrolledTaps = 4;

namespace {
/// Each is `[taps, outputs]`, and then has axes of 1 for those after `dim`. The
/// last two are absent for a plain copy.
struct Taps {
  Tensor weigh(const Tensor &terms) const {
    return weight.isPresent() ? where(exists, terms * weight, 0) : terms;
  }
  Tensor index, weight, exists;
};
} // namespace

/// Returns the f32 that is nearest to the step, which a device's division need
/// not give. Each part is exact, so only the last sum rounds; the last bit of
/// `low` says whether anything was cut off.
static Tensor getRoundedStep(const TensorBuilder &b,
                             const DynamicResize &axis) {
  const Extent &divisor = axis.denominator;
  Extent fraction = mod(axis.numerator, divisor) * (1 << 12);
  Extent rest = mod(fraction, divisor) * (1 << 23);
  Extent low = 2 * floorDiv(rest, divisor) + min(mod(rest, divisor), 1);
  Tensor high = b.extent(floorDiv(axis.numerator, divisor), b.f32()) +
                b.extent(floorDiv(fraction, divisor), b.f32()) * 0x1p-12;
  return high + b.extent(low, b.f32()) * 0x1p-36;
}

static Taps findNearest(const TensorBuilder &b, const DynamicResize &axis,
                        const Sizes &shape) {
  Tensor centre = b.iota(shape, 1, b.f32());
  if (axis.isCentred)
    centre = centre + 0.5;
  Tensor step = axis.numerator.isStatic() && axis.denominator.isStatic()
                    ? centre.ratioLike(axis.numerator, axis.denominator)
                    : getRoundedStep(b, axis);
  return {(centre * step).cast(b.i32()).minimum(axis.inputs - 1), {}, {}};
}

/// Returns the weight of an input at the distance `t`, which is not negative.
static Tensor applyFilter(const DynamicResize &axis, const Tensor &t) {
  if (axis.filter == Filter::Linear)
    return (1 - t).maximum(0);
  if (axis.filter == Filter::Cubic) {
    double slope = axis.antialias ? -0.5 : kCubicSlope;
    return where(t < 1, getInnerCubic(t, slope),
                 where(t < 2, getOuterCubic(t, slope), 0));
  }
  Tensor angle = t * std::numbers::pi;
  return where(
      t == 0, 1,
      where(t < 3, 3 * angle.sin() * (angle / 3).sin() / angle.square(), 0));
}

/// Distances count in units of `1 / (2 * denominator)` inputs. From 4 inputs to
/// 3 outputs, an input is 6 units long and output 1 lies at 3 * 4 - 3 = 9.
static Taps findFilterTaps(const Tensor &x, const DynamicResize &axis,
                           Sizes shape) {
  const TensorBuilder &b = x.builder();
  Extent unit = 2 * axis.denominator;
  Extent width = axis.antialias ? max(2 * axis.numerator, unit) : unit;
  int64_t radius = axis.filter == Filter::Linear  ? 1
                   : axis.filter == Filter::Cubic ? 2
                                                  : 3;
  Extent reach = radius * width, margin = ceilDiv(reach, unit) + 1;
  shape[0] = ceilDiv(2 * reach, unit);
  // The product of two extents outgrows i32 in a signal, but not in an image.
  Type type = x.rank() == 3 && !unit.isStatic()
                  ? b.i64()
                  : b.indexType((axis.inputs + 2 * margin + 1) * unit);

  Tensor position = b.iota(shape, 1, type) * (2 * axis.numerator);
  if (axis.isCentred)
    position = position + (axis.numerator - axis.denominator);
  // The margin keeps the dividend positive, so that it rounds down.
  Tensor input = (position + (margin * unit - reach)) / unit + (1 - margin) +
                 b.iota(shape, 0, type);
  Tensor distance = input * unit - position;
  Tensor weight = applyFilter(axis, distance.abs().castLike(x) / width);

  // An axis that keeps its extent is copied, infinities and all.
  Extent change =
      max(axis.inputs - axis.outputs, axis.outputs - axis.inputs) +
      max(axis.numerator - axis.denominator, axis.denominator - axis.numerator);
  Tensor exists = distance <= reach && (distance == 0 || !b.isZero(change));
  // These filters leave out what is past the border; the others repeat it.
  if (axis.antialias || axis.filter == Filter::Lanczos) {
    exists = exists && input >= 0 && input < axis.inputs;
    Tensor total = where(exists, weight, 0).sum(0, Keep);
    weight = where(total == 0, 0, weight / total);
  }
  return {input.clamp(0, axis.inputs - 1).cast(b.i32()), weight, exists};
}

static Taps findTaps(const Tensor &x, int64_t dim, const DynamicResize &axis) {
  Sizes shape{1, axis.outputs};
  shape.resize(x.rank() - dim + 1, 1);
  return axis.filter == Filter::Nearest ? findNearest(x.builder(), axis, shape)
                                        : findFilterTaps(x, axis, shape);
}

/// Returns how often each input is repeated, if that is all and f32 cannot
/// round it otherwise.
static std::optional<int64_t> countCopies(const DynamicResize &axis) {
  std::optional<int64_t> copies = axis.denominator.asStatic();
  if (axis.numerator != 1 || !copies || axis.outputs != axis.inputs * *copies)
    return std::nullopt;
  bool isPlain = axis.filter == Filter::Nearest ? llvm::isPowerOf2_64(*copies)
                                                : *copies == 1;
  return isPlain ? copies : std::nullopt;
}

/// Gives `x` a new axis `dim`, along which it repeats.
static Tensor repeat(const Tensor &x, int64_t dim, const Extent &count) {
  Sizes shape = x.shape();
  shape.insert(shape.begin() + dim, count);
  return x.unsqueeze(dim).expand(shape);
}

Tensor DynamicResize::apply(const Tensor &x, int64_t dim) const {
  if (std::optional<int64_t> copies = countCopies(*this))
    return repeat(x, dim + 1, *copies).flatten(dim, dim + 1);
  Taps taps = findTaps(x, dim, *this);
  auto read = [&](const Taps &some) {
    return some.weigh(x.indexSelect(dim, some.index.flatten())
                          .unflatten(dim, some.index.shape().take_front(2)));
  };
  Extent count = taps.index.size(0);
  if (count == 1)
    return read(taps).squeeze(dim);
  if (!count.isStatic() || count.getStatic() > kMaxUnrolledTaps)
    return read(taps).sum(dim);
  Tensor total;
  for (int64_t number = 0; number < count.getStatic(); ++number) {
    auto take = [&](const Tensor &table) { return table.narrow(0, number, 1); };
    Tensor term =
        read({take(taps.index), take(taps.weight), take(taps.exists)});
    total = number == 0 ? term : total + term;
  }
  return total.squeeze(dim);
}

Tensor DynamicResize::applyTransposed(const Tensor &gradient,
                                      int64_t dim) const {
  if (std::optional<int64_t> copies = countCopies(*this))
    return gradient.unflatten(dim, {inputs, *copies}).sum(dim + 1);
  Taps taps = findTaps(gradient, dim, *this);
  Tensor shares = taps.weigh(repeat(gradient, dim, taps.index.size(0)));
  Sizes shape = gradient.shape();
  shape[dim] = inputs;
  return gradient.builder()
      .full(shape, 0, gradient.elementType())
      .indexReduce(dim, taps.index.flatten(), shares.flatten(dim, dim + 1),
                   "sum");
}
