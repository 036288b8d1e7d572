//===- PlaceBarriers.cpp - Barriers at hazards alone ----------------------===//
//
// A launch waits if it reads what a launch since the last barrier wrote, or
// writes over bytes that such a launch reads or writes. Each iteration of a
// loop and each side of a branch starts and ends with a barrier of its own.
//
//===----------------------------------------------------------------------===//

#include "Contents.h"

#include "tuff/Dialect/Control.h"
#include "tuff/Passes.h"

#include <map>

namespace tuff {
#define GEN_PASS_DEF_PLACEBARRIERSPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;
using namespace tuff::plan;

namespace {
struct Access {
  /// As StorageMap::getMemory() gives it.
  int64_t memory;
  bool writes;
  /// The op, or the `either` of which it is a variant. Accesses of one party
  /// are no hazard to each other.
  Operation *party;
};

/// What has been accessed since the last barrier.
class Window {
public:
  explicit Window(ArrayRef<Storage> table) : table(table) {}

  bool conflictsWith(const Access &access) const {
    auto found = uses.find(access.memory);
    if (found == uses.end())
      return access.writes && overlapsOthers(table[access.memory]);
    const Use &use = found->second;
    return (access.writes || use.isWritten) && use.party != access.party;
  }

  void add(const Access &access) {
    Use &use = uses.try_emplace(access.memory, Use{access.party}).first->second;
    use.isWritten |= access.writes;
    if (use.party != access.party)
      use.party = nullptr;
    const Storage &storage = table[access.memory];
    if (storage.offset)
      ranges[*storage.offset] = getEnd(storage);
    else if (storage.kind == Storage::Kind::Arena)
      earliestEnd = std::min(earliestEnd, storage.last);
  }

private:
  struct Use {
    /// Null if there are several.
    Operation *party;
    bool isWritten = false;
  };

  static int64_t getEnd(const Storage &storage) {
    return storage.offset.value_or(0) +
           std::max<int64_t>(storage.size.getStaticOrDynamic(), 1);
  }

  /// The runtime may overlap any two buffers whose lives do not meet.
  bool overlapsOthers(const Storage &storage) const {
    if (!storage.offset)
      return storage.kind == Storage::Kind::Arena &&
             earliestEnd < storage.first;
    auto above = ranges.lower_bound(getEnd(storage));
    return above != ranges.begin() &&
           std::prev(above)->second > *storage.offset;
  }

  ArrayRef<Storage> table;
  DenseMap<int64_t, Use> uses;
  /// The ends of the buffers that have offsets, by offset. None overlap.
  std::map<int64_t, int64_t> ranges;
  /// The lowest last stage among the other buffers of the arena.
  int64_t earliestEnd = INT64_MAX;
};
} // namespace

static SmallVector<Access> getAccesses(Operation *op, const StorageMap &map) {
  SmallVector<Access> accesses;
  llvm::SmallDenseMap<int64_t, Operation *> parties;
  for (Value value : llvm::concat<Value>(ValueRange(op->getResults()),
                                         ValueRange(op->getOperands()))) {
    int64_t memory = map.getMemory(value);
    if (memory == kNoBuffer)
      continue;
    bool writes = value.getDefiningOp() == op;
    Operation *either = writes ? getEither(value) : nullptr;
    Operation *party =
        parties.try_emplace(memory, either ? either : op).first->second;
    accesses.push_back({memory, writes, party});
  }
  return accesses;
}

static void placeBarriers(Block &block, const StorageMap &map) {
  Window window(map.table);
  for (Operation &op : block.without_terminator()) {
    if (op.getNumRegions() > 0) {
      for (Region &region : op.getRegions())
        if (!region.empty())
          placeBarriers(region.front(), map);
      window = Window(map.table);
      continue;
    }
    if (!doesWork(&op))
      continue;
    SmallVector<Access> accesses = getAccesses(&op, map);
    bool waits = llvm::any_of(accesses, [&](const Access &access) {
      return window.conflictsWith(access);
    });
    if (auto launch = dyn_cast<kernel::DispatchOp>(op))
      launch.setBarrier(waits);
    else if (waits)
      op.setAttr(kBarrierAttr, UnitAttr::get(op.getContext()));
    // The host waits for all that comes before a read-back.
    bool readsBack = getScalarKind(&op) == ScalarKind::Extract;
    if (waits || readsBack)
      window = Window(map.table);
    if (!readsBack)
      for (const Access &access : accesses)
        window.add(access);
  }
}

namespace {
struct PlaceBarriers final : tuff::impl::PlaceBarriersPassBase<PlaceBarriers> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      if (function.isExternal())
        continue;
      std::optional<StorageMap> map = StorageMap::read(function);
      if (!map)
        return signalPassFailure();
      placeBarriers(function.front(), *map);
    }
  }
};
} // namespace
