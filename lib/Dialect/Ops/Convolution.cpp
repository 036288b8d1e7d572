//===- Convolution.cpp - Convolutions -------------------------------------===//
//
// The shape rule and the cost of transposed convolution, for any spatial rank.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Convolution.h"

#include "ShapeRules.h"
#include "Syntax.h"
#include "Windows.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace tuff;

static RankedTensorType getWeightType(Operation *op) {
  return getTensorType(op->getOperand(1));
}

static Window getConvTransposeWindow(ConvTransposeOpInterface op) {
  unsigned rank = op.getSpatialRank();
  return readWindow(op, getWeightType(op).getShape().take_back(rank),
                    /*defaultStride=*/SmallVector<int64_t>(rank, 1));
}

/// Every input element meets every weight of its own channel.
static int64_t countConvTransposeFlops(Operation *op) {
  uint64_t flops = 2;
  for (int64_t extent :
       llvm::concat<const int64_t>(getTensorType(op->getOperand(0)).getShape(),
                                   getWeightType(op).getShape().drop_front())) {
    if (ShapedType::isDynamic(extent))
      return 0;
    flops = llvm::SaturatingMultiply<uint64_t>(flops, extent);
  }
  return std::min<uint64_t>(flops, INT64_MAX);
}

/// Checks the weight, the groups and the bias against the input's `channels`,
/// and returns the output's.
static FailureOr<int64_t> countOutputChannels(ConvTransposeOpInterface op,
                                              int64_t channels) {
  RankedTensorType weight = getWeightType(op);
  unsigned rank = op.getSpatialRank();
  if (weight.getRank() != rank + 2 ||
      llvm::is_contained(weight.getShape().take_back(rank), 0))
    return op.emitOpError() << "expects weight of rank " << rank + 2
                            << " with no empty kernel axis, but got " << weight;
  if (!mayEqual(weight.getDimSize(0), channels))
    return op.emitOpError()
           << "expects the first axis of weight to match the " << channels
           << " input channels, but got " << weight;

  int64_t groups = op.getGroupCount();
  if (failed(checkRange(op, "groups", groups, 1)))
    return failure();
  for (int64_t count : {channels, weight.getDimSize(0)})
    if (ShapedType::isStatic(count) && count % groups != 0)
      return op.emitOpError() << "expects groups to divide the " << count
                              << " input channels, but got " << groups;

  std::optional<int64_t> outputs = weight.getDimSize(1);
  if (ShapedType::isStatic(*outputs))
    outputs = llvm::checkedMul(*outputs, groups);
  if (!outputs)
    return op.emitOpError() << "has a count of output channels that overflows";

  if (op->getNumOperands() == 3) {
    RankedTensorType bias = getTensorType(op->getOperand(2));
    if (bias.getRank() != 1 || !mayEqual(bias.getDimSize(0), *outputs))
      return op.emitOpError()
             << "expects bias of shape " << formatShape(*outputs)
             << ", one per output channel, but got " << bias;
  }
  return *outputs;
}

/// Returns the output's extent along `axis`, given the input's.
static FailureOr<int64_t> computeOutputExtent(Operation *op,
                                              const Window &window,
                                              unsigned axis, int64_t extent,
                                              int64_t outputPadding) {
  int64_t stride = window.stride[axis];
  int64_t dilation = window.dilation[axis];
  if (outputPadding >= std::max(stride, dilation))
    return op->emitOpError()
           << "expects output_padding below stride (" << stride
           << ") or dilation (" << dilation << "), but got " << outputPadding;
  if (ShapedType::isDynamic(extent) ||
      ShapedType::isDynamic(window.kernel[axis]))
    return ShapedType::kDynamic;

  std::optional<int64_t> full =
      llvm::checkedMulAdd(window.kernel[axis] - 1, dilation, outputPadding + 1);
  if (full)
    full = llvm::checkedMulAdd(extent - 1, stride, *full);
  if (!full)
    return op->emitOpError()
           << "has an output extent that overflows along spatial axis " << axis;

  int64_t cropped = window.padding[axis] + window.paddingEnd[axis];
  if (cropped >= *full)
    return op->emitOpError()
           << "leaves no output along spatial axis " << axis
           << ": padding removes " << cropped << " of " << *full << " elements";
  return *full - cropped;
}

static FailureOr<TensorTypes>
computeConvTransposeTypes(ConvTransposeOpInterface op,
                          ArrayRef<int64_t> outputPadding) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  unsigned rank = op.getSpatialRank();
  if (failed(checkSameElementType(op, op->getOperands())) ||
      failed(checkSpatialInput(op, input, rank)))
    return failure();

  SmallVector<int64_t> shape(input.getShape().drop_back(rank));
  FailureOr<int64_t> channels = countOutputChannels(op, shape.back());
  if (failed(channels))
    return failure();
  shape.back() = *channels;

  Window window = op.getWindow();
  if (failed(checkWindow(op, window)) ||
      failed(checkPerAxis(op, "output_padding", outputPadding, rank, 0)))
    return failure();
  for (auto [axis, extent] :
       llvm::enumerate(input.getShape().take_back(rank))) {
    FailureOr<int64_t> output =
        computeOutputExtent(op, window, axis, extent, outputPadding[axis]);
    if (failed(output))
      return failure();
    shape.push_back(*output);
  }
  return TensorTypes{input.clone(shape)};
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Convolution.cpp.inc"

void TuffDialect::registerConvolutionOps() {
  addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Convolution.cpp.inc"
      >();
}
