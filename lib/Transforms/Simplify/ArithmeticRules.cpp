//===- ArithmeticRules.cpp - Identities of pointwise ops and reductions ---===//
//
// Each holds for every value: NaN, infinities and both zeros. So `x * 0` and
// `x - x` stay, and `x + 0` goes only where no -0 can tell.
//
//===----------------------------------------------------------------------===//

#include "Simplify/Match.h"
#include "Simplify/Simplify.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::simplify;

static bool isFloat(Value value) { return getElement(value).isFloat(); }

static bool isNeverMinusZero(Value value) {
  if (getProducer(value, " abs square exp sigmoid softmax sum "))
    return true;
  if (Operation *conversion = getProducer(value, " cast "))
    return !isFloat(conversion->getOperand(0));
  Operation *sum = getProducer(value, " add ");
  return sum && llvm::any_of(sum->getOperands(),
                             [](Value term) { return isSplatOf(term, 0); });
}

/// Sums start from +0, so their terms' zeros may have either sign.
static bool ignoresSignOfZero(Operation *user) {
  return isNamed(user, " sum mean abs square exp eq ne lt le gt ge ") ||
         isNamed(user, " matmul bmm linear ") ||
         isa<ConvTransposeOpInterface>(user) ||
         isNamed(user, " conv1d conv2d conv3d ");
}

/// Returns whether `op`, which adds `zero` to `x` or subtracts it, gives `x`.
/// Adding +0 changes one value: it makes +0 of -0.
static bool leavesAlone(Operation *op, Value x, Value zero, bool subtracts) {
  if (isSplatOf(zero, subtracts ? 0.0 : -0.0))
    return true;
  return isSplatOf(zero, subtracts ? -0.0 : 0.0) &&
         (isNeverMinusZero(x) ||
          (!op->getResult(0).hasNUsesOrMore(5) &&
           llvm::all_of(op->getUsers(), ignoresSignOfZero)));
}

/// The gradients of neighbouring slices are padded with zeros and added. That
/// is one padded cat, plus the zero that each element was added to.
static Value joinPads(const TensorBuilder &b, Value lhs, Value rhs) {
  auto first = getProducer<PadOp>(lhs), second = getProducer<PadOp>(rhs);
  auto addsZeros = [](PadOp pad) {
    return pad && pad->hasOneUse() && pad.getMode() == "constant" &&
           pad.getValue().toDouble() == 0 &&
           !std::signbit(pad.getValue().toDouble()) &&
           llvm::all_of(pad.getPad(), [](const Extent &amount) {
             return isKnownAtMost(0, amount);
           });
  };
  if (!addsZeros(first) || !addsZeros(second) || lhs.getType() != rhs.getType())
    return nullptr;

  SmallVector<AxisPadding> padding = first.getPadding();
  SmallVector<AxisPadding> other = second.getPadding();
  Dims differing;
  for (auto [axis, one, two] : llvm::enumerate(padding, other))
    if (one.before != two.before || one.after != two.after)
      differing.push_back(static_cast<int64_t>(axis));
  if (differing.size() != 1)
    return nullptr;
  int64_t axis = differing.front();
  Tensor head = b(first.getInput()), tail = b(second.getInput());
  if (padding[axis].before + head.size(axis) != other[axis].before)
    return nullptr;
  padding[axis].after = other[axis].after;
  return (cat({head, tail}, axis) + 0).pad(getPadClause(padding));
}

static Value simplifyAdd(const TensorBuilder &b, Operation *op) {
  for (unsigned side : {0U, 1U}) {
    Value x = op->getOperand(side), other = op->getOperand(1 - side);
    if (leavesAlone(op, x, other, /*subtracts=*/false))
      return x;
    if (Operation *negation = getProducer(other, " neg "))
      return b(x) - b(negation->getOperand(0));
    if (Value joined = joinPads(b, x, other))
      return joined;
  }
  return nullptr;
}

static Value simplifySub(const TensorBuilder &b, Operation *op) {
  Value x = op->getOperand(0), other = op->getOperand(1);
  if (leavesAlone(op, x, other, /*subtracts=*/true))
    return x;
  if (Operation *negation = getProducer(other, " neg "))
    return b(x) + b(negation->getOperand(0));
  return nullptr;
}

static Value simplifyMul(const TensorBuilder &, Operation *op) {
  for (unsigned side : {0U, 1U})
    if (isSplatOf(op->getOperand(side), 1))
      return op->getOperand(1 - side);
  return nullptr;
}

static Value simplifyDivOrPow(const TensorBuilder &, Operation *op) {
  bool rounds = isFloat(op->getResult(0)) && op->getAttr("rounding_mode");
  return !rounds && isSplatOf(op->getOperand(1), 1) ? op->getOperand(0)
                                                    : nullptr;
}

/// For an op that undoes itself.
static Value simplifyInverse(const TensorBuilder &, Operation *op) {
  Operation *inner =
      getProducer(op->getOperand(0), " neg bitwise_not logical_not ");
  if (!inner || inner->getName() != op->getName() ||
      getElement(inner->getOperand(0)) != getElement(op->getResult(0)))
    return nullptr;
  return inner->getOperand(0);
}

/// For an op that changes nothing the second time.
static Value simplifyRepeat(const TensorBuilder &, Operation *op) {
  Operation *inner = op->getOperand(0).getDefiningOp();
  return inner && inner->getName() == op->getName() ? op->getOperand(0)
                                                    : nullptr;
}

static Value simplifyExtreme(const TensorBuilder &, Operation *op) {
  return op->getOperand(0) == op->getOperand(1) ? op->getOperand(0) : nullptr;
}

static Value simplifyWhere(const TensorBuilder &, Operation *op) {
  if (isSplatOf(op->getOperand(0), 1) || op->getOperand(1) == op->getOperand(2))
    return op->getOperand(1);
  return isSplatOf(op->getOperand(0), 0) ? op->getOperand(2) : nullptr;
}

/// Returns whether `to` holds every value of `from`.
static bool holds(Type to, Type from) {
  if (from == to || from.isInteger(1))
    return true;
  unsigned bits = from.getIntOrFloatBitWidth();
  if (auto real = dyn_cast<FloatType>(to))
    return from.isFloat() ? real.getWidth() > bits
                          : real.getFPMantissaWidth() >= bits;
  return from.isInteger() && to.getIntOrFloatBitWidth() > bits &&
         (from.isUnsignedInteger() || !to.isUnsignedInteger());
}

/// Fused ops may hand each other an f16 or a bf16 in f32, and a cast to the
/// narrow type then rounds it. Returns whether `value` cannot be such a one.
static bool isRounded(Value value) {
  if (!getElement(value).isF16() && !getElement(value).isBF16())
    return true;
  constexpr int64_t kMaxViews = 4;
  for (int64_t step = 0; step < kMaxViews; ++step)
    if (Operation *view = getProducer(value, " reshape permute expand slice "))
      value = view->getOperand(0);
  Operation *op = value.getDefiningOp();
  return !op || isNamed(op, " cast bitcast constant ");
}

static Value simplifyCast(const TensorBuilder &b, Operation *op) {
  Value x = op->getOperand(0);
  Type to = getElement(op->getResult(0));
  if (getElement(x) == to)
    return isRounded(x) ? x : nullptr;
  Operation *inner = getProducer(x, " cast ");
  if (!inner)
    return nullptr;
  Value source = inner->getOperand(0);
  Type from = getElement(source), via = getElement(x);
  if (!holds(via, from) || ((from == to || from == via) && !isRounded(source)))
    return nullptr;
  // On the way to an integer a float saturates, and an integer wraps.
  if (from.isInteger() && via.isFloat() && to.isInteger() && !holds(to, from))
    return nullptr;
  return b(source).cast(to);
}

static Value simplifyBitcast(const TensorBuilder &, Operation *op) {
  Value x = op->getOperand(0);
  if (auto inner = getProducer<BitcastOp>(x))
    x = inner.getInput();
  return getElement(x) == getElement(op->getResult(0)) && isRounded(x)
             ? x
             : nullptr;
}

/// Has a pointwise op broadcast its operands itself, and expands its result
/// instead if they are all small.
static Value dropExpands(OpBuilder &builder, Operation *op) {
  auto isStretched = [](Value operand) {
    return getProducer<ExpandOp>(operand) ||
           (getRank(operand) > 0 && getSplat(operand));
  };
  if (llvm::none_of(op->getOperands(), isStretched))
    return nullptr;

  // Not every pointwise op broadcasts, so a draft asks its shape rule.
  Block draft;
  OpBuilder drafter(op->getContext());
  drafter.setInsertionPointToEnd(&draft);
  SmallVector<Value> operands;
  Sizes whole = getExtents(op->getResult(0)), extents;
  for (Value operand : op->getOperands()) {
    if (TypedAttr element = getSplat(operand))
      operand = buildSplat(TensorBuilder(drafter, op->getLoc()), element, {});
    else if (auto expand = getProducer<ExpandOp>(operand))
      operand = expand.getInput();
    operands.push_back(operand);
    Sizes own = getExtents(operand);
    while (extents.size() < own.size())
      extents.insert(extents.begin(), 1);
    for (auto [extent, has, full] : llvm::zip(
             llvm::reverse(extents), llvm::reverse(own), llvm::reverse(whole)))
      if (has != 1)
        extent = full;
  }
  Operation *small = rebuild(drafter, op, operands, extents);
  ScopedDiagnosticHandler silence(op->getContext(), [](Diagnostic &) {});
  if (failed(small->getName().verifyInvariants(small)))
    return nullptr;
  for (Operation &part : llvm::make_early_inc_range(draft)) {
    part.remove();
    builder.insert(&part);
  }
  return small->getResult(0);
}

/// A reduction over axes of extent 1 only drops them.
static Value simplifyReduction(const TensorBuilder &b, Operation *op) {
  Tensor x = b(op->getOperand(0));
  if (!llvm::all_of(*getReducedAxes(op),
                    [&](int64_t axis) { return x.size(axis) == 1; }))
    return nullptr;
  // A sum starts from +0, and so turns -0 into that.
  if (x.isFloat() && isNamed(op, " sum mean "))
    x = x + 0;
  return x.reshape(getExtents(op->getResult(0)));
}

Value simplify::applyArithmeticRules(OpBuilder &builder, Operation *op) {
  using Rule = Value (*)(const TensorBuilder &, Operation *);
  Rule rule =
      llvm::StringSwitch<Rule>(op->getName().stripDialect())
          .Case("add", simplifyAdd)
          .Case("sub", simplifySub)
          .Case("mul", simplifyMul)
          .Cases({"div", "pow"}, simplifyDivOrPow)
          .Cases({"neg", "bitwise_not", "logical_not"}, simplifyInverse)
          .Cases({"abs", "relu"}, simplifyRepeat)
          .Cases({"maximum", "minimum"}, simplifyExtreme)
          .Case("where", simplifyWhere)
          .Case("cast", simplifyCast)
          .Case("bitcast", simplifyBitcast)
          .Cases({"sum", "mean", "prod", "amax", "amin"}, simplifyReduction)
          .Default(nullptr);
  if (Value value =
          rule ? rule(TensorBuilder(builder, op->getLoc()), op) : Value())
    return value;
  return op->hasTrait<Pointwise>() ? dropExpands(builder, op) : nullptr;
}
