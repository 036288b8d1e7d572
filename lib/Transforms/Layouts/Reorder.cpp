//===- Reorder.cpp - Rewrites ops to work in another order ----------------===//
//
// Ops whose results depend on logical positions, such as argmax and the random
// ops, have no free rank, and so never move.
//
//===----------------------------------------------------------------------===//

#include "Layouts/Layouts.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::layouts;
using namespace tuff::simplify;

static constexpr StringLiteral kLineOps =
    " softmax log_softmax softmin quiet_softmax cumsum cumprod ";
static constexpr StringLiteral kNorms =
    " layer_norm rms_norm batch_norm batch_norm_with_update ";

Order layouts::getPlainOrder(int64_t rank) {
  return llvm::to_vector<8>(llvm::seq(rank));
}

Order layouts::invert(ArrayRef<int64_t> order) {
  Order inverse(order.size());
  for (auto [position, axis] : llvm::enumerate(order))
    inverse[axis] = static_cast<int64_t>(position);
  return inverse;
}

/// Returns whether a linear layer could be a 1x1 convolution.
static bool isLikeConvolution(Operation *op) {
  Sizes weight = getExtents(op->getOperand(1));
  return getElement(op->getResult(0)).isFloat() && weight.size() == 2 &&
         isStatic(weight) && getVolume(weight) != 0 &&
         getExtents(op->getOperand(0)).back() == weight.back() &&
         (op->getNumOperands() == 2 ||
          getExtents(op->getOperand(2)) == weight.take_front());
}

std::optional<int64_t> layouts::getFreeRank(Operation *op,
                                            const TargetInfo &target) {
  if (op->getNumResults() == 0 || !isOpen(op) ||
      getVolume(op->getResult(0)) == 0)
    return std::nullopt;
  if (isBesideMatrices(op, target) && classifyWindowed(op) != Windowed::Planar)
    return getRank(op->getResult(0));
  if (op->getNumResults() != 1 && !isNamed(op, kNorms))
    return std::nullopt;
  if (getReducedAxes(op))
    return getRank(op->getOperand(0));
  if (op->hasTrait<Pointwise>() || isa<ExpandOp, SliceOp, CatOp, PadOp>(op) ||
      isNamed(op, kLineOps) || isNamed(op, kNorms) || isNamed(op, " glu ") ||
      (isNamed(op, " linear ") && isLikeConvolution(op)))
    return getRank(op->getResult(0));
  return std::nullopt;
}

SmallVector<OpOperand *> layouts::getOrderedOperands(Operation *op) {
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(op->getOpOperands()));
  Windowed kind = classifyWindowed(op);
  if (kind == Windowed::Dense)
    return {};
  // The gradient of pooling takes the forward input only for its shape.
  if (isa<PoolingOpInterface>(op) && uses.size() > 1)
    uses.erase(uses.begin() + 1);
  else if (kind != Windowed::No || isNamed(op, kNorms) ||
           isNamed(op, " linear "))
    uses.truncate(1);
  return uses;
}

ResultRange layouts::getOrderedResults(Operation *op) {
  return isa<PoolingOpInterface>(op) ? op->getResults()
                                     : op->getResults().take_front();
}

/// Returns `order` for a value that has only the axes for which `stays` holds.
static Order keepAxes(const Order &order, function_ref<bool(int64_t)> stays) {
  Order kept;
  for (int64_t axis : order)
    if (stays(axis))
      kept.push_back(llvm::count_if(llvm::seq(axis), stays));
  return kept;
}

Order layouts::getOperandOrder(Value operand, const Order &order) {
  int64_t missing = std::ssize(order) - getRank(operand);
  return keepAxes(order, [&](int64_t axis) { return axis >= missing; });
}

Order layouts::getResultOrder(Operation *op, const Order &order) {
  if (getRank(op->getResult(0)) == std::ssize(order))
    return order;
  Dims reduced = *getReducedAxes(op);
  return keepAxes(
      order, [&](int64_t axis) { return !llvm::is_contained(reduced, axis); });
}

/// Returns the axis that the clause `dim` names, where it is one number.
static int64_t getAxis(Operation *op) {
  if (auto joined = dyn_cast<CatOp>(op))
    return joined.getAxis();
  auto clause = op->getAttrOfType<IntegerAttr>("dim");
  int64_t dim = clause ? clause.getInt() : -1;
  return dim < 0 ? dim + getRank(op->getOperand(0)) : dim;
}

Dims layouts::getLineAxes(Operation *op) {
  if (isNamed(op, kLineOps))
    return getAxis(op);
  auto shape = op->getAttrOfType<ExtentsAttr>("normalized_shape");
  if (!shape)
    return {};
  int64_t rank = getRank(op->getOperand(0));
  return llvm::to_vector(llvm::seq(rank - std::ssize(shape.getValues()), rank));
}

/// Builds a permute, merged with one that gives `x`.
static Tensor permute(const Tensor &x, const Order &order) {
  auto inner = getProducer<PermuteOp>(x);
  if (!inner)
    return x.permute(order);
  return x.builder()(inner.getInput()).permute(arrange(inner.getAxes(), order));
}

/// Returns `operand` as an op that works in `order` reads it.
static Tensor read(const Tensor &operand, const Order &order) {
  Tensor x = permute(operand, getOperandOrder(operand, order));
  Sizes extents = operand.shape();
  extents.insert(extents.begin(), order.size() - extents.size(), 1);
  extents = arrange(extents, order);
  bool lacksOnlyLeadingAxes = extents.take_back(x.rank()) == x.shape();
  return lacksOnlyLeadingAxes && order.size() > size_t(x.rank())
             ? x
             : x.reshape(extents);
}

static Value buildAsConvolution(Operation *linear, const Tensor &x,
                                int64_t axis, const Sizes &extents) {
  const TensorBuilder &b = x.builder();
  Sizes shape = x.shape();
  Tensor image = x.reshape({getVolume(shape.take_front(axis)), shape[axis],
                            getVolume(shape.drop_front(axis + 1))});
  SmallVector<Value> operands{image, b(linear->getOperand(1)).unsqueeze(2)};
  llvm::append_range(operands, linear->getOperands().drop_front(2));
  Value y = b.call("conv1d", operands);
  y.setType(
      withExtents(y.getType(), {image.size(0), extents[axis], image.size(2)}));
  return b(y).reshape(extents);
}

/// Builds the op that gives the result of `op` in its new order.
static Value buildInOrder(OpBuilder &builder, Operation *op,
                          const Order &order) {
  TensorBuilder b(builder, op->getLoc());
  SmallVector<Value> operands(op->getOperands());
  for (OpOperand *use : getOrderedOperands(op))
    operands[use->getOperandNumber()] = read(b(use->get()), order);
  Sizes extents =
      arrange(getExtents(op->getResult(0)), getResultOrder(op, order));
  Order positions = invert(order);

  if (auto slice = dyn_cast<SliceOp>(op))
    return buildSlice(b(operands[0]), arrange(getBounds(slice), order),
                      extents);
  if (isNamed(op, " linear ") && order.back() != std::ssize(order) - 1)
    return buildAsConvolution(op, b(operands[0]), positions.back(), extents);

  Operation *copy = rebuild(builder, op, operands, extents);
  if (auto pad = dyn_cast<PadOp>(op)) {
    Sizes amounts = getPadClause(arrange(pad.getPadding(), order));
    copy->setAttr("pad", ExtentsAttr::get(op->getContext(), amounts));
  } else if (std::optional<Dims> axes = getReducedAxes(op)) {
    Order moved = arrange(positions, *axes);
    llvm::sort(moved);
    copy->setAttr("dim", builder.getDenseI64ArrayAttr(moved));
  } else if (isNamed(op, kLineOps) || isNamed(op, " cat glu ")) {
    copy->setAttr("dim", builder.getI64IntegerAttr(positions[getAxis(op)]));
  }
  return copy->getResult(0);
}

/// A norm names its axes by their places.
static bool mustDecompose(Operation *op, const Order &order) {
  if (!isNamed(op, kNorms))
    return false;
  Dims axes = isNamed(op, " batch_norm ") ? Dims(1) : getLineAxes(op);
  return op->getNumResults() > 1 ||
         llvm::any_of(axes, [&](int64_t axis) { return order[axis] != axis; });
}

namespace {
class Reorderer {
public:
  Reorderer(const Order &order, const TargetInfo &target)
      : order(order), target(target) {}

  void replace(Operation *op) {
    Successors built(op);
    OpBuilder builder(op, &built);
    if (classifyWindowed(op) != Windowed::No) {
      builder.setInsertionPointAfter(op);
      for (Value result : getOrderedResults(op))
        keepInOrder(builder, result);
      return;
    }
    if (mustDecompose(op, order)) {
      op->replaceAllUsesWith(
          *cast<DecomposableOpInterface>(op).decompose(builder));
      op->erase();
      for (Operation *part : built.ops)
        if (getFreeRank(part, target) == std::ssize(order))
          replace(part);
      return;
    }
    for (Value operand : op->getOperands())
      note(operand);
    Value kept = buildInOrder(builder, op, order);
    Value result = permute(TensorBuilder(builder, op->getLoc())(kept),
                           invert(getResultOrder(op, order)));
    op->getResult(0).replaceAllUsesWith(result);
    op->erase();
    if (note(result))
      outputs.insert(result.getDefiningOp());
  }

  /// Merges the permutes that now follow others, and erases the unused ones.
  void finish() {
    for (Operation *output : outputs)
      for (Operation *user : llvm::to_vector(output->getUsers())) {
        auto next = dyn_cast<PermuteOp>(user);
        if (!next || !isOpen(next) || next->use_empty())
          continue;
        Successors built(next);
        OpBuilder builder(next, &built);
        Tensor merged =
            permute(TensorBuilder(builder, next.getLoc())(next.getInput()),
                    Order(next.getAxes()));
        next.getResult().replaceAllUsesWith(
            merged.reshape(getExtents(next.getType())));
        permutes.insert(next);
      }
    // A second round reaches the permutes that only other permutes used.
    for (int round = 0; round < 2; ++round)
      permutes.remove_if([](Operation *op) {
        if (!op->use_empty())
          return false;
        op->erase();
        return true;
      });
  }

private:
  /// Has a windowed op store `result` in the order. Its operands stay.
  void keepInOrder(OpBuilder &builder, Value result) {
    if (result.use_empty())
      return;
    TensorBuilder b(builder, result.getLoc());
    Value kept = b(result).permute(order);
    Value plain = b(buildFence(builder, kept))
                      .permute(invert(order))
                      .reshape(getExtents(result));
    result.replaceAllUsesExcept(plain, kept.getDefiningOp());
    if (note(plain))
      outputs.insert(plain.getDefiningOp());
  }

  bool note(Value value) {
    auto producer = getProducer<PermuteOp>(value);
    if (producer)
      permutes.insert(producer);
    return producer != nullptr;
  }

  const Order &order;
  const TargetInfo &target;
  /// The permutes that may have lost their users, and those that give results.
  SetVector<Operation *> permutes, outputs;
};
} // namespace

void layouts::reorder(ArrayRef<Operation *> ops, const Order &order,
                      const TargetInfo &target) {
  Reorderer reorderer(order, target);
  for (Operation *op : ops)
    reorderer.replace(op);
  reorderer.finish();
}
