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
  Estimate(const SetVector<Operation *> &group, const Order &order,
           const TargetInfo &target)
      : group(group), order(order), target(target) {
    for (Operation *op : group)
      inside.insert_range(getOrderedOperands(op));
    for (Operation *op : group) {
      total += getPenalty(op, order);
      for (OpOperand *use : getOrderedOperands(op))
        addOperand(*use);
      for (Value result : getOrderedResults(op))
        addOtherUses(result, SIZE_MAX);
    }
  }

  int64_t getTotal() const { return total; }

private:
  /// Whether `use` reads in the group's order.
  bool isInside(OpOperand &use) const { return inside.contains(&use); }

  bool isOrdered(Value value) const {
    Operation *producer = value.getDefiningOp();
    return group.contains(producer) &&
           llvm::is_contained(getOrderedResults(producer), value);
  }

  void addOperand(OpOperand &use) {
    Value value = use.get();
    addRead(value, getOperandOrder(value, order),
            llvm::is_sorted(order) ? getPreference(use, target) : Preference());
    auto permute = getProducer<PermuteOp>(value);
    Value source = permute ? permute.getInput() : value;
    if (isOrdered(source) || !seen.insert(value).second)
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
    // The gradient of pooling does not read the forward input.
    if (isa<PoolingOpInterface>(use.getOwner()) && use.getOperandNumber() == 1)
      return;
    addRead(use.get(), getPlainOrder(getRank(use.get())),
            getPreference(use, target));
  }

  /// Charges for reading `value` in the order `wanted`. Equal reads share one
  /// permute.
  void addRead(Value value, Order wanted, Preference preference) {
    Dims &preferred = preference.axes;
    if (auto permute = getProducer<PermuteOp>(value)) {
      Order axes(permute.getAxes());
      value = permute.getInput();
      wanted = arrange(axes, wanted);
      preferred = Dims(arrange(axes, preferred));
    }
    // These are permuted by the compiler.
    if (getSplat(value) || (getConstant(value) && value.hasOneUse()))
      return;
    Order kept = isOrdered(value) ? getResultOrder(value.getDefiningOp(), order)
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
                                                              : preference.rate;
    int64_t &paid = reads[{value.getAsOpaquePointer(), wanted}];
    int64_t cost = std::max(paid, rate * estimateBytes(value));
    total += cost - paid;
    paid = cost;
  }

  const SetVector<Operation *> &group;
  const Order &order;
  const TargetInfo &target;
  DenseSet<OpOperand *> inside;
  DenseSet<Value> seen;
  std::map<std::pair<const void *, Order>, int64_t> reads;
  int64_t total = 0;
};
} // namespace

/// Returns the orders that would cancel the largest permutes around `group`,
/// or spare convolutions a copy.
static SmallVector<Order> proposeOrders(ArrayRef<Operation *> group,
                                        int64_t rank,
                                        const TargetInfo &target) {
  std::map<Order, int64_t> bytes;
  for (Operation *op : group) {
    for (OpOperand *use : getOrderedOperands(op))
      if (auto permute = getProducer<PermuteOp>(use->get());
          permute && getRank(permute) == rank)
        bytes[invert(permute.getAxes())] += estimateBytes(permute);
    for (OpOperand &use : getOrderedResults(op).getUses()) {
      if (getRank(use.get()) != rank)
        continue;
      Operation *user = use.getOwner();
      if (auto permute = dyn_cast<PermuteOp>(user); permute && isOpen(permute))
        bytes[Order(permute.getAxes())] += estimateBytes(permute);
      else if (Dims axes = getPreference(use, target).axes;
               axes.size() == 1 && axes[0] == 1)
        bytes[getChannelsLastOrder(rank)] += estimateBytes(use.get());
    }
  }
  SmallVector<Order> orders(llvm::make_first_range(bytes));
  llvm::sort(orders, [&](const Order &lhs, const Order &rhs) {
    return std::tie(bytes.at(rhs), lhs) < std::tie(bytes.at(lhs), rhs);
  });
  orders.truncate(std::min(orders.size(), kMaxOrders));
  return orders;
}

/// Returns the groups of `block` in the order of their first ops.
static SmallVector<SmallVector<Operation *>>
findGroups(Block &block, const TargetInfo &target) {
  SmallVector<Operation *> ops;
  // The numbers of the ops whose results have all the axes that they work over.
  DenseMap<Value, unsigned> numbers;
  llvm::IntEqClasses classes;
  for (Operation &op : block) {
    int64_t rank = getFreeRank(&op, target).value_or(0);
    if (rank < 2)
      continue;
    unsigned number = ops.size();
    ops.push_back(&op);
    classes.grow(ops.size());
    for (OpOperand *use : getOrderedOperands(&op))
      if (auto entry = numbers.find(use->get());
          entry != numbers.end() && getRank(use->get()) == rank)
        classes.join(entry->second, number);
    for (Value result : getOrderedResults(&op))
      if (getRank(result) == rank)
        numbers[result] = number;
  }
  classes.compress();
  SmallVector<SmallVector<Operation *>> groups(classes.getNumClasses());
  for (auto [number, op] : llvm::enumerate(ops))
    groups[classes[number]].push_back(op);
  return groups;
}

static bool assignLayout(ArrayRef<Operation *> ops, const TargetInfo &target) {
  int64_t rank = *getFreeRank(ops.front(), target);
  SmallVector<Order> orders = proposeOrders(ops, rank, target);
  if (orders.empty())
    return false;
  SetVector<Operation *> group(ops.begin(), ops.end());
  Order best = getPlainOrder(rank);
  int64_t least = Estimate(group, best, target).getTotal();
  for (const Order &order : orders)
    if (int64_t cost = Estimate(group, order, target).getTotal(); cost < least)
      std::tie(best, least) = std::pair(order, cost);
  if (llvm::is_sorted(best))
    return false;
  reorder(ops, best, target);
  return true;
}

namespace {
struct AssignLayouts final : tuff::impl::AssignLayoutsPassBase<AssignLayouts> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<TargetInfo> info = loadTarget(target, getOperation().getLoc());
    if (failed(info))
      return signalPassFailure();
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      separateBiasGradients(function, *info);
      permuteBeforeFlattening(function, *info);
      SmallVector<Block *> blocks;
      function->walk([&](Block *block) { blocks.push_back(block); });
      bool changed = false;
      for (Block *block : blocks)
        for (const SmallVector<Operation *> &group : findGroups(*block, *info))
          changed |= assignLayout(group, *info);
      // This folds the new permutes of constants, and shares the others.
      if (changed) {
        simplifyFunction(function);
        removeFences(function);
        spreadStridedGradients(function, *info);
      }
    }
  }
};
} // namespace
