//===- Expressions.cpp - Extents and scalars as the format's expressions --===//

#include "Expressions.h"

#include "tuff/Dialect/Control.h"
#include "tuff/Dialect/Extents.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::plan;
using format::Opcode;

Code Code::symbol(int64_t number) {
  Code code;
  code.steps = {{number, Opcode::Symbol}};
  return code;
}

Code Code::apply(Opcode opcode, const Code &rhs) const {
  Code code = *this;
  code.steps.append(rhs.steps);
  code.steps.emplace_back(0, opcode);
  return code;
}

std::unique_ptr<format::ExprT> Code::finish() const {
  auto expr = std::make_unique<format::ExprT>();
  expr->steps.assign(steps.begin(), steps.end());
  return expr;
}

ExtentWriter::ExtentWriter(FunctionOpInterface function,
                           std::vector<std::unique_ptr<format::ExprT>> *values)
    : function(function), values(values) {
  for (Type type : function.getArgumentTypes())
    for (const Extent &extent : getExtents(type))
      if (StringRef name = extent.getSymbolName(); !name.empty())
        symbols.try_emplace(name, symbols.size());
}

Code ExtentWriter::writeAtom(const ExtentAtom &atom) {
  using enum ExtentAtom::Kind;
  if (atom.kind == Symbol) {
    if (!symbols.contains(atom.name))
      unbound = atom.name;
    return Code::symbol(symbols.lookup(atom.name));
  }
  Code lhs = write(atom.lhs), rhs = write(atom.rhs);
  if (atom.kind == Min || atom.kind == Max)
    return lhs.apply(atom.kind == Min ? Opcode::Min : Opcode::Max, rhs);
  // A divisor of 0 counts as 1.
  if (atom.rhs.min() < 1)
    rhs = rhs.apply(Opcode::Max, 1);
  return lhs.apply(atom.kind == Mod ? Opcode::Modulo : Opcode::FloorDivide,
                   rhs);
}

Code ExtentWriter::writeSum(const Extent &extent) {
  std::optional<Code> sum;
  if (extent.offset() != 0)
    sum = extent.offset();
  for (const ExtentTerm &term : extent.terms()) {
    std::optional<Code> product;
    if (term.factor != 1)
      product = term.factor;
    for (const ExtentAtom &atom : term.atoms) {
      Extent alone = atom.toExtent();
      Code factor = alone == extent ? writeAtom(atom) : write(alone);
      product = product ? *product * factor : factor;
    }
    sum = sum ? *sum + product.value_or(1) : product;
  }
  return sum.value_or(0);
}

Code ExtentWriter::write(const Extent &extent) {
  if (extent.isUnknown())
    unbound = "?";
  if (extent.terms().empty())
    return extent.offset();
  if (!values || !extent.getSymbolName().empty())
    return writeSum(extent);
  auto found = shared.find(extent);
  if (found == shared.end()) {
    Code code = writeSum(extent);
    found = shared.emplace(extent, symbols.size() + values->size()).first;
    values->push_back(code.finish());
  }
  return Code::symbol(found->second);
}

LogicalResult ExtentWriter::check() {
  if (unbound.empty())
    return success();
  return function.emitOpError()
         << "uses the extent '" << unbound
         << "', but no axis of an argument is that name alone";
}

Code plan::ceilDivide(const Code &lhs, const Code &rhs) {
  return 0 - (0 - lhs).apply(Opcode::FloorDivide, rhs);
}

/// Gives 1 if the comparison holds, and else 0.
static Code compare(Predicate predicate, const Code &lhs, const Code &rhs) {
  Code less = lhs.apply(Opcode::Less, rhs);
  Code greater = rhs.apply(Opcode::Less, lhs);
  switch (predicate) {
  case Predicate::Eq:
    return 1 - less - greater;
  case Predicate::Ne:
    return less + greater;
  case Predicate::Lt:
    return less;
  case Predicate::Le:
    return 1 - greater;
  case Predicate::Gt:
    return greater;
  case Predicate::Ge:
    return 1 - less;
  }
  llvm_unreachable("the predicate has been checked");
}

/// Keeps the low bits of `value`, as a number that is not negative.
static Code getLowBits(const Code &value, unsigned width) {
  return width == 64 ? value : value.apply(Opcode::Modulo, int64_t{1} << width);
}

/// The result before it wraps to its type.
static Code writeExactly(Operation *op, ArrayRef<Code> operands) {
  const Code &lhs = operands.front(), &rhs = operands.back();
  switch (getScalarKind(op).value_or(ScalarKind::Cast)) {
  case ScalarKind::Add:
  case ScalarKind::Xor:
    return lhs + rhs;
  case ScalarKind::Subtract:
    return lhs - rhs;
  case ScalarKind::Multiply:
    return lhs * rhs;
  case ScalarKind::Divide:
    return lhs.apply(Opcode::Divide, rhs);
  case ScalarKind::Remainder:
    return lhs - lhs.apply(Opcode::Divide, rhs) * rhs;
  case ScalarKind::FloorDivide:
    return lhs.apply(Opcode::FloorDivide, rhs);
  case ScalarKind::CeilDivide:
    return ceilDivide(lhs, rhs);
  case ScalarKind::Min:
  case ScalarKind::Or:
    return lhs.apply(Opcode::Min, rhs);
  case ScalarKind::Max:
  case ScalarKind::And:
    return lhs.apply(Opcode::Max, rhs);
  case ScalarKind::Compare:
    return compare(getPredicate(op), lhs, rhs);
  case ScalarKind::Select:
    return (0 - lhs) * operands[1] + (lhs + 1) * rhs;
  case ScalarKind::ZeroExtend:
    return getLowBits(lhs, getScalarWidth(op->getOperand(0).getType()));
  default:
    return lhs;
  }
}

Code plan::writeScalarOp(Operation *op, ArrayRef<Code> operands) {
  Code value = writeExactly(op, operands);
  unsigned width = getScalarWidth(op->getResult(0).getType());
  if (width == 64)
    return value;
  int64_t half = int64_t{1} << (width - 1);
  return getLowBits(getLowBits(value, width) + half, width) - half;
}
