//===- InferTypes.cpp - Result types from the ops' shape rules ------------===//

#include "tuff/Compiler/InferTypes.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tuff/Dialect/Interfaces.h"

using namespace mlir;

namespace tuff {

/// A shape rule may assume that the op's operands and clauses have the declared
/// kinds, so it runs only once the verifier has got as far as the result types.
static LogicalResult inferResults(ShapeRuleOpInterface op) {
  bool differs = false;
  {
    ScopedDiagnosticHandler handler(op.getContext(), [&](Diagnostic &error) {
      differs = StringRef(error.str()).contains("op expects result type ");
      return success(differs);
    });
    if (succeeded(op->getName().verifyInvariants(op)))
      return success();
  }
  if (!differs)
    return failure();
  FailureOr<TensorTypes> types = op.computeResultTypes();
  if (failed(types))
    return failure();
  for (auto [result, type] : llvm::zip_equal(op->getResults(), *types))
    result.setType(type);
  return op->getName().verifyInvariants(op);
}

static LogicalResult inferFunction(FunctionOpInterface function) {
  if (failed(function->getName().verifyInvariants(function)))
    return failure();
  if (function.isExternal() || !function.front().mightHaveTerminator())
    return success();
  for (auto op : function.front().getOps<ShapeRuleOpInterface>())
    if (failed(inferResults(op)))
      return failure();
  function.setType(function.cloneTypeWith(
      function.getArgumentTypes(), function.front().back().getOperandTypes()));
  return success();
}

LogicalResult inferTypes(ModuleOp module) {
  if (failed(module->getName().verifyInvariants(module)))
    return failure();
  for (auto function : module.getOps<FunctionOpInterface>())
    if (failed(inferFunction(function)))
      return failure();
  return verify(module);
}

} // namespace tuff
