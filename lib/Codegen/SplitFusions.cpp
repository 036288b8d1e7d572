//===- SplitFusions.cpp - Cuts fusions into what one schedule can run -----===//
//
// A decomposed op can hold several products, sorts or unrelated reductions,
// or more operands than a kernel may bind. Each group of its partition becomes
// a fusion; tables and reshapes of whole buffers end up between them.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Emitter.h"
#include "Partition.h"

#include "tuff/Dialect/Dialect.h"
#include "tuff/Dialect/Ops/Shape.h"
#include "tuff/Passes.h"

#include "mlir/IR/IRMapping.h"

namespace tuff {
#define GEN_PASS_DEF_SPLITFUSIONSPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

/// No op is left to compute an empty value, which is never read.
static void replaceEmptyValues(Block &body) {
  for (Operation &op : body.without_terminator()) {
    for (Value result : op.getResults()) {
      auto type = cast<ShapedType>(result.getType());
      if (!type.hasStaticShape() || type.getNumElements() > 0 ||
          isa<ConstantOp>(op))
        continue;
      OpBuilder builder(&op);
      result.replaceAllUsesWith(ConstantOp::create(
          builder, op.getLoc(),
          DenseElementsAttr::get(type, ArrayRef<Attribute>())));
    }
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
      Extents shape = getExtents(cat.getType());
      shape[cat.getAxis()] = 0;
      for (Value operand : part->getOperands())
        shape[cat.getAxis()] += getExtents(operand)[cat.getAxis()];
      part->getResult(0).setType(withExtents(cat.getType(), shape));
      joined.push_back(part->getResult(0));
    }
    cat->setOperands(joined);
  }
}

/// Every result needs an op that writes it alone.
static void copySharedResults(Operation *yield) {
  OpBuilder builder(yield);
  DenseSet<Value> seen;
  for (OpOperand &result : yield->getOpOperands()) {
    Value value = result.get();
    Operation *op = value.getDefiningOp();
    if (!op || op->hasTrait<OpTrait::ConstantLike>() ||
        !seen.insert(value).second)
      result.set(
          ReshapeOp::create(builder, yield->getLoc(), value.getType(), value));
  }
}

namespace {
class Splitter {
public:
  explicit Splitter(kernel::FusionOp fusion) : fusion(fusion), builder(fusion) {
    outside.map(fusion.getBody().getArguments(), fusion.getInputs());
  }

  void split(ArrayRef<Group> groups) {
    kernel::FusionOp main;
    for (const Group &group : groups) {
      if (isAlias(group.root)) {
        builder.clone(*group.root, outside);
        continue;
      }
      kernel::FusionOp piece = addFusion(group);
      if (!main || getAnchor(piece) || !getAnchor(main))
        main = piece;
    }
    // A pinned schedule is for the last piece that has a choice to make.
    main.setScheduleAttr(fusion.getScheduleAttr());
    fusion.replaceAllUsesWith(llvm::map_to_vector(
        fusion.getRoots(), [&](Value root) { return outside.lookup(root); }));
    fusion.erase();
  }

private:
  Value getOutside(Value value) {
    if (!outside.contains(value))
      builder.clone(*value.getDefiningOp(), outside);
    return outside.lookup(value);
  }

  kernel::FusionOp addFusion(const Group &group) {
    DenseSet<Operation *> members(llvm::from_range, group.ops);
    SetVector<Value> used;
    for (Operation *op : group.ops)
      for (Value operand : op->getOperands())
        if (!members.contains(operand.getDefiningOp()))
          used.insert(operand);
    SmallVector<Value> inputs = llvm::map_to_vector(
        used, [&](Value value) { return getOutside(value); });
    SmallVector<Value> roots = llvm::filter_to_vector(
        SmallVector<Value>(group.root->getResults()),
        [](Value result) { return !result.use_empty(); });
    auto piece = kernel::FusionOp::create(
        builder, fusion.getLoc(), ValueRange(roots).getTypes(), inputs,
        fusion.getLabelAttr(), /*schedule=*/nullptr);
    outside.map(roots, piece.getResults());

    OpBuilder::InsertionGuard guard(builder);
    Block *body = builder.createBlock(&piece.getBody());
    IRMapping inside;
    for (Value value : used)
      inside.map(value, body->addArgument(value.getType(), value.getLoc()));
    for (Operation *op : group.ops)
      builder.clone(*op, inside);
    kernel::YieldOp::create(builder, fusion.getLoc(),
                            llvm::map_to_vector(roots, [&](Value root) {
                              return inside.lookup(root);
                            }));
    return piece;
  }

  kernel::FusionOp fusion;
  OpBuilder builder;
  /// From the old fusion's values to those in memory.
  IRMapping outside;
};

struct SplitFusions final : tuff::impl::SplitFusionsPassBase<SplitFusions> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<TargetInfo> info = loadTarget(target, getOperation().getLoc());
    if (failed(info))
      return signalPassFailure();
    SmallVector<kernel::FusionOp> fusions;
    getOperation().walk(
        [&](kernel::FusionOp fusion) { fusions.push_back(fusion); });
    for (kernel::FusionOp fusion : fusions) {
      if (fusion.getNumResults() == 0)
        continue;
      Block &body = fusion.getBody().front();
      replaceEmptyValues(body);
      for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
        if (op.use_empty() && &op != body.getTerminator())
          op.erase();
      for (CatOp cat : llvm::to_vector(body.getOps<CatOp>()))
        limitOperands(cat, info->maxStorageBuffers - 1);
      copySharedResults(body.getTerminator());
      Splitter(fusion).split(partition(body, info->maxStorageBuffers));
    }
  }
};
} // namespace
