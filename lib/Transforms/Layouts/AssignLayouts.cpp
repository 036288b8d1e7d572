//===- AssignLayouts.cpp - Chooses the order in which values are kept -----===//
//
// Ops that can work in any order, and that use each other's results, form a
// group. A group tries the orders that the permutes around it suggest, and
// takes the one that transposes the fewest bytes, if that is fewer than now.
//
//===----------------------------------------------------------------------===//

#include "Layouts/Layouts.h"
#include "Simplify/Simplify.h"

#include "tuff/Dialect/Dialect.h"
#include "tuff/Passes.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/IntEqClasses.h"

#include <map>

namespace tuff {
#define GEN_PASS_DEF_ASSIGNLAYOUTSPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;
using namespace tuff::layouts;
using namespace tuff::simplify;

/// These keep the pass linear: the orders that a group tries, and the other
/// uses that it looks at of a value that it does not own.
static constexpr size_t kMaxOrders = 4, kMaxUses = 16;

namespace {
/// The cost of the permutes and ops of one group, if it worked in `order`.
class Estimate {
public:
  Estimate(const SetVector<Operation *> &group, const Order &order)
      : group(group), order(order) {
    for (Operation *op : group) {
      total += getPenalty(op, order);
      for (OpOperand &use : getOrderedOperands(op))
        addOperand(use);
      addOtherUses(op->getResult(0), SIZE_MAX);
    }
  }

  int64_t getTotal() const { return total; }

private:
  /// Whether `use` reads in the group's order.
  bool isInside(OpOperand &use) const {
    return group.contains(use.getOwner()) &&
           use.getOperandNumber() < getOrderedOperands(use.getOwner()).size();
  }

  void addOperand(OpOperand &use) {
    Value value = use.get();
    addRead(value, getOperandOrder(value, order),
            llvm::is_sorted(order) ? getPreferredAxes(use) : Dims());
    auto permute = getProducer<PermuteOp>(value);
    Value source = permute ? permute.getInput() : value;
    if (group.contains(source.getDefiningOp()) || !seen.insert(value).second)
      return;
    // The permute stays if anything else needs it, and others may be shared.
    for (OpOperand &other : value.getUses())
      if (!isInside(other)) {
        addPlainRead(other);
        break;
      }
    addOtherUses(source, kMaxUses);
  }

  void addOtherUses(Value value, size_t limit) {
    for (OpOperand &use : value.getUses()) {
      if (limit-- == 0)
        return;
      if (isInside(use))
        continue;
      if (isa<PermuteOp>(use.getOwner()) && isOpen(use.getOwner()) &&
          !getProducer<PermuteOp>(value))
        addOtherUses(use.getOwner()->getResult(0), limit);
      else
        addPlainRead(use);
    }
  }

  void addPlainRead(OpOperand &use) {
    addRead(use.get(), getPlainOrder(getRank(use.get())),
            getPreferredAxes(use));
  }

  /// Charges for reading `value` in the order `wanted`. Equal reads share one
  /// permute.
  void addRead(Value value, Order wanted, Dims preferred) {
    if (auto permute = getProducer<PermuteOp>(value)) {
      Order axes(permute.getAxes());
      value = permute.getInput();
      wanted = arrange(axes, wanted);
      preferred = Dims(arrange(axes, preferred));
    }
    // These are permuted by the compiler.
    if (getSplat(value) || (getConstant(value) && value.hasOneUse()))
      return;
    Operation *producer = value.getDefiningOp();
    Order kept = group.contains(producer) ? getResultOrder(producer, order)
                                          : getPlainOrder(getRank(value));
    Sizes extents = getExtents(value);
    auto isUnit = [&](int64_t axis) { return extents[axis] == 1; };
    llvm::erase_if(kept, isUnit);
    llvm::erase_if(wanted, isUnit);
    llvm::erase_if(preferred, isUnit);
    if (kept.empty())
      return;
    if (preferred.empty())
      preferred.push_back(wanted.back());

    // With the innermost axis in place, a view costs only its arithmetic.
    int64_t rate = llvm::is_contained(preferred, kept.back()) ? kept != wanted
                                                              : kTransposed;
    int64_t &paid = reads[{value.getAsOpaquePointer(), wanted}];
    int64_t cost = std::max(paid, rate * estimateBytes(value));
    total += cost - paid;
    paid = cost;
  }

  const SetVector<Operation *> &group;
  const Order &order;
  DenseSet<Value> seen;
  std::map<std::pair<const void *, Order>, int64_t> reads;
  int64_t total = 0;
};
} // namespace

/// Returns the orders that would cancel the largest permutes around `group`.
static SmallVector<Order> proposeOrders(ArrayRef<Operation *> group,
                                        int64_t rank) {
  std::map<Order, int64_t> bytes;
  for (Operation *op : group) {
    for (OpOperand &use : getOrderedOperands(op))
      if (auto permute = getProducer<PermuteOp>(use.get());
          permute && getRank(permute) == rank)
        bytes[invert(permute.getAxes())] += estimateBytes(permute);
    for (Operation *user : op->getUsers())
      if (auto permute = dyn_cast<PermuteOp>(user);
          permute && isOpen(permute) && getRank(permute) == rank)
        bytes[Order(permute.getAxes())] += estimateBytes(permute);
  }
  SmallVector<Order> orders(llvm::make_first_range(bytes));
  llvm::sort(orders, [&](const Order &lhs, const Order &rhs) {
    return std::tie(bytes.at(rhs), lhs) < std::tie(bytes.at(lhs), rhs);
  });
  orders.truncate(std::min(orders.size(), kMaxOrders));
  return orders;
}

/// Returns the groups of `block` in the order of their first ops.
static SmallVector<SmallVector<Operation *>> findGroups(Block &block) {
  SmallVector<Operation *> ops;
  // The numbers of the ops whose results have all the axes that they work over.
  DenseMap<Value, unsigned> numbers;
  llvm::IntEqClasses classes;
  for (Operation &op : block) {
    int64_t rank = getFreeRank(&op).value_or(0);
    if (rank < 2)
      continue;
    unsigned number = ops.size();
    ops.push_back(&op);
    classes.grow(ops.size());
    for (OpOperand &use : getOrderedOperands(&op))
      if (auto entry = numbers.find(use.get());
          entry != numbers.end() && getRank(use.get()) == rank)
        classes.join(entry->second, number);
    if (getRank(op.getResult(0)) == rank)
      numbers[op.getResult(0)] = number;
  }
  classes.compress();
  SmallVector<SmallVector<Operation *>> groups(classes.getNumClasses());
  for (auto [number, op] : llvm::enumerate(ops))
    groups[classes[number]].push_back(op);
  return groups;
}

static bool assignLayout(ArrayRef<Operation *> ops) {
  int64_t rank = *getFreeRank(ops.front());
  SmallVector<Order> orders = proposeOrders(ops, rank);
  if (orders.empty())
    return false;
  SetVector<Operation *> group(ops.begin(), ops.end());
  Order best = getPlainOrder(rank);
  int64_t least = Estimate(group, best).getTotal();
  for (const Order &order : orders)
    if (int64_t cost = Estimate(group, order).getTotal(); cost < least)
      std::tie(best, least) = std::pair(order, cost);
  if (llvm::is_sorted(best))
    return false;
  reorder(ops, best);
  return true;
}

namespace {
struct AssignLayouts final : tuff::impl::AssignLayoutsPassBase<AssignLayouts> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      SmallVector<Block *> blocks;
      function->walk([&](Block *block) { blocks.push_back(block); });
      bool changed = false;
      for (Block *block : blocks)
        for (const SmallVector<Operation *> &group : findGroups(*block))
          changed |= assignLayout(group);
      // This folds the new permutes of constants, and shares the others.
      if (changed)
        simplifyFunction(function);
    }
  }
};
} // namespace
