//===- BuildFusion.cpp - From a group to a fusion -------------------------===//
//
// Copies a group's ops into a body, and names it after their origins.
//
//===----------------------------------------------------------------------===//

#include "Fusion/BuildFusion.h"

#include "Elemental.h"
#include "Fusion/Assess.h"
#include "Views.h"

#include "tuff/Dialect/Ops/Activation.h"
#include "tuff/Dialect/Ops/Elementwise.h"
#include "tuff/Dialect/Ops/Shape.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::fusion;

/// How many ops a kernel's name lists.
static constexpr size_t kMaxLabels = 4;

static Value reshape(OpBuilder &builder, Value value,
                     ArrayRef<Extent> extents) {
  Type type = withExtents(value.getType(), extents);
  if (type == value.getType())
    return value;
  return ReshapeOp::create(builder, value.getLoc(), type, value);
}

static Value expand(OpBuilder &builder, Value value, ArrayRef<Extent> extents) {
  Type type = withExtents(value.getType(), extents);
  if (type == value.getType())
    return value;
  return ExpandOp::create(builder, value.getLoc(), type, value);
}

/// Lists the origins of `group`: first one whose check can fail the call, since
/// the error will name the first; then the anchor's.
static SetVector<const Origin *> getOrigins(const Graph &graph,
                                            const Group &group) {
  SetVector<const Origin *> origins;
  auto addIf = [&](function_ref<bool(const Node &)> isWanted) {
    for (NodeId id : group.nodes)
      if (isWanted(graph.nodes[id]))
        origins.insert(graph.nodes[id].origin);
  };
  addIf([](const Node &node) { return node.isChecked; });
  addIf([](const Node &node) { return node.kind == Kind::Product; });
  addIf([](const Node &node) { return node.isAnchor(); });
  addIf([](const Node &node) { return node.cost > 0; });
  if (origins.empty())
    origins.insert(graph.nodes[group.nodes.back()].origin);
  return origins;
}

static StringAttr getLabel(Builder &builder, ArrayRef<const Origin *> origins) {
  SetVector<StringRef> labels;
  for (const Origin *origin : origins)
    if (origin->label && labels.size() < kMaxLabels)
      labels.insert(origin->label);
  return labels.empty() ? nullptr
                        : builder.getStringAttr(llvm::join(labels, "_"));
}

namespace {
class BodyBuilder {
public:
  BodyBuilder(const Graph &graph, const Group &group, Block &body,
              MLIRContext *context)
      : graph(graph), builder(context) {
    builder.setInsertionPointToEnd(&body);
    Assessment assessment = assess(graph, group, /*isBatch=*/true);
    dependents = std::move(assessment.dependents);
    permuted = std::move(assessment.permuted);
    if (assessment.anchor != kNone)
      chooseShapes(group, graph.nodes[assessment.anchor]);
  }

  void addInput(TensorId id, Value argument) { values[id] = argument; }

  void addNode(const Node &node) {
    SmallVector<Value> operands;
    for (TensorId operand : node.operands)
      operands.push_back(getOperand(operand));
    TensorId first = node.results.front();
    bool follows = !node.isAnchor() && dependents.contains(first);
    bool reduces = node.kind == Kind::Reduction && dependents.contains(first);
    bool permutes = follows && isa<PermuteOp>(node.op);
    if (permutes)
      permutedShape = getExtents(node.op->getResult(0));
    if (follows && isa<ReshapeOp, ExpandOp>(node.op)) {
      Value result =
          expand(builder, operands[0], getShapeFor(node.results.front()));
      if (unrounded.contains(operands[0]))
        unrounded.insert(result);
      values[node.results.front()] = result;
      return;
    }
    if (follows && !permutes)
      adaptOperands(node, operands);

    Operation *copy = builder.clone(*node.op);
    copy->setOperands(operands);
    // Rounding would double the work of unpacking a product's weights.
    if (hasProduct && !follows && node.isLast && node.origin->label &&
        node.origin->label == "dequantize" && isa<CastOp>(copy) &&
        getElementType(operands[0]).isF32() && graph.tensors[first].users == 1)
      copy->setAttr(kernel::kUnroundedAttr, builder.getUnitAttr());
    if (reduces && keepsAxes)
      copy->setAttr("keepdim", builder.getBoolAttr(true));
    for (auto [id, result] :
         llvm::zip_equal(node.results, copy->getResults())) {
      if (follows || reduces)
        result.setType(withExtents(result.getType(),
                                   follows ? getShapeFor(id) : shapes.front()));
      if (mayBeUnrounded(copy, result))
        unrounded.insert(result);
      values[id] = result;
    }
  }

  Value getResult(TensorId id) {
    return reshape(builder, values.lookup(id), getShapeFor(id));
  }

private:
  void chooseShapes(const Group &group, const Node &anchor) {
    shapes.push_back(getExtents(anchor.op->getResult(0)));
    hasProduct = anchor.kind == Kind::Product;
    if (anchor.kind != Kind::Reduction)
      return;
    // Only with its axes kept does a reduction broadcast back.
    const Extent &volume = graph.getResult(anchor).volume;
    keepsAxes = llvm::any_of(group.nodes, [&](NodeId id) {
      const Node &node = graph.nodes[id];
      return &node != &anchor && dependents.contains(node.results.front()) &&
             (node.isAnchor() || isa<PreluOp>(node.op) ||
              graph.getResult(node).volume != volume);
    });
    if (keepsAxes)
      shapes.front() = getKeptExtents(anchor.op);
    shapes.push_back(getExtents(anchor.op->getOperand(0)));
  }

  /// The shape in which the kernel goes over tensors of this one's volume.
  Extents getShapeFor(TensorId id) {
    if (permuted.contains(id))
      return permutedShape;
    const Tensor &tensor = graph.tensors[id];
    for (const Extents &shape : shapes)
      if (getVolume(shape) == tensor.volume)
        return shape;
    return shapes.emplace_back(getExtents(tensor.value));
  }

  /// Gives the other operands of an op in an epilogue its new shape.
  void adaptOperands(const Node &node, MutableArrayRef<Value> operands) {
    Extents from = getExtents(node.op->getResult(0)),
            to = getShapeFor(node.results.front());
    if (from == to)
      return;
    for (auto [id, operand] : llvm::zip_equal(node.operands, operands)) {
      if (dependents.contains(id))
        continue;
      operand = graph.tensors[id].volume == 1
                    ? reshape(builder, operand, {})
                    : reshape(builder, expand(builder, operand, from), to);
    }
  }

  /// Kernels hold narrow floats as f32. An op of the program still sees what
  /// the one before it would have stored, so fusing changes no comparison.
  Value getOperand(TensorId id) {
    Value &value = values[id];
    if (unrounded.contains(value) && graph.nodes[graph.tensors[id].node].isLast)
      value = CastOp::create(builder, value.getLoc(), value.getType(), value);
    return value;
  }

  bool mayBeUnrounded(Operation *op, Value result) const {
    Type element = getElementType(result);
    if ((!element.isF16() && !element.isBF16()) || op->getNumOperands() == 0 ||
        isa<CastOp, BitcastOp>(op))
      return false;
    bool onlyChooses =
        isView(op) ||
        isa<WhereOp, MaximumOp, MinimumOp, ReluOp, NegOp, AbsOp>(op);
    return !onlyChooses || llvm::any_of(op->getOperands(), [&](Value operand) {
      return unrounded.contains(operand);
    });
  }

  const Graph &graph;
  OpBuilder builder;
  llvm::SmallDenseSet<TensorId, 8> dependents;
  llvm::SmallDenseSet<TensorId, 4> permuted;
  Extents permutedShape;
  /// One for each volume. The anchor's result comes first.
  SmallVector<Extents, 2> shapes;
  bool keepsAxes = false, hasProduct = false;
  DenseMap<TensorId, Value> values;
  DenseSet<Value> unrounded;
};
} // namespace

void fusion::buildFusion(OpBuilder &builder, const Graph &graph,
                         const Group &group, MutableArrayRef<Value> inMemory) {
  auto body = std::make_unique<Block>();
  BodyBuilder inside(graph, group, *body, builder.getContext());
  SmallVector<Value> inputs;
  for (TensorId id : graph.getInputs(group)) {
    Value input = inputs.emplace_back(inMemory[id]);
    inside.addInput(id, body->addArgument(input.getType(), input.getLoc()));
  }
  Attribute schedule;
  for (NodeId id : group.nodes) {
    const Node &node = graph.nodes[id];
    inside.addNode(node);
    // A copy of a pinned op in another kernel leaves that one free.
    if (node.schedule &&
        (node.isAnchor() ||
         llvm::is_contained(group.results, node.results.front())))
      schedule = node.schedule;
  }
  SmallVector<Value> roots = llvm::map_to_vector(
      group.results, [&](TensorId id) { return inside.getResult(id); });

  SetVector<const Origin *> origins = getOrigins(graph, group);
  Location loc = builder.getFusedLoc(llvm::map_to_vector(
      origins, [](const Origin *origin) { return origin->loc; }));
  auto fusion = kernel::FusionOp::create(
      builder, loc, ValueRange(roots).getTypes(), inputs,
      getLabel(builder, origins.getArrayRef()), schedule,
      /*precision=*/nullptr);
  fusion->setDiscardableAttr(kWholeAttr, builder.getUnitAttr());
  fusion.getBody().push_back(body.release());
  OpBuilder end = OpBuilder::atBlockEnd(&fusion.getBody().front());
  kernel::YieldOp::create(end, loc, roots);
  for (auto [id, result] : llvm::zip_equal(group.results, fusion.getResults()))
    inMemory[id] =
        reshape(builder, result, getExtents(graph.tensors[id].value));
}
