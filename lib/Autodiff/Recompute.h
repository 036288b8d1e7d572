//===- Recompute.h - Cheap values are recomputed, not saved ---------------===//

#ifndef TUFF_LIB_AUTODIFF_RECOMPUTE_H
#define TUFF_LIB_AUTODIFF_RECOMPUTE_H

#include "mlir/IR/Operation.h"

namespace tuff::autodiff {

/// For each op of a backward pass, that pass's number, from 1.
using Phases = llvm::DenseMap<mlir::Operation *, unsigned>;

/// Gives each backward pass in `block` its own copies of the cheap ops whose
/// results it takes from earlier ones, where the copies need nothing large that
/// is not kept anyway. The block must hold no dead op, and may get some.
void recomputeCheapValues(mlir::Block &block, const Phases &phases);

} // namespace tuff::autodiff

#endif // TUFF_LIB_AUTODIFF_RECOMPUTE_H
