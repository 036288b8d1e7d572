//===- LaunchPattern.h - Launches that share their kernels ----------------===//
//
// A pattern holds launches whose extents name placeholders. Each use of it puts
// a copy into the program, with values for those and conditions of its own.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_LAUNCHPATTERN_H
#define TUFF_LIB_CODEGEN_LAUNCHPATTERN_H

#include "Launch.h"

namespace tuff {

class LaunchPattern {
public:
  explicit LaunchPattern(const LaunchSite &site) : fusion(site.fusion) {}

  /// An extent of at least 1, for which each use gives `values[number]`.
  static Extent getPlaceholder(size_t number);
  /// A tensor for which each use gives one of `inputs`.
  mlir::Value addInput(mlir::Type type);

  /// Takes out of the program the launches that `emit` adds.
  mlir::LogicalResult
  record(llvm::function_ref<mlir::FailureOr<Scalars>()> emit);
  bool isEmpty() { return launches.empty(); }

  /// Adds the launches before the fusion, and returns what `emit` did.
  Scalars launch(mlir::ValueRange inputs, llvm::ArrayRef<Extent> values,
                 llvm::ArrayRef<Extent> conditions);

private:
  mlir::Operation *fusion;
  mlir::Block launches;
  Scalars results;
};

/// Skips the dispatch `launch` unless each of `conditions` is at least 0.
void addConditions(mlir::Operation *launch, llvm::ArrayRef<Extent> conditions);

/// The results of whichever of `variants` runs. They have the same types.
Scalars joinVariants(const LaunchSite &site, llvm::ArrayRef<Scalars> variants);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_LAUNCHPATTERN_H
