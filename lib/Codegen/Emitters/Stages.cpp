//===- Stages.cpp - The passes that a reduction makes over its operands ---===//
//
// Counts, for each value, the longest chain of folds before it.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Stages.h"

using namespace mlir;
using namespace tuff;

SmallVector<SharedFold> tuff::getFolds(kernel::FusionOp fusion) {
  SmallVector<SharedFold> folds;
  for (Operation &op : fusion.getBody().front())
    if (std::unique_ptr<Fold> fold = Fold::get(&op))
      folds.push_back({&op, std::move(fold)});
  return folds;
}

SmallVector<Stage> tuff::getStages(kernel::FusionOp fusion) {
  SmallVector<SharedFold> folds = getFolds(fusion);
  SmallVector<Stage> stages(1);
  DenseMap<Operation *, size_t> depths;
  const SharedFold *next = folds.begin();
  for (Operation &op : fusion.getBody().front().without_terminator()) {
    size_t depth = 0;
    for (Value operand : op.getOperands())
      depth = std::max(depth, depths.lookup(operand.getDefiningOp()));
    if (next != folds.end() && next->op == &op) {
      stages[depth++].folds.push_back(*next++);
      stages.resize(std::max(stages.size(), depth + 1));
    }
    depths[&op] = depth;
  }
  Extent folded = getVolume(folds.front().op->getResult(0));
  for (auto [number, root] : llvm::enumerate(fusion.getRoots()))
    if (getVolume(root) != folded)
      stages[depths.lookup(root.getDefiningOp())].results.push_back(number);
  return stages;
}
