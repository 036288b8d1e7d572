//===- Storage.cpp - Buffers as SPIR-V variables --------------------------===//
//
// An i64 is always two words, and f16 is always read and written as words
// when there are two or more. A lone f16 needs 16-bit storage or, failing
// that, two atomics that leave the other half of its word alone.
//
//===----------------------------------------------------------------------===//

#include "Storage.h"

using namespace mlir;
using namespace tuff;

static Type getElementType(Value buffer) {
  return cast<MemRefType>(buffer.getType()).getElementType();
}

Value Storage::integer(int64_t value) {
  return spirv::ConstantOp::create(
      builder, builder.getI32Type(),
      builder.getI32IntegerAttr(static_cast<int32_t>(value)));
}

Storage::Values Storage::split(Value vector) {
  auto type = dyn_cast<VectorType>(vector.getType());
  if (!type)
    return {vector};
  Values scalars;
  for (int32_t lane = 0; lane < type.getNumElements(); ++lane)
    scalars.push_back(
        spirv::CompositeExtractOp::create(builder, vector, ArrayRef(lane)));
  return scalars;
}

Value Storage::join(ValueRange scalars) {
  if (scalars.size() == 1)
    return scalars.front();
  auto type = VectorType::get(static_cast<int64_t>(scalars.size()),
                              scalars.front().getType());
  return spirv::CompositeConstructOp::create(builder, type, scalars);
}

Value Storage::getPointer(Value buffer, Value position, Type element,
                          int64_t width) {
  unsigned number = cast<BlockArgument>(buffer).getArgNumber();
  bool isShared = number >= bindingCount;
  Type item = width == 1 ? element : VectorType::get(width, element);
  spirv::GlobalVariableOp &variable = variables[{buffer, item}];
  if (!variable) {
    OpBuilder top = OpBuilder::atBlockBegin(module.getBody());
    std::string name =
        ((isShared ? "shared" : "buffer") + Twine(number) + "_" + Twine(width) +
         "x" + Twine(element.getIntOrFloatBitWidth()))
            .str();
    if (isShared) {
      auto array = spirv::ArrayType::get(
          item, cast<MemRefType>(buffer.getType()).getNumElements() / width);
      variable = spirv::GlobalVariableOp::create(
          top, builder.getLoc(),
          spirv::PointerType::get(array, spirv::StorageClass::Workgroup), name,
          FlatSymbolRefAttr());
    } else {
      auto array = spirv::RuntimeArrayType::get(
          item, width * element.getIntOrFloatBitWidth() / 8);
      auto block = spirv::StructType::get({array}, /*offsetInfo=*/{0});
      variable = spirv::GlobalVariableOp::create(
          top, builder.getLoc(),
          spirv::PointerType::get(block, spirv::StorageClass::StorageBuffer),
          name, /*descriptorSet=*/0, number);
      // This lets a driver use its read-only cache, and move loads past stores.
      if (llvm::none_of(buffer.getUsers(), llvm::IsaPred<kernel::StoreOp>))
        variable->setAttr("non_writable", top.getUnitAttr());
    }
  }
  Value base = spirv::AddressOfOp::create(builder, variable);
  return spirv::AccessChainOp::create(builder, base,
                                      isShared ? Values{position}
                                               : Values{integer(0), position});
}

Storage::Values Storage::read(Value buffer, Value position, Type element,
                              int64_t width) {
  return split(spirv::LoadOp::create(
      builder, getPointer(buffer, position, element, width)));
}

void Storage::write(Value buffer, Value position, ValueRange values) {
  Value pointer = getPointer(buffer, position, values.front().getType(),
                             static_cast<int64_t>(values.size()));
  spirv::StoreOp::create(builder, pointer, join(values));
}

Value Storage::roundToHalfBits(Value value) {
  Value bits = spirv::BitcastOp::create(builder, builder.getI32Type(), value);
  Value magnitude = apply<spirv::BitwiseAndOp>(bits, INT32_MAX);
  Value exponent = apply<spirv::ShiftRightLogicalOp>(magnitude, 23);
  auto select = [&](Value condition, Value a, Value b) -> Value {
    return spirv::SelectOp::create(builder, condition, a, b);
  };

  // A normal result is the bits with the exponent rebiased, less the last 13.
  // Below 2^-14 it is the mantissa with its leading one, shifted further.
  constexpr int64_t lowestNormal = 127 - 14;
  Value isSubnormal = apply<spirv::ULessThanOp>(exponent, lowestNormal);
  Value mantissa = apply<spirv::BitwiseOrOp>(
      apply<spirv::BitwiseAndOp>(bits, 0x7fffff), 0x800000);
  Value wide = select(isSubnormal, mantissa,
                      apply<spirv::ISubOp>(magnitude, (127 - 15) << 23));
  Value shift = select(
      isSubnormal,
      apply<spirv::GLUMinOp>(
          apply<spirv::ISubOp>(integer(lowestNormal + 13), exponent), 31),
      integer(13));
  // Adding just under a half, and one more if the result is odd, ties to even.
  Value isOdd = apply<spirv::BitwiseAndOp>(
      apply<spirv::ShiftRightLogicalOp>(wide, shift), 1);
  Value underHalf = apply<spirv::ShiftRightLogicalOp>(
      integer(INT32_MAX), apply<spirv::ISubOp>(integer(32), shift));
  Value rounded = apply<spirv::ShiftRightLogicalOp>(
      apply<spirv::IAddOp>(apply<spirv::IAddOp>(wide, underHalf), isOdd),
      shift);

  Value result = select(apply<spirv::UGreaterThanOp>(magnitude, 0x7f800000),
                        integer(0x7e00),
                        apply<spirv::GLUMinOp>(rounded, /*infinity*/ 0x7c00));
  return apply<spirv::BitwiseOrOp>(
      result, apply<spirv::BitwiseAndOp>(
                  apply<spirv::ShiftRightLogicalOp>(bits, 16), 0x8000));
}

Storage::Values Storage::unpackHalves(Value word) {
  auto pair = VectorType::get(2, builder.getF32Type());
  if (!target.hasFloat16)
    return split(spirv::GLUnpackHalf2x16Op::create(builder, pair, word));
  hasHalves = true;
  Value halves = spirv::BitcastOp::create(
      builder, VectorType::get(2, builder.getF16Type()), word);
  return split(spirv::FConvertOp::create(builder, pair, halves));
}

Value Storage::packHalves(Value low, Value high) {
  // GLSL's own packing may round either way.
  if (!target.hasFloat16)
    return apply<spirv::BitwiseOrOp>(
        roundToHalfBits(low),
        apply<spirv::ShiftLeftLogicalOp>(roundToHalfBits(high), 16));
  hasHalves = true;
  Value halves = spirv::FConvertOp::create(
      builder, VectorType::get(2, builder.getF16Type()), join({low, high}));
  return spirv::BitcastOp::create(builder, builder.getI32Type(), halves);
}

Storage::Values Storage::readHalves(Value buffer, Value position,
                                    int64_t width) {
  if (width > 1) {
    Values values;
    for (Value word : read(buffer, position, builder.getI32Type(), width / 2))
      values.append(unpackHalves(word));
    return values;
  }
  if (target.hasFloat16) {
    hasHalves = true;
    return {spirv::FConvertOp::create(
        builder, builder.getF32Type(),
        read(buffer, position, builder.getF16Type(), 1).front())};
  }
  Value word = read(buffer, apply<spirv::ShiftRightLogicalOp>(position, 1),
                    builder.getI32Type(), 1)
                   .front();
  Value shift =
      apply<spirv::IMulOp>(apply<spirv::BitwiseAndOp>(position, 1), 16);
  return {unpackHalves(apply<spirv::ShiftRightLogicalOp>(word, shift)).front()};
}

void Storage::writeHalves(Value buffer, Value position, ValueRange values) {
  if (values.size() > 1) {
    Values words;
    for (size_t i = 0; i < values.size(); i += 2)
      words.push_back(packHalves(values[i], values[i + 1]));
    return write(buffer, position, words);
  }
  if (target.hasFloat16) {
    hasHalves = true;
    return write(
        buffer, position,
        spirv::FConvertOp::create(builder, builder.getF16Type(), values[0])
            .getResult());
  }
  Type i32 = builder.getI32Type();
  Value word = getPointer(
      buffer, apply<spirv::ShiftRightLogicalOp>(position, 1), i32, 1);
  Value shift =
      apply<spirv::IMulOp>(apply<spirv::BitwiseAndOp>(position, 1), 16);
  Value otherHalf =
      apply<spirv::ShiftRightLogicalOp>(integer(0xffff0000), shift);
  Value bits =
      apply<spirv::ShiftLeftLogicalOp>(roundToHalfBits(values[0]), shift);
  spirv::AtomicAndOp::create(builder, i32, word, spirv::Scope::Device,
                             spirv::MemorySemantics::None, otherHalf);
  spirv::AtomicOrOp::create(builder, i32, word, spirv::Scope::Device,
                            spirv::MemorySemantics::None, bits);
}

void Storage::lowerLoad(kernel::LoadOp load) {
  // Halve a load from a buffer for as long as one half goes unused.
  Value buffer = load.getBuffer(), position = load.getPosition();
  ResultRange lanes = load.getValues();
  while (lanes.size() > 1 &&
         cast<BlockArgument>(buffer).getArgNumber() < bindingCount) {
    size_t half = lanes.size() / 2;
    bool skipsLow = lanes.take_front(half).use_empty();
    if (!skipsLow && !lanes.take_back(half).use_empty())
      break;
    position =
        apply<spirv::IAddOp>(apply<spirv::IMulOp>(position, 2), skipsLow);
    lanes = skipsLow ? lanes.take_back(half) : lanes.take_front(half);
  }

  Type element = getElementType(buffer);
  auto width = static_cast<int64_t>(lanes.size());
  Values values;
  if (element.isF16()) {
    values = readHalves(buffer, position, width);
  } else if (element.isInteger(64)) {
    Values words = read(buffer, position, builder.getI32Type(), 2 * width);
    for (size_t i = 0; i < words.size(); i += 2) {
      Value fits = apply<spirv::IEqualOp>(
          apply<spirv::ShiftRightArithmeticOp>(words[i], 31), words[i + 1]);
      values.push_back(
          spirv::SelectOp::create(builder, fits, words[i], integer(INT32_MIN)));
    }
  } else {
    values = read(buffer, position, element, width);
  }
  lanes.replaceAllUsesWith(values);
}

void Storage::lowerStore(kernel::StoreOp store) {
  Type element = getElementType(store.getBuffer());
  if (element.isF16())
    return writeHalves(store.getBuffer(), store.getPosition(),
                       store.getValues());
  Values words;
  for (Value value : store.getValues()) {
    words.push_back(value);
    if (element.isInteger(64))
      words.push_back(apply<spirv::ShiftRightArithmeticOp>(value, 31));
  }
  write(store.getBuffer(), store.getPosition(), words);
}

LogicalResult Storage::lower() {
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) {
    if (isa<kernel::LoadOp, kernel::StoreOp, kernel::RoundToHalfOp,
            kernel::Exp2Op>(op))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    builder.setInsertionPoint(op);
    if (isa<kernel::LoadOp, kernel::StoreOp>(op) &&
        !llvm::is_contained(function.getArguments(), op->getOperand(0)))
      return op->emitOpError(
          "expects a buffer that is an argument of the kernel");
    if (auto load = dyn_cast<kernel::LoadOp>(op))
      lowerLoad(load);
    else if (auto store = dyn_cast<kernel::StoreOp>(op))
      lowerStore(store);
    else if (auto exp2 = dyn_cast<kernel::Exp2Op>(op))
      exp2.replaceAllUsesWith(
          spirv::GLExp2Op::create(builder, exp2.getInput()).getResult());
    else // A driver may drop a conversion there and back, but not this.
      op->getResult(0).replaceAllUsesWith(
          unpackHalves(roundToHalfBits(op->getOperand(0))).front());
  }
  for (Operation *op : ops)
    op->erase();
  return success();
}
