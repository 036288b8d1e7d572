//===- Passes.h - The passes ----------------------------------------------===//
//
// Declares a create function for each pass of Passes.td.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_PASSES_H
#define TUFF_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tuff {

#define GEN_PASS_DECL
#include "tuff/Passes.h.inc"

} // namespace tuff

#endif // TUFF_PASSES_H
