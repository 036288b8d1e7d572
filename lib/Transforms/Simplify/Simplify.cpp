//===- Simplify.cpp - Less work for the same results ----------------------===//
//
// Runs on the public ops, before fusions form.
//
//===----------------------------------------------------------------------===//

#include "Simplify/Simplify.h"

#include "tuff/Dialect/Dialect.h"
#include "tuff/Passes.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tuff {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

void simplify::simplifyFunction(Operation *function) {
  rewrite(function);
  shareMaxPools(function);
  // A folded constant may be a 1 that a rule wants, or equal to another.
  if (foldConstants(function))
    rewrite(function);
  if (foldScales(function))
    rewrite(function);
}

namespace {
struct Simplify final : tuff::impl::SimplifyPassBase<Simplify> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<FunctionOpInterface>())
      simplify::simplifyFunction(function);
  }
};
} // namespace
