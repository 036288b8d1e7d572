//===- Binding.cpp - Ties every `?` to the arguments ----------------------===//
//
// One walk applies the shape rules and gathers their conditions. Solutions are
// put in only afterwards: a `?` that turns out to be 1 must not have broadcast.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Binding.h"

#include "ExtentLimits.h"
#include "ExtentSolver.h"
#include "ShapeRules.h"
#include "tuff/Dialect/Builder.h"
#include "tuff/Dialect/Control.h"
#include "tuff/Dialect/Ops/Elementwise.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace tuff;
using Kind = Condition::Kind;

static bool isDynamic(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && !tensor.hasStaticShape();
}

static bool hasBareExtent(Type type) {
  return isDynamic(type) &&
         llvm::is_contained(getExtents(type), Extent::unknown());
}

/// Calls `visit` for the extents of the values that `op` defines, and for those
/// in its clauses.
static void forEachExtent(Operation *op,
                          function_ref<void(const Extent &)> visit) {
  auto visitTypes = [&](TypeRange types) {
    for (Type type : llvm::make_filter_range(types, isDynamic))
      llvm::for_each(getExtents(type), visit);
  };
  visitTypes(op->getResultTypes());
  for (Region &region : op->getRegions())
    visitTypes(region.getArgumentTypes());
  for (NamedAttribute attribute : op->getAttrs())
    if (auto list = dyn_cast<ExtentsAttr>(attribute.getValue()))
      llvm::for_each(list.getValues(), visit);
}

static bool hasExtent(Operation *root,
                      function_ref<bool(const Extent &)> predicate) {
  bool found = false;
  root->walk([&](Operation *op) {
    forEachExtent(op,
                  [&](const Extent &extent) { found |= predicate(extent); });
  });
  return found;
}

bool tuff::hasDynamicExtents(FunctionOpInterface function) {
  return hasExtent(function,
                   [](const Extent &extent) { return !extent.isStatic(); });
}

namespace {
class Binder {
public:
  explicit Binder(FunctionOpInterface function) : function(function) {}

  LogicalResult run();

private:
  LogicalResult nameArguments();
  LogicalResult visitBlock(Block &block);
  LogicalResult visitLoop(Loop loop);
  LogicalResult visitBranch(Branch branch);
  LogicalResult applyRule(ShapeRuleOpInterface op);
  LogicalResult checkDetermined();
  LogicalResult keepRequirements();

  void add(Operation *op, Condition condition) {
    if (condition.kind == Kind::Equal)
      solver.equate(condition.lhs, condition.rhs);
    conditions.push_back({op->getName(), op->getLoc(), std::move(condition)});
  }
  void equate(Operation *op, Type first, Type second, const Twine &rule) {
    if (!isDynamic(first) && !isDynamic(second))
      return;
    for (auto [lhs, rhs] :
         llvm::zip_equal(getExtents(first), getExtents(second)))
      if (lhs != rhs && !lhs.isUnknown() && !rhs.isUnknown())
        add(op, {Kind::Equal, lhs, rhs, rule.str()});
  }

  struct Stated {
    OperationName op;
    Location loc;
    Condition condition;
  };

  FunctionOpInterface function;
  ExtentSolver solver;
  std::vector<Stated> conditions;
  std::vector<std::pair<Operation *, Condition>> staticAxes;
  unsigned freshCount = 0;
};
} // namespace

LogicalResult Binder::nameArguments() {
  llvm::StringSet<> taken;
  function->walk([&](Operation *op) {
    forEachExtent(op, [&](const Extent &extent) {
      extent.forEachSymbol([&](StringRef name) { taken.insert(name); });
    });
  });
  auto arguments = llvm::filter_to_vector(
      function.getArguments(), [](Value v) { return isDynamic(v.getType()); });
  for (BlockArgument argument : arguments) {
    if (failed(checkEncoding(function, getTensorType(argument))))
      return failure();
    for (const Extent &extent : getExtents(argument))
      if (!extent.getSymbolName().empty())
        solver.addArgumentSymbol(extent.getSymbolName(), true);
  }

  for (BlockArgument argument : arguments) {
    Sizes extents = getExtents(argument);
    for (auto [axis, extent] : llvm::enumerate(extents)) {
      if (!extent.isUnknown() && !solver.hasFreeSymbol(extent))
        continue;
      std::string name =
          ("arg" + Twine(argument.getArgNumber()) + "_" + Twine(axis)).str();
      while (taken.contains(name))
        name += '_';
      solver.addArgumentSymbol(name, false);
      if (!extent.isUnknown())
        add(function, {Kind::Equal, Extent::symbol(name), extent,
                       "arguments that fit their types"});
      extent = Extent::symbol(name);
    }
    argument.setType(withExtents(argument.getType(), extents));
  }
  return success();
}

LogicalResult Binder::applyRule(ShapeRuleOpInterface op) {
  ConditionRecorder recorder;
  FailureOr<TensorTypes> types = op.computeResultTypes();
  if (succeeded(types) && llvm::any_of(*types, hasBareExtent)) {
    // The rule reads the result's type, so there each `?` is an unknown to be
    // solved for. No user can write these names.
    for (Value result : op->getResults()) {
      Sizes extents = getExtents(result);
      for (Extent &extent : extents)
        if (extent.isUnknown())
          extent = Extent::symbol("?" + std::to_string(freshCount++));
      result.setType(withExtents(result.getType(), extents));
    }
    recorder.conditions.clear();
    types = op.computeResultTypes();
  }
  if (failed(types))
    return failure();
  for (Condition &condition : recorder.conditions) {
    if (condition.kind == Kind::Static)
      staticAxes.emplace_back(op, std::move(condition));
    else
      add(op, std::move(condition));
  }

  for (auto [result, type] : llvm::zip_equal(op->getResults(), *types)) {
    if (failed(checkExtentLengths(op, getExtents(type))))
      return failure();
    equate(op, type, result.getType(), "the extents of its result type");
    Sizes extents = getExtents(result);
    for (auto [extent, computed] : llvm::zip_equal(extents, getExtents(type))) {
      if (extent.isUnknown())
        extent = computed;
      if (solver.hasFreeSymbol(extent))
        extent = solver.resolve(extent);
    }
    result.setType(withExtents(result.getType(), extents));
  }
  return success();
}

LogicalResult Binder::visitLoop(Loop loop) {
  for (auto [init, carried, result] : llvm::zip_equal(
           loop.getInits(), loop.getCarried(), loop.op->getResults())) {
    carried.setType(init.getType());
    result.setType(init.getType());
  }
  if (failed(visitBlock(loop.getBody())))
    return failure();
  for (auto [init, next] : llvm::zip_equal(loop.getInits(), loop.getYielded()))
    equate(loop.op, init.getType(), next.getType(),
           "carried values to keep their extents");
  return success();
}

LogicalResult Binder::visitBranch(Branch branch) {
  if (failed(visitBlock(branch.getThen())) ||
      (branch.getElse() && failed(visitBlock(*branch.getElse()))))
    return failure();
  for (OpResult result : branch.op->getResults()) {
    auto getYieldedType = [&](Block &block) {
      return block.getTerminator()
          ->getOperand(result.getResultNumber())
          .getType();
    };
    result.setType(getYieldedType(branch.getThen()));
    equate(branch.op, result.getType(), getYieldedType(*branch.getElse()),
           "both branches to give the same extents");
  }
  return success();
}

/// Replaces the ops that must see a `?` before a number takes its place: the
/// rank of the first two depends on whether an extent is a static 1.
static void decomposeEarly(Operation *op) {
  if (!llvm::is_contained({"tuff.squeeze", "tuff.cov", "tuff.size"},
                          op->getName().getStringRef()) ||
      !isDynamic(op->getOperand(0).getType()))
    return;
  OpBuilder builder(op);
  op->replaceAllUsesWith(*cast<DecomposableOpInterface>(op).decompose(builder));
  op->erase();
}

LogicalResult Binder::visitBlock(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (isLoop(&op) || isBranch(&op)) {
      if (failed(isLoop(&op) ? visitLoop({&op}) : visitBranch({&op})))
        return failure();
    } else if (auto rule = dyn_cast<ShapeRuleOpInterface>(op)) {
      if (failed(applyRule(rule)))
        return failure();
      decomposeEarly(&op);
    } else if (llvm::any_of(op.getResultTypes(), hasBareExtent)) {
      return op.emitOpError("cannot be compiled: no shape rule gives the `?` "
                            "of its result");
    }
  }
  return success();
}

LogicalResult Binder::checkDetermined() {
  for (auto &[op, condition] : staticAxes)
    if (condition.lhs = solver.resolve(condition.lhs);
        !condition.lhs.isStatic())
      return refuseDynamic(op, condition);

  auto check = [&](Operation *op) {
    std::string symbol;
    forEachExtent(op, [&](const Extent &extent) {
      solver.resolve(extent).forEachSymbol([&](StringRef name) {
        if (symbol.empty() && solver.isFree(name))
          symbol = name;
      });
    });
    if (symbol.empty())
      return WalkResult::advance();
    if (symbol.starts_with("?"))
      op->emitOpError("has a `?` in its result that nothing determines; name "
                      "the arguments' axes, and use the names here, as in "
                      "tensor<?x?xf32, #tuff.extents<batch, 2 * width>>");
    else
      op->emitOpError() << "uses the extent '" << symbol
                        << "', which nothing determines; give that name to an "
                           "argument's axis, as in tensor<?xf32, #tuff.extents<"
                        << symbol << ">>";
    return WalkResult::interrupt();
  };
  return failure(function->walk<WalkOrder::PreOrder>(check).wasInterrupted());
}

LogicalResult Binder::keepRequirements() {
  if (!function->hasAttr(RequirementAttr::kAttrName))
    function->setAttr(RequirementAttr::kAttrName,
                      ArrayAttr::get(function.getContext(), {}));
  for (auto &[op, loc, condition] : conditions) {

    const Extent &lhs = condition.lhs = solver.resolve(condition.lhs);
    const Extent &rhs = condition.rhs = solver.resolve(condition.rhs);
    bool isEquality = condition.kind == Kind::Equal;
    if (isEquality ? lhs == rhs : isKnownAtMost(lhs, rhs))
      continue;
    RequirementAttr requirement =
        condition.toRequirement(loc, "'" + op.getStringRef() + "' op");
    if (isKnownLess(rhs, lhs) || (isEquality && isKnownLess(lhs, rhs)))
      return emitError(loc)
             << requirement.getMessage() << ", which no call can meet";
    addRequirement(function, requirement);
  }
  return success();
}

/// Equal extents can be spelt differently, which a yield does not allow. A cast
/// that changes no element, as the inliner's, goes.
static void reconcileTypes(Operation *op) {
  OpBuilder builder(op);
  TensorBuilder b(builder, op->getLoc());
  if (auto cast = dyn_cast<CastOp>(op)) {
    Tensor input = b(cast.getInput());
    if (input.elementType() != cast.getType().getElementType())
      return;
    cast.replaceAllUsesWith(Value(input.retype(cast.getType())));
    cast.erase();
  } else if (op->hasTrait<OpTrait::IsTerminator>() &&
             (isLoop(op->getParentOp()) || isBranch(op->getParentOp()))) {
    for (auto [yielded, type] : llvm::zip_equal(
             op->getOpOperands(), op->getParentOp()->getResultTypes()))
      if (yielded.get().getType() != type)
        yielded.set(b(yielded.get()).retype(type));
  }
}

LogicalResult Binder::run() {
  Block &body = function.front();
  if (failed(nameArguments()) || failed(visitBlock(body)))
    return failure();
  solver.finish();
  if (failed(checkDetermined()) || failed(keepRequirements()))
    return failure();

  substituteSymbols(function, [&](StringRef name) {
    return solver.resolve(Extent::symbol(name));
  });
  function->walk(reconcileTypes);
  function.setType(function.cloneTypeWith(
      body.getArgumentTypes(), body.getTerminator()->getOperandTypes()));
  rebaseDims(function);
  return success();
}

LogicalResult tuff::bindExtents(FunctionOpInterface function) {
  if (!function.getFunctionBody().hasOneBlock())
    return success();
  if (!hasDynamicExtents(function)) {
    rebaseDims(function);
    return success();
  }
  // A decomposition's ops do not require what the user's do: its `amax` has a
  // value for an empty axis.
  if (function->hasAttr(RequirementAttr::kAttrName) &&
      !hasExtent(function, std::mem_fn(&Extent::isUnknown)))
    return success();
  return Binder(function).run();
}
