//===- LowerKernelOps.cpp - The internal dialect as spirv ops -------------===//
//
// An i64 becomes a vector of two words. Narrow elements are read as words; a
// store of less than a word needs narrow storage or, failing that, two atomics
// that leave the rest of the word alone.
//
//===----------------------------------------------------------------------===//

#include "LowerKernelOps.h"

#include "Buffers.h"
#include "Matrices.h"
#include "NarrowElements.h"

#include "tuff/Kernel/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Iterators.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tuff;

/// The push constants that every device has hold this many addresses.
static constexpr int64_t kMaxAddresses = 16;

namespace {
class Lowering {
public:
  Lowering(spirv::ModuleOp module, const TargetInfo &target, KernelNeeds &needs)
      : builder(module.getLoc(), module.getContext()),
        buffers(builder, module, needs), narrow(builder, target, needs),
        target(target), needs(needs), i32(builder.getI32Type()) {}

  void readPushConstants(Block &kernel) {
    builder.setInsertionPointToStart(&kernel);
    for (int64_t i = 0; i < needs.pushConstantCount; ++i)
      kernel.getArgument(needs.bindingCount + i)
          .replaceAllUsesWith(buffers.readPushConstant(i));
  }

  /// Unpacking waits for its load, and doubles the registers that hold it.
  void findFirstUser(kernel::LoadOp load) {
    Operation *&first = firstUsers[load];
    for (Operation *user : load->getUsers())
      if (Operation *beside = load->getBlock()->findAncestorOpInBlock(*user);
          !first || beside->isBeforeInBlock(first))
        first = beside;
  }

  void lower(Operation *op) {
    builder.setInsertionPoint(op);
    auto replace = [&](ValueRange values) { op->replaceAllUsesWith(values); };
    TypeSwitch<Operation *>(op)
        .Case([&](kernel::LoadOp load) { lowerLoad(load); })
        .Case([&](kernel::StoreOp store) { lowerStore(store); })
        .Case([&](kernel::RoundOp round) {
          replace(narrow.round(op->getOperand(0), round.getPrecision(),
                               [&] { return buffers.getHiddenZero(); }));
        })
        .Case([&](kernel::PackOp pack) {
          replace(narrow.packOperand(op->getOperands(), pack.getElement()));
        })
        .Case([&](kernel::Exp2Op) {
          replace(
              spirv::GLExp2Op::create(builder, op->getOperand(0)).getResult());
        })
        .Case([&](kernel::JoinOp) { replace(builder.join(op->getOperands())); })
        .Case(
            [&](kernel::SplitOp) { replace(builder.split(op->getOperand(0))); })
        .Case([&](arith::BitcastOp) {
          replace(
              builder.bitcast(op->getOperand(0), op->getResult(0).getType()));
        })
        .Default(
            [&](Operation *) { lowerMatrixOp(op, builder, buffers, target); });
  }

private:
  /// `position * factor + offset`, where a position may have two words.
  Value scale(Value position, int64_t factor, int64_t offset) {
    if (isa<VectorType>(position.getType())) {
      Type i64 = builder.getI64Type();
      auto constant = [&](int64_t value) {
        return spirv::ConstantOp::create(builder, i64,
                                         builder.getI64IntegerAttr(value));
      };
      Value wide = builder.apply<spirv::IMulOp>(builder.bitcast(position, i64),
                                                constant(factor));
      return builder.bitcast(
          builder.apply<spirv::IAddOp>(wide, constant(offset)),
          position.getType());
    }
    return builder.apply<spirv::IAddOp>(
        builder.apply<spirv::IMulOp>(position, factor), offset);
  }

  /// For an access of `bits` bits, less than a word: its word, and how far up
  /// in that it lies.
  std::pair<Value, Value> locateInWord(Value position, int64_t bits) {
    Values words = builder.split(position);
    int64_t shift = llvm::Log2_64(32 / bits);
    Value place = builder.apply<spirv::IMulOp>(
        builder.apply<spirv::BitwiseAndOp>(words[0], 32 / bits - 1), bits);
    words[0] = builder.apply<spirv::ShiftRightLogicalOp>(words[0], shift);
    if (words.size() == 2) {
      words[0] = builder.apply<spirv::BitwiseOrOp>(
          words[0],
          builder.apply<spirv::ShiftLeftLogicalOp>(words[1], 32 - shift));
      words[1] = builder.apply<spirv::ShiftRightLogicalOp>(words[1], shift);
    }
    return {builder.join(words), place};
  }

  /// Narrow elements are unpacked before `user`, if there is one.
  Values read(Value memory, Value position, int64_t width, Operation *user) {
    auto type = cast<ShapedType>(memory.getType());
    Type element = type.getElementType();
    int64_t bits = buffers.isShared(memory) && element.isInteger(1)
                       ? 32
                       : 8 * kernel::getElementSize(type);
    if (element.isF32() || element.isF64() || element.isInteger(32))
      return buffers.read(memory, position, kernel::getScalarType(element),
                          width);

    Values words, values;
    if (bits * width < 32) {
      auto [word, place] = locateInWord(position, bits * width);
      words = {builder.apply<spirv::ShiftRightLogicalOp>(
          buffers.read(memory, word, i32, 1).front(), place)};
    } else {
      words = buffers.read(memory, position, i32, bits * width / 32);
    }
    if (user)
      builder.setInsertionPoint(user);
    for (ArrayRef<Value> rest = words; !rest.empty();
         rest = rest.drop_front(bits == 64 ? 2 : 1)) {
      if (bits == 64)
        values.push_back(builder.join(rest.take_front(2)));
      else
        values.append(
            narrow.unpack(rest.front(), element, std::min(width, 32 / bits)));
    }
    return values;
  }

  void lowerLoad(kernel::LoadOp load) {
    // Halve a load from a buffer for as long as one half goes unused.
    Value memory = load->getOperand(0), position = load->getOperand(1);
    ResultRange lanes = load->getResults();
    int64_t elementSize =
        kernel::getElementSize(cast<ShapedType>(memory.getType()));
    while (lanes.size() > 1 &&
           std::cmp_greater(lanes.size() * elementSize, 4) &&
           !buffers.isShared(memory)) {
      size_t half = lanes.size() / 2;
      bool skipsLow = lanes.take_front(half).use_empty();
      if (!skipsLow && !lanes.take_back(half).use_empty())
        break;
      position = scale(position, 2, skipsLow);
      lanes = skipsLow ? lanes.take_back(half) : lanes.take_front(half);
    }
    lanes.replaceAllUsesWith(read(memory, position,
                                  static_cast<int64_t>(lanes.size()),
                                  firstUsers.lookup(load)));
  }

  void writePartOfWord(Value buffer, Value position, Value value,
                       int64_t bits) {
    if (bits == 8 ? target.hasStorage8 : target.hasStorage16) {
      needs.features.insert(bits == 8 ? "storage8" : "storage16");
      return buffers.write(buffer, position,
                           spirv::UConvertOp::create(
                               builder, builder.getIntegerType(bits), value)
                               .getResult());
    }
    auto [word, place] = locateInWord(position, bits);
    Value pointer = buffers.getPointer(buffer, word, i32, 1);
    Value others = spirv::NotOp::create(
        builder, builder.apply<spirv::ShiftLeftLogicalOp>(
                     builder.integer((1 << bits) - 1), place));
    spirv::AtomicAndOp::create(builder, i32, pointer, spirv::Scope::Device,
                               spirv::MemorySemantics::None, others);
    spirv::AtomicOrOp::create(
        builder, i32, pointer, spirv::Scope::Device,
        spirv::MemorySemantics::None,
        builder.apply<spirv::ShiftLeftLogicalOp>(value, place));
  }

  void lowerStore(kernel::StoreOp store) {
    Value memory = store->getOperand(0), position = store->getOperand(1);
    ValueRange values = store->getOperands().drop_front(2);
    auto type = cast<ShapedType>(memory.getType());
    Type element = type.getElementType();
    size_t size = buffers.isShared(memory) && element.isInteger(1)
                      ? 4
                      : kernel::getElementSize(type);
    // NVIDIA's 580 driver has stored a wrong value for two bytes that were
    // swapped into one 16-bit word, so a pair of bytes is stored singly.
    if (size == 1 && values.size() == 2 && target.hasStorage8) {
      for (int64_t i = 0; i < 2; ++i)
        writePartOfWord(memory, scale(position, 2, i),
                        narrow.pack(values.slice(i, 1), element), 8);
      return;
    }
    Values words;
    if (element.getIntOrFloatBitWidth() >= 32) {
      for (Value value : values)
        words.append(builder.split(value));
    } else {
      size_t count = std::min(values.size(), 4 / size);
      for (size_t i = 0; i < values.size(); i += count)
        words.push_back(narrow.pack(values.slice(i, count), element));
    }
    if (size * values.size() < 4)
      return writePartOfWord(memory, position, words.front(),
                             static_cast<int64_t>(8 * size * values.size()));
    buffers.write(memory, position, words);
  }

  WordBuilder builder;
  Buffers buffers;
  NarrowElements narrow;
  const TargetInfo &target;
  KernelNeeds &needs;
  Type i32;
  DenseMap<Operation *, Operation *> firstUsers;
};
} // namespace

/// Has the kernel take addresses if a buffer is too large to bind. Without any,
/// a size that 32 bits reach is left for the device to accept or refuse.
static LogicalResult chooseAddressing(spirv::ModuleOp module, Block &kernel,
                                      const TargetInfo &target,
                                      KernelNeeds &needs) {
  for (Value buffer : kernel.getArguments().take_front(needs.bindingCount)) {
    auto type = cast<ShapedType>(buffer.getType());
    if (!type.hasStaticShape() ||
        (kernel::isAddressable(type) &&
         kernel::getByteSize(type) <= target.maxStorageBufferRange))
      continue;
    if (target.hasDeviceAddresses &&
        needs.bindingCount +
                llvm::divideCeilSigned(needs.pushConstantCount, 2) <=
            kMaxAddresses) {
      needs.features.insert({"device_addresses", "int64"});
      module.setAddressingModel(
          spirv::AddressingModel::PhysicalStorageBuffer64);
    } else if (!kernel::isAddressable(type)) {
      return emitError(module.getLoc())
             << "a tensor of " << type.getNumElements() << " elements and "
             << kernel::getByteSize(type)
             << " bytes needs device addresses, which target '" << target.name
             << "' lacks: its limit is 2^31 elements and 4 GiB";
    }
  }
  return success();
}

LogicalResult tuff::lowerKernelOps(spirv::ModuleOp module, Block &kernel,
                                   const TargetInfo &target,
                                   KernelNeeds &needs) {
  if (failed(chooseAddressing(module, kernel, target, needs)))
    return failure();

  if (noteMatrices(kernel, needs))
    module.setMemoryModel(spirv::MemoryModel::Vulkan);

  auto words = VectorType::get(2, IntegerType::get(module.getContext(), 32));
  auto retype = [&](ValueRange values) {
    for (Value value : values)
      if (value.getType().isInteger(64))
        value.setType(words);
      else if (isa<kernel::MatrixType>(value.getType()))
        value.setType(convertMatrixType(value.getType()));
  };
  SmallVector<Operation *> ops;
  kernel.walk<WalkOrder::PreOrder>([&](Operation *op) {
    retype(op->getResults());
    for (Region &region : op->getRegions())
      if (!region.empty())
        retype(region.getArguments());
    if (isa<kernel::KernelDialect>(op->getDialect()) ||
        isa<arith::BitcastOp>(op))
      ops.push_back(op);
  });

  Lowering lowering(module, target, needs);
  kernel.walk([&](kernel::LoadOp load) { lowering.findFirstUser(load); });
  lowering.readPushConstants(kernel);
  for (Operation *op : ops) {
    if (isa<kernel::LoadOp, kernel::StoreOp>(op) &&
        !llvm::is_contained(kernel.getArguments(), op->getOperand(0)))
      return op->emitOpError(
          "expects a buffer that is an argument of the kernel");
    lowering.lower(op);
  }
  for (Operation *op : llvm::reverse(ops))
    op->erase();
  // Elements that were only moved need no unpacking.
  kernel.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (op->getNumRegions() == 0 && op->use_empty() && isOpTriviallyDead(op))
      op->erase();
  });
  return success();
}
