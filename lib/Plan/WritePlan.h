//===- WritePlan.h - One function's launches as the format's plan ---------===//

#ifndef TUFF_LIB_PLAN_WRITEPLAN_H
#define TUFF_LIB_PLAN_WRITEPLAN_H

#include "tuff/module_tables.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tuff::plan {

/// The numbers that a module's tables give to what a plan refers to.
struct PlanReferences {
  llvm::function_ref<uint32_t(mlir::StringAttr)> getKernel;
  llvm::function_ref<uint32_t(mlir::DenseElementsAttr)> getConstant;
};

/// Fills `plan` from a function that has its memory plan and barriers.
mlir::LogicalResult writePlan(mlir::FunctionOpInterface function,
                              PlanReferences references, format::PlanT &plan);

/// Gives "file:line:column", or "".
std::string describeLocation(mlir::Location loc);
/// Puts the location, if there is one, before `message`.
std::string locate(mlir::Location loc, const llvm::Twine &message);

} // namespace tuff::plan

#endif // TUFF_LIB_PLAN_WRITEPLAN_H
