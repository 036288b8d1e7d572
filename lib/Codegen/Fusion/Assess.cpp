//===- Assess.cpp - Whether one kernel can run a group, and how fast ------===//
//
// Goes forward from the anchors for the shapes that a schedule allows, then
// backward from the results for the time.
//
//===----------------------------------------------------------------------===//

#include "Fusion/Assess.h"

#include "Emitters/Stages.h"
#include "Fusion/Cost.h"
#include "Tile/Product.h"

#include "tuff/Dialect/Ops/Activation.h"
#include "tuff/Dialect/Ops/Matmul.h"
#include "tuff/Dialect/Ops/Shape.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::fusion;

/// Each reduction holds a state, and waits for its team.
static constexpr int64_t kMaxReductions = 8;
static constexpr size_t kMaxBatchOps = 1024;
static constexpr int64_t kMaxRepeatedLength = 4096;

static constexpr StringLiteral kTooLong = "the kernel would be too long";
static constexpr StringLiteral kMisplaced =
    "a result of the reduction, pooling or product would be needed by other "
    "threads than the one that has it";

Extents fusion::getKeptExtents(Operation *reduction) {
  Extents extents = getExtents(reduction->getOperand(0));
  for (int64_t axis :
       getReductionAxes(reduction).value_or(SmallVector<int64_t>()))
    extents[axis] = 1;
  return extents;
}

/// Whether broadcasting treats the two alike.
static bool isSameButForRank(ArrayRef<Extent> a, ArrayRef<Extent> b) {
  auto isOne = [](const Extent &extent) { return extent == 1; };
  return a.drop_while(isOne) == b.drop_while(isOne);
}

namespace {
class Assessor {
public:
  Assessor(const Graph &graph, const Group &group, bool isBatch)
      : graph(graph), group(group), model(graph.target), isBatch(isBatch) {}

  Assessment run() {
    if (checkNodes() && checkResults())
      estimate();
    return std::move(assessment);
  }

private:
  bool refuse(const Twine &reason) {
    assessment.refusal = reason.str();
    return false;
  }

  /// Whether `node` reduces a whole vector that a later matrix multiplies. Each
  /// team of that product goes along the vector anyway, and can do this too.
  bool isRepeatedByTeams(const Node &node) const {
    if (node.kind != Kind::Reduction || anchor || node.results.size() > 1 ||
        graph.getResult(node).volume != 1)
      return false;
    const Extent &length = graph.tensors[node.operands[0]].volume;
    const NodeId *product = llvm::find_if(group.nodes, [&](NodeId id) {
      return isa<MatmulOp>(graph.nodes[id].op);
    });
    if (product == group.nodes.end() || !length.isStatic() ||
        length.min() < 32 || length.min() > kMaxRepeatedLength)
      return false;
    const Node &matmul = graph.nodes[*product];
    std::unique_ptr<Fold> fold = Fold::get(matmul.op);
    return !node.schedule && !matmul.schedule && matmul.scratch == 0 &&
           graph.tensors[matmul.operands[0]].volume == length &&
           fold->extents == Fold::get(node.op)->extents &&
           Product::get(matmul.op)->rowLayout == OperandLayout::AlongDepth;
  }

  bool addAnchor(NodeId id) {
    const Node &node = graph.nodes[id];
    scratch += node.scratch;
    if (!anchor) {
      assessment.anchor = id;
      anchor = &node;
      return true;
    }
    if (node.kind != Kind::Reduction || anchor->kind != Kind::Reduction)
      return refuse("each has a reduction, pooling, product, scan, sort or "
                    "scatter, and only reductions can share a kernel");
    if (getExtents(node.op->getOperand(0)) !=
            getExtents(anchor->op->getOperand(0)) ||
        getKeptExtents(node.op) != getKeptExtents(anchor->op))
      return refuse("their reductions run over different axes");
    return ++reductions <= kMaxReductions ||
           refuse("the kernel would have too many reductions");
  }

  /// Whether a thread that holds a row of another reduction can add it to this
  /// one's sums. There must be enough rows to pay for the partial sums.
  bool runsAcross(const Node &node) const {
    if (node.kind != Kind::Reduction)
      return false;
    const Extent &length = graph.getResult(node).volume;
    return length.isStatic() && length.min() >= 32 && length.min() <= 2048 &&
           llvm::any_of(group.nodes, [&](NodeId id) {
             const Node &other = graph.nodes[id];
             return other.kind == Kind::Reduction &&
                    areCrossed(other.op, node.op) &&
                    (!graph.getResult(other).volume.isStatic() ||
                     graph.getResult(other).volume.min() >=
                         32 * graph.target.computeUnits);
           });
  }

  /// Takes in a sum across the rows, or an op that follows one.
  bool addAcross(const Node &node) {
    const Extent &volume = graph.getResult(node).volume;
    auto isApart = [&](TensorId id) {
      return !assessment.dependents.contains(id) &&
             (!assessment.across.contains(id) ||
              graph.tensors[id].volume == volume);
    };
    bool fits =
        runsAcross(node)
            ? !assessment.across.contains(node.operands[0]) && ++crossings <= 3
            : (node.kind == Kind::Pointwise || isa<ReshapeOp>(node.op)) &&
                  !isa<PreluOp>(node.op) &&
                  llvm::all_of(node.operands, isApart);
    assessment.across.insert_range(node.results);
    return fits || refuse(kMisplaced);
  }

  /// A product can store its result with the axes in another order, if all that
  /// is stored comes after that one permute. Pooling has one for each result.
  bool followPermute(const Node &node) {
    int64_t before = 0, after = 0;
    for (TensorId operand : node.operands)
      if (assessment.dependents.contains(operand))
        ++(assessment.permuted.contains(operand) ? after : before);
    bool isPermute = isa<PermuteOp>(node.op);
    if ((isPermute && !node.isTurned && !assessment.permuted.empty()) ||
        (before && after) || (after && isa<PreluOp>(node.op)))
      return refuse(kMisplaced);
    if (isPermute || after)
      assessment.permuted.insert_range(node.results);
    return true;
  }

  /// Whether `node` reads `number`, which depends on an anchor, in place.
  bool isInPlace(const Node &node, size_t number) const {
    if (node.kind == Kind::Reduction || isa<ReshapeOp>(node.op))
      return true;
    if (isa<PermuteOp>(node.op))
      return node.isTurned || (anchor->kind == Kind::Product &&
                               getExtents(node.op->getOperand(0)) ==
                                   getExtents(anchor->op->getResult(0)));
    if (node.kind != Kind::Pointwise && !isa<ExpandOp>(node.op))
      return false;
    const Tensor &operand = graph.tensors[node.operands[number]],
                 &result = graph.getResult(node);
    // Its slopes follow axis 1, so prelu cannot be given another shape.
    if (isa<PreluOp>(node.op))
      return number == 0 && getExtents(result.value) ==
                                getExtents(anchor->kind == Kind::Reduction
                                               ? anchor->op->getOperand(0)
                                               : anchor->op->getResult(0));
    if (operand.volume == result.volume)
      return true;
    return anchor->kind == Kind::Reduction &&
           getExtents(result.value) == getExtents(anchor->op->getOperand(0)) &&
           isSameButForRank(getExtents(operand.value),
                            getKeptExtents(anchor->op));
  }

  bool checkNodes() {
    if (group.nodes.size() > (isBatch ? kMaxBatchOps : 2 * kMaxOps))
      return refuse(kTooLong);
    double cost = 0;
    for (NodeId id : group.nodes) {
      const Node &node = graph.nodes[id];
      if (runsAcross(node) ||
          llvm::any_of(node.operands, [&](TensorId operand) {
            return assessment.across.contains(operand);
          })) {
        if (!addAcross(node))
          return false;
        continue;
      }
      if (isRepeatedByTeams(node)) {
        hasRepeats = true;
        continue;
      }
      if (node.isAnchor() && !addAnchor(id))
        return false;
      if (node.isChecked && checker && checker != node.origin)
        return refuse("both check indices, and a failure must name one op");
      if (node.isChecked)
        checker = node.origin;
      bool depends = node.isAnchor();
      for (auto [number, operand] : llvm::enumerate(node.operands)) {
        if (!assessment.dependents.contains(operand))
          continue;
        if (anchor->kind == Kind::Claimed)
          return refuse("a scan, sort or scatter takes no epilogue");
        if (!isInPlace(node, number))
          return refuse(kMisplaced);
        depends = true;
      }
      if (depends && !node.isAnchor() && !followPermute(node))
        return false;
      if (depends)
        assessment.dependents.insert_range(node.results);
      if (graph.getResult(node).volume != 1)
        cost += node.cost;
    }
    return !anchor || cost <= 2 * kMaxUnrolledCost || refuse(kTooLong);
  }

  bool checkResults() {
    const Tensor &first = graph.tensors[group.results.front()];
    for (TensorId id : group.results) {
      const Extent &volume = graph.tensors[id].volume;
      if (assessment.across.contains(id))
        continue;
      bool fits = assessment.permuted.empty()
                      ? assessment.dependents.contains(id)
                      : assessment.permuted.contains(id);
      if (!anchor)
        fits = isBatch ? volume.isStatic() : volume == first.volume;
      else if (anchor->kind == Kind::Reduction)
        fits = volume == graph.getResult(*anchor).volume ||
               volume == graph.tensors[anchor->operands[0]].volume;
      if (!fits)
        return refuse("a value must be stored too, and the kernel's threads "
                      "do not go over its elements");
    }
    return true;
  }

  bool estimate() {
    llvm::SmallDenseMap<TensorId, Access, 16> accesses;
    double moving = 0, computing = 0, stalling = 0;
    int64_t buffers =
        std::ssize(group.results) + scratch + crossings + (checker != nullptr);
    bool hasHugeTensor = false;
    for (TensorId id : group.results) {
      accesses[id] = Access::whole(graph.tensors[id]);
      moving += model.getMoveTime(graph.tensors[id].getBytes());
      hasHugeTensor |= graph.tensors[id].isHuge;
    }
    for (NodeId id : llvm::reverse(group.nodes)) {
      const Node &node = graph.nodes[id];
      Access access = accesses.lookup(node.results.front());
      // A thread computes a statistic once, for all its steps.
      if (hasRepeats && graph.getResult(node).volume == 1)
        access = Access::whole(graph.getResult(node));
      else if (hasRepeats && node.kind == Kind::Pointwise)
        access.budget = std::max(access.budget, 1.0);
      if (StringRef reason = checkAccess(node, access);
          !node.isAnchor() && !reason.empty())
        return refuse(reason);
      (access.reader == Kind::Product ? stalling : computing) +=
          model.getComputeTime(node.cost, access);
      for (auto [number, operand] : llvm::enumerate(node.operands))
        accesses[operand].add(getOperandAccess(graph, node, number, access));
    }
    Extents shape = getExtents(graph.tensors[group.results.front()].value);
    bool isRigid = anchor || llvm::any_of(group.results, [&](TensorId id) {
                     return getExtents(graph.tensors[id].value) != shape;
                   });
    for (TensorId id : graph.getInputs(group)) {
      const Tensor &input = graph.tensors[id];
      moving += model.getReadTime(input, accesses[id], isRigid);
      buffers += input.needsBuffer;
      hasHugeTensor |= input.isHuge;
      assessment.isStrided |= accesses[id].isStrided;
    }
    if (int64_t limit = model.getBufferLimit(hasHugeTensor);
        buffers > limit && group.nodes.size() > 1)
      refuse("the kernel would bind " + Twine(buffers) +
             " buffers, and target '" + graph.target.name + "' allows it " +
             Twine(limit));
    assessment.time = (crossings ? 2 : 1) * kLaunchTime +
                      std::max(moving, computing) + stalling;
    return assessment.refusal.empty();
  }

  const Graph &graph;
  const Group &group;
  CostModel model;
  bool isBatch;
  Assessment assessment;
  const Node *anchor = nullptr;
  const Origin *checker = nullptr;
  bool hasRepeats = false;
  int64_t reductions = 1, crossings = 0, scratch = 0;
};
} // namespace

Assessment fusion::assess(const Graph &graph, const Group &group,
                          bool isBatch) {
  return Assessor(graph, group, isBatch).run();
}
