//===- Inline.cpp - Calls as the bodies of their functions ----------------===//
//
// A grad or a vjp is a call too. It becomes the body between a watch of each
// differentiated argument and a pullback, which --tuff-autodiff expands.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Autodiff.h"
#include "tuff/Dialect/Ops/Elementwise.h"
#include "tuff/Dialect/Ops/Shape.h"
#include "tuff/Dialect/Requirements.h"
#include "tuff/Passes.h"

#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tuff {
#define GEN_PASS_DEF_INLINEPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

/// Functions that each call the next twice would otherwise fill the memory.
constexpr size_t kMaxInlinedOps = size_t{1} << 20;

/// How many of the calls that led to an op its location lists.
constexpr unsigned kMaxCallSites = 8;

/// Returns null unless `op` is a call.
static SymbolRefAttr getCalleeName(Operation *op) {
  if (isa<GradOp, VjpOp>(op))
    return op->getAttrOfType<SymbolRefAttr>("callee");
  if (auto call = dyn_cast<CallOpInterface>(op))
    return dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
  return {};
}

static SmallVector<Operation *> findCalls(Operation *function) {
  SmallVector<Operation *> calls;
  function->walk([&](Operation *op) {
    if (getCalleeName(op))
      calls.push_back(op);
  });
  return calls;
}

/// Returns the list of calls that led to the body of a call at `loc`.
static Location limitCallSites(Location loc) {
  Location rest = loc;
  for (unsigned depth = 1; depth < kMaxCallSites; ++depth) {
    auto site = dyn_cast<CallSiteLoc>(rest);
    if (!site)
      return loc;
    rest = site.getCaller();
  }
  return cast<CallSiteLoc>(loc).getCaller();
}

/// Gives `value` a type that spells its extents otherwise. --tuff-bind-extents
/// checks that they agree.
static Value convert(OpBuilder &builder, Location loc, Value value, Type type) {
  return value.getType() == type ? value
                                 : CastOp::create(builder, loc, type, value);
}

namespace {
class Inliner {
public:
  explicit Inliner(ModuleOp module) : module(module), symbols(module) {}

  LogicalResult run();

private:
  /// A function whose calls are being checked.
  struct Frame {
    FunctionOpInterface function;
    SmallVector<Operation *> calls;
    size_t next = 0;
    size_t inlinedOps = 0;
  };

  FunctionOpInterface getCallee(Operation *call) {
    return symbols.lookup<FunctionOpInterface>(
        getCalleeName(call).getRootReference());
  }
  LogicalResult checkCalls(FunctionOpInterface root);
  SmallVector<Value> insertBody(OpBuilder &builder, Operation *call,
                                ValueRange arguments);
  template <typename OpT>
  SmallVector<Value> insertDerivative(OpBuilder &builder, OpT op);
  void replaceCall(Operation *call);

  ModuleOp module;
  SymbolTable symbols;
  /// Each function's ops once inlined; nothing while its calls are checked.
  DenseMap<Operation *, std::optional<size_t>> sizes;
  DenseSet<Operation *> called;
  SmallVector<Operation *> pending;
  size_t copies = 0;
};
} // namespace

/// Checks that all that `root` calls, at any depth, can be inlined.
LogicalResult Inliner::checkCalls(FunctionOpInterface root) {
  SmallVector<Frame> stack;
  if (sizes.try_emplace(root).second)
    stack.push_back({root, findCalls(root)});
  while (!stack.empty()) {
    Frame &frame = stack.back();
    if (frame.next == frame.calls.size()) {
      size_t size = frame.inlinedOps;
      frame.function->walk([&](Operation *) { ++size; });
      sizes[frame.function] = size;
      stack.pop_back();
      continue;
    }

    Operation *call = frame.calls[frame.next];
    auto refuse = [&] {
      return call->emitOpError()
             << "cannot inline " << getCalleeName(call) << ": ";
    };
    FunctionOpInterface callee = getCallee(call);
    if (!callee || !callee.getFunctionBody().hasOneBlock())
      return refuse() << "it must be a function with a body of one block";
    called.insert(callee);
    auto [entry, isNew] = sizes.try_emplace(callee);
    std::optional<size_t> size = entry->second;
    if (isNew) {
      stack.push_back({callee, findCalls(callee)});
      continue;
    }
    if (!size)
      return refuse() << "it is recursive";
    frame.inlinedOps += *size;
    if (frame.inlinedOps > kMaxInlinedOps)
      return refuse() << "@" << frame.function.getName()
                      << " would grow by more than " << kMaxInlinedOps
                      << " ops";
    ++frame.next;
  }
  return success();
}

SmallVector<Value> Inliner::insertBody(OpBuilder &builder, Operation *call,
                                       ValueRange arguments) {
  OwningOpRef<Operation *> copy = getCallee(call)->clone();
  // A function's symbols take other values at each call.
  std::string suffix = "." + std::to_string(++copies);
  substituteSymbols(*copy, [&](StringRef name) -> std::optional<Extent> {
    return Extent::symbol(name.str() + suffix);
  });
  for (RequirementAttr requirement : getRequirements(*copy))
    addRequirement(call->getParentOfType<FunctionOpInterface>(), requirement);

  Block &body = copy.get()->getRegion(0).front();
  Location site = limitCallSites(call->getLoc());
  body.walk(
      [&](Operation *op) { op->setLoc(CallSiteLoc::get(op->getLoc(), site)); });
  llvm::append_range(pending, findCalls(*copy));

  for (auto [parameter, argument] :
       llvm::zip_equal(body.getArguments(), arguments))
    parameter.replaceAllUsesWith(
        convert(builder, call->getLoc(), argument, parameter.getType()));
  SmallVector<Value> results(body.back().getOperands());
  body.back().erase();
  call->getBlock()->getOperations().splice(call->getIterator(),
                                           body.getOperations());
  return results;
}

template <typename OpT>
SmallVector<Value> Inliner::insertDerivative(OpBuilder &builder, OpT op) {
  Location loc = op.getLoc();
  SmallVector<Value> arguments(op.getInputs()), watched;
  for (int64_t position : op.getPositions()) {
    Value &argument = arguments[position];
    argument = WatchOp::create(builder, loc, argument.getType(), argument);
    watched.push_back(argument);
  }
  SmallVector<Value> results = insertBody(builder, op, arguments);

  SmallVector<Value> operands;
  if constexpr (std::is_same_v<OpT, GradOp>) {
    auto type = cast<RankedTensorType>(results.front().getType());
    Attribute one = builder.getFloatAttr(type.getElementType(), 1);
    operands = {
        results.front(),
        ConstantOp::create(builder, loc, DenseElementsAttr::get(type, one))};
  } else {
    for (int64_t position : getGradientPositions(ValueRange(results)))
      operands.push_back(results[position]);
    llvm::append_range(operands, op.getGradOutputs());
  }
  int64_t outputs = std::ssize(operands) / 2;
  llvm::append_range(operands, watched);
  auto pullback = PullbackOp::create(
      builder, loc, TypeRange(ValueRange(watched)), operands, outputs);

  if (!op.getWithResults())
    results.clear();
  llvm::append_range(results, pullback.getResults());
  return results;
}

void Inliner::replaceCall(Operation *call) {
  OpBuilder builder(call);
  SmallVector<Value> values =
      llvm::TypeSwitch<Operation *, SmallVector<Value>>(call)
          .Case<GradOp, VjpOp>(
              [&](auto op) { return insertDerivative(builder, op); })
          .Default([&](Operation *) {
            return insertBody(builder, call, call->getOperands());
          });
  for (auto [result, value] : llvm::zip_equal(call->getResults(), values))
    result.replaceAllUsesWith(
        convert(builder, call->getLoc(), value, result.getType()));
  call->erase();
}

LogicalResult Inliner::run() {
  auto functions = llvm::to_vector(module.getOps<FunctionOpInterface>());
  for (FunctionOpInterface function : functions)
    if (failed(checkCalls(function)))
      return failure();

  // Only the functions that stay are expanded, so that a long chain of calls
  // is copied once.
  auto stays = [&](FunctionOpInterface function) {
    return function.isPublic() || !called.contains(function);
  };
  for (FunctionOpInterface function :
       llvm::make_filter_range(functions, stays)) {
    pending = findCalls(function);
    while (!pending.empty())
      replaceCall(pending.pop_back_val());
  }
  for (FunctionOpInterface function : functions)
    if (!stays(function))
      function.erase();
  return success();
}

namespace {
struct Inline final : tuff::impl::InlinePassBase<Inline> {
  void runOnOperation() override {
    if (failed(Inliner(getOperation()).run()))
      signalPassFailure();
  }
};
} // namespace
