//===- Cost.cpp - What a grouping costs in time ---------------------------===//
//
// The rules by which accesses pass through ops, and their prices.
//
//===----------------------------------------------------------------------===//

#include "Fusion/Cost.h"

#include "Emitters/Emitter.h"
#include "Math/Philox.h"

#include "tuff/Dialect/Ops/Activation.h"
#include "tuff/Dialect/Ops/Attention.h"
#include "tuff/Dialect/Ops/Convolution.h"
#include "tuff/Dialect/Ops/Elementwise.h"
#include "tuff/Dialect/Ops/Indexing.h"
#include "tuff/Dialect/Ops/Shape.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::fusion;

void Access::add(const Access &other) {
  for (const Path &path : other.paths) {
    Path *same = llvm::find_if(
        paths, [&](const Path &known) { return known.id == path.id; });
    if (same != paths.end())
      *same = {path.id, std::max(same->count, path.count),
               same->isBroadcast || path.isBroadcast};
    else if (paths.size() <= kMaxPaths)
      paths.push_back(path);
  }
  coverage = std::max(coverage, other.coverage);
  reader = std::max(reader, other.reader);
  budget = std::min(budget, other.budget);
  isStrided |= other.isStrided;
  isTurned |= other.isTurned;
}

double Access::getCount() const {
  double count = 0;
  for (const Path &path : paths)
    count += path.count;
  return count;
}

/// Names the path that continues `path` through an operand of `node`.
static uint64_t extend(uint64_t path, const Node &node, size_t number) {
  return (path * 0x9E3779B97F4A7C15 + node.results.front() + 1) * 1021 + number;
}

/// Whether the weight of a convolution is narrowed from a stored one with
/// several taps. It is read once, into a copy that has the channels last.
static bool isPackedCast(Operation *op) {
  auto cast = op->getOperand(1).getDefiningOp<CastOp>();
  return isa<ConvOpInterface, ConvTransposeOpInterface>(op) && cast &&
         isa<BlockArgument>(cast.getInput()) &&
         getElementType(cast).getIntOrFloatBitWidth() == 16 &&
         getVolume(getExtents(cast.getType()).drop_front(2)) != 1;
}

static Access getAnchorAccess(const Node &node, size_t number,
                              const Tensor &operand) {
  Access access = Access::whole(operand);
  access.reader = node.kind;
  access.budget = kMaxUnrolledCost;
  access.isTurned = node.isTurned;
  if (node.kind == Kind::Reduction)
    return access;
  access.paths[0].id = extend(0, node, number);
  if (node.kind == Kind::Claimed) {
    // Scans and sorts read an element once or twice; the others, in loops.
    access.paths[0].count *= 2;
    access.budget = isScan(node.op) || isSort(node.op) ? 32 : 0;
    // With few queries, as in decoding, each key and value is read once.
    if (isa<ScaledDotProductAttentionOp>(node.op) && number <= 2 &&
        getExtents(node.op->getOperand(0)).drop_back().back().max() <= 16)
      access.budget = 9;
    return access;
  }
  // A bias is read once for each result, after the sum.
  if (node.kind == Kind::Product && number == 2) {
    access.reader = Kind::Pointwise;
    return access;
  }
  // Windows may leave gaps. Their prologue is emitted once for each tap.
  access.paths[0].count = std::max(operand.elements, node.loads);
  if (number == 1 && isPackedCast(node.op))
    access.paths[0].count = operand.elements;
  access.coverage = Coverage::Intended;
  access.budget = node.kind == Kind::Product ? 12 : 32;
  return access;
}

static bool skipsElements(Operation *op, size_t number) {
  return isa<SliceOp, UnfoldCopyOp, PadOp>(op) ||
         (number == 0 && isa<GatherOp, IndexSelectOp, SliceAssignOp>(op));
}

static Access getElementalAccess(const Node &node, size_t number,
                                 const Tensor &operand, const Tensor &result,
                                 Access access) {
  Operation *op = node.op;
  bool isPiece = isa<CatOp, SliceAssignOp, PadOp>(op);
  bool isBroadcast = !isPiece && operand.elements < result.elements;
  bool keepsIndex = node.kind == Kind::Pointwise
                        ? !isa<PreluOp>(op) || number == 0
                        : isa<ExpandOp>(op);
  for (Access::Path &path : access.paths) {
    if (!keepsIndex && (!isa<ReshapeOp>(op) || path.isBroadcast))
      path.id = extend(path.id, node, number);
    if (isPiece)
      path.count *= operand.elements / std::max(result.elements, 1.0);
    // The lanes of a thread often share what is broadcast.
    if (isBroadcast && !std::exchange(path.isBroadcast, true))
      path.count =
          std::max(path.count / 4, std::min(path.count, operand.elements));
  }
  if (skipsElements(op, number))
    access.coverage = std::min(access.coverage, Coverage::Intended);
  access.budget -= node.cost;
  if (node.isTransposing && !std::exchange(access.isTurned, false))
    access.isStrided = true;
  return access;
}

Access fusion::getOperandAccess(const Graph &graph, const Node &node,
                                size_t number, const Access &access) {
  const Tensor &operand = graph.tensors[node.operands[number]];
  Access result = node.isAnchor()
                      ? getAnchorAccess(node, number, operand)
                      : getElementalAccess(node, number, operand,
                                           graph.getResult(node), access);
  if (result.coverage == Coverage::Intended && operand.node != kNone &&
      graph.nodes[operand.node].origin != node.origin)
    result.coverage = Coverage::Partial;
  return result;
}

StringRef fusion::checkAccess(const Node &node, const Access &access) {
  if (node.kind == Kind::Generator)
    return "";
  if (access.paths.size() > kMaxPaths)
    return "it would be computed at too many different indices";
  if (node.cost > std::max(access.budget, 0.0))
    return "it is too much work to repeat for each load of an operand";
  if (node.isChecked && access.coverage == Coverage::Partial)
    return "some of its indices would go unchecked";
  return "";
}

CostModel::CostModel(const TargetInfo &target)
    : target(target), bandwidth(30 * static_cast<double>(target.computeUnits)),
      instructionRate(240 * static_cast<double>(target.computeUnits)) {}

double CostModel::getReadTime(const Tensor &tensor, const Access &access,
                              bool isRigid) const {
  double count = access.getCount();
  double elements = std::min(count, tensor.elements);
  // The cache serves repeats, but a product has no loads to spare. It does lay
  // out its tiles to suit its operands.
  if (access.reader == Kind::Product)
    elements += (count - elements) / 8;
  else if (access.isStrided)
    elements = std::min(count, 2 * tensor.elements) * (isRigid ? 4 : 1);
  return getMoveTime(elements * tensor.elementSize);
}

double CostModel::getComputeTime(double instructions,
                                 const Access &access) const {
  // In a product, arithmetic waits for loads that could have overlapped.
  double stall = access.reader == Kind::Product ? 4 : 1;
  return instructions * access.getCount() * stall / instructionRate;
}

int64_t CostModel::getBufferLimit(bool hasHugeTensor) const {
  // Addresses share 128 bytes of push constants with the launch's extents.
  constexpr int64_t maxAddresses = 12;
  return hasHugeTensor && target.hasDeviceAddresses
             ? std::min(target.maxStorageBuffers, maxAddresses)
             : target.maxStorageBuffers;
}
