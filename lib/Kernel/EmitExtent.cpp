//===- EmitExtent.cpp - Dynamic extents in a kernel -----------------------===//
//
// The host evaluates whatever depends on extents alone, and pushes it. Once the
// push constants run short, the kernel gets only symbols and computes the rest.
//
//===----------------------------------------------------------------------===//

#include "tuff/Kernel/KernelBuilder.h"

using namespace mlir;
using namespace tuff;

/// Every device has 128 bytes of push constants.
static constexpr size_t kMaxPushConstants = 32;
static constexpr size_t kKeptForSymbols = 12;

bool KernelBuilder::hasRoomToPush() const {
  return pushConstants.size() + kKeptForSymbols < kMaxPushConstants;
}

Value KernelBuilder::push(const Extent &extent) {
  Value &argument = pushed[extent];
  if (!argument) {
    argument = insertArgument(bufferCount + pushConstants.size(),
                              builder.getI32Type());
    pushConstants.push_back(extent);
    overflowed |= pushConstants.size() > kMaxPushConstants;
  }
  return argument;
}

Value KernelBuilder::emitAtom(const ExtentAtom &atom) {
  using enum ExtentAtom::Kind;
  if (Extent whole = atom.toExtent();
      atom.kind == Symbol || pushed.contains(whole))
    return push(whole);
  Value lhs = emitSigned(indexContext.constant(atom.lhs));
  if (atom.kind == Min || atom.kind == Max)
    return applyHoisted(atom.kind == Min ? ScalarOp::MinS : ScalarOp::MaxS, lhs,
                        emitSigned(indexContext.constant(atom.rhs)));
  IndexExpr divisor = indexContext.constant(max(atom.rhs, 1));
  Value quotient = divide(lhs, atom.lhs.min() < 0, divisor);
  if (atom.kind == FloorDiv)
    return quotient;
  return applyHoisted(ScalarOp::SubI, lhs,
                      applyHoisted(ScalarOp::MulI, quotient, emit(divisor)));
}

Value KernelBuilder::emit(const Extent &extent) {
  if (extent.isStatic())
    return integer(extent.getStatic());
  auto scale = [&](Value value, int64_t factor) {
    return factor == 1 ? value
                       : applyHoisted(ScalarOp::MulI, value, integer(factor));
  };
  // Multiples and neighbours of an extent share its push constant.
  Extent core = extent - extent.offset();
  int64_t factor = core.getKnownDivisor();
  if (core.terms().front().factor < 0)
    factor = -factor;
  core = floorDiv(factor < 0 ? -core : core, std::abs(factor));

  Value total;
  if (pushed.contains(core) || hasRoomToPush()) {
    total = push(core);
  } else {
    for (const ExtentTerm &term : core.terms()) {
      Value product = scale(emitAtom(term.atoms.front()), term.factor);
      for (const ExtentAtom &atom : llvm::drop_begin(term.atoms))
        product = applyHoisted(ScalarOp::MulI, product, emitAtom(atom));
      total = total ? applyHoisted(ScalarOp::AddI, total, product) : product;
    }
  }
  total = scale(total, factor);
  return extent.offset() == 0
             ? total
             : applyHoisted(ScalarOp::AddI, total, integer(extent.offset()));
}

Value KernelBuilder::divide(Value dividend, bool mayBeNegative,
                            IndexExpr divisor) {
  // For x < 0, x / d is ~(~x / d).
  Value sign = mayBeNegative
                   ? applyHoisted(ScalarOp::ShiftRightS, dividend, integer(31))
                   : Value();
  auto flip = [&](Value value) {
    return sign ? applyHoisted(ScalarOp::Xor, value, sign) : value;
  };
  Value x = flip(dividend), d = emitSigned(divisor);
  Extent reciprocal = floorDiv(int64_t{UINT32_MAX}, divisor.offset());
  if (!divisor.isUniform() || reciprocal.isStatic() ||
      !(pushed.contains(reciprocal) || hasRoomToPush()))
    return flip(applyHoisted(ScalarOp::DivU, x, d));

  // With x below 2^31, this is the quotient or one less.
  Value guess = applyHoisted(ScalarOp::MulHighU, x, push(reciprocal));
  Value rest =
      applyHoisted(ScalarOp::SubI, x, applyHoisted(ScalarOp::MulI, guess, d));
  Value slack = applyHoisted(
      ScalarOp::SubI, applyHoisted(ScalarOp::AddI, d, integer(-1)), rest);
  return flip(
      applyHoisted(ScalarOp::AddI, guess,
                   applyHoisted(ScalarOp::ShiftRightU, slack, integer(31))));
}

void KernelBuilder::limit(const Extent &bound) {
  if (bound.max() <= INT32_MAX)
    return;
  if (bound.isStatic()) {
    overflowed = true;
    return;
  }
  // A coordinate is no larger than the position that it was taken from.
  if (const ExtentTerm &term = bound.terms().front();
      bound.terms().size() == 1 && term.factor == 1 && term.atoms.size() == 1 &&
      term.atoms[0].kind == ExtentAtom::Kind::FloorDiv &&
      !term.atoms[0].rhs.isStatic())
    return limit(term.atoms[0].lhs + bound.offset());
  auto [entry, isNew] = limits.try_emplace(bound - bound.offset());
  entry->second =
      isNew ? bound.offset() : std::max(entry->second, bound.offset());
}

Extents KernelBuilder::getLimits() const {
  Extents all;
  for (const auto &[core, offset] : limits) {
    Extent bound = core + offset;
    if (llvm::any_of(all, [&](const Extent &other) {
          return (other - bound).min() >= 0;
        }))
      continue;
    llvm::erase_if(
        all, [&](const Extent &other) { return (bound - other).min() >= 0; });
    all.push_back(bound);
  }
  return all;
}
