//===- ViewRules.cpp - Merges and cancels ops that only move elements -----===//

#include "Simplify/Match.h"
#include "Simplify/Simplify.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::simplify;

static bool isWhole(const AxisRange &range, const Extent &extent) {
  return range.first == 0 && range.step == 1 && range.count == extent;
}

static bool isSame(const AxisRange &lhs, const AxisRange &rhs) {
  return lhs.first == rhs.first && lhs.step == rhs.step &&
         lhs.count == rhs.count;
}

/// Returns the bounds that take `range` of an axis from the part of it that
/// starts at `offset` and is `extent` long, if that holds all of the range.
static std::optional<Bounds> getBoundsIn(AxisRange range, const Extent &offset,
                                         const Extent &extent) {
  range.first = range.first - offset;
  if (isWhole(range, extent))
    return Bounds::whole(extent);
  for (const Extent &end :
       {range.first, range.first + (range.count - 1) * range.step})
    if (!isKnownAtMost(0, end) || !isKnownLess(end, extent))
      return std::nullopt;
  return Bounds::of(range);
}

static Value simplifyView(const TensorBuilder &b, ReshapeOp op) {
  if (auto inner = getProducer<ReshapeOp>(op.getInput()))
    return b(inner.getInput()).reshape(getExtents(op.getType()));
  return op.getInput().getType() == op.getType() ? op.getInput() : nullptr;
}

static Value simplifyView(const TensorBuilder &b, PermuteOp op) {
  Tensor x = b(op.getInput());
  SmallVector<int64_t> axes = op.getAxes();
  if (auto inner = getProducer<PermuteOp>(x)) {
    SmallVector<int64_t> first = inner.getAxes();
    for (int64_t &axis : axes)
      axis = first[axis];
    return b(inner.getInput()).permute(axes);
  }
  llvm::erase_if(axes, [&](int64_t axis) { return x.size(axis) == 1; });
  if (llvm::is_sorted(axes))
    return x.reshape(getExtents(op.getType()));
  return nullptr;
}

static Value simplifyView(const TensorBuilder &b, ExpandOp op) {
  Tensor x = b(op.getInput());
  if (auto inner = getProducer<ExpandOp>(x))
    return inner.getInput();
  Sizes extents = getExtents(op.getType()), aligned = x.shape();
  aligned.insert(aligned.begin(), extents.size() - aligned.size(), 1);
  if (llvm::equal(aligned, extents, isUnstretched))
    return x.reshape(extents);
  return nullptr;
}

static Value sliceSlice(const TensorBuilder &b, SliceOp op, SliceOp inner) {
  SmallVector<Bounds> bounds = getBounds(op), innerBounds = getBounds(inner);
  Sizes source = getExtents(inner.getInput());
  Sizes middle = getExtents(inner.getType());
  for (auto [axis, outer, first] :
       llvm::enumerate(op.getRanges(), inner.getRanges())) {
    if (isWhole(first, source[axis]))
      continue;
    std::optional<Bounds> merged = innerBounds[axis];
    if (!isWhole(outer, middle[axis])) {
      // With two positions or more, each step is shorter than its axis.
      if (!first.count.isStatic() || !outer.count.isStatic())
        return nullptr;
      merged = Bounds::of({first.first + outer.first * first.step,
                           first.step * outer.step, outer.count});
    }
    if (!merged)
      return nullptr;
    bounds[axis] = *merged;
  }
  return buildSlice(b(inner.getInput()), bounds, getExtents(op.getType()));
}

static Value sliceCat(const TensorBuilder &b, SliceOp op, CatOp joined) {
  int64_t axis = joined.getAxis();
  AxisRange range = op.getRanges()[axis];
  Extent offset = 0;
  for (Value part : joined.getTensors()) {
    Extent extent = b(part).size(axis);
    if (std::optional<Bounds> inPart = getBoundsIn(range, offset, extent)) {
      SmallVector<Bounds> bounds = getBounds(op);
      bounds[axis] = *inPart;
      return buildSlice(b(part), bounds, getExtents(op.getType()));
    }
    offset += extent;
  }
  return nullptr;
}

static Value slicePad(const TensorBuilder &b, SliceOp op, PadOp pad) {
  SmallVector<Bounds> bounds = getBounds(op);
  for (auto [entry, range, padding, extent] :
       llvm::zip_equal(bounds, op.getRanges(), pad.getPadding(),
                       getExtents(pad.getInput()))) {
    if (padding.before == 0 && padding.after == 0)
      continue;
    std::optional<Bounds> inside = getBoundsIn(range, padding.before, extent);
    if (!inside)
      return nullptr;
    entry = *inside;
  }
  return buildSlice(b(pad.getInput()), bounds, getExtents(op.getType()));
}

static Value simplifyView(const TensorBuilder &b, SliceOp op) {
  /// Looking among more parts than this for each slice would be quadratic.
  constexpr size_t kMaxParts = 64;
  Value x = op.getInput();
  if (llvm::equal(op.getRanges(), getExtents(x), isWhole))
    return x;
  if (auto inner = getProducer<SliceOp>(x))
    return sliceSlice(b, op, inner);
  if (auto joined = x.getDefiningOp<CatOp>();
      joined && joined->getNumOperands() <= kMaxParts && isOpen(joined))
    return sliceCat(b, op, joined);
  if (auto pad = getProducer<PadOp>(x))
    return slicePad(b, op, pad);
  if (auto assign = getProducer<SliceAssignOp>(x);
      assign && llvm::equal(op.getRanges(), assign.getRanges(), isSame))
    return assign.getValues();
  return nullptr;
}

static Value simplifyView(const TensorBuilder &b, SliceAssignOp op) {
  SmallVector<AxisRange> ranges = op.getRanges();
  Sizes extents = getExtents(op.getInput());
  if (llvm::equal(ranges, extents, isWhole))
    return op.getValues();
  if (!isSplatOf(op.getInput(), 0))
    return nullptr;
  SmallVector<AxisPadding> padding;
  for (auto [range, extent] : llvm::zip_equal(ranges, extents)) {
    if (isWhole(range, extent)) {
      padding.emplace_back();
      continue;
    }
    if (range.step != 1 || !isStatic({range.first, range.count, extent}) ||
        extent.getStatic() > INT32_MAX)
      return nullptr;
    padding.push_back({range.first, extent - range.first - range.count});
  }
  return b(op.getValues()).pad(getPadClause(padding));
}

/// Joins slices that lie side by side in one tensor into one slice.
static Value joinSlices(const TensorBuilder &b, CatOp op) {
  auto head = getProducer<SliceOp>(op.getOperand(0));
  if (!head)
    return nullptr;
  int64_t axis = op.getAxis();
  SmallVector<AxisRange> ranges = head.getRanges();
  AxisRange total{ranges[axis].first, 1, 0};
  for (Value part : op.getTensors()) {
    auto slice = getProducer<SliceOp>(part);
    if (!slice || slice.getInput() != head.getInput())
      return nullptr;
    ranges[axis] = {total.first + total.count, 1, b(part).size(axis)};
    if (!llvm::equal(slice.getRanges(), ranges, isSame))
      return nullptr;
    total.count += ranges[axis].count;
  }
  Tensor source = b(head.getInput());
  std::optional<Bounds> joined = getBoundsIn(total, 0, source.size(axis));
  if (!joined)
    return nullptr;
  SmallVector<Bounds> bounds = getBounds(head);
  bounds[axis] = *joined;
  return buildSlice(source, bounds, getExtents(op.getType()));
}

static Value simplifyView(const TensorBuilder &b, CatOp op) {
  Tensors parts;
  for (Value part : op.getTensors())
    if (b(part).size(op.getAxis()) != 0)
      parts.push_back(b(part));
  if (parts.size() == 1)
    return parts.front();
  if (!parts.empty() && parts.size() < op->getNumOperands())
    return cat(parts, op.getAxis());
  return joinSlices(b, op);
}

static Value simplifyView(const TensorBuilder &b, PadOp op) {
  SmallVector<AxisPadding> padding = op.getPadding();
  if (getPadClause(padding).empty())
    return op.getInput();
  auto inner = getProducer<PadOp>(op.getInput());
  Type element = getElement(op);
  if (!inner || op.getMode() != "constant" || inner.getMode() != "constant" ||
      op.getValue().toElement(element) != inner.getValue().toElement(element))
    return nullptr;
  for (auto [sum, first] : llvm::zip_equal(padding, inner.getPadding())) {
    // What the first pad crops, the second cannot bring back.
    for (const Extent &amount :
         {sum.before, sum.after, first.before, first.after})
      if (!isKnownAtMost(0, amount) || !isKnownAtMost(amount, INT32_MAX / 2))
        return nullptr;
    sum = {sum.before + first.before, sum.after + first.after};
  }
  return b(inner.getInput())
      .pad(getPadClause(padding), "constant", op.getValue());
}

Value simplify::applyViewRules(OpBuilder &builder, Operation *op) {
  TensorBuilder b(builder, op->getLoc());
  if (isa<ReshapeOp, PermuteOp, SliceOp, ExpandOp>(op))
    if (TypedAttr element = getSplat(op->getOperand(0))) {
      // A splat with a `?` is written as an expanded scalar.
      Sizes extents = getExtents(op->getResult(0));
      if (isStatic(extents) || !isa<ExpandOp>(op) ||
          getRank(op->getOperand(0)) > 0)
        return buildSplat(b, element, extents);
    }
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case<ReshapeOp, PermuteOp, ExpandOp, SliceOp, SliceAssignOp, CatOp,
            PadOp>([&](auto view) { return simplifyView(b, view); })
      .Default(Value());
}
