//===- PlanMemory.cpp - Packs intermediate values into one arena ----------===//
//
// Static sizes get their offsets here. If any is dynamic, or the arena might
// not fit in one allocation, the runtime packs them in the same way.
//
//===----------------------------------------------------------------------===//

#include "AssignBuffers.h"
#include "Contents.h"

#include "tuff/Dialect/Control.h"
#include "tuff/Passes.h"
#include "tuff/arena_packing.h"
#include "tuff/module_tables.h"

namespace tuff {
#define GEN_PASS_DEF_PLANMEMORYPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;
using namespace tuff::plan;

/// The largest allocation that every Vulkan device allows.
constexpr uint64_t kMaxStaticArena = uint64_t{1} << 30;

static LogicalResult checkValues(Operation *op, ValueRange values) {
  for (Value value : values) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    if (type && (!kernel::isSupportedElement(type.getElementType()) ||
                 getVolume(value).isUnknown()))
      return op->emitOpError() << "has a tensor of unknown size: " << type;
  }
  return success();
}

static LogicalResult checkInPlace(Operation *op) {
  auto pairs = op->getAttrOfType<DenseI64ArrayAttr>(kernel::kInPlaceAttr);
  for (int64_t i = 0; pairs && i < pairs.size(); ++i)
    if (pairs[i] < 0 ||
        pairs[i] >= (i % 2 ? op->getNumResults() : op->getNumOperands()))
      return op->emitOpError("expects (operand, result) pairs in 'in_place'");
  return success();
}

/// Refuses the IR that only a hand could have written.
static LogicalResult checkOp(Operation *op) {
  if (isControlOp(op) && failed(checkControlOp(op)))
    return failure();
  auto isVariant = [&](Value operand) {
    return operand.getDefiningOp<kernel::DispatchOp>() && operand.hasOneUse() &&
           operand.getParentBlock() == op->getBlock();
  };
  if (isa<kernel::EitherOp>(op) &&
      (op->getNumOperands() == 0 ||
       !llvm::all_of(op->getOperands(), isVariant)))
    return op->emitOpError("expects results of launches that only it uses");
  if (doesWork(op) && !isWriter(op) && !isControlOp(op) &&
      !op->hasTrait<OpTrait::IsTerminator>())
    return op->emitOpError("cannot be planned; run --tuff-emit-kernels first");
  return success(succeeded(checkValues(op, op->getResults())) &&
                 succeeded(checkInPlace(op)));
}

static LogicalResult checkFunction(FunctionOpInterface function) {
  if (!function.getFunctionBody().hasOneBlock() ||
      !llvm::all_of(function.front().back().getOperands(), isTensor))
    return function.emitOpError("expects one block that returns tensors");
  return success(
      succeeded(checkValues(function, function.getArguments())) &&
      !function.front()
           .walk<WalkOrder::PreOrder>(
               [](Operation *op) -> WalkResult { return checkOp(op); })
           .wasInterrupted());
}

/// Sets the offsets and returns the arena's size, unless that is left to the
/// runtime.
static std::optional<int64_t> packStatically(MutableArrayRef<Storage> table) {
  std::vector<format::Lifetime> lives;
  std::vector<Storage *> packed;
  for (Storage &storage : table) {
    if (storage.kind != Storage::Kind::Arena)
      continue;
    std::optional<int64_t> size = storage.size.asStatic();
    if (!size || std::cmp_greater(*size, kMaxStaticArena) ||
        !storage.conditions.empty())
      return std::nullopt;
    packed.push_back(&storage);
    lives.push_back({format::align(std::max<int64_t>(*size, 1)),
                     static_cast<uint64_t>(storage.first),
                     static_cast<uint64_t>(storage.last)});
  }
  std::vector<uint64_t> offsets = format::packArena(lives);
  uint64_t top = 0;
  for (auto [offset, life] : llvm::zip_equal(offsets, lives))
    top = std::max(top, offset + life.size);
  if (top > kMaxStaticArena)
    return std::nullopt;
  for (auto [storage, offset] : llvm::zip_equal(packed, offsets))
    storage->offset = offset;
  return top;
}

static void markAliasedKernels(FunctionOpInterface function,
                               const StorageMap &map,
                               const SymbolTable &symbols) {
  function.walk([&](kernel::DispatchOp launch) {
    llvm::SmallDenseSet<int64_t> written;
    for (Value result : launch.getResults())
      written.insert(map.getMemory(result));
    Operation *kernel = symbols.lookup(launch.getKernel());
    if (kernel && llvm::any_of(launch.getInputs(), [&](Value input) {
          return written.contains(map.getMemory(input));
        }))
      kernel->setAttr(tuff::kernel::kAliasedAttr,
                      UnitAttr::get(launch.getContext()));
  });
}

static LogicalResult planMemory(FunctionOpInterface function,
                                const SymbolTable &symbols) {
  if (failed(checkFunction(function)))
    return failure();
  std::vector<Storage> table = assignBuffers(function);
  if (std::optional<int64_t> size = packStatically(table))
    function->setAttr(kernel::kArenaSizeAttr,
                      Builder(function).getI64IntegerAttr(*size));
  writeStorage(function, table);
  std::optional<StorageMap> map = StorageMap::read(function);
  if (map)
    markAliasedKernels(function, *map, symbols);
  return success(map.has_value());
}

namespace {
struct PlanMemory final : tuff::impl::PlanMemoryPassBase<PlanMemory> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto function : getOperation().getOps<FunctionOpInterface>())
      if (!function.isExternal() && failed(planMemory(function, symbols)))
        return signalPassFailure();
  }
};
} // namespace
