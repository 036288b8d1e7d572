//===- WideIntegers.cpp - 64-bit arithmetic on pairs of words -------------===//
//
// Every target computes i64 this way, so there is one path to test and no
// feature to ask for.
//
//===----------------------------------------------------------------------===//

#include "tuff/Kernel/KernelBuilder.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tuff;
using enum ScalarOp;

Value KernelBuilder::shiftWords(ScalarOp op, Value value, Value amount) {
  // Bits leave the `from` word and enter the `to` word.
  bool isLeft = op == ShiftLeft;
  Value from = apply(isLeft ? LowWord : HighWord, value),
        to = apply(isLeft ? HighWord : LowWord, value);
  ScalarOp along = isLeft ? ShiftLeft : ShiftRightU,
           against = isLeft ? ShiftRightU : ShiftLeft;
  Value fill =
      op == ShiftRightS ? apply(ShiftRightS, from, integer(31)) : integer(0);
  auto join = [&](Value first, Value second) {
    return isLeft ? apply(Join, first, second) : apply(Join, second, first);
  };

  if (APInt bits; matchPattern(amount, m_ConstantInt(&bits))) {
    int64_t count = bits.getSExtValue();
    if (count == 0)
      return value;
    if (count >= 32)
      return join(fill, apply(op, from, integer(count - 32)));
    return join(apply(op, from, amount),
                apply(Or, apply(along, to, amount),
                      apply(against, from, integer(32 - count))));
  }
  // The carried bits move in two steps, as a shift by 32 is undefined.
  Value count = apply(And, amount, integer(31));
  Value moved = apply(op, from, count);
  Value carried = apply(against, apply(against, from, integer(1)),
                        apply(Xor, count, integer(31)));
  Value isShort = apply(LessU, amount, integer(32));
  return apply(Select, isShort,
               join(moved, apply(Or, apply(along, to, count), carried)),
               join(fill, moved));
}

Value KernelBuilder::applyToWords(ScalarOp op, Value a, Value b, Value c) {
  auto isWide = [](Value value) {
    return value && value.getType().isInteger(64);
  };
  if (op == ShiftLeft || op == ShiftRightU || op == ShiftRightS) {
    if (isWide(b))
      return apply(op, a, apply(LowWord, b));
    return isWide(a) ? shiftWords(op, a, b) : Value();
  }
  if (!isWide(b))
    return {};

  Value first = op == Select ? b : a, second = op == Select ? c : b;
  Value aLow = apply(LowWord, first), aHigh = apply(HighWord, first);
  Value bLow = apply(LowWord, second), bHigh = apply(HighWord, second);
  auto asBit = [&](Value condition) {
    return apply(Select, condition, integer(1), integer(0));
  };
  switch (op) {
  case AddI: {
    Value low = apply(AddI, aLow, bLow);
    return apply(
        Join, low,
        apply(AddI, apply(AddI, aHigh, bHigh), asBit(apply(LessU, low, aLow))));
  }
  case SubI:
    return apply(Join, apply(SubI, aLow, bLow),
                 apply(SubI, apply(SubI, aHigh, bHigh),
                       asBit(apply(LessU, aLow, bLow))));
  case MulI:
    return apply(
        Join, apply(MulI, aLow, bLow),
        apply(AddI, apply(MulHighU, aLow, bLow),
              apply(AddI, apply(MulI, aLow, bHigh), apply(MulI, aHigh, bLow))));
  case And:
  case Or:
  case Xor:
    return apply(Join, apply(op, aLow, bLow), apply(op, aHigh, bHigh));
  case Select:
    return apply(Join, apply(Select, a, aLow, bLow),
                 apply(Select, a, aHigh, bHigh));
  case EqualI:
    return apply(And, apply(EqualI, aLow, bLow), apply(EqualI, aHigh, bHigh));
  case LessS:
  case LessU:
    return apply(
        Or, apply(op, aHigh, bHigh),
        apply(And, apply(EqualI, aHigh, bHigh), apply(LessU, aLow, bLow)));
  case MinS:
  case MinU:
    return apply(Select, apply(op == MinS ? LessS : LessU, a, b), a, b);
  case MaxS:
  case MaxU:
    return apply(Select, apply(op == MaxS ? LessS : LessU, a, b), b, a);
  default:
    llvm::reportFatalInternalError("this scalar op has no 64-bit form");
  }
}
