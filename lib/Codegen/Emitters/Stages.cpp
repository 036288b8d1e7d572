//===- Stages.cpp - The passes that a reduction makes over its operands ---===//
//
// Counts, for each value, the longest chain of folds before it.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Stages.h"

#include "Emitters/Emitter.h"

#include "tuff/Dialect/Ops/Reduction.h"

using namespace mlir;
using namespace tuff;

bool tuff::areCrossed(Operation *inner, Operation *outer) {
  if (!isa<SumOp>(outer))
    return false;
  auto last = getReductionAxes(inner), first = getReductionAxes(outer);
  if (!last || !first || last->empty() || first->empty())
    return false;
  Extents shape = getExtents(inner->getOperand(0));
  // Over unit axes alone, either would be like the other.
  if (getVolume(inner->getResult(0)) == 1 ||
      getVolume(outer->getResult(0)) == 1)
    return false;
  first->append(*last);
  return shape == getExtents(outer->getOperand(0)) &&
         llvm::equal(*first, llvm::seq<int64_t>(std::ssize(shape)));
}

bool tuff::runsAcrossRows(Operation *op) {
  return isa<SumOp>(op) && llvm::any_of(*op->getBlock(), [&](Operation &other) {
           return areCrossed(&other, op);
         });
}

SmallVector<SharedFold> tuff::getFolds(kernel::FusionOp fusion, bool across) {
  SmallVector<SharedFold> folds;
  for (Operation &op : fusion.getBody().front())
    if (std::unique_ptr<Fold> fold = Fold::get(&op);
        fold && runsAcrossRows(&op) == across)
      folds.push_back({&op, std::move(fold)});
  return folds;
}

SharedFold tuff::getAnchorFold(kernel::FusionOp fusion) {
  Operation *op = getAnchor(fusion);
  return {op, Fold::get(op)};
}

SmallVector<size_t> tuff::getResultsAcross(kernel::FusionOp fusion) {
  DenseSet<Operation *> followers;
  auto follows = [&](Value value) {
    return followers.contains(value.getDefiningOp());
  };
  for (Operation &op : fusion.getBody().front())
    if (runsAcrossRows(&op) || llvm::any_of(op.getOperands(), follows))
      followers.insert(&op);
  SmallVector<size_t> numbers;
  for (auto [number, root] : llvm::enumerate(fusion.getRoots()))
    if (follows(root))
      numbers.push_back(number);
  return numbers;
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
  Extent folded = getVolume(getAnchor(fusion)->getResult(0));
  SmallVector<size_t> across = getResultsAcross(fusion);
  for (auto [number, root] : llvm::enumerate(fusion.getRoots()))
    if (getVolume(root) != folded && !llvm::is_contained(across, number))
      stages[depths.lookup(root.getDefiningOp())].results.push_back(number);
  return stages;
}
