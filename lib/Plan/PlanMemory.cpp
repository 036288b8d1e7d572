//===- PlanMemory.cpp - Packs intermediate values into one arena ----------===//
//
// Goes through the launches in order, and gives each result the lowest gap
// that no live value occupies.
//
//===----------------------------------------------------------------------===//

#include "Arena.h"

#include "tuff/Passes.h"
#include "tuff/module_format.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

#include <map>

namespace tuff {
#define GEN_PASS_DEF_PLANMEMORYPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

namespace {
struct Allocation {
  int64_t end;
  Operation *lastUser;
};
} // namespace

static Operation *getLastUser(Value value) {
  Operation *last = value.getDefiningOp();
  for (Operation *user : value.getUsers())
    if (last->isBeforeInBlock(user))
      last = user;
  return last;
}

static void planMemory(FunctionOpInterface function) {
  std::map<int64_t, Allocation> live;
  int64_t arenaSize = 0;
  for (auto dispatch :
       function.getFunctionBody().getOps<kernel::DispatchOp>()) {
    SmallVector<int64_t> offsets;
    for (Value result : dispatch.getResults()) {
      Operation *lastUser = getLastUser(result);
      if (lastUser->hasTrait<OpTrait::IsTerminator>()) {
        offsets.push_back(kNotInArena);
        continue;
      }
      auto size = static_cast<int64_t>(
          llvm::alignTo(getBoundSize(result), format::kAlignment));
      int64_t offset = 0;
      for (auto [begin, allocation] : live) {
        if (offset + size <= begin)
          break;
        offset = allocation.end;
      }
      live[offset] = {offset + size, lastUser};
      arenaSize = std::max(arenaSize, offset + size);
      offsets.push_back(offset);
    }
    dispatch.setArenaOffsets(offsets);
    std::erase_if(live, [&](const auto &entry) {
      return entry.second.lastUser == dispatch;
    });
  }
  function->setAttr(kernel::kArenaSizeAttr,
                    Builder(function).getI64IntegerAttr(arenaSize));
}

namespace {
struct PlanMemory final : tuff::impl::PlanMemoryPassBase<PlanMemory> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<FunctionOpInterface>())
      planMemory(function);
  }
};
} // namespace
