//===- Recompute.cpp - Cheap values are recomputed, not saved -------------===//
//
// A value is kept if a backward pass reads it from earlier ops, or if the block
// takes or gives it. Of `a = add(h, b)`, `y = gelu(a)`, `z = matmul(y, w)`, the
// gradient reads `a` and `y`. Nothing else keeps `h`, so `a` is saved, and `y`
// is computed again from it.
//
//===----------------------------------------------------------------------===//

#include "Recompute.h"

#include "tuff/Dialect/Builder.h"
#include "tuff/Dialect/Ops/Autodiff.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

/// The longest chain of ops that is repeated. Past it a value is saved, and
/// chains start again from there.
constexpr unsigned kMaxChain = 12;

/// A value may be saved for the sake of one with this many times its elements.
constexpr int64_t kSmallRatio = 8;

/// Whether `op` costs less within the kernel that reads it than a buffer does.
static bool isCheap(Operation *op) {
  static constexpr StringLiteral kNames[] = {
      // Views
      "expand", "flatten", "flip", "movedim", "narrow", "pad", "permute",
      "reshape", "slice", "squeeze", "transpose", "unfold_copy", "unsqueeze",
      // Masks and fills
      "arange", "diag_mask", "eye", "full", "iota", "ones", "tril", "tril_mask",
      "triu", "triu_mask", "zeros",
      // Functions of a key
      "bernoulli", "dropout", "normal", "rand", "randint", "randn",
      "random_bits", "uniform"};
  return isa<ShapeRuleOpInterface>(op) && op->getNumResults() == 1 &&
         (op->hasTrait<Pointwise>() ||
          llvm::is_contained(kNames, op->getName().stripDialect()));
}

static bool isSmallBeside(Value value, Value other) {
  return getVolume(value).estimate() <=
         getVolume(other).estimate() / kSmallRatio;
}

namespace {
class Recomputer {
public:
  Recomputer(Block &block, const Phases &phases)
      : block(block), phases(phases) {}

  void run();

private:
  /// Returns the operands in and within `op` that come from another phase.
  SmallVector<OpOperand *> findCrossings(Operation *op) const;
  bool isKept(Value value) const;
  void measureChain(Operation *op);
  Value recompute(Value value, Operation *user, unsigned phase);

  Block &block;
  const Phases &phases;
  DenseSet<Value> crossing, returned;
  /// For each value that can be recomputed, the longest chain of ops to it.
  DenseMap<Value, unsigned> chains;
  DenseMap<std::pair<Value, unsigned>, Value> copies;
};
} // namespace

SmallVector<OpOperand *> Recomputer::findCrossings(Operation *op) const {
  SmallVector<OpOperand *> uses;
  if (unsigned phase = phases.lookup(op))
    op->walk([&](Operation *user) {
      for (OpOperand &use : user->getOpOperands())
        if (Operation *source = use.get().getDefiningOp();
            source && source->getBlock() == &block &&
            phases.lookup(source) != phase)
          uses.push_back(&use);
    });
  return uses;
}

bool Recomputer::isKept(Value value) const {
  Operation *source = value.getDefiningOp();
  return !source || source->getBlock() != &block ||
         source->hasTrait<OpTrait::ConstantLike>() ||
         crossing.contains(value) || returned.contains(value);
}

void Recomputer::measureChain(Operation *op) {
  if (!isCheap(op) || returned.contains(op->getResult(0)))
    return;
  Value result = op->getResult(0);
  unsigned longest = 0;
  for (Value operand : op->getOperands()) {
    if (unsigned length = chains.lookup(operand))
      longest = std::max(longest, length);
    else if (!isKept(operand) && !isSmallBeside(operand, result))
      return;
  }
  if (longest < kMaxChain)
    chains[result] = longest + 1;
}

Value Recomputer::recompute(Value value, Operation *user, unsigned phase) {
  if (!chains.contains(value))
    return value;
  if (Value copy = copies.lookup({value, phase}))
    return copy;
  Operation *source = value.getDefiningOp();
  IRMapping operands;
  for (Value operand : source->getOperands())
    operands.map(operand, recompute(operand, user, phase));
  OpBuilder builder(user);
  Operation *copy = builder.clone(*source, operands);
  copy->setDiscardableAttr(kRecomputedAttrName,
                           builder.getI64IntegerAttr(phase));
  copies[{value, phase}] = copy->getResult(0);
  return copy->getResult(0);
}

void Recomputer::run() {
  returned.insert_range(block.back().getOperands());
  SmallVector<std::pair<Operation *, OpOperand *>> uses;
  for (Operation &op : block)
    for (OpOperand *use : findCrossings(&op)) {
      crossing.insert(use->get());
      uses.emplace_back(&op, use);
    }
  if (uses.empty())
    return;
  for (Operation &op : block)
    measureChain(&op);

  // Copies are of the ops as they were, so uses change only afterwards.
  SmallVector<Value> values;
  for (auto [user, use] : uses)
    values.push_back(recompute(use->get(), user, phases.lookup(user)));
  for (auto [use, value] : llvm::zip_equal(uses, values))
    use.second->set(value);
}

void autodiff::recomputeCheapValues(Block &block, const Phases &phases) {
  if (!block.empty())
    Recomputer(block, phases).run();
}
