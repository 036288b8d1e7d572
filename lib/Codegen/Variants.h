//===- Variants.h - The launches of a fusion, for every size --------------===//
//
// A fusion with dynamic extents is emitted several times, under different
// assumptions. The conditions of the launches let one variant run.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_VARIANTS_H
#define TUFF_LIB_CODEGEN_VARIANTS_H

#include "Launch.h"

namespace tuff {

/// Whether any value or clause in `fusion` has a dynamic extent.
bool isDynamic(kernel::FusionOp fusion);

/// Adds a copy of `fusion` to `block`, whose new arguments are its inputs.
kernel::FusionOp cloneInto(mlir::Block &block, kernel::FusionOp fusion);

/// Adds the fusion's launches before it, and returns its new results.
mlir::FailureOr<Scalars> emitVariants(const LaunchSite &site);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_VARIANTS_H
