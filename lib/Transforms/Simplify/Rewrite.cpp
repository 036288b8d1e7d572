//===- Rewrite.cpp - Applies the rules, and merges equal ops --------------===//
//
// Goes once from the first op to the last. The ops that a rule builds are
// visited next, so every op is simplified after all that it uses.
//
//===----------------------------------------------------------------------===//

#include "Simplify/Match.h"
#include "Simplify/Simplify.h"

#include "tuff/Dialect/Dialect.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::simplify;

/// The most rules that one op and its replacements may set off. It keeps a
/// slice from sinking through thousands of nested cats.
static constexpr int64_t kMaxRewrites = 32;

/// Other spellings of reshape, permute, slice and a constant.
static constexpr StringLiteral kSynonyms =
    " flatten squeeze unsqueeze transpose movedim narrow flip chunk split "
    "split_with_sizes zeros ones full zeros_like ones_like full_like ";

static bool isTuffOp(Operation *op) {
  return isa_and_present<TuffDialect>(op->getDialect());
}

namespace {
struct EqualOps : DenseMapInfo<Operation *> {
  static unsigned getHashValue(const Operation *op) {
    return OperationEquivalence::computeHash(
        const_cast<Operation *>(op), OperationEquivalence::directHashValue,
        OperationEquivalence::ignoreHashValue,
        OperationEquivalence::IgnoreLocations);
  }
  static bool isEqual(const Operation *lhs, const Operation *rhs) {
    if (lhs == rhs)
      return true;
    for (Operation *key : {getEmptyKey(), getTombstoneKey()})
      if (lhs == key || rhs == key)
        return false;
    return OperationEquivalence::isEquivalentTo(
        const_cast<Operation *>(lhs), const_cast<Operation *>(rhs),
        OperationEquivalence::IgnoreLocations);
  }
};

class Rewriter {
public:
  void visitRegions(Operation *parent) {
    for (Region &region : parent->getRegions())
      for (Block &block : region) {
        for (Operation &op : llvm::make_early_inc_range(block)) {
          if (isTuffOp(&op))
            visit(&op);
          else if (!op.hasTrait<OpTrait::IsIsolatedFromAbove>())
            visitRegions(&op);
        }
        for (Operation &op : block)
          forget(&op);
      }
  }

private:
  void visit(Operation *first) {
    SmallVector<Operation *> stack{first};
    pending.insert(first);
    for (int64_t rewrites = 0; !stack.empty();) {
      Operation *op = stack.pop_back_val();
      if (!pending.erase(op))
        continue;
      if (op->use_empty()) {
        replace(op, {});
        continue;
      }
      Successors built(op);
      OpBuilder builder(op, &built);
      Decomposition values = failure();
      if (rewrites < kMaxRewrites)
        values = applyRules(builder, op);
      if (succeeded(values)) {
        ++rewrites;
        llvm::append_range(stack, llvm::reverse(built.ops));
        pending.insert_range(built.ops);
        replace(op, *values);
      } else if (isOpen(op)) {
        if (auto [twin, isNew] = known.insert(op); !isNew)
          replace(op, (*twin)->getResults());
      }
    }
  }

  static Decomposition applyRules(OpBuilder &builder, Operation *op) {
    if (!isOpen(op) || llvm::any_of(op->getResults(), [](Value result) {
          return getVolume(result) == 0;
        }))
      return failure();
    if (isNamed(op, kSynonyms))
      return cast<DecomposableOpInterface>(op).decompose(builder);
    if (op->getNumResults() != 1)
      return failure();
    Value value = applyViewRules(builder, op);
    if (!value)
      value = applyArithmeticRules(builder, op);
    if (!value)
      return failure();

    Tensor simpler = TensorBuilder(builder, op->getLoc())(value);
    Sizes wanted = getExtents(op->getResult(0));
    bool hasAll = llvm::equal(simpler.shape(), wanted, isUnstretched);
    return SmallVector<Value>{hasAll ? simpler.reshape(wanted)
                                     : simpler.expand(wanted)};
  }

  /// Also erases the producers that only `op` needed, so that the rules see
  /// true counts of uses.
  void replace(Operation *op, ValueRange values) {
    if (!values.empty())
      op->replaceAllUsesWith(values);
    llvm::SmallSetVector<Operation *, 8> candidates;
    candidates.insert(op);
    while (!candidates.empty()) {
      Operation *dead = candidates.pop_back_val();
      if (!dead->use_empty() || !isTuffOp(dead))
        continue;
      for (Value operand : dead->getOperands())
        if (Operation *producer = operand.getDefiningOp())
          candidates.insert(producer);
      forget(dead);
      pending.erase(dead);
      dead->erase();
    }
  }

  void forget(Operation *op) {
    if (!isTuffOp(op))
      return;
    if (auto entry = known.find(op); entry != known.end() && *entry == op)
      known.erase(entry);
  }

  /// The visited ops whose results can be used here.
  DenseSet<Operation *, EqualOps> known;
  /// The ops on the stack that have not been erased.
  DenseSet<Operation *> pending;
};
} // namespace

void simplify::eraseDeadOps(Operation *function) {
  for (Region &region : function->getRegions())
    for (Block &block : region)
      for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
        if (isOpTriviallyDead(&op))
          op.erase();
        else
          eraseDeadOps(&op);
      }
}

void simplify::rewrite(Operation *function) {
  eraseDeadOps(function);
  Rewriter().visitRegions(function);
  eraseDeadOps(function);
}

void simplify::shareMaxPools(Operation *function) {
  using Key = std::tuple<Block *, Value, Type, Attribute>;
  auto getKey = [](Operation *op) {
    return Key(op->getBlock(), op->getOperand(0), op->getResult(0).getType(),
               op->getAttrDictionary());
  };
  DenseMap<Key, Operation *> withIndices;
  SmallVector<Operation *> plain;
  function->walk([&](Operation *op) {
    auto pool = dyn_cast<PoolingOpInterface>(op);
    if (!pool || pool.getPoolKind() != PoolKind::Max || pool.isBackward() ||
        !isOpen(op))
      return;
    if (op->getNumResults() == 2)
      withIndices.try_emplace(getKey(op), op);
    else
      plain.push_back(op);
  });

  // All are found before any changes, which would change the keys and have
  // MLIR number the block again.
  SmallVector<std::tuple<Operation *, Operation *, bool>> pairs;
  for (Operation *op : plain)
    if (Operation *twin = withIndices.lookup(getKey(op)))
      pairs.emplace_back(op, twin, op->isBeforeInBlock(twin));
  DenseSet<Operation *> placed;
  for (auto [op, twin, isEarlier] : pairs) {
    if (placed.insert(twin).second && isEarlier)
      twin->moveBefore(op);
    op->getResult(0).replaceAllUsesWith(twin->getResult(0));
    op->erase();
  }
}
