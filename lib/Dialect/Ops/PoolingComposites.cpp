//===- PoolingComposites.cpp - Adaptive max pooling and unpooling ---------===//
//
// Adaptive max pooling is max pooling of a gathered view, which keeps its rules
// for ties and NaN. Its gradient, like unpooling, is a scatter.
//
//===----------------------------------------------------------------------===//

#include "Ops/PoolingComposites.h"

#include "Axes.h"
#include "ShapeRules.h"
#include "Windows.h"
#include "tuff/Dialect/Builder.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <numeric>

using namespace mlir;
using namespace tuff;

/// Returns the shape of `type` with `extents` as its last axes.
static SmallVector<int64_t> withLastAxes(RankedTensorType type, Ints extents) {
  SmallVector<int64_t> shape(type.getShape().drop_back(extents.size()));
  llvm::append_range(shape, extents);
  return shape;
}

FailureOr<TensorTypes> tuff::computeAdaptiveMaxPoolTypes(Operation *op,
                                                         unsigned rank) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  SmallVector<int64_t> sizes = getListOr(op, "output_size", {});
  if (failed(checkSpatialInput(op, input, rank)) ||
      failed(checkPerAxis(op, "output_size", sizes, rank, 0)))
    return failure();
  Ints plane = input.getShape().take_back(rank);
  if (ShapedType::isStaticShape(plane) && llvm::product_of(plane) > INT32_MAX)
    return op->emitOpError() << "expects a channel of at most " << INT32_MAX
                             << " elements, but got " << input;

  SmallVector<int64_t> shape = withLastAxes(input, sizes);
  TensorTypes types{input.clone(shape)};
  if (op->getNumResults() == 2)
    types.push_back(withResultElement(op, shape, 1));
  return types;
}

/// Returns the length of the longest adaptive window.
static int64_t getLongestWindow(int64_t inputs, int64_t outputs) {
  return llvm::divideCeilSigned(inputs + outputs - std::gcd(inputs, outputs),
                                outputs);
}

/// Lays the adaptive windows of the last axes side by side, the short ones
/// repeating their last element: 5 inputs to 3 outputs give 011 123 344.
static Tensor spreadWindows(Tensor x, Ints sizes) {
  const TensorBuilder b = x.builder();
  for (auto [axis, outputs] : llvm::enumerate(sizes)) {
    int64_t dim = x.rank() - sizes.size() + axis;
    int64_t inputs = x.size(dim);
    if (inputs % outputs == 0)
      continue;
    Type index = b.indexType((inputs + 1) * outputs);
    Tensor start = b.iota({outputs, 1}, 0, index) * inputs;
    Tensor taps = b.arange(getLongestWindow(inputs, outputs), index);
    Tensor last = (start + (inputs - 1)) / outputs;
    x = x.indexSelect(dim, (start / outputs + taps).minimum(last).flatten());
  }
  return x;
}

Decomposition tuff::decomposeAdaptiveMaxPool(OpBuilder &builder, Operation *op,
                                             unsigned rank) {
  TensorBuilder b(builder, op->getLoc());
  Tensor x = b(op->getOperand(0));
  RankedTensorType type = getTensorType(op->getResult(0));
  if (type.getNumElements() == 0)
    return replaceResults(
        op, Tensors(op->getNumResults(), b.full(type.getShape(), 0, b.i32())));

  Ints extents = x.shape().take_back(rank);
  Ints sizes = type.getShape().take_back(rank);
  SmallVector<int64_t> kernel;
  for (auto [inputs, outputs] : llvm::zip_equal(extents, sizes))
    kernel.push_back(getLongestWindow(inputs, outputs));
  Tensor windows = spreadWindows(x, sizes);
  std::string pool = "max_pool" + std::to_string(rank) + "d";
  if (op->getNumResults() == 1)
    return replaceResults(op, {windows.apply(pool, {{"kernel_size", kernel}})});

  Tensor origins = spreadWindows(
      b.arange(llvm::product_of(extents), b.i32()).reshape(extents), sizes);
  Tensors pooled =
      b.callMany(pool + "_with_indices", {windows}, {{"kernel_size", kernel}},
                 {type, b.indexType(origins.numel())});
  Tensor indices = origins.flatten().indexSelect(0, pooled[1].flatten());
  return replaceResults(op, {pooled[0], indices.reshape(type.getShape())});
}

/// Scatters `values` into the zeroed channels of the result of `op`.
static Decomposition scatterIntoChannels(Operation *op, unsigned rank,
                                         const Tensor &values,
                                         const Tensor &indices,
                                         StringRef reduce) {
  Ints shape = getTensorType(op->getResult(0)).getShape();
  int64_t first = shape.size() - rank;
  Tensor zeros = values.builder().full(shape, 0, values.elementType());
  return replaceResults(op, {zeros.flatten(first)
                                 .scatterReduce(first, indices.flatten(first),
                                                values.flatten(first), reduce)
                                 .reshape(shape)});
}

FailureOr<TensorTypes>
tuff::computeAdaptiveMaxPoolBackwardTypes(Operation *op, unsigned rank) {
  Value gradient = op->getOperand(0);
  RankedTensorType input = getTensorType(op->getOperand(1));
  SmallVector<int64_t> anySize(rank, ShapedType::kDynamic);
  if (failed(checkSameElementType(op, op->getOperands().take_front(2))) ||
      failed(checkSpatialInput(op, input, rank)) ||
      failed(checkShape(op, "grad_output", gradient,
                        withLastAxes(input, anySize))) ||
      failed(checkShape(op, "indices", op->getOperand(2),
                        getTensorType(gradient).getShape())))
    return failure();
  return TensorTypes{input};
}

Decomposition tuff::decomposeAdaptiveMaxPoolBackward(OpBuilder &builder,
                                                     Operation *op,
                                                     unsigned rank) {
  TensorBuilder b(builder, op->getLoc());
  return scatterIntoChannels(op, rank, b(op->getOperand(0)).widen(),
                             b(op->getOperand(2)), "sum");
}

/// Returns the unpooled extent along `axis`, given the pooled one.
static FailureOr<int64_t> getUnpooledExtent(Operation *op, const Window &window,
                                            unsigned axis, int64_t extent,
                                            std::optional<int64_t> wanted) {
  if (ShapedType::isDynamic(extent))
    return wanted.value_or(extent);
  int64_t stride = window.stride[axis];
  std::optional<int64_t> usual = llvm::checkedMulAdd(
      extent - 1, stride, window.kernel[axis] - 2 * window.padding[axis]);
  if (!usual)
    return op->emitOpError()
           << "has an output extent that overflows along spatial axis " << axis;
  if (wanted && (*usual <= *wanted - stride || *usual >= *wanted + stride))
    return op->emitOpError()
           << "expects output_size less than stride (" << stride
           << ") away from " << *usual << ", but got " << *wanted;
  if (!wanted && *usual < 1)
    return op->emitOpError() << "leaves no output along spatial axis " << axis
                             << ": its extent would be " << *usual;
  return wanted.value_or(*usual);
}

FailureOr<TensorTypes> tuff::computeMaxUnpoolTypes(Operation *op,
                                                   unsigned rank) {
  RankedTensorType input = getTensorType(op->getOperand(0));
  SmallVector<int64_t> kernel = getListOr(op, "kernel_size", {});
  Window window = readWindow(op, kernel, /*defaultStride=*/kernel);
  auto sizes = op->getAttrOfType<DenseI64ArrayAttr>("output_size");
  if (failed(checkSpatialInput(op, input, rank)) ||
      failed(checkShape(op, "indices", op->getOperand(1), input.getShape())) ||
      failed(checkPerAxis(op, "kernel_size", kernel, rank, 1)) ||
      failed(checkWindow(op, window)) ||
      (sizes && failed(checkPerAxis(op, "output_size", sizes, rank, 1))))
    return failure();

  SmallVector<int64_t> shape(input.getShape().drop_back(rank));
  for (auto [axis, extent] :
       llvm::enumerate(input.getShape().take_back(rank))) {
    FailureOr<int64_t> output =
        getUnpooledExtent(op, window, axis, extent,
                          sizes ? std::optional(sizes[axis]) : std::nullopt);
    if (failed(output))
      return failure();
    shape.push_back(*output);
  }
  return TensorTypes{input.clone(shape)};
}

Decomposition tuff::decomposeMaxUnpool(OpBuilder &builder, Operation *op,
                                       unsigned rank) {
  TensorBuilder b(builder, op->getLoc());
  return scatterIntoChannels(op, rank, b(op->getOperand(0)),
                             b(op->getOperand(1)), "assign");
}
