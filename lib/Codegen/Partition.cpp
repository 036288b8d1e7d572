//===- Partition.cpp - Which ops share a kernel ---------------------------===//
//
// Goes from the last op to the first. An op joins the groups of its users if
// it costs them less than a trip through memory, and else starts a group.
//
//===----------------------------------------------------------------------===//

#include "Partition.h"

#include "Emitters/Emitter.h"
#include "Folds/Fold.h"
#include "Math/Pointwise.h"
#include "Views.h"

#include "tuff/Dialect/Ops/Indexing.h"
#include "tuff/Dialect/Ops/Shape.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace tuff;

/// The most instructions, roughly, that are worth repeating to save a store.
static constexpr int64_t kCheap = 8;
/// These bound the size of a kernel, and the depth of the emitter's recursion.
static constexpr int64_t kMaxPaths = 32;
static constexpr size_t kMaxOps = 256;

namespace {
/// How a group reads a value.
struct Access {
  /// Whether it does so, directly or by broadcasting, at the index of the
  /// element that a thread is to write.
  bool isAligned = false;
  /// At how many other indices.
  int64_t otherPaths = 0;
  /// Whether several threads need each element.
  bool isRepeated = false;
  /// Whether a product or a schedule of its own does, many times over.
  bool isHeavy = false;

  int64_t countPaths() const { return isAligned + otherPaths; }
};

struct GrowingGroup {
  Group group;
  Operation *anchor = nullptr;
  /// The values that the group's ops use, but that it does not compute.
  DenseSet<Value> inputs;
  int64_t outputs = 0;
  bool isChecked = false;
};
} // namespace

static bool isAnchor(Operation *op) { return isClaimed(op) || Fold::get(op); }

/// A table of constants is in memory already.
static bool isTable(Operation *op) {
  return op->hasTrait<OpTrait::ConstantLike>() && !Elemental::supports(op);
}

static bool needsBuffer(Value value) {
  Operation *op = value.getDefiningOp();
  return getVolume(value) != 0 &&
         (!op || op->getNumOperands() > 0 || isTable(op));
}

static int64_t getOwnCost(Operation *op) {
  static const llvm::StringSet<> simple = {
      "abs",         "add",     "clamp",   "eq",  "ge", "gt",  "le",  "lt",
      "masked_fill", "maximum", "minimum", "mul", "ne", "neg", "sub", "where"};
  StringRef name = op->getName().stripDialect();
  if (op->getNumOperands() == 0 || isIndexMap(op) || name == "bitcast")
    return 0;
  if (name == "cast")
    return isa<FloatType>(getElementType(op->getOperand(0))) &&
                   getElementType(op->getResult(0)).isF32()
               ? 0
               : 1;
  return isView(op) || simple.contains(name) || name.starts_with("logical_") ||
                 name.starts_with("bitwise_")
             ? 1
             : kCheap + 1;
}

bool tuff::isAlias(Operation *op) {
  if (!isa<ReshapeOp>(op) || !op->getOperand(0).hasOneUse())
    return false;
  Operation *source = op->getOperand(0).getDefiningOp();
  return source && !source->hasTrait<OpTrait::ConstantLike>();
}

namespace {
class Partitioner {
public:
  Partitioner(Block &block, int64_t maxBuffers, bool isStrict)
      : maxBuffers(maxBuffers), isStrict(isStrict) {
    for (Operation &op : block.without_terminator())
      summarize(&op);
    for (Value result : block.getTerminator()->getOperands())
      stored.insert(result.getDefiningOp());
    for (Operation &op : llvm::reverse(block.without_terminator()))
      place(&op);
  }

  bool fits() const {
    return llvm::all_of(groups, [&](const GrowingGroup &group) {
      return countBuffers(group) <= maxBuffers;
    });
  }

  SmallVector<Group> take() {
    SmallVector<Group> result;
    for (GrowingGroup &group : llvm::reverse(groups)) {
      std::ranges::reverse(group.group.ops);
      result.push_back(std::move(group.group));
    }
    return result;
  }

private:
  /// Notes what recomputing `op` costs, and the reduction that it follows.
  void summarize(Operation *op) {
    if (isAnchor(op)) {
      if (getReductionAxes(op) && getExtents(op->getResult(0)).size() ==
                                      getExtents(op->getOperand(0)).size())
        reductions[op] = op;
      return;
    }
    int64_t cost = getOwnCost(op);
    for (Value operand : op->getOperands()) {
      Operation *source = operand.getDefiningOp();
      // A source that is too dear will be in memory, or paid for once.
      if (int64_t before = costs.lookup(source); before <= kCheap)
        cost += before;
      if (Operation *reduction = reductions.lookup(source);
          reduction && getScalarRule(op) &&
          getExtents(operand) == getExtents(op->getResult(0)))
        reductions[op] = reduction;
    }
    costs[op] = cost;
  }

  static int64_t countBuffers(const GrowingGroup &group) {
    return llvm::count_if(group.inputs, needsBuffer) + group.outputs +
           group.isChecked;
  }

  /// Whether `group` can run `reduction` once for each row, and broadcast it.
  static bool sharesRows(const GrowingGroup &group, Operation *reduction) {
    Extents whole = getExtents(reduction->getOperand(0));
    if (!group.anchor)
      return getExtents(group.group.root->getResult(0)) == whole;
    return getReductionAxes(group.anchor) == getReductionAxes(reduction) &&
           getExtents(group.anchor->getOperand(0)) == whole;
  }

  bool isWorthJoining(Operation *op, const GrowingGroup &group,
                      const Access &access, bool isOnlyUser) const {
    bool isPlain = isOnlyUser && access.isAligned && access.otherPaths == 0;
    Operation *reduction = reductions.lookup(op);
    if (isPlain && reduction && sharesRows(group, reduction))
      return true;
    if (isAnchor(op))
      return isPlain && !access.isRepeated && !group.anchor && !isClaimed(op) &&
             getExtents(op->getResult(0)) ==
                 getExtents(group.group.root->getResult(0));
    if (access.isHeavy)
      return getOwnCost(op) == 0 ||
             (isa<PadOp>(op) && !isClaimed(group.anchor));
    if (isOnlyUser && access.countPaths() == 1 && !access.isRepeated)
      return true;
    return getOwnCost(op) == 0 ||
           (costs.lookup(op) <= kCheap && access.countPaths() <= 4);
  }

  bool canJoin(Operation *op, const GrowingGroup &group, const Access &access,
               bool isOnlyUser) const {
    if (op->getNumOperands() == 0)
      return true;
    if (group.group.ops.size() >= kMaxOps || access.countPaths() > kMaxPaths ||
        !isWorthJoining(op, group, access, isOnlyUser))
      return false;
    if (!isStrict)
      return true;
    GrowingGroup larger{
        {}, nullptr, group.inputs, group.outputs, group.isChecked};
    updateBuffers(op, larger);
    return countBuffers(larger) <= maxBuffers;
  }

  static void updateBuffers(Operation *op, GrowingGroup &group) {
    for (Value result : op->getResults())
      group.inputs.erase(result);
    group.inputs.insert_range(op->getOperands());
    group.isChecked |= isa<GatherOp, IndexSelectOp>(op);
  }

  /// How a group that reads `op` as `access` says must read its `operand`.
  static Access getOperandAccess(OpOperand &operand, Access access) {
    Operation *op = operand.getOwner();
    int64_t read = getVolume(operand.get()).estimate(),
            written = getVolume(op->getResult(0)).estimate();
    // A row's reduction runs once, however often its result is read.
    if (getReductionAxes(op))
      return {.isAligned = true};
    if (isAnchor(op))
      return {.otherPaths = 1, .isRepeated = true, .isHeavy = true};
    access.isRepeated |=
        read < written && !isa<CatOp, SliceAssignOp, PadOp>(op);
    bool keepsIndex =
        getScalarRule(op) && op->getName().stripDialect() != "prelu";
    if (!keepsIndex)
      access.otherPaths += std::exchange(access.isAligned, false);
    return access;
  }

  void add(Operation *op, size_t number, const Access &access) {
    GrowingGroup &group = groups[number];
    group.group.ops.push_back(op);
    updateBuffers(op, group);
    if (!group.anchor && isAnchor(op))
      group.anchor = op;
    for (OpOperand &operand : op->getOpOperands()) {
      Operation *source = operand.get().getDefiningOp();
      if (!source)
        continue;
      Access more = getOperandAccess(operand, access);
      Access &all = accesses[source][number];
      all = {all.isAligned || more.isAligned, all.otherPaths + more.otherPaths,
             all.isRepeated || more.isRepeated, all.isHeavy || more.isHeavy};
    }
  }

  void place(Operation *op) {
    llvm::MapVector<size_t, Access> users = std::move(accesses[op]);
    bool isStored = stored.contains(op);
    if ((users.empty() && !isStored) || isTable(op))
      return;
    // What needs no input is never worth loading.
    bool joins = (!isStored || op->getNumOperands() == 0) &&
                 llvm::all_of(users, [&](const auto &user) {
                   return canJoin(op, groups[user.first], user.second,
                                  users.size() == 1);
                 });
    if (joins) {
      for (const auto &[number, access] : users)
        add(op, number, access);
      if (!isStored)
        return;
    }
    groups.push_back({{op}});
    if (isAlias(op)) {
      groups.back().group.ops = {op};
      stored.insert(op->getOperand(0).getDefiningOp());
      return;
    }
    groups.back().outputs = llvm::count_if(
        op->getResults(), [](Value result) { return !result.use_empty(); });
    add(op, groups.size() - 1, {.isAligned = true});
  }

  int64_t maxBuffers;
  /// Whether to count buffers at every step. That refuses some groups that
  /// would fit in the end, when paths lead back to the same inputs.
  bool isStrict;
  DenseMap<Operation *, int64_t> costs;
  DenseMap<Operation *, Operation *> reductions;
  DenseSet<Operation *> stored;
  DenseMap<Operation *, llvm::MapVector<size_t, Access>> accesses;
  std::vector<GrowingGroup> groups;
};
} // namespace

SmallVector<Group> tuff::partition(Block &block, int64_t maxBuffers) {
  Partitioner hopeful(block, maxBuffers, /*isStrict=*/false);
  return hopeful.fits()
             ? hopeful.take()
             : Partitioner(block, maxBuffers, /*isStrict=*/true).take();
}
