//===- Unwrap.cpp - From a fusion to loose primitives ---------------------===//
//
// Removes what is empty or never read, and cuts long concatenations.
//
//===----------------------------------------------------------------------===//

#include "Fusion/Unwrap.h"

#include "Elemental.h"
#include "Fusion/Cost.h"

#include "tuff/Dialect/Ops/Shape.h"
#include "tuff/Transforms/Empty.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::fusion;

/// Zeros of `type`, which cost nothing to read.
static Value buildZeros(OpBuilder &builder, Location loc, Type type) {
  Type element = cast<ShapedType>(type).getElementType();
  Value zero = ConstantOp::create(
      builder, loc,
      DenseElementsAttr::get(RankedTensorType::get({}, element),
                             builder.getZeroAttr(element)));
  return ExpandOp::create(builder, loc, type, zero);
}

/// No op is left to compute an empty value, which is never read.
static void replaceEmptyValues(Block &body) {
  for (Operation &op : body.without_terminator()) {
    for (Value result : op.getResults()) {
      if (getVolume(result) != 0 || isa<ConstantOp>(op))
        continue;
      OpBuilder builder(&op);
      result.replaceAllUsesWith(
          buildEmptyTensor(builder, op.getLoc(), result.getType()));
    }
  }
}

/// The gradient of pooling takes the forward input only for its shape.
static void dropUnreadOperands(Block &body) {
  for (auto pooling : body.getOps<PoolingOpInterface>()) {
    if (!pooling.isBackward())
      continue;
    OpBuilder builder(pooling);
    pooling->setOperand(1, buildZeros(builder, pooling.getLoc(),
                                      pooling->getOperand(1).getType()));
  }
}

/// Turns a cat of more than `limit` operands into a tree.
static void limitOperands(CatOp cat, size_t limit) {
  OpBuilder builder(cat);
  while (cat->getNumOperands() > limit) {
    SmallVector<Value> all =
        llvm::filter_to_vector(SmallVector<Value>(cat->getOperands()),
                               [](Value part) { return getVolume(part) != 0; });
    SmallVector<Value> joined;
    for (ArrayRef<Value> rest = all; !rest.empty();
         rest = rest.drop_front(std::min(limit, rest.size()))) {
      Operation *part = builder.clone(*cat);
      part->setOperands(rest.take_front(limit));
      Extents extents = getExtents(cat.getType());
      extents[cat.getAxis()] = 0;
      for (Value operand : part->getOperands())
        extents[cat.getAxis()] += getExtents(operand)[cat.getAxis()];
      part->getResult(0).setType(withExtents(cat.getType(), extents));
      joined.push_back(part->getResult(0));
    }
    cat->setOperands(joined);
  }
}

static void prepare(Block &body, const TargetInfo &target) {
  replaceEmptyValues(body);
  dropUnreadOperands(body);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (op.use_empty() && &op != body.getTerminator())
      op.erase();
  for (CatOp cat : llvm::to_vector(body.getOps<CatOp>())) {
    bool isHuge = fusion::isHuge(cat.getType(), target);
    limitOperands(cat, CostModel(target).getBufferLimit(isHuge) - 1);
  }
}

/// A pinned schedule is for the last op that has a choice to make.
static void pin(MutableArrayRef<Node> nodes, Attribute schedule) {
  Node *main = nullptr;
  for (Node &node : nodes)
    if (node.isAnchor() ||
        (!isa<ReshapeOp>(node.op) && (!main || !main->isAnchor())))
      main = &node;
  if (main)
    main->schedule = schedule;
}

void fusion::unwrap(kernel::FusionOp fusion, const Origin &origin,
                    const TargetInfo &target, std::vector<Node> &nodes) {
  Block &body = fusion.getBody().front();
  prepare(body, target);
  size_t first = nodes.size();
  for (Operation &op : body.without_terminator()) {
    // Nothing empty is computed, so what makes it stays outside.
    bool isEmpty = llvm::all_of(
        op.getResults(), [](Value result) { return getVolume(result) == 0; });
    nodes.push_back(isEmpty ? Node{&op} : Node::get(&op, origin, target));
    nodes.back().isLast = llvm::is_contained(op.getUsers(), &body.back());
  }
  MutableArrayRef<Node> own = MutableArrayRef(nodes).drop_front(first);
  if (Attribute schedule = fusion.getScheduleAttr())
    pin(own, schedule);
  for (const Node &node : own)
    node.op->moveBefore(fusion);
  for (auto [argument, input] :
       llvm::zip_equal(body.getArguments(), fusion.getInputs()))
    argument.replaceAllUsesWith(input);
  fusion.replaceAllUsesWith(fusion.getRoots());
  fusion.erase();
}
