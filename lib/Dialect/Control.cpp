//===- Control.cpp - Loops, branches and their scalars --------------------===//
//
// Recognises control ops, checks their forms, and finds the scalars that are
// known at launch.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Control.h"

#include "tuff/Dialect/Extents.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace tuff;

std::optional<ScalarKind> tuff::getScalarKind(Operation *op) {
  using enum ScalarKind;
  auto kind =
      llvm::StringSwitch<std::optional<ScalarKind>>(
          op->getName().getStringRef())
          .Case("arith.constant", Constant)
          .Case("tensor.dim", Dim)
          .Case("tensor.extract", Extract)
          .Case("tensor.from_elements", FromElements)
          .Case("arith.addi", Add)
          .Case("arith.subi", Subtract)
          .Case("arith.muli", Multiply)
          .Case("arith.divsi", Divide)
          .Case("arith.remsi", Remainder)
          .Case("arith.floordivsi", FloorDivide)
          .Case("arith.ceildivsi", CeilDivide)
          .Case("arith.minsi", Min)
          .Case("arith.maxsi", Max)
          .Case("arith.cmpi", Compare)
          .Case("arith.andi", And)
          .Case("arith.ori", Or)
          .Case("arith.xori", Xor)
          .Case("arith.select", Select)
          .Cases({"arith.index_cast", "arith.extsi", "arith.trunci"}, Cast)
          .Cases({"arith.index_castui", "arith.extui"}, ZeroExtend)
          .Default(std::nullopt);
  if (kind && kind != FromElements &&
      isa<ShapedType>(op->getResult(0).getType()))
    return std::nullopt;
  return kind;
}

Predicate tuff::getPredicate(Operation *compare) {
  return static_cast<Predicate>(
      compare->getAttrOfType<IntegerAttr>("predicate").getInt());
}

unsigned tuff::getScalarWidth(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

bool tuff::isLoop(Operation *op) {
  return op->getName().getStringRef() == "scf.for";
}

bool tuff::isBranch(Operation *op) {
  return op->getName().getStringRef() == "scf.if";
}

static LogicalResult checkScalarType(Operation *op, Type type) {
  if (type.isIndex() ||
      (type.isSignlessInteger() &&
       llvm::is_contained({1U, 8U, 16U, 32U, 64U}, getScalarWidth(type))))
    return success();
  return op->emitOpError()
         << "expects scalars to be index, i1 or i8 to i64, but got " << type
         << "; compute with tuff ops on tensors of rank 0, and extract the "
            "bound or condition";
}

static LogicalResult checkRankZero(Operation *op, Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  if (type.getRank() != 0)
    return op->emitOpError() << "expects a tensor of rank 0, but got " << type;
  return checkScalarType(op, type.getElementType());
}

static LogicalResult checkScalarOp(Operation *op, ScalarKind kind) {
  using enum ScalarKind;
  if (kind == FromElements)
    return checkRankZero(op, op->getResult(0));
  if (kind == Extract)
    return checkRankZero(op, op->getOperand(0));
  if (kind == Dim) {
    auto type = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
    APInt axis;
    if (!type || !matchPattern(op->getOperand(1), m_ConstantInt(&axis)) ||
        axis.uge(type.getRank()))
      return op->emitOpError()
             << "expects a constant axis of " << op->getOperand(0).getType();
    return success();
  }
  Type result = op->getResult(0).getType();
  if ((kind == And || kind == Or || kind == Xor) && !result.isInteger(1))
    return op->emitOpError() << "expects i1 operands, but got " << result;
  if (kind == Compare && getPredicate(op) > Predicate::Ge)
    return op->emitOpError("expects one of eq, ne, slt, sle, sgt and sge");
  return checkScalarType(op, result);
}

LogicalResult tuff::checkControlOp(Operation *op) {
  if (std::optional<ScalarKind> kind = getScalarKind(op))
    return checkScalarOp(op, *kind);
  for (Type type : op->getResultTypes())
    if (!isa<RankedTensorType>(type))
      return op->emitOpError()
             << "expects only tensors as results, but got " << type
             << "; tensor.from_elements makes one of a scalar";
  if (op->hasAttr("unsignedCmp"))
    return op->emitOpError("expects signed bounds");
  APInt step;
  if (isLoop(op) && matchPattern(Loop{op}.getStep(), m_ConstantInt(&step)) &&
      !step.isStrictlyPositive())
    return op->emitOpError()
           << "expects a positive step, but got " << step.getSExtValue();
  return success();
}

SetVector<Value> tuff::getCaptured(Operation *op) {
  SetVector<Value> captured;
  op->walk([&](Operation *inner) {
    if (inner != op)
      for (Value operand : inner->getOperands())
        if (!op->isAncestor(operand.getParentBlock()->getParentOp()))
          captured.insert(operand);
  });
  return captured;
}

/// Applies an op that is not a source to the values of its operands.
static std::optional<Extent> applyToExtents(ScalarKind kind,
                                            ArrayRef<Extent> operands) {
  const Extent &lhs = operands.front(), &rhs = operands.back();
  bool divides = isKnownLess(0, rhs), isNatural = isKnownAtMost(0, lhs);
  auto onlyIf = [](bool holds, auto compute) {
    return holds ? std::optional<Extent>(compute()) : std::nullopt;
  };
  switch (kind) {
  case ScalarKind::Add:
    return lhs + rhs;
  case ScalarKind::Subtract:
    return lhs - rhs;
  case ScalarKind::Multiply:
    return lhs * rhs;
  case ScalarKind::Divide:
    return onlyIf(divides && isNatural, [&] { return floorDiv(lhs, rhs); });
  case ScalarKind::Remainder:
    return onlyIf(divides && isNatural, [&] { return mod(lhs, rhs); });
  case ScalarKind::FloorDivide:
    return onlyIf(divides, [&] { return floorDiv(lhs, rhs); });
  case ScalarKind::CeilDivide:
    return onlyIf(divides, [&] { return ceilDiv(lhs, rhs); });
  case ScalarKind::Min:
    return min(lhs, rhs);
  case ScalarKind::Max:
    return max(lhs, rhs);
  case ScalarKind::Cast:
    return lhs;
  case ScalarKind::ZeroExtend:
    return onlyIf(isNatural, [&] { return lhs; });
  default:
    return std::nullopt;
  }
}

/// The element of an integer tensor of rank 0, if it is known at launch.
static std::optional<Extent> getOnlyElement(Value tensor) {
  if (APInt constant; matchPattern(tensor, m_ConstantInt(&constant)))
    return constant.trySExtValue();
  Operation *op = tensor.getDefiningOp();
  if (!op || op->getName().getStringRef() != "tuff.extent")
    return std::nullopt;
  return op->getAttrOfType<ExtentsAttr>("value").getValues().front();
}

/// The value of `op`, if `known` has those of its scalar operands.
static std::optional<Extent> evaluate(Operation *op, ScalarKind kind,
                                      const DenseMap<Value, Extent> &known) {
  if (APInt constant; matchPattern(op, m_ConstantInt(&constant)))
    return constant.trySExtValue();
  if (kind == ScalarKind::Dim) {
    Extents extents = getExtents(op->getOperand(0));
    uint64_t axis = known.at(op->getOperand(1)).asStatic().value_or(-1);
    return axis < extents.size() ? std::optional(extents[axis]) : std::nullopt;
  }
  if (kind == ScalarKind::Extract)
    return getOnlyElement(op->getOperand(0));
  SmallVector<Extent> operands;
  for (Value operand : op->getOperands())
    if (!isa<ShapedType>(operand.getType()))
      operands.push_back(known.at(operand));
  return operands.empty() ? std::nullopt : applyToExtents(kind, operands);
}

std::optional<Extent> tuff::getScalarExtent(Value scalar) {
  DenseMap<Value, Extent> known;
  SmallVector<Value> pending = {scalar};
  while (!pending.empty()) {
    Operation *op = pending.back().getDefiningOp();
    std::optional<ScalarKind> kind = op ? getScalarKind(op) : std::nullopt;
    if (!kind || !pending.back().getType().isIntOrIndex())
      return std::nullopt;
    size_t depth = pending.size();
    for (Value operand : op->getOperands())
      if (!isa<ShapedType>(operand.getType()) && !known.contains(operand))
        pending.push_back(operand);
    if (pending.size() > depth)
      continue;
    std::optional<Extent> value = evaluate(op, *kind, known);
    // A value that may wrap in its type is no polynomial.
    unsigned width = getScalarWidth(pending.back().getType());
    if (!value || value->isUnknown() || !llvm::isIntN(width, value->min()) ||
        !llvm::isIntN(width, value->max()))
      return std::nullopt;
    known[pending.pop_back_val()] = *value;
  }
  return known.at(scalar);
}

std::optional<Extent> Loop::getTripCount() const {
  std::optional<Extent> lower = getScalarExtent(getLower()),
                        upper = getScalarExtent(getUpper()),
                        step = getScalarExtent(getStep());
  if (!lower || !upper || !step || !isKnownAtMost(0, *step))
    return std::nullopt;
  return ceilDiv(max(*upper - *lower, 0), *step);
}
