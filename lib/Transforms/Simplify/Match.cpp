//===- Match.cpp - What rewrites ask of ops and values --------------------===//

#include "Simplify/Match.h"

#include "tuff/Dialect/Dialect.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SmallString.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::simplify;

/// A bound before the start of any axis.
static constexpr int64_t kBeforeStart = -(int64_t{1} << 57);

bool simplify::isOpen(Operation *op) {
  auto isBound = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor &&
           (tensor.getEncoding() ? isa<ExtentsAttr>(tensor.getEncoding())
                                 : tensor.hasStaticShape());
  };
  return isa_and_present<TuffDialect>(op->getDialect()) &&
         isa<ShapeRuleOpInterface>(op) &&
         !op->getDiscardableAttr(ScheduleAttr::kAttrName) &&
         llvm::all_of(op->getOperandTypes(), isBound) &&
         llvm::all_of(op->getResultTypes(), isBound);
}

bool simplify::isNamed(Operation *op, StringRef names) {
  if (!isa_and_present<TuffDialect>(op->getDialect()))
    return false;
  llvm::SmallString<64> word({" ", op->getName().stripDialect(), " "});
  return names.contains(word);
}

Operation *simplify::getProducer(Value value, StringRef names) {
  Operation *op = value.getDefiningOp();
  return op && isNamed(op, names) && isOpen(op) ? op : nullptr;
}

Type simplify::getElement(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getElementType();
}

int64_t simplify::getRank(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getRank();
}

DenseElementsAttr simplify::getConstant(Value value) {
  DenseElementsAttr elements;
  return matchPattern(value, m_Constant(&elements)) ? elements : nullptr;
}

TypedAttr simplify::getSplat(Value value) {
  if (auto expand = getProducer<ExpandOp>(value))
    value = expand.getInput();
  DenseElementsAttr elements = getConstant(value);
  if (!elements || !elements.isSplat() || elements.empty())
    return nullptr;
  return cast<TypedAttr>(elements.getSplatValue<Attribute>());
}

bool simplify::isSplatOf(Value value, double number) {
  TypedAttr element = getSplat(value);
  return element && element == Scalar(number).toElement(element.getType());
}

Tensor simplify::buildSplat(const TensorBuilder &b, TypedAttr element,
                            const Sizes &extents) {
  bool fits = isStatic(extents) && getVolume(extents) != 0;
  RankedTensorType type =
      makeTensorType(fits ? extents : Sizes(), element.getType());
  return b.constant(DenseElementsAttr::get(type, ArrayRef<Attribute>(element)))
      .expand(extents);
}

Operation *simplify::rebuild(OpBuilder &builder, Operation *op,
                             ValueRange operands, const Sizes &extents) {
  Operation *copy = op->clone();
  copy->setOperands(operands);
  Value result = copy->getResult(0);
  result.setType(withExtents(result.getType(), extents));
  return builder.insert(copy);
}

std::optional<Dims> simplify::getReducedAxes(Operation *op) {
  if (!isNamed(op,
               " sum prod amax amin mean var std logsumexp any all max_abs "))
    return std::nullopt;
  int64_t rank = getRank(op->getOperand(0));
  auto dims = op->getAttrOfType<DenseI64ArrayAttr>("dim");
  Dims axes;
  for (int64_t axis = 0; axis < rank; ++axis)
    if (!dims || dims.empty() || llvm::is_contained(dims.asArrayRef(), axis) ||
        llvm::is_contained(dims.asArrayRef(), axis - rank))
      axes.push_back(axis);
  return axes;
}

std::optional<Bounds> Bounds::of(const AxisRange &range) {
  if (!range.first.isStatic() || !range.count.isStatic())
    return std::nullopt;
  int64_t first = range.first.getStatic(), count = range.count.getStatic();
  if (count <= 1)
    return Bounds{first, first + count, 1};
  int64_t end = first + (count - 1) * range.step + (range.step > 0 ? 1 : -1);
  return Bounds{first, end < 0 ? kBeforeStart : end, range.step};
}

SmallVector<Bounds> simplify::getBounds(SliceOp slice) {
  SmallVector<Bounds> bounds;
  for (auto [axis, extent] : llvm::enumerate(getExtents(slice.getInput()))) {
    int64_t step = axis < slice.getStep().size() ? slice.getStep()[axis] : 1;
    Bounds &entry = bounds.emplace_back(
        step > 0 ? Bounds{0, extent, step} : Bounds{-1, kBeforeStart, step});
    if (axis < slice.getStart().size())
      entry.start = slice.getStart()[axis];
    if (axis < slice.getEnd().size())
      entry.end = slice.getEnd()[axis];
  }
  return bounds;
}

Tensor simplify::buildSlice(const Tensor &input, ArrayRef<Bounds> bounds,
                            const Sizes &extents) {
  Sizes start, end;
  Dims step;
  for (const Bounds &axis : bounds) {
    start.push_back(axis.start);
    end.push_back(axis.end);
    step.push_back(axis.step);
  }
  if (llvm::all_equal(step) && (step.empty() || step[0] == 1))
    step.clear();
  Value part = input.sliceAxes(start, end, step);
  // The shape rule has to allow for bounds outside the axis.
  if (part != Value(input))
    part.setType(withExtents(input.type(), extents));
  return input.builder()(part).reshape(extents);
}

Sizes simplify::getPadClause(ArrayRef<AxisPadding> padding) {
  Sizes amounts;
  for (const AxisPadding &axis :
       llvm::reverse(padding.drop_while([](const AxisPadding &axis) {
         return axis.before == 0 && axis.after == 0;
       })))
    amounts.append({axis.before, axis.after});
  return amounts;
}

void Successors::notifyOperationInserted(Operation *op,
                                         OpBuilder::InsertPoint) {
  if (op->getNumOperands() > 0)
    op->setDiscardableAttrs(marks);
  ops.push_back(op);
}
