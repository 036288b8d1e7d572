//===- Deformable.cpp - Deformable convolution ----------------------------===//
//
// Samples the input into the columns of `unfold`, and multiplies those by the
// weight. Shapes below use G and O for the groups of weights and of offsets, K
// for the kernel's taps and L for the output's positions.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Deformable.h"

#include "Axes.h"
#include "ConvShapes.h"
#include "Sampling.h"
#include "ShapeRules.h"
#include "Syntax.h"
#include "Windows.h"

using namespace mlir;
using namespace tuff;

namespace {

/// What the forward and the backward op share. `mask` may be absent.
struct DeformOperands {
  template <typename OpTy>
  explicit DeformOperands(OpTy op)
      : op(op), input(op.getInput()), offset(op.getOffset()),
        weight(op.getWeight()), mask(op.getMask()) {}

  Window getWindow() const {
    return readWindow(op, getTensorType(weight).getShape().take_back(2), {});
  }

  /// Returns G, or 1 if the shapes do not tell.
  int64_t countGroups() const {
    int64_t channels = getTensorType(input).getDimSize(1);
    int64_t each = getTensorType(weight).getDimSize(1);
    return each > 0 && channels > each && channels % each == 0 ? channels / each
                                                               : 1;
  }

  Operation *op;
  Value input, offset, weight, mask;
};

struct DeformTypes {
  RankedTensorType output, mask;
};

/// The forward op up to its matrix product, in at least f32.
struct Samples {
  Samples(const TensorBuilder &b, const DeformOperands &operands);

  Tensor applyMask(const Tensor &x) const {
    return mask.isPresent() ? x * mask : x;
  }

  /// The input as `[N, O, Cin / O, H * W]`.
  Tensor planes;
  /// The four corners around each sample along y and along x, their pixels, and
  /// their weights: `[N, O, 1, 4, K * L]`.
  SmallVector<AxisTaps, 2> taps;
  Pixels pixels;
  Tensor weights;
  /// `[N, O, 1, 1, K * L]`.
  Tensor mask;
  /// The samples before the mask: `[N, O, Cin / O, 1, K * L]`.
  Tensor values;
  /// `[G, Cout / G, Cin / G * K]` and `[N, G, Cin / G * K, L]`.
  Tensor matrices, columns;
};

} // namespace

/// Returns how many channels the mask has.
static FailureOr<Extent> countMaskChannels(const DeformOperands &operands) {
  RankedTensorType offset = getTensorType(operands.offset);
  int64_t offsets = offset.getDimSize(1);
  Ints kernel = getTensorType(operands.weight).getShape().take_back(2);
  if (ShapedType::isDynamic(offsets) || ShapedType::isDynamicShape(kernel))
    return Extent::unknown();
  int64_t each = 2 * llvm::product_of(kernel);
  if (offsets == 0 || offsets % each != 0)
    return operands.op->emitOpError()
           << "expects offset to have a positive multiple of " << each
           << " channels, two per tap, but got " << offset;
  int64_t channels = getTensorType(operands.input).getDimSize(1);
  if (ShapedType::isStatic(channels) && channels % (offsets / each) != 0)
    return operands.op->emitOpError()
           << "expects the offset groups to divide the " << channels
           << " input channels, but got " << offsets / each;
  return Extent(offsets / 2);
}

static FailureOr<DeformTypes> computeDeformTypes(const DeformOperands &operands,
                                                 Value bias) {
  Operation *op = operands.op;
  RankedTensorType input = getTensorType(operands.input);
  RankedTensorType weight = getTensorType(operands.weight);
  if (failed(checkSameElementType(op, op->getOperands())))
    return failure();
  if (input.getRank() != 4 || weight.getRank() != 4)
    return op->emitOpError() << "expects input and weight of rank 4, but got "
                             << input << " and " << weight;
  // The channels tell how many groups there are.
  requireStatic(input, 1, "input");
  requireStatic(weight, 1, "weight");
  FailureOr<RankedTensorType> output = computeConvType(
      op, {input, weight, bias ? getTensorType(bias) : RankedTensorType(), 2,
           operands.getWindow(), operands.countGroups(), std::nullopt});
  if (failed(output))
    return failure();

  Sizes shape(getExtents(*output));
  shape[1] = Extent::unknown();
  if (failed(checkShape(op, "offset", operands.offset, shape)))
    return failure();
  requireStatic(operands.offset.getType(), 1, "offset");
  FailureOr<Extent> channels = countMaskChannels(operands);
  if (failed(channels))
    return failure();
  shape[1] = *channels;
  if (failed(checkShape(op, "mask", operands.mask, shape)))
    return failure();
  return DeformTypes{*output, withExtents(input, shape)};
}

FailureOr<TensorTypes> DeformConv2dOp::computeResultTypes() {
  FailureOr<DeformTypes> types =
      computeDeformTypes(DeformOperands(*this), getBias());
  if (failed(types))
    return failure();
  return TensorTypes{types->output};
}

FailureOr<TensorTypes> DeformConv2dBackwardOp::computeResultTypes() {
  FailureOr<DeformTypes> types =
      computeDeformTypes(DeformOperands(*this), nullptr);
  if (failed(types) || failed(checkShape(*this, "grad_output", getGradOutput(),
                                         getExtents(types->output))))
    return failure();
  RankedTensorType weight = getWeight().getType();
  return TensorTypes{getInput().getType(), getOffset().getType(), weight,
                     withExtents(weight, {getExtent(weight, 0)}), types->mask};
}

Samples::Samples(const TensorBuilder &b, const DeformOperands &operands) {
  Tensor x = b(operands.input).widen();
  Tensor offset = b(operands.offset).widen();
  Tensor weight = b(operands.weight).widen();
  Window window = operands.getWindow();
  int64_t kernel = llvm::product_of(window.kernel);
  Extent positions = offset.count({2, 3});
  int64_t offsetGroups = offset.size(1).getStatic() / (2 * kernel);
  Sizes perSample{x.size(0), offsetGroups, 1, 1, kernel * positions};

  Sizes extents = x.shape().take_back(2);
  planes = x.flatten(2).unflatten(
      1, {offsetGroups, floorDiv(x.size(1), offsetGroups)});
  Tensor pairs = offset.unflatten(
      1, {offsetGroups, window.kernel[0], window.kernel[1], 2});
  for (int64_t axis : {0, 1}) {
    // This is [N, O, kh, kw, Ho, Wo].
    Tensor shift = pairs.select(4, axis);
    Sizes grid = shift.shape().take_back(4);
    Tensor usual =
        b.iota(grid, axis, x.elementType()) * window.dilation[axis] +
        b.iota(grid, axis + 2, x.elementType()) * window.stride[axis] -
        window.padding[axis];
    taps.emplace_back(
        limitCoordinate((usual + shift).reshape(perSample), extents[axis]), 2,
        axis, 2);
  }
  pixels = Pixels({taps[0].position, taps[1].position}, extents);
  weights = taps[0].getLinearWeight() * taps[1].getLinearWeight();
  values = (pixels.read(planes) * weights).sum(3, Keep);
  if (operands.mask)
    mask = b(operands.mask).widen().reshape(perSample);

  int64_t groups = operands.countGroups();
  matrices = weight.flatten(1).unflatten(
      0, {groups, floorDiv(weight.size(0), groups)});
  columns = applyMask(values).reshape(
      {x.size(0), groups, matrices.size(2), positions});
}

Decomposition DeformConv2dOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Samples samples(b, DeformOperands(*this));
  Tensor y = samples.matrices.matmul(samples.columns);
  if (getBias())
    y = y + b(getBias()).widen().reshape({y.size(1), y.size(2), 1});
  return replaceResults(*this, {y.reshape(getExtents(getType()))});
}

/// Hands the gradient of each sample to the four pixels around it.
static Tensor scatterToPixels(const Samples &samples, const Tensor &gradient) {
  Tensor shares =
      where(samples.pixels.isInside(), gradient * samples.weights, 0);
  return samples.planes.fullLike(0).scatterReduce(
      3, samples.pixels.getIndex(samples.planes), shares.flatten(3), "sum");
}

/// Returns the derivative of each sample by its coordinate along `axis`.
static Tensor getSlope(const Samples &samples, unsigned axis) {
  Tensor weights = samples.taps[axis].getLinearSlope() *
                   samples.taps[1 - axis].getLinearWeight();
  return (samples.pixels.read(samples.planes) * weights).sum(3, Keep);
}

Decomposition DeformConv2dBackwardOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Samples samples(b, DeformOperands(*this));
  // This is [N, G, Cout / G, L].
  Tensor gradient = b(getGradOutput())
                        .widen()
                        .flatten(2)
                        .unflatten(1, samples.matrices.shape().take_front(2));
  Tensor gradColumns = samples.matrices.transpose().matmul(gradient).reshape(
      samples.values.shape());
  Tensor gradValues = samples.applyMask(gradColumns);

  Sizes maskShape = getExtents(getGradMask());
  Tensors gradOffsets;
  for (unsigned axis : {0, 1})
    gradOffsets.push_back(
        (gradValues * getSlope(samples, axis)).sum(2).reshape(maskShape));

  // One product sums over both the batch and the positions.
  auto mergeBatch = [](const Tensor &x) { return x.movedim(0, 2).flatten(2); };
  Tensor gradWeight =
      mergeBatch(gradient).matmul(mergeBatch(samples.columns).transpose());

  return replaceResults(
      *this,
      {scatterToPixels(samples, gradValues).reshape(b(getInput()).shape()),
       stack(gradOffsets, 2).flatten(1, 2),
       gradWeight.reshape(b(getWeight()).shape()),
       gradient.sum({0, 3}).flatten(),
       (gradColumns * samples.values).sum(2).reshape(maskShape)});
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Deformable.cpp.inc"

namespace tuff {
void registerDeformableOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Deformable.cpp.inc"
      >();
}
} // namespace tuff
