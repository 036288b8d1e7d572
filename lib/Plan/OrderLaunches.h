//===- OrderLaunches.h - Groups independent launches into stages ----------===//

#ifndef TUFF_LIB_PLAN_ORDERLAUNCHES_H
#define TUFF_LIB_PLAN_ORDERLAUNCHES_H

#include "Contents.h"

namespace tuff::plan {

/// Ops that need no barrier among them. A loop, a branch and a read-back each
/// have a stage to themselves.
using Stage = llvm::SmallVector<mlir::Operation *, 2>;

/// Asks that `before` be read for the last time before `after` is written.
struct Handover {
  const Content *before, *after;
};

/// Reorders `block`, and returns the stages of the ops that do work. Grants the
/// `handovers` that dependences allow.
std::vector<Stage> orderLaunches(mlir::Block &block, const Contents &contents,
                                 llvm::ArrayRef<Handover> handovers);

} // namespace tuff::plan

#endif // TUFF_LIB_PLAN_ORDERLAUNCHES_H
