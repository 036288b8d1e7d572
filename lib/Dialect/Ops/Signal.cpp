//===- Signal.cpp - Fourier transforms and windows ------------------------===//
//
// Shape rules, and the layouts and scaling around the transform of Fourier.h.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Signal.h"

#include "Axes.h"
#include "AxisViews.h"
#include "Fourier.h"
#include "ShapeRules.h"
#include "Syntax.h"

#include <cmath>

using namespace mlir;
using namespace tuff;

/// Bounds the constant tables, which are as long as one signal.
static constexpr int64_t kMaxLength = int64_t(1) << 26;

static LogicalResult checkLength(Operation *op, StringRef name, int64_t length,
                                 int64_t least) {
  if (length >= least && length <= kMaxLength)
    return success();
  return op->emitOpError() << "expects " << name << " in [" << least << ", "
                           << kMaxLength << "], but got " << length;
}

static LogicalResult checkParts(Operation *op, Value real, Value imag) {
  if (getTensorType(real).getElementType() ==
          getTensorType(imag).getElementType() &&
      mayMatch(getExtents(real), getExtents(imag)))
    return success();
  return op->emitOpError() << "expects real and imag of one type, but got "
                           << real.getType() << " and " << imag.getType();
}

/// Cuts `dim`, or pads it with `fill`, to `length`.
static Tensor resize(const Tensor &x, int64_t dim, const Extent &length,
                     Scalar fill = 0) {
  if (isKnownAtMost(length, x.size(dim)))
    return x.narrow(dim, 0, length);
  // A negative amount cuts.
  return x.padDim(dim, 0, length - x.size(dim), fill);
}

//===----------------------------------------------------------------------===//
// Transforms
//===----------------------------------------------------------------------===//

namespace {
/// Which side of a transform is real, and so has half of the bins on the other.
enum class RealSide { Neither, Input, Result };
} // namespace

template <typename OpTy>
static FailureOr<TensorTypes> computeTransformTypes(OpTy op, RealSide side) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  if (side != RealSide::Input &&
      failed(checkParts(op, op->getOperand(0), op->getOperand(1))))
    return failure();
  if (failed(checkAxis(op, input, op.getDim())))
    return failure();

  Sizes shape(getExtents(input));
  int64_t axis = normalizeDim(op.getDim(), input.getRank());
  if (!op.getN())
    requireStatic(input, axis, "the input, since there is no n,");
  Extent n = side == RealSide::Result ? 2 * (shape[axis] - 1) : shape[axis];
  if (op.getN())
    n = std::max(*op.getN(), -INT64_MAX);
  if (n.isStatic() && failed(checkLength(op, "n", n.getStatic(), 1)))
    return failure();
  shape[axis] = side == RealSide::Input ? floorDiv(n, 2) + 1 : n;
  return TensorTypes(op->getNumResults(), withExtents(input, shape));
}

/// Returns the real and imaginary parts of a transform of length `n`.
static Tensors transform(const Tensor &real, const Tensor &imag, int64_t n,
                         int64_t dim, StringRef norm, Direction direction) {
  auto toRows = [&](const Tensor &part) {
    return resize(isolateAxis(part.widen(), dim), 1, n).transpose(1, 2);
  };
  Tensor pairs = stack({toRows(real), toRows(imag)}, -1);
  Tensor z = computeFourierTransform(pairs.flatten(0, 1), direction)
                 .reshape(pairs.shape());
  if (norm == "ortho")
    z = z * (1 / std::sqrt(static_cast<double>(n)));
  else if ((norm == "forward") == (direction == Direction::Forward))
    z = z * (1 / static_cast<double>(n));
  auto fromRows = [&](int64_t part) {
    return restoreAxes(z.select(-1, part).transpose(1, 2), real.shape(), dim);
  };
  return {fromRows(0), fromRows(1)};
}

template <typename OpTy>
static Decomposition decomposeComplex(OpTy op, OpBuilder &builder,
                                      Direction direction) {
  TensorBuilder b(builder, op.getLoc());
  Tensor real = b(op.getReal());
  int64_t n = getExtent(op->getResult(0), op.getDim()).getStatic();
  return replaceResults(op, transform(real, b(op.getImag()), n, op.getDim(),
                                      op.getNorm(), direction));
}

/// Returns the first `bins` bins of the transform of a real signal.
static Tensors transformReal(const Tensor &x, int64_t n, int64_t bins,
                             int64_t dim, StringRef norm) {
  Tensors parts = transform(x, x.fullLike(0), n, dim, norm, Direction::Forward);
  return {parts[0].narrow(dim, 0, bins), parts[1].narrow(dim, 0, bins)};
}

/// A bin and its missing conjugate add up to twice its real part.
static Tensor invertToReal(const Tensor &real, const Tensor &imag, int64_t n,
                           int64_t dim, StringRef norm) {
  const TensorBuilder &b = real.builder();
  int64_t bins = n / 2 + 1;
  Tensor bin = b.iota({bins, 1}, 0, b.i32());
  Tensor isPaired = bin > 0 && bin * 2 < n;
  Tensor re = resize(isolateAxis(real.widen(), dim), 1, bins);
  Tensor im = resize(isolateAxis(imag.widen(), dim), 1, bins);
  Tensors parts =
      transform(where(isPaired, re * 2, re), where(isPaired, im * 2, 0), n, 1,
                norm, Direction::Inverse);
  return restoreAxes(parts[0], real.shape(), dim);
}

FailureOr<TensorTypes> FftOp::computeResultTypes() {
  return computeTransformTypes(*this, RealSide::Neither);
}

Decomposition FftOp::decompose(OpBuilder &builder) {
  return decomposeComplex(*this, builder, Direction::Forward);
}

FailureOr<TensorTypes> IfftOp::computeResultTypes() {
  return computeTransformTypes(*this, RealSide::Neither);
}

Decomposition IfftOp::decompose(OpBuilder &builder) {
  return decomposeComplex(*this, builder, Direction::Inverse);
}

FailureOr<TensorTypes> RfftOp::computeResultTypes() {
  return computeTransformTypes(*this, RealSide::Input);
}

Decomposition RfftOp::decompose(OpBuilder &builder) {
  Tensor x = TensorBuilder(builder, getLoc())(getInput());
  int64_t n = getN() ? *getN() : x.size(getDim()).getStatic();
  return replaceResults(*this,
                        transformReal(x, n, n / 2 + 1, getDim(), getNorm()));
}

FailureOr<TensorTypes> IrfftOp::computeResultTypes() {
  return computeTransformTypes(*this, RealSide::Result);
}

Decomposition IrfftOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this,
                        {invertToReal(b(getReal()), b(getImag()),
                                      b(getResult()).size(getDim()).getStatic(),
                                      getDim(), getNorm())});
}

//===----------------------------------------------------------------------===//
// Short-time transforms
//===----------------------------------------------------------------------===//

namespace {
/// The clauses that stft and istft share, with their defaults filled in.
struct Framing {
  template <typename OpTy>
  explicit Framing(OpTy op)
      : size(op.getNFft()), hop(op.getHopLength().value_or(size / 4)),
        windowLength(op.getWinLength().value_or(size)),
        margin(op.getCenter() ? size / 2 : 0), window(op.getWindow()),
        norm(op.getNormalized() ? "ortho" : "backward") {}

  LogicalResult check(Operation *op) const {
    if (failed(checkLength(op, "n_fft", size, 1)) ||
        failed(checkLength(op, "hop_length", hop, 1)))
      return failure();
    if (windowLength < 1 || windowLength > size)
      return op->emitOpError() << "expects win_length in [1, " << size
                               << "], but got " << windowLength;
    if (!window)
      return success();
    Sizes shape = getExtents(window);
    if (shape.size() != 1 || !mayEqual(shape[0], windowLength))
      return op->emitOpError() << "expects a window of shape [" << windowLength
                               << "], but got " << formatShape(shape);
    return checkSameElementType(op, op->getOperands());
  }

  /// Returns the window at the length of a frame.
  Tensor getWindow(const Tensor &like) const {
    const TensorBuilder &b = like.builder();
    Tensor taps = window ? b(window).castLike(like)
                         : b.full({windowLength}, 1, like.elementType());
    int64_t before = (size - windowLength) / 2;
    return taps.padDim(0, before, size - windowLength - before);
  }

  int64_t size, hop, windowLength, margin;
  Value window;
  StringRef norm;
};
} // namespace

FailureOr<TensorTypes> StftOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  Framing framing(*this);
  if (input.getRank() != 1 && input.getRank() != 2)
    return emitOpError() << "expects input of rank 1 or 2, but got " << input;
  if (failed(framing.check(*this)))
    return failure();

  Extent length = getExtent(input, -1);
  int64_t least = framing.size - 2 * framing.margin;
  if (framing.margin > 0 && getPadMode() == "reflect")
    least = framing.margin + 1;
  else if (framing.margin > 0 && getPadMode() != "constant")
    least = getPadMode() == "circular" ? framing.margin : 1;
  if (!mayBeAtMost(least, length, "a signal that is long enough for a frame"))
    return emitOpError() << "expects a signal of at least " << least
                         << " samples, but got " << length;
  Extent frames =
      floorDiv(length + 2 * framing.margin - framing.size, framing.hop) + 1;
  Sizes shape(getExtents(input).drop_back());
  shape.append({getOnesided() ? framing.size / 2 + 1 : framing.size, frames});
  return TensorTypes(2, withExtents(input, shape));
}

Decomposition StftOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Framing framing(*this);
  Tensor x = b(getInput()).widen();
  Tensor frames = x.pad({framing.margin, framing.margin}, getPadMode())
                      .unfold(-1, framing.size, framing.hop);
  Tensors parts =
      transformReal(frames * framing.getWindow(x), framing.size,
                    b(getResultReal()).size(-2).getStatic(), -1, framing.norm);
  return replaceResults(*this, {parts[0].transpose(), parts[1].transpose()});
}

FailureOr<TensorTypes> IstftOp::computeResultTypes() {
  RankedTensorType input = getReal().getType();
  Framing framing(*this);
  if (input.getRank() != 2 && input.getRank() != 3)
    return emitOpError() << "expects real of rank 2 or 3, but got " << input;
  if (failed(checkParts(*this, getReal(), getImag())) ||
      failed(framing.check(*this)) ||
      (getLength() && failed(checkRange(*this, "length", *getLength(), 1))))
    return failure();
  if (framing.hop > framing.windowLength)
    return emitOpError() << "expects hop_length of at most win_length ("
                         << framing.windowLength << "), but got "
                         << framing.hop;
  requireStatic(input, input.getRank() - 2,
                "real, which tells whether it is one-sided,");
  Extent bins = getExtent(input, input.getRank() - 2);
  Extent frames = getExtents(input).back();
  if (bins.isStatic() && bins != framing.size && bins != framing.size / 2 + 1)
    return emitOpError() << "expects " << framing.size / 2 + 1 << " or "
                         << framing.size << " bins, but got " << bins;
  if (!mayBeAtMost(1, frames, "at least one frame"))
    return emitOpError() << "expects at least one frame, but got " << input;

  Sizes shape(getExtents(input).drop_back(2));
  if (getLength())
    shape.push_back(*getLength());
  else
    shape.push_back(framing.size + framing.hop * (frames - 1) -
                    2 * framing.margin);
  return TensorTypes{withExtents(input, shape)};
}

/// Row p holds piece p of every frame, where a piece has `hop` samples. Reading
/// the padded rows as one piece shorter than they are moves row p by p pieces,
/// to where it belongs.
Tensor tuff::addOverlapping(const Tensor &frames, int64_t hop) {
  Extent count = frames.size(-2);
  int64_t size = frames.size(-1).getStatic();
  int64_t pieces = llvm::divideCeilSigned(size, hop);
  Extent signals = getVolume(frames.shape().drop_back(2));
  Extent length = (count + pieces - 1) * hop;
  return splitAxis(frames, -1, hop)
      .reshape({signals, count, pieces, hop})
      .transpose(1, 2)
      .padDim(2, 0, pieces)
      .flatten(1)
      .narrow(1, 0, pieces * length)
      .unflatten(1, {pieces, length})
      .sum(1)
      .narrow(1, 0, size + (count - 1) * hop);
}

Decomposition IstftOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Framing framing(*this);
  Tensor frames =
      invertToReal(b(getReal()).transpose(), b(getImag()).transpose(),
                   framing.size, -1, framing.norm);
  Tensor window = framing.getWindow(frames);
  Sizes shape = getExtents(getType());
  auto overlap = [&](const Tensor &parts, Scalar fill) {
    Tensor sums = addOverlapping(parts, framing.hop);
    return resize(sums.slice(1, framing.margin, sums.size(1)), 1, shape.back(),
                  fill);
  };
  // The envelope may be 0 in what is cut off. Dividing there would put NaN into
  // the gradient.
  Tensor signal = overlap(frames * window, 0);
  Tensor envelope =
      overlap(window.square().expand(frames.shape().take_back(2)), 1);
  return replaceResults(*this, {(signal / envelope).reshape(shape)});
}

//===----------------------------------------------------------------------===//
// Windows
//===----------------------------------------------------------------------===//

static FailureOr<TensorTypes> computeWindowTypes(Operation *op,
                                                 int64_t length) {
  if (failed(checkLength(op, "window_length", length, 0)))
    return failure();
  return TensorTypes{withResultElement(op, {length})};
}

/// Gives the window in which `weights[k]` multiplies `cos(k t)`.
template <typename OpTy>
static Decomposition sumCosines(OpTy op, OpBuilder &builder,
                                ArrayRef<double> weights) {
  int64_t length = op.getWindowLength();
  int64_t period = op.getPeriodic() ? length : length - 1;
  std::vector<double> taps(length, length == 1 ? 1 : 0);
  for (int64_t j = 0; length > 1 && j < length; ++j)
    for (auto [k, weight] : llvm::enumerate(weights))
      taps[j] +=
          weight * getRootOfUnity(j * static_cast<int64_t>(k), period).real();
  TensorBuilder b(builder, op.getLoc());
  return replaceResults(
      op, {b.constant({length}, taps, op.getType().getElementType())});
}

Decomposition HannWindowOp::decompose(OpBuilder &builder) {
  return sumCosines(*this, builder, {0.5, -0.5});
}

Decomposition HammingWindowOp::decompose(OpBuilder &builder) {
  return sumCosines(*this, builder, {getAlpha(), -getBeta()});
}

Decomposition BlackmanWindowOp::decompose(OpBuilder &builder) {
  return sumCosines(*this, builder, {0.42, -0.5, 0.08});
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Signal.cpp.inc"

namespace tuff {
void registerSignalOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Signal.cpp.inc"
      >();
}
} // namespace tuff
