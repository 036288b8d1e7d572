//===- PlaceBarriers.cpp - Barriers at hazards alone ----------------------===//
//
// A launch waits if it reads what a launch since the last barrier wrote, or
// writes over arena bytes that such a launch reads or writes.
//
//===----------------------------------------------------------------------===//

#include "Arena.h"

#include "tuff/Passes.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tuff {
#define GEN_PASS_DEF_PLACEBARRIERSPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

static bool sharesBytes(Value a, Value b) {
  int64_t first = getArenaOffset(a), second = getArenaOffset(b);
  return first != kNotInArena && second != kNotInArena &&
         first < second + getBoundSize(b) && second < first + getBoundSize(a);
}

static void placeBarriers(FunctionOpInterface function) {
  DenseSet<Value> written;
  SetVector<Value> arenaInUse;
  for (auto dispatch :
       function.getFunctionBody().getOps<kernel::DispatchOp>()) {
    auto isPending = [&](Value input) { return written.contains(input); };
    auto overwrites = [&](Value result) {
      return llvm::any_of(
          arenaInUse, [&](Value other) { return sharesBytes(result, other); });
    };
    dispatch.setBarrier(llvm::any_of(dispatch.getInputs(), isPending) ||
                        llvm::any_of(dispatch.getResults(), overwrites));
    if (dispatch.getBarrier()) {
      written.clear();
      arenaInUse.clear();
    }
    written.insert_range(dispatch.getResults());
    for (Value tensor : llvm::concat<Value>(ValueRange(dispatch.getInputs()),
                                            ValueRange(dispatch.getResults())))
      if (getArenaOffset(tensor) != kNotInArena)
        arenaInUse.insert(tensor);
  }
}

namespace {
struct PlaceBarriers final : tuff::impl::PlaceBarriersPassBase<PlaceBarriers> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<FunctionOpInterface>())
      placeBarriers(function);
  }
};
} // namespace
