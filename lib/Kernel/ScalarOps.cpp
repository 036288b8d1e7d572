//===- ScalarOps.cpp - Constants and arithmetic in a kernel ---------------===//
//
// Maps each ScalarOp to the op of MLIR that does it.
//
//===----------------------------------------------------------------------===//

#include "tuff/Kernel/KernelBuilder.h"

#include "tuff/Kernel/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace tuff;

Value KernelBuilder::constant(TypedAttr value) {
  Value &result = constants[value];
  if (!result) {
    OpBuilder entry = OpBuilder::atBlockBegin(scopes.front());
    result = arith::ConstantOp::create(entry, loc, value);
  }
  return result;
}

Value KernelBuilder::real(float value) {
  return constant(builder.getF32FloatAttr(value));
}

Value KernelBuilder::real(double value, Type type) {
  return constant(builder.getFloatAttr(type, value));
}

Value KernelBuilder::integer(int64_t value) {
  return constant(builder.getI32IntegerAttr(static_cast<int32_t>(value)));
}

Value KernelBuilder::boolean(bool value) {
  return constant(builder.getBoolAttr(value));
}

Value KernelBuilder::integer(int64_t value, Type type) {
  if (type.isInteger(64))
    return apply(ScalarOp::Join, integer(value), integer(value >> 32));
  return type.isInteger(1) ? boolean(value != 0) : integer(value);
}

Value KernelBuilder::zero(Type type) {
  return isa<FloatType>(type) ? real(0, type) : integer(0, type);
}

Value KernelBuilder::create(ScalarOp op, Value a, Value b, Value c) {
  using arith::CmpFPredicate, arith::CmpIPredicate;
  Type f32 = builder.getF32Type(), f64 = builder.getF64Type(),
       i32 = builder.getI32Type();
  switch (op) {
  case ScalarOp::AddF:
    return arith::AddFOp::create(builder, loc, a, b);
  case ScalarOp::SubF:
    return arith::SubFOp::create(builder, loc, a, b);
  case ScalarOp::MulF:
    return arith::MulFOp::create(builder, loc, a, b);
  case ScalarOp::DivF:
    return arith::DivFOp::create(builder, loc, a, b);
  case ScalarOp::NegF:
    return arith::NegFOp::create(builder, loc, a);
  case ScalarOp::AbsF:
    return math::AbsFOp::create(builder, loc, a);
  case ScalarOp::Fma:
    return math::FmaOp::create(builder, loc, a, b, c);
  case ScalarOp::Floor:
    return math::FloorOp::create(builder, loc, a);
  case ScalarOp::RoundEven:
    return math::RoundEvenOp::create(builder, loc, a);
  case ScalarOp::Sqrt:
    return math::SqrtOp::create(builder, loc, a);
  case ScalarOp::InverseSqrt:
    return math::RsqrtOp::create(builder, loc, a);
  case ScalarOp::MaxF:
    return arith::MaxNumFOp::create(builder, loc, a, b,
                                    arith::FastMathFlags::nnan);
  case ScalarOp::Exp2:
    return kernel::Exp2Op::create(builder, loc, f32, a);
  case ScalarOp::RoundToHalf:
    return kernel::RoundOp::create(builder, loc, f32, a, builder.getF16Type());
  case ScalarOp::RoundToBFloat:
    return kernel::RoundOp::create(builder, loc, f32, a, builder.getBF16Type());
  case ScalarOp::LessF:
    return arith::CmpFOp::create(builder, loc, CmpFPredicate::OLT, a, b);
  case ScalarOp::LessEqualF:
    return arith::CmpFOp::create(builder, loc, CmpFPredicate::OLE, a, b);
  case ScalarOp::EqualF:
    return arith::CmpFOp::create(builder, loc, CmpFPredicate::OEQ, a, b);
  case ScalarOp::UnequalF:
    return arith::CmpFOp::create(builder, loc, CmpFPredicate::UNE, a, b);
  case ScalarOp::AddI:
    return arith::AddIOp::create(builder, loc, a, b);
  case ScalarOp::SubI:
    return arith::SubIOp::create(builder, loc, a, b);
  case ScalarOp::MulI:
    return arith::MulIOp::create(builder, loc, a, b);
  case ScalarOp::MinS:
    return arith::MinSIOp::create(builder, loc, a, b);
  case ScalarOp::MaxS:
    return arith::MaxSIOp::create(builder, loc, a, b);
  case ScalarOp::MinU:
    return arith::MinUIOp::create(builder, loc, a, b);
  case ScalarOp::MaxU:
    return arith::MaxUIOp::create(builder, loc, a, b);
  case ScalarOp::LessS:
    return arith::CmpIOp::create(builder, loc, CmpIPredicate::slt, a, b);
  case ScalarOp::LessU:
    return arith::CmpIOp::create(builder, loc, CmpIPredicate::ult, a, b);
  case ScalarOp::MulHighU:
    return arith::MulUIExtendedOp::create(builder, loc, a, b).getHigh();
  case ScalarOp::DivU:
    return arith::DivUIOp::create(builder, loc, a, b);
  case ScalarOp::RemU:
    return arith::RemUIOp::create(builder, loc, a, b);
  case ScalarOp::LeadingZeros:
    return math::CountLeadingZerosOp::create(builder, loc, a);
  case ScalarOp::And:
    return arith::AndIOp::create(builder, loc, a, b);
  case ScalarOp::Or:
    return arith::OrIOp::create(builder, loc, a, b);
  case ScalarOp::Xor:
    return arith::XOrIOp::create(builder, loc, a, b);
  case ScalarOp::EqualI:
    return arith::CmpIOp::create(builder, loc, CmpIPredicate::eq, a, b);
  case ScalarOp::ShiftLeft:
    return arith::ShLIOp::create(builder, loc, a, b);
  case ScalarOp::ShiftRightU:
    return arith::ShRUIOp::create(builder, loc, a, b);
  case ScalarOp::ShiftRightS:
    return arith::ShRSIOp::create(builder, loc, a, b);
  case ScalarOp::Select:
    return arith::SelectOp::create(builder, loc, a, b, c);
  case ScalarOp::FloatToInt:
    return arith::FPToSIOp::create(builder, loc, i32, a);
  case ScalarOp::FloatToUnsigned:
    return arith::FPToUIOp::create(builder, loc, i32, a);
  case ScalarOp::IntToFloat:
    return arith::SIToFPOp::create(builder, loc, f32, a);
  case ScalarOp::UnsignedToFloat:
    return arith::UIToFPOp::create(builder, loc, f32, a);
  case ScalarOp::IntToDouble:
    return arith::SIToFPOp::create(builder, loc, f64, a);
  case ScalarOp::UnsignedToDouble:
    return arith::UIToFPOp::create(builder, loc, f64, a);
  case ScalarOp::ExtendF:
    return arith::ExtFOp::create(builder, loc, f64, a);
  case ScalarOp::TruncateF:
    return arith::TruncFOp::create(builder, loc, f32, a);
  case ScalarOp::ExtendS:
    return apply(ScalarOp::Join, a,
                 apply(ScalarOp::ShiftRightS, a, integer(31)));
  case ScalarOp::ExtendU:
    return apply(ScalarOp::Join, a, integer(0));
  case ScalarOp::Join:
    return kernel::JoinOp::create(builder, loc, builder.getI64Type(), a, b);
  case ScalarOp::LowWord:
  case ScalarOp::HighWord: {
    auto join = a.getDefiningOp<kernel::JoinOp>();
    ValueRange words =
        join ? ValueRange(join.getOperands())
             : ValueRange(kernel::SplitOp::create(builder, loc, i32, i32, a)
                              .getResults());
    return words[op == ScalarOp::HighWord];
  }
  case ScalarOp::Bitcast: {
    unsigned width = a.getType().getIntOrFloatBitWidth();
    Type type = width == 64 ? f64 : f32;
    return arith::BitcastOp::create(
        builder, loc,
        a.getType() == type ? builder.getIntegerType(width) : type, a);
  }
  }
  llvm_unreachable("unknown scalar op");
}

Value KernelBuilder::apply(ScalarOp op, Value a, Value b, Value c) {
  if (Value known = applied.lookup({op, a, b, c}); isInScope(known))
    return known;
  Value result = applyToWords(op, a, b, c);
  if (!result)
    result = create(op, a, b, c);
  return applied[{op, a, b, c}] = result;
}
