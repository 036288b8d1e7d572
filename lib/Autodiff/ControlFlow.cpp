//===- ControlFlow.cpp - Gradients of loops and branches ------------------===//
//
// The gradient of a branch is a branch, and that of a loop is a loop that
// counts down. Each runs a copy of the forward body and then its backward pass,
// so no value from within a body is saved.
//
//===----------------------------------------------------------------------===//

#include "ControlFlow.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

/// A stack has one more axis than what it holds.
constexpr int64_t kMaxStackedRank = 7;

void autodiff::propagateThrough(Sweep &sweep, Loop loop) {
  auto activateCarried = [&](ValueRange sources) {
    bool changed = false;
    for (auto [source, carried] : llvm::zip_equal(sources, loop.getCarried()))
      changed |= sweep.isActive(source) && sweep.activate(carried);
    return changed;
  };
  activateCarried(loop.getInits());
  do {
    for (Operation &op : loop.getBody())
      sweep.propagate(&op);
  } while (activateCarried(loop.getYielded()));
  for (auto [carried, result] :
       llvm::zip_equal(loop.getCarried(), loop.op->getResults()))
    if (sweep.isActive(carried))
      sweep.activate(result);
}

void autodiff::propagateThrough(Sweep &sweep, Branch branch) {
  for (Region &region : branch.op->getRegions())
    for (Block &body : region) {
      for (Operation &op : body)
        sweep.propagate(&op);
      for (auto [yielded, result] :
           llvm::zip_equal(body.back().getOperands(), branch.op->getResults()))
        if (sweep.isActive(yielded))
          sweep.activate(result);
    }
}

/// Returns the active values in `op`, or captured by it, that lead to one of
/// its results that has a gradient.
static DenseSet<Value> findUseful(const Sweep &sweep, Operation *op) {
  DenseSet<Value> useful;
  SmallVector<Value> pending;
  auto reach = [&](Value value) {
    if (sweep.isActive(value) && useful.insert(value).second)
      pending.push_back(value);
  };
  for (OpResult result : op->getResults())
    if (sweep.hasGradient(result))
      for (Region &region : op->getRegions())
        reach(region.front().back().getOperand(result.getResultNumber()));

  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (value.getParentBlock()->getParentOp() != op)
      continue;
    if (auto carried = dyn_cast<BlockArgument>(value)) {
      reach(Loop{op}.getYielded()[carried.getArgNumber() - 1]);
      continue;
    }
    llvm::for_each(value.getDefiningOp()->getOperands(), reach);
    llvm::for_each(getCaptured(value.getDefiningOp()), reach);
  }
  return useful;
}

static SmallVector<Value> getUsefulCaptures(Operation *op,
                                            const DenseSet<Value> &useful) {
  return llvm::filter_to_vector(
      getCaptured(op), [&](Value value) { return useful.contains(value); });
}

/// Builds a copy of `body` on `arguments`, and returns what it yields.
static Yields repeat(OpBuilder &builder, Block &body, ValueRange arguments) {
  IRMapping mapping;
  mapping.map(body.getArguments(), arguments);
  for (Operation &op : body.without_terminator())
    builder.clone(op, mapping);
  return llvm::map_to_vector(body.back().getOperands(), [&](Value value) {
    return mapping.lookupOrDefault(value);
  });
}

static Yields repeat(OpBuilder &builder, Loop loop, Value counter,
                     ValueRange carried) {
  SmallVector<Value> arguments{counter};
  llvm::append_range(arguments, carried);
  return repeat(builder, loop.getBody(), arguments);
}

/// Returns the gradients of `inputs` through the ops that `forward` builds,
/// given `seeds` for what it returns.
static Yields pullBack(Sweep &outer, Location loc, ValueRange inputs,
                       ArrayRef<Value> seeds, function_ref<Yields()> forward) {
  Yields outputs;
  Tape tape = record(outer.builder(), [&] { outputs = forward(); });
  Sweep sweep(outer.builder(), outer.getRequest());
  for (Value input : inputs)
    sweep.activate(input);
  sweep.run(tape, outputs, seeds);
  if (sweep.failed())
    outer.fail();
  TensorBuilder b(outer.builder(), loc);
  return llvm::map_to_vector(inputs, [&](Value input) -> Value {
    return sweep.getGradientOrZeros(b, input);
  });
}

void autodiff::differentiate(Sweep &sweep, Branch branch) {
  OpBuilder &builder = sweep.builder();
  Location loc = branch.op->getLoc();
  TensorBuilder b(builder, loc);
  SmallVector<Value> inputs =
      getUsefulCaptures(branch.op, findUseful(sweep, branch.op));
  if (inputs.empty())
    return;
  SmallVector<Value> seeds;
  for (Value result : branch.op->getResults())
    seeds.push_back(sweep.getGradient(b, result));

  auto reverse = [&](Block &body) {
    return pullBack(sweep, loc, inputs, seeds,
                    [&] { return repeat(builder, body, {}); });
  };
  Branch backward = buildBranch(
      builder, loc, branch.getCondition(),
      [&] { return reverse(branch.getThen()); },
      [&] { return reverse(*branch.getElse()); });
  for (auto [input, gradient] :
       llvm::zip_equal(inputs, backward.op->getResults()))
    sweep.add(input, b(gradient));
}

namespace {
/// What a loop carries into each of its iterations. Where the trip count is
/// known at launch, the loop saves that in stacks, with a row an iteration.
class History {
public:
  History(OpBuilder &builder, Loop loop);

  /// Builds the carried values of the iteration numbered `trip`, from 0.
  Yields recall(Value trip, Value counter);
  /// Has the loop fill the stacks that are still read.
  void fillStacks();

private:
  Tensor getRow(Value trip) const {
    return b(buildScalarTensor(builder, loc, trip, b.i32()));
  }
  Tensor push(const Tensor &stack, const Tensor &row, const Tensor &value);

  OpBuilder &builder;
  Loop loop;
  Location loc;
  TensorBuilder b;
  bool isStacked;
  /// As they are before the loop.
  SmallVector<Value> stacks;
};
} // namespace

History::History(OpBuilder &builder, Loop loop)
    : builder(builder), loop(loop), loc(loop.op->getLoc()), b(builder, loc) {
  std::optional<Extent> trips = loop.getTripCount();
  isStacked = trips && llvm::all_of(loop.getInits(), [&](Value init) {
                return b(init).rank() <= kMaxStackedRank;
              });
  if (!trips || !isStacked)
    return;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(loop.op);
  for (Value init : loop.getInits()) {
    Sizes shape = b(init).shape();
    shape.insert(shape.begin(), max(*trips, 1));
    stacks.push_back(b(init).scalarLike(0).expand(shape));
  }
}

Yields History::recall(Value trip, Value counter) {
  if (!isStacked) {
    auto iterate = [&](Value earlier, ValueRange carried) {
      return repeat(builder, loop, earlier, carried);
    };
    return buildLoop(builder, loc, loop.getLower(), counter, loop.getStep(),
                     loop.getInits(), iterate)
        .op->getResults();
  }
  Tensor row = getRow(trip).unsqueeze(0);
  return llvm::map_to_vector(stacks, [&](Value stack) -> Value {
    return b(stack).indexSelect(0, row).squeeze(0);
  });
}

Tensor History::push(const Tensor &stack, const Tensor &row,
                     const Tensor &value) {
  Sizes column = stack.shape();
  std::fill(column.begin() + 1, column.end(), 1);
  return where(b.iota(column, 0, b.i32()) == row, value, stack)
      .retype(stack.type());
}

void History::fillStacks() {
  SmallVector<Value> inits(loop.getInits());
  size_t count = inits.size();
  SmallVector<size_t> saved;
  for (auto [slot, stack] : llvm::enumerate(stacks))
    if (!stack.use_empty()) {
      saved.push_back(slot);
      inits.push_back(stack);
    }
  if (saved.empty())
    return;

  auto iterate = [&](Value counter, ValueRange carried) {
    Value offset =
        buildScalarOp(builder, loc, "arith.subi", counter, loop.getLower());
    Tensor row = getRow(
        buildScalarOp(builder, loc, "arith.divsi", offset, loop.getStep()));
    Yields filled;
    for (auto [slot, stack] : llvm::zip_equal(saved, carried.drop_front(count)))
      filled.push_back(push(b(stack), row, b(carried[slot])));
    Yields yields = repeat(builder, loop, counter, carried.take_front(count));
    yields.append(filled);
    return yields;
  };
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(loop.op);
  Operation *saving = buildLoop(builder, loc, loop.getLower(), loop.getUpper(),
                                loop.getStep(), inits, iterate)
                          .op;
  loop.op->replaceAllUsesWith(saving->getResults().take_front(count));
  for (auto [slot, filled] :
       llvm::zip_equal(saved, saving->getResults().drop_front(count)))
    stacks[slot].replaceAllUsesExcept(filled, saving);
}

void autodiff::differentiate(Sweep &sweep, Loop loop) {
  OpBuilder &builder = sweep.builder();
  Location loc = loop.op->getLoc();
  TensorBuilder b(builder, loc);
  DenseSet<Value> useful = findUseful(sweep, loop.op);
  SmallVector<Value> captures = getUsefulCaptures(loop.op, useful);

  // The backward loop carries the gradients of these carried values, and then
  // the running sums of those of the captured ones.
  SmallVector<size_t> slots;
  SmallVector<Value> inits;
  for (auto [slot, carried, result] :
       llvm::enumerate(loop.getCarried(), loop.op->getResults()))
    if (useful.contains(carried) || sweep.hasGradient(result)) {
      slots.push_back(slot);
      inits.push_back(sweep.getGradientOrZeros(b, result));
    }
  for (Value captured : captures)
    inits.push_back(b(captured).widen().fullLike(0));

  auto scalar = [&](StringRef name, Value lhs, Value rhs) {
    return buildScalarOp(builder, loc, name, lhs, rhs);
  };
  auto number = [&](int64_t value) {
    return buildScalarCast(builder, loc, buildIndex(builder, loc, value),
                           loop.getStep().getType());
  };
  Value zero = number(0), one = number(1);
  Value trips = buildTripCount(builder, loop);
  Value last = scalar("arith.subi", trips, one);

  History history(builder, loop);
  auto iterate = [&](Value done, ValueRange gradients) {
    Value trip = scalar("arith.subi", last, done);
    Value counter = scalar("arith.addi", loop.getLower(),
                           scalar("arith.muli", trip, loop.getStep()));
    Yields carried = history.recall(trip, counter);
    SmallVector<Value> inputs, seeds(carried.size());
    for (auto [slot, gradient] : llvm::zip(slots, gradients)) {
      inputs.push_back(carried[slot]);
      seeds[slot] = gradient;
    }
    inputs.append(captures);
    Yields next = pullBack(sweep, loc, inputs, seeds, [&] {
      return repeat(builder, loop, counter, carried);
    });
    for (size_t i : llvm::seq(slots.size(), next.size()))
      next[i] = b(gradients[i]) + b(next[i]).widen();
    return next;
  };
  Loop backward = buildLoop(builder, loc, zero, trips, one, inits, iterate);
  eraseDeadOps(backward.getBody());

  ValueRange results = backward.op->getResults();
  for (auto [slot, gradient] : llvm::zip(slots, results))
    sweep.add(loop.getInits()[slot], b(gradient));
  for (auto [captured, gradient] :
       llvm::zip_equal(captures, results.drop_front(slots.size())))
    sweep.add(captured, b(gradient));
  history.fillStacks();
}
