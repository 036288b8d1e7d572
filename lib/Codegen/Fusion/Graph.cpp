//===- Graph.cpp - The ops to be grouped into kernels ---------------------===//
//
// Sorts ops into kinds, and guesses what each costs.
//
//===----------------------------------------------------------------------===//

#include "Fusion/Graph.h"

#include "Emitters/Emitter.h"
#include "Folds/Fold.h"
#include "Math/Philox.h"
#include "Tile/Product.h"
#include "Views.h"

#include "tuff/Dialect/Ops/Activation.h"
#include "tuff/Dialect/Ops/Indexing.h"
#include "tuff/Dialect/Ops/Matmul.h"
#include "tuff/Dialect/Ops/Shape.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>

using namespace mlir;
using namespace tuff;
using namespace tuff::fusion;

static double estimate(const Extent &extent) {
  return static_cast<double>(extent.estimate());
}

static Kind getKind(Operation *op) {
  if (op->hasTrait<Pointwise>() || isa<PreluOp>(op))
    return Elemental::supports(op) ? Kind::Pointwise : Kind::Claimed;
  if (isView(op) || isRandomBits(op))
    return Kind::View;
  // A table of constants is in memory already.
  if (op->getNumOperands() == 0 && Elemental::supports(op))
    return Kind::Generator;
  if (op->hasTrait<OpTrait::ConstantLike>())
    return Kind::Outside;
  if (getReductionAxes(op))
    return Kind::Reduction;
  // An op with no kernel is left alone too, for the scheduler to refuse.
  if (!Fold::get(op))
    return Kind::Claimed;
  return isa<PoolingOpInterface>(op) ? Kind::Pooling : Kind::Product;
}

static double getCost(Operation *op) {
  if (op->getNumOperands() == 0 || isIndexMap(op))
    return 0;
  Type from = getElementType(op->getOperand(0)),
       to = getElementType(op->getResult(0));
  StringRef name = op->getName().stripDialect();
  // Loading a narrow float widens it.
  if (name == "cast" && to.isF32() && (from.isF16() || from.isBF16()))
    return 0;
  return llvm::StringSwitch<double>(name)
      .Case("bitcast", 0)
      .Cases({"abs", "add", "cast", "eq", "ge", "gt", "le", "lt"}, 1)
      .Cases({"mul", "ne", "neg", "pad", "sub", "where", "isnan"}, 1)
      .StartsWith("bitwise_", 1)
      .Cases({"maximum", "minimum", "relu", "prelu", "floor", "ceil"}, 2)
      .Cases({"round", "trunc", "sign", "isinf", "isfinite"}, 3)
      .Cases({"cat", "slice_assign", "gather", "index_select"}, 9)
      .Cases({"div", "sqrt", "rsqrt", "exp", "exp2"}, 10)
      .Case("pow", 60)
      .Default(25);
}

static bool changesLastAxis(Operation *op) {
  auto permute = dyn_cast<PermuteOp>(op);
  if (!permute)
    return false;
  Extents extents = getExtents(op->getOperand(0));
  SmallVector<int64_t> axes = llvm::filter_to_vector(
      permute.getAxes(), [&](int64_t axis) { return extents[axis] != 1; });
  return !axes.empty() && axes.back() != *llvm::max_element(axes);
}

static bool checksIndices(Operation *op) {
  if (auto pooling = dyn_cast<PoolingOpInterface>(op))
    return pooling.isBackward() && pooling.getPoolKind() == PoolKind::Max;
  return isa<GatherOp, IndexSelectOp>(op) || isScatter(op);
}

/// How many steps of a fold share one load of an operand's element.
static double getSharing(const Node &node) {
  if (node.kind != Kind::Product)
    return 1;
  std::unique_ptr<Product> product = Product::get(node.op);
  if (!product)
    return 16;
  double side =
      std::min(estimate(product->size.rows), estimate(product->size.columns));
  return side >= 8 ? 64 : 2;
}

static void describeFold(Node &node, const TargetInfo &target) {
  std::unique_ptr<Fold> fold = Fold::get(node.op);
  double results = estimate(getVolume(node.op->getResult(0))),
         steps = estimate(getVolume(fold->extents));
  node.loads = results * steps / getSharing(node);
  // A few long folds leave the device idle, unless workgroups share each.
  const SplittableFold *splittable = fold->asSplittable();
  if (!splittable || (node.kind == Kind::Product && getSharing(node) > 2))
    return;
  if (!getVolume(fold->extents).isStatic() &&
      getVolume(node.op->getResult(0)).isStatic())
    steps = INFINITY;
  auto units = static_cast<double>(target.computeUnits);
  if (splittable->runsAlongRows ? steps > 4096 && results < 4 * units
                                : steps > 256 && results < 256 * units)
    node.scratch = fold->stateSize;
}

Node Node::get(Operation *op, const Origin &origin, const TargetInfo &target) {
  Node node{op, &origin};
  node.kind = getKind(op);
  node.cost = node.isAnchor() ? 0 : getCost(op);
  node.isChecked = checksIndices(op);
  node.isTransposing = changesLastAxis(op);
  if (node.isAnchor() && node.kind != Kind::Claimed)
    describeFold(node, target);
  // A long line's last launch reads what the earlier ones left.
  if (isScan(op) || isSort(op))
    node.scratch = 1;
  return node;
}

bool fusion::isHuge(ShapedType type, const TargetInfo &target) {
  return type.hasStaticShape() &&
         (!kernel::isAddressable(type) ||
          kernel::getByteSize(type) > target.maxStorageBufferRange);
}

static bool isDonated(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  auto function =
      dyn_cast<FunctionOpInterface>(value.getParentBlock()->getParentOp());
  return argument && function &&
         function.getArgAttr(argument.getArgNumber(),
                             TuffDialect::kDonateAttrName);
}

Graph::Graph(std::vector<Node> ops, const TargetInfo &target)
    : target(target), nodes(std::move(ops)) {
  for (NodeId id : llvm::seq<NodeId>(nodes.size()))
    link(id);
  countUsers();
  for (Node &node : nodes)
    if (node.kind == Kind::Product || node.kind == Kind::Pooling)
      findTurns(node);
}

void Graph::findTurns(Node &anchor) {
  if (isa<MatmulOp>(anchor.op))
    return;
  // Only tiles can read in one order and store in another. Threads that share
  // a large window lie along its rows.
  bool isPooling = anchor.kind == Kind::Pooling;
  if ((isPooling ||
       anchor.op->getAttrOfType<IntegerAttr>("groups").getInt() > 1) &&
      !movesChannels(anchor.op->getOperand(0).getDefiningOp(), false))
    return;
  if (isPooling && getVolume(Fold::get(anchor.op)->extents).max() >= 48)
    return;
  SmallVector<NodeId, 2> turns;
  for (TensorId id : anchor.results) {
    Value result = tensors[id].value;
    if (!isUsed(id))
      continue;
    if (tensors[id].isKept || !result.hasOneUse() ||
        !movesChannels(*result.user_begin(), true))
      return;
    turns.push_back(tensors[ids.at(result.user_begin()->getResult(0))].node);
    if (nodes[turns.back()].schedule)
      return;
  }
  for (NodeId id : turns)
    anchor.isTurned = nodes[id].isTurned = true;
}

TensorId Graph::getId(Value value) {
  auto [entry, isNew] = ids.try_emplace(value, tensors.size());
  if (!isNew)
    return entry->second;
  Tensor &tensor = tensors.emplace_back(Tensor{value});
  // Control flow takes scalars too, which only order it.
  if (auto type = dyn_cast<RankedTensorType>(value.getType())) {
    tensor.volume = getVolume(value);
    tensor.elements = estimate(tensor.volume);
    tensor.elementSize = static_cast<double>(kernel::getElementSize(type));
    tensor.needsBuffer = tensor.volume != 0;
    tensor.isHuge = isHuge(type, target);
    tensor.isDonated = isDonated(value);
  }
  return entry->second;
}

void Graph::link(NodeId id) {
  Node &node = nodes[id];
  Operation *op = node.op;
  for (Value operand : op->getOperands())
    node.operands.push_back(getId(operand));
  visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
    node.operands.push_back(getId(use->get()));
  });
  for (Value result : op->getResults()) {
    node.results.push_back(getId(result));
    tensors.back().node = id;
    tensors.back().needsBuffer &= node.kind != Kind::Generator;
  }
}

void Graph::countUsers() {
  // Uses that no node accounts for are those of ops further on.
  std::vector<size_t> uses(tensors.size());
  for (const Node &node : nodes)
    for (TensorId operand : node.operands)
      ++uses[operand];
  for (const Node &node : llvm::reverse(nodes)) {
    for (TensorId result : node.results)
      tensors[result].isKept |=
          tensors[result].value.getNumUses() > uses[result];
    if (node.origin &&
        llvm::none_of(node.results, [&](TensorId id) { return isUsed(id); }))
      continue;
    for (TensorId operand :
         SetVector<TensorId>(llvm::from_range, node.operands)) {
      ++tensors[operand].users;
      tensors[operand].isKept |= node.kind == Kind::Outside;
    }
  }
}

SmallVector<TensorId> Graph::getInputs(const Group &group) const {
  SmallVector<TensorId> inputs;
  for (NodeId id : group.nodes)
    for (TensorId operand : nodes[id].operands)
      if (!llvm::binary_search(group.nodes, tensors[operand].node))
        inputs.push_back(operand);
  llvm::sort(inputs);
  inputs.erase(llvm::unique(inputs), inputs.end());
  return inputs;
}
