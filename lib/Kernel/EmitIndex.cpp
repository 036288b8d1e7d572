//===- EmitIndex.cpp - Index expressions as 32-bit arithmetic -------------===//
//
// Sums and products may wrap on the way to a result that fits. Whatever
// divides or compares checks by its operands' ranges that they have not.
//
//===----------------------------------------------------------------------===//

#include "tuff/Kernel/KernelBuilder.h"

using namespace mlir;
using namespace tuff;

IndexExpr KernelBuilder::bindVariable(Value value, int64_t min, int64_t max) {
  IndexExpr variable = indexContext.variable(min, max);
  if (!variable.asConstant())
    indices[variable.getNode()] = value;
  return variable;
}

Value KernelBuilder::emitSigned(IndexExpr expr) {
  overflowed |= !llvm::isInt<32>(expr.min()) || !llvm::isInt<32>(expr.max());
  return emit(expr);
}

Value KernelBuilder::emitSum(IndexExpr sum) {
  // Outer terms first, so that their partial sum leaves the loop; the offset
  // last, so that neighbouring accesses share all else.
  SmallVector<IndexTerm> terms(sum.terms());
  for (IndexTerm term : terms)
    emit(term.atom);
  auto order = [&](IndexTerm term) {
    return std::pair(getDepth(emit(term.atom)), term.atom.id());
  };
  llvm::sort(terms,
             [&](IndexTerm a, IndexTerm b) { return order(a) < order(b); });
  Value total;
  for (auto [factor, atom] : terms) {
    Value value = emit(atom);
    if (factor != 1)
      value = applyHoisted(ScalarOp::MulI, value, integer(factor));
    total = total ? applyHoisted(ScalarOp::AddI, total, value) : value;
  }
  return sum.offset()
             ? applyHoisted(ScalarOp::AddI, total, integer(sum.offset()))
             : total;
}

/// Returns at most `dividend / divisor`, short of it by less than 2 for each
/// term and 1 for the offset, without forming the dividend: each term is
/// multiplied by its share of the quotient, as a fraction with 32 bits.
Value KernelBuilder::estimateQuotient(IndexExpr dividend, int64_t divisor) {
  Value total = integer(llvm::divideFloorSigned(dividend.offset(), divisor));
  for (auto [factor, atom] : dividend.terms()) {
    overflowed |= factor < 0 || atom.min() < 0;
    Value value = emitSigned(atom);
    int64_t fraction = ((factor % divisor) << 32) / divisor;
    total = applyHoisted(
        ScalarOp::AddI, total,
        applyHoisted(ScalarOp::MulI, value, integer(factor / divisor)));
    total = applyHoisted(
        ScalarOp::AddI, total,
        applyHoisted(ScalarOp::MulHighU, value, integer(fraction)));
  }
  return total;
}

Value KernelBuilder::emitDivision(IndexExpr division) {
  bool isQuotient = division.kind() == IndexKind::FloorDiv;
  ScalarOp op = isQuotient ? ScalarOp::DivU : ScalarOp::RemU;
  IndexExpr dividend = division.lhs();
  Value divisor = emitSigned(division.rhs());
  std::optional<int64_t> constant = division.rhs().asConstant();
  if (!constant)
    return applyHoisted(op, emitSigned(dividend), divisor);

  // Bring the dividend into [0, 2^32) by taking off a multiple of the divisor.
  Value taken, rest;
  int64_t below =
      std::min<int64_t>(llvm::divideFloorSigned(dividend.min(), *constant), 0);
  IndexExpr shifted = dividend - below * *constant;
  if (llvm::isUInt<32>(shifted.max())) {
    taken = below ? integer(below) : Value();
    rest = emit(shifted);
  } else {
    overflowed |=
        !llvm::isUInt<32>((2 * dividend.terms().size() + 1) * *constant);
    taken = estimateQuotient(dividend, *constant);
    rest = applyHoisted(ScalarOp::SubI, emit(dividend),
                        applyHoisted(ScalarOp::MulI, taken, divisor));
  }
  Value result = applyHoisted(op, rest, divisor);
  return isQuotient && taken ? applyHoisted(ScalarOp::AddI, result, taken)
                             : result;
}

Value KernelBuilder::emit(IndexExpr expr) {
  if (std::optional<int64_t> value = expr.asConstant())
    return integer(*value);
  if (Value known = indices.lookup(expr.getNode()))
    return known;

  Value result;
  switch (expr.kind()) {
  case IndexKind::Sum:
    result = emitSum(expr);
    break;
  case IndexKind::Product:
    result = applyHoisted(ScalarOp::MulI, emit(expr.lhs()), emit(expr.rhs()));
    break;
  case IndexKind::FloorDiv:
  case IndexKind::Mod:
    result = emitDivision(expr);
    break;
  case IndexKind::Min:
  case IndexKind::Max:
    result = applyHoisted(expr.kind() == IndexKind::Min ? ScalarOp::MinS
                                                        : ScalarOp::MaxS,
                          emitSigned(expr.lhs()), emitSigned(expr.rhs()));
    break;
  case IndexKind::Variable:
    llvm_unreachable("a variable of another kernel");
  }
  // Hoisted as it is, the value stays in scope as long as its variables do.
  return indices[expr.getNode()] = result;
}

Value KernelBuilder::emitWide(IndexExpr expr) {
  Type i64 = builder.getI64Type();
  Value total = integer(expr.offset(), i64);
  for (auto [factor, atom] : expr.terms())
    total =
        apply(ScalarOp::AddI, total,
              apply(ScalarOp::MulI, apply(ScalarOp::ExtendS, emitSigned(atom)),
                    integer(factor, i64)));
  return total;
}

Value KernelBuilder::emit(const Guard &guard) {
  Value all;
  for (IndexExpr test : guard.getTests()) {
    // `c - x >= 0` is emitted as `x < c + 1`, and `x + c >= 0` as `-c - 1 < x`.
    int64_t offset = test.offset();
    Value holds =
        test.terms().front().factor < 0
            ? applyHoisted(ScalarOp::LessS, emitSigned(offset - test),
                           emitSigned(indexContext.constant(offset + 1)))
            : applyHoisted(ScalarOp::LessS,
                           emitSigned(indexContext.constant(-offset - 1)),
                           emitSigned(test - offset));
    all = all ? applyHoisted(ScalarOp::And, all, holds) : holds;
  }
  return all ? all : boolean(!guard.isNever());
}

Value KernelBuilder::select(const Guard &guard, Value ifTrue, Value ifFalse) {
  if (guard.isAlways())
    return ifTrue;
  if (guard.isNever())
    return ifFalse;
  return apply(ScalarOp::Select, emit(guard), ifTrue, ifFalse);
}
