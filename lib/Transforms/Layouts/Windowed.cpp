//===- Windowed.cpp - Convolutions and pooling in another order -----------===//
//
// These ops stay as they are, between permutes that become part of their
// kernels.
//
//===----------------------------------------------------------------------===//

#include "Layouts/Layouts.h"

#include "tuff/Dialect/Ops/Convolution.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::layouts;
using namespace tuff::simplify;

/// Threads share a window of so many elements, along its rows.
static constexpr int64_t kSharedWindow = 48;

static Windowed classifyPooling(PoolingOpInterface op) {
  size_t rank = op.getSpatialRank();
  Sizes pooled =
      getExtents(op.isBackward() ? op->getOperand(0) : Value(op->getResult(0)));
  // The permute of a single pixel is a reshape, and so says nothing.
  bool fits = op.getPoolKind() != PoolKind::Adaptive &&
              pooled.size() == rank + 2 &&
              getVolume(pooled.take_back(rank)) != 1 &&
              getVolume(Sizes(op.getWindow().kernel)).max() < kSharedWindow;
  return fits ? Windowed::PerChannel : Windowed::No;
}

Windowed layouts::classifyWindowed(Operation *op) {
  if (auto pooling = dyn_cast<PoolingOpInterface>(op))
    return classifyPooling(pooling);
  bool isGradient = isa<ConvolutionBackwardOp>(op);
  if (!isGradient && !isa<ConvOpInterface, ConvTransposeOpInterface>(op))
    return Windowed::No;
  Sizes weight = getExtents(op->getOperand(isGradient ? 2 : 1));
  if (getRank(op->getOperand(0)) != std::ssize(weight))
    return Windowed::No;
  // A group with few channels is too thin for tiles.
  int64_t groups = op->getAttrOfType<IntegerAttr>("groups").getInt();
  if (groups == 1 ||
      (weight[0].estimate() >= 8 * groups && weight[1].estimate() >= 8))
    return Windowed::Dense;
  bool isDepthwise = weight[0] == groups && weight[1] == 1;
  return isDepthwise && !isGradient ? Windowed::PerChannel : Windowed::Planar;
}

bool layouts::isBesideMatrices(Operation *op, const TargetInfo &target) {
  return isOpen(op) && classifyWindowed(op) != Windowed::No &&
         target.getMatrixShape(getElement(op->getOperand(0))).has_value();
}

Order layouts::getChannelsLastOrder(int64_t rank) {
  Order order = getPlainOrder(rank);
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

void layouts::separateBiasGradients(Operation *function,
                                    const TargetInfo &target) {
  function->walk([&](ConvolutionBackwardOp op) {
    Value bias = op->getResult(2);
    if (bias.use_empty() || !isBesideMatrices(op, target))
      return;
    Successors built(op);
    OpBuilder builder(op, &built);
    Tensor gradient = TensorBuilder(builder, op.getLoc())(op.getGradOutput());
    Dims axes(getChannelsLastOrder(gradient.rank()));
    axes.pop_back();
    bias.replaceAllUsesWith(
        gradient.sum(axes).reshape(getExtents(bias.getType())));
  });
}

void layouts::permuteBeforeFlattening(Operation *function,
                                      const TargetInfo &target) {
  function->walk([&](PermuteOp op) {
    auto flat = getProducer<ReshapeOp>(op.getInput());
    if (!flat || !flat->hasOneUse() || !isOpen(op) ||
        !llvm::equal(op.getAxes(), getChannelsLastOrder(3)))
      return;
    Value image = flat.getInput();
    Operation *conv = image.getDefiningOp();
    if (!isa_and_present<ConvOpInterface>(conv) || !image.hasOneUse() ||
        !isBesideMatrices(conv, target) ||
        classifyWindowed(conv) != Windowed::Dense ||
        getExtents(image).take_front(2) !=
            getExtents(flat.getType()).take_front(2))
      return;
    Successors built(op);
    OpBuilder builder(op, &built);
    Tensor x = TensorBuilder(builder, op.getLoc())(image);
    op.getResult().replaceAllUsesWith(x.permute(getChannelsLastOrder(x.rank()))
                                          .reshape(getExtents(op.getType())));
    op.erase();
    flat.erase();
  });
}

void layouts::spreadStridedGradients(Operation *function,
                                     const TargetInfo &target) {
  SmallVector<ConvolutionBackwardOp> gradients;
  function->walk([&](ConvolutionBackwardOp op) { gradients.push_back(op); });
  for (ConvolutionBackwardOp op : gradients) {
    Value gradient = op.getGradInput();
    auto turn = gradient.hasOneUse()
                    ? dyn_cast<PermuteOp>(*gradient.user_begin())
                    : nullptr;
    Order order = getChannelsLastOrder(getRank(gradient));
    auto isZero = [](int64_t amount) { return amount == 0; };
    if (!turn || !isOpen(turn) || !llvm::equal(turn.getAxes(), order) ||
        !isBesideMatrices(op, target) || op.getTransposed() ||
        classifyWindowed(op) != Windowed::Dense ||
        !isStatic(getExtents(gradient).drop_front(2)) ||
        getVolume(getExtents(op.getWeight()).drop_front(2)) != 1 ||
        getVolume(Sizes(op.getStride())) == 1 ||
        !llvm::all_of(op.getPadding(), isZero) ||
        !llvm::all_of(op.getPaddingEnd().value_or(op.getPadding()), isZero))
      continue;
    Successors built(turn);
    OpBuilder builder(turn, &built);
    TensorBuilder b(builder, op.getLoc());
    size_t rank = order.size() - 2;
    Tensor dense = b(op.getGradOutput())
                       .combine("conv_transpose" + std::to_string(rank) + "d",
                                b(op.getWeight()), {{"groups", op.getGroups()}})
                       .permute(order);
    Sizes shape = getExtents(turn.getType());
    SmallVector<int64_t> steps = {1};
    for (size_t axis = 0; axis < rank; ++axis)
      steps.push_back(op.getStride()[axis % op.getStride().size()]);
    turn.getResult().replaceAllUsesWith(
        b.full(shape, 0, dense.elementType())
            .combine("slice_assign", dense, {{"step", steps}}));
    turn.erase();
    if (op->use_empty())
      op.erase();
  }
}

Value layouts::buildFence(OpBuilder &builder, Value kept) {
  return UnrealizedConversionCastOp::create(builder, kept.getLoc(),
                                            kept.getType(), kept)
      .getResult(0);
}

void layouts::removeFences(Operation *function) {
  function->walk([](UnrealizedConversionCastOp fence) {
    if (!llvm::equal(fence.getOperandTypes(), fence.getResultTypes()))
      return;
    fence->replaceAllUsesWith(fence.getOperands());
    fence.erase();
  });
}
