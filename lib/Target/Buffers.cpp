//===- Buffers.cpp - A kernel's memory as SPIR-V variables ----------------===//
//
// Declares variables as they are first needed.
//
//===----------------------------------------------------------------------===//

#include "Buffers.h"

#include "tuff/Kernel/Ops.h"

#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"

using namespace mlir;
using namespace tuff;
using spirv::StorageClass;

static unsigned getNumber(Value memory) {
  return cast<BlockArgument>(memory).getArgNumber();
}

static Type getItemType(Type element, int64_t width) {
  return width == 1 ? element : VectorType::get(width, element);
}

bool Buffers::isShared(Value memory) const {
  return getNumber(memory) >= needs.bindingCount;
}

spirv::GlobalVariableOp Buffers::declare(Type type, StorageClass storage,
                                         const Twine &name) {
  OpBuilder top = OpBuilder::atBlockBegin(module.getBody());
  return spirv::GlobalVariableOp::create(top, builder.getLoc(),
                                         spirv::PointerType::get(type, storage),
                                         name.str(), FlatSymbolRefAttr());
}

Value Buffers::getPushBlock() {
  spirv::GlobalVariableOp &block = variables[{Value(), Type()}];
  if (!block) {
    SmallVector<Type> members;
    SmallVector<uint32_t> offsets;
    if (needs.pushConstantCount > 0) {
      members.push_back(spirv::ArrayType::get(
          builder.getI32Type(), needs.pushConstantCount, /*stride=*/4));
      offsets.push_back(0);
    }
    if (needs.takesAddresses()) {
      members.push_back(spirv::ArrayType::get(
          builder.getI64Type(), needs.bindingCount, /*stride=*/8));
      offsets.push_back(llvm::alignTo(4 * needs.pushConstantCount, 8));
    }
    block = declare(spirv::StructType::get(members, offsets),
                    StorageClass::PushConstant, "pushed");
  }
  return spirv::AddressOfOp::create(builder, block);
}

Value Buffers::readPushConstant(int64_t number) {
  return spirv::LoadOp::create(
      builder, spirv::AccessChainOp::create(
                   builder, getPushBlock(),
                   Values{builder.integer(0), builder.integer(number)}));
}

Value Buffers::getHiddenZero() {
  // Every grid is one workgroup deep.
  OpBuilder::InsertionGuard guard(builder);
  if (!hiddenZero) {
    builder.setInsertionPointToStart(
        &builder.getInsertionPoint()->getParentOfType<spirv::FuncOp>().front());
    Value grid = spirv::getBuiltinVariableValue(&*builder.getInsertionPoint(),
                                                spirv::BuiltIn::NumWorkgroups,
                                                builder.getI32Type(), builder);
    hiddenZero = builder.apply<spirv::ISubOp>(builder.split(grid)[2], 1);
  }
  return hiddenZero;
}

Value Buffers::getAddress(Value buffer, Value position, Type item,
                          int64_t size) {
  Type i64 = builder.getI64Type();
  Value slot = spirv::AccessChainOp::create(
      builder, getPushBlock(),
      Values{builder.integer(needs.pushConstantCount > 0),
             builder.integer(getNumber(buffer))});
  Value wide = isa<VectorType>(position.getType())
                   ? builder.bitcast(position, i64)
                   : spirv::UConvertOp::create(builder, i64, position);
  Value offset = builder.apply<spirv::IMulOp>(
      wide,
      spirv::ConstantOp::create(builder, i64, builder.getI64IntegerAttr(size)));
  return spirv::ConvertUToPtrOp::create(
      builder,
      spirv::PointerType::get(item, StorageClass::PhysicalStorageBuffer),
      builder.apply<spirv::IAddOp>(spirv::LoadOp::create(builder, slot),
                                   offset));
}

Value Buffers::getPointer(Value buffer, Value position, Type element,
                          int64_t width) {
  Type item = getItemType(element, width);
  unsigned bits = element.getIntOrFloatBitWidth();
  if (needs.takesAddresses())
    return getAddress(buffer, position, item, width * bits / 8);

  spirv::GlobalVariableOp &variable = variables[{buffer, item}];
  if (!variable) {
    auto block = spirv::StructType::get(
        {spirv::RuntimeArrayType::get(item, width * bits / 8)},
        /*offsetInfo=*/{0});
    variable = declare(block, StorageClass::StorageBuffer,
                       "buffer" + Twine(getNumber(buffer)) + "_" +
                           Twine(width) + "x" + Twine(bits));
    variable.setDescriptorSet(0);
    variable.setBinding(getNumber(buffer));
    // Otherwise a driver may use its read-only cache, and move loads past
    // stores.
    if (needs.isAliased)
      variable->setAttr("aliased", builder.getUnitAttr());
    else if (llvm::none_of(buffer.getUsers(), llvm::IsaPred<kernel::StoreOp>))
      variable->setAttr("non_writable", builder.getUnitAttr());
  }
  return spirv::AccessChainOp::create(
      builder, spirv::AddressOfOp::create(builder, variable),
      Values{builder.integer(0), position});
}

/// The lanes of the widest access to workgroup memory, where an i64 has two.
static int64_t getSharedWidth(Value memory) {
  size_t width = 1;
  for (Operation *user : memory.getUsers()) {
    if (auto stated = user->getAttrOfType<IntegerAttr>("width"))
      width = std::max<size_t>(width, stated.getInt());
    else
      width = std::max<size_t>(width, isa<kernel::LoadOp>(user)
                                          ? user->getNumResults()
                                          : user->getNumOperands() - 2);
  }
  return static_cast<int64_t>(width) *
         (cast<ShapedType>(memory.getType()).getElementType().isInteger(64)
              ? 2
              : 1);
}

Values Buffers::getPointers(Value memory, Value position, Type element,
                            int64_t width) {
  if (!isShared(memory))
    return {getPointer(memory, position, element, width)};

  // Workgroup memory cannot be declared twice, so it has its widest type.
  spirv::GlobalVariableOp &variable = variables[{memory, element}];
  if (!variable) {
    int64_t widest = getSharedWidth(memory);
    int64_t size = kernel::getSharedSize(cast<ShapedType>(memory.getType()));
    variable =
        declare(spirv::ArrayType::get(
                    getItemType(element, widest),
                    llvm::divideCeil(size * 8,
                                     widest * element.getIntOrFloatBitWidth())),
                StorageClass::Workgroup, "shared" + Twine(getNumber(memory)));
  }
  Value base = spirv::AddressOfOp::create(builder, variable);
  Type item = cast<spirv::ArrayType>(
                  cast<spirv::PointerType>(variable.getType()).getPointeeType())
                  .getElementType();
  if (item == getItemType(element, width))
    return {spirv::AccessChainOp::create(builder, base, position)};

  int64_t parts = cast<VectorType>(item).getNumElements() / width;
  Value vector = builder.apply<spirv::UDivOp>(position, parts);
  Value first = builder.apply<spirv::IMulOp>(
      builder.apply<spirv::UModOp>(position, parts), width);
  Values pointers;
  for (int64_t lane = 0; lane < width; ++lane)
    pointers.push_back(spirv::AccessChainOp::create(
        builder, base,
        Values{vector, builder.apply<spirv::IAddOp>(first, lane)}));
  return pointers;
}

/// An access through an address must state its alignment.
template <typename Op>
static Op align(Op op, Type element, int64_t width) {
  if (cast<spirv::PointerType>(op.getPtr().getType()).getStorageClass() ==
      StorageClass::PhysicalStorageBuffer) {
    op.setMemoryAccess(spirv::MemoryAccess::Aligned);
    op.setAlignment(width * element.getIntOrFloatBitWidth() / 8);
  }
  return op;
}

Values Buffers::read(Value memory, Value position, Type element,
                     int64_t width) {
  Values values;
  for (Value pointer : getPointers(memory, position, element, width))
    values.append(builder.split(
        align(spirv::LoadOp::create(builder, pointer), element, width)));
  return values;
}

void Buffers::write(Value memory, Value position, ValueRange values) {
  Type element = values.front().getType();
  auto width = static_cast<int64_t>(values.size());
  Values pointers = getPointers(memory, position, element, width);
  size_t share = values.size() / pointers.size();
  for (auto [i, pointer] : llvm::enumerate(pointers))
    align(spirv::StoreOp::create(builder, pointer,
                                 builder.join(values.slice(i * share, share))),
          element, width);
}
