//===- BindExtents.cpp - Ties every `?` to the arguments ------------------===//
//
// Only public functions are left once calls are inlined.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Binding.h"
#include "tuff/Dialect/Dialect.h"
#include "tuff/Passes.h"

namespace tuff {
#define GEN_PASS_DEF_BINDEXTENTSPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

namespace {
struct BindExtents final : tuff::impl::BindExtentsPassBase<BindExtents> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<FunctionOpInterface>())
      if (function.isPublic() && failed(bindExtents(function)))
        return signalPassFailure();
  }
};
} // namespace
