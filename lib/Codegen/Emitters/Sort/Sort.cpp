//===- Sort.cpp - Kernels of sort and topk --------------------------------===//
//
// Turns elements into signed integers of the same order, sorts those, and turns
// them back. A float's key is its magnitude with its sign, so both zeros share
// the key 0, and every NaN has the largest key.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Emitter.h"
#include "Emitters/Sort/MergeSort.h"

#include "tuff/Dialect/Ops/Sort.h"

using namespace mlir;
using namespace tuff;
using enum ScalarOp;

namespace {
class ElementSort final : public SortTask {
public:
  ElementSort(Operation *op, int64_t axis, bool isDescending)
      : SortTask(Lines(getExtents(op->getOperand(0)), axis),
                 getExtents(isa<SortOp>(op) ? op->getOperand(0)
                                            : op->getResult(0))[axis],
                 getKeyType(op)),
        op(op), element(getElementType(op->getOperand(0))),
        width(keyType.getIntOrFloatBitWidth()),
        flipped((element.isUnsignedInteger() ? llvm::minIntN(width) : 0) ^
                (isDescending ? -1 : 0)) {}

  Value readKey(Elemental &e, const Index &index,
                const Guard &) const override {
    KernelBuilder &builder = e.builder;
    Value value = e.emit(op->getOperand(0), index);
    if (element.isInteger(1))
      value =
          builder.apply(Select, value, builder.integer(1), builder.integer(0));
    if (isa<FloatType>(element)) {
      Value bits = builder.apply(Bitcast, value);
      Value largest = builder.integer(llvm::maxIntN(width), keyType);
      Value infinity = builder.integer(
          width == 64 ? int64_t{0x7ff} << 52 : int64_t{0xff} << 23, keyType);
      Value isNan =
          builder.apply(LessU, infinity, builder.apply(And, bits, largest));
      value = builder.apply(Select, isNan, largest, mirror(builder, bits));
    }
    return flip(builder, value);
  }

  bool endsFusion() const override { return true; }

  void define(Elemental &e, const Index &index,
              const Record &record) const override {
    KernelBuilder &builder = e.builder;
    Value value = flip(builder, record.key);
    if (element.isInteger(1))
      value = builder.apply(EqualI, value, builder.integer(1));
    auto fusion = cast<kernel::FusionOp>(op->getParentOp());
    if (isa<FloatType>(element) &&
        llvm::is_contained(fusion.getRoots(), op->getResult(0))) {
      Index origin = index;
      origin[lines.axis] =
          builder.bindVariable(record.position, 0, lines.length - 1);
      value = restoreFloat(e, value, origin);
    }
    defineLineResults(e, op, index, {value, record.position});
  }

private:
  static Type getKeyType(Operation *op) {
    bool isWide =
        getElementType(op->getOperand(0)).getIntOrFloatBitWidth() == 64;
    return IntegerType::get(op->getContext(), isWide ? 64 : 32);
  }

  Value flip(KernelBuilder &builder, Value bits) const {
    return flipped ? builder.apply(Xor, bits, builder.integer(flipped, keyType))
                   : bits;
  }

  /// From sign and magnitude to two's complement, or back: 0x80000003 and -3
  /// give each other.
  Value mirror(KernelBuilder &builder, Value bits) const {
    Value sign = builder.integer(llvm::minIntN(width), keyType);
    return builder.apply(Select,
                         builder.apply(LessS, bits, builder.zero(keyType)),
                         builder.apply(SubI, sign, bits), bits);
  }

  /// The float that had `key`. Only the operand knows which zero or NaN it was.
  Value restoreFloat(Elemental &e, Value key, const Index &origin) const {
    KernelBuilder &builder = e.builder;
    Value isShared = builder.apply(
        Or, builder.apply(EqualI, key, builder.zero(keyType)),
        builder.apply(EqualI, key,
                      builder.integer(llvm::maxIntN(width), keyType)));
    return builder
        .branch(
            isShared,
            [&] { return Scalars{e.emit(op->getOperand(0), origin)}; },
            [&] {
              return Scalars{builder.apply(Bitcast, mirror(builder, key))};
            })
        .front();
  }

  Operation *op;
  Type element;
  int64_t width;
  /// The bits that make an unsigned order signed, and a falling one rise.
  int64_t flipped;
};

struct SortEmitter final : Emitter {
  SortEmitter(ElementSort task, const SortLayout &layout)
      : task(std::move(task)), layout(layout) {}

  FailureOr<Scalars> emit(const LaunchSite &site) const override {
    return emitMergeSort(site, task, layout);
  }

  ElementSort task;
  SortLayout layout;
};
} // namespace

static ElementSort getTask(Operation *op) {
  if (auto sort = dyn_cast<SortOp>(op))
    return {op, sort.getAxis(), sort.getDescending()};
  auto topk = cast<TopkOp>(op);
  return {op, topk.getAxis(), topk.getLargest()};
}

bool tuff::isSort(Operation *op) { return isa<SortOp, TopkOp>(op); }

std::unique_ptr<Emitter> tuff::createSortEmitter(kernel::FusionOp fusion,
                                                 const TargetInfo &target,
                                                 Parameters &parameters) {
  ElementSort task = getTask(getAnchor(fusion));
  return std::make_unique<SortEmitter>(
      task, SortLayout::choose(task, target, parameters));
}
