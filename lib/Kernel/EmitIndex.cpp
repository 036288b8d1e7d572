//===- EmitIndex.cpp - Index expressions as 32-bit arithmetic -------------===//
//
// Sums and products may wrap on the way to a result that fits. Whatever
// divides or compares checks by its operands' ranges that they have not.
//
//===----------------------------------------------------------------------===//

#include "tuff/Kernel/KernelBuilder.h"

using namespace mlir;
using namespace tuff;

IndexExpr KernelBuilder::bindVariable(Value value, const Extent &min,
                                      const Extent &max) {
  IndexExpr variable = indexContext.variable(min, max);
  if (!variable.isUniform())
    indices[variable.getNode()] = value;
  return variable;
}

Value KernelBuilder::emitSigned(IndexExpr expr) {
  if (expr.min() < INT32_MIN)
    limit(-1 - expr.lower());
  if (expr.max() > INT32_MAX)
    limit(expr.upper());
  return emit(expr);
}

Value KernelBuilder::emitSum(IndexExpr sum) {
  // Outer terms first, so that their partial sum leaves the loop; the offset
  // last, so that neighbouring accesses share all else.
  if (sum.isUniform())
    return emit(sum.offset());
  SmallVector<IndexTerm> terms(sum.terms());
  for (const IndexTerm &term : terms)
    emit(term.atom);
  auto order = [&](const IndexTerm &term) {
    return std::pair(getDepth(emit(term.atom)), term.atom.id());
  };
  llvm::sort(terms, [&](const IndexTerm &a, const IndexTerm &b) {
    return order(a) < order(b);
  });
  Value total;
  for (const auto &[factor, atom] : terms) {
    Value value = emit(atom);
    if (factor != 1)
      value = applyHoisted(ScalarOp::MulI, value, emit(factor));
    total = total ? applyHoisted(ScalarOp::AddI, total, value) : value;
  }
  int64_t offset = sum.offset().offset();
  if (!sum.offset().isStatic())
    total = applyHoisted(ScalarOp::AddI, total, emit(sum.offset() - offset));
  return offset ? applyHoisted(ScalarOp::AddI, total, integer(offset)) : total;
}

/// Returns at most `dividend / divisor`, short of it by less than 2 for each
/// term and 1 for the offset, without forming the dividend: each term is
/// multiplied by its share of the quotient, as a fraction with 32 bits.
Value KernelBuilder::estimateQuotient(IndexExpr dividend, int64_t divisor) {
  Value total =
      integer(llvm::divideFloorSigned(dividend.offset().getStatic(), divisor));
  for (const auto &[scale, atom] : dividend.terms()) {
    int64_t factor = scale.getStatic();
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
  IndexExpr positive = max(division.rhs(), 1);
  Value divisor = emitSigned(positive);
  std::optional<int64_t> constant = positive.asConstant();
  bool isStatic = dividend.lower().isStatic() && dividend.upper().isStatic() &&
                  dividend.offset().isStatic() &&
                  llvm::all_of(dividend.terms(), [](const IndexTerm &term) {
                    return term.factor.isStatic();
                  });
  if (!constant || !isStatic) {
    Value whole = emitSigned(dividend);
    bool mayBeNegative = !dividend.isNonNegative();
    if (!mayBeNegative && (constant || !positive.isUniform()))
      return applyHoisted(op, whole, divisor);
    Value quotient = divide(whole, mayBeNegative, positive);
    return isQuotient
               ? quotient
               : applyHoisted(ScalarOp::SubI, whole,
                              applyHoisted(ScalarOp::MulI, quotient, divisor));
  }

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
  auto widen = [&](const Extent &extent) {
    return extent.isStatic() ? integer(extent.getStatic(), i64)
                             : apply(ScalarOp::ExtendS,
                                     emitSigned(indexContext.constant(extent)));
  };
  Value total = widen(expr.offset());
  for (const auto &[factor, atom] : expr.terms())
    total =
        apply(ScalarOp::AddI, total,
              apply(ScalarOp::MulI, apply(ScalarOp::ExtendS, emitSigned(atom)),
                    widen(factor)));
  return total;
}

Value KernelBuilder::emit(const Guard &guard) {
  Value all;
  for (IndexExpr test : guard.getTests()) {
    // `c - x >= 0` is emitted as `x < c + 1`, and `x + c >= 0` as `-c - 1 < x`.
    const Extent &offset = test.offset();
    Value holds =
        !test.isUniform() && test.terms().front().factor.max() < 0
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
