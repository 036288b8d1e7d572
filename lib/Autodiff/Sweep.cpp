//===- Sweep.cpp - One backward pass over a list of ops -------------------===//
//
// Also defines what a rule sees of it.
//
//===----------------------------------------------------------------------===//

#include "Sweep.h"

#include "ControlFlow.h"
#include "tuff/Dialect/Ops/Autodiff.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

Tape autodiff::record(OpBuilder &builder, function_ref<void()> build) {
  Block *block = builder.getInsertionBlock();
  Block::iterator end = builder.getInsertionPoint();
  Operation *last = end == block->begin() ? nullptr : &*std::prev(end);
  build();
  Block::iterator first = last ? ++last->getIterator() : block->begin();
  return llvm::to_vector(
      llvm::make_pointer_range(llvm::make_range(first, end)));
}

void autodiff::eraseDeadOps(Block &block,
                            function_ref<void(Operation *)> onErase) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (isOpTriviallyDead(&op)) {
      if (onErase)
        op.walk(onErase);
      op.erase();
      continue;
    }
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        eraseDeadOps(inner, onErase);
  }
}

bool Sweep::activate(Value value) {
  return isDifferentiable(value.getType()) && active.insert(value).second;
}

void Sweep::propagate(Operation *op) {
  if (isLoop(op))
    return propagateThrough(*this, Loop{op});
  if (isBranch(op))
    return propagateThrough(*this, Branch{op});
  if (llvm::none_of(op->getOperands(),
                    [&](Value operand) { return isActive(operand); }))
    return;
  const Rules::Rule *rule = Rules::get().find(op);
  if (rule && !*rule)
    return;
  for (Value result : op->getResults())
    activate(result);
}

void Sweep::run(ArrayRef<Operation *> tape, ValueRange outputs,
                ArrayRef<Value> seeds) {
  for (Operation *op : tape)
    propagate(op);
  TensorBuilder b(opBuilder, request);
  for (auto [output, seed] : llvm::zip_equal(outputs, seeds))
    add(output, b(seed));
  for (Operation *op : llvm::reverse(tape))
    if (!hasFailed)
      step(op);
}

void Sweep::step(Operation *op) {
  if (llvm::none_of(op->getResults(),
                    [&](Value result) { return hasGradient(result); }))
    return;
  if (isLoop(op))
    return differentiate(*this, Loop{op});
  if (isBranch(op))
    return differentiate(*this, Branch{op});
  // An input has a gradient though the op that gave it is inactive.
  const Rules::Rule *rule = Rules::get().find(op);
  if ((rule && !*rule) || llvm::none_of(op->getOperands(), [&](Value operand) {
        return isActive(operand);
      }))
    return;
  if (!rule)
    return decompose(op);
  Backward pass(*this, op);
  (*rule)(pass);
}

/// Undoes a broadcast of `value`, and completes one of `gradient`.
static Tensor fitShape(Tensor gradient, const Tensor &value) {
  int64_t extra = gradient.rank() - value.rank();
  Dims leading, stretched;
  for (int64_t axis : llvm::seq(gradient.rank()))
    if (axis < extra)
      leading.push_back(axis);
    else if (value.size(axis - extra) == 1 && gradient.size(axis) != 1)
      stretched.push_back(axis);
  if (!stretched.empty()) {
    leading.append(stretched);
    gradient = gradient.widen().sum(leading, Keep);
    if (extra > 0)
      gradient = gradient.reshape(gradient.shape().drop_front(extra));
  } else if (!leading.empty()) {
    gradient = gradient.widen().sum(leading);
  }
  bool isPartial = gradient.rank() < value.rank();
  for (int64_t axis : llvm::seq(gradient.rank()))
    isPartial |= gradient.size(axis) == 1 && value.size(axis) != 1;
  return isPartial ? gradient.expand(value.shape())
                   : gradient.retype(value.type());
}

void Sweep::add(Value value, Tensor gradient) {
  if (!gradient.isPresent() || !isActive(value))
    return;
  TensorBuilder b = gradient.builder();
  Type element = b(value).elementType();
  gradient = fitShape(gradient, b(value));
  if (gradient.elementType() != element)
    gradient = gradient.cast(element.isF64() ? b.f64() : b.f32());
  Value &sum = sums[value];
  if (sum) {
    Tensor earlier = b(sum).widen();
    gradient = earlier + gradient.widen();
  }
  sum = gradient;
}

Tensor Sweep::getGradient(const TensorBuilder &b, Value value) const {
  Tensor sum = b(sums.lookup(value));
  return sum.isPresent() ? sum.castLike(value) : sum;
}

Tensor Sweep::getGradientOrZeros(const TensorBuilder &b, Value value) const {
  return hasGradient(value) ? getGradient(b, value) : b(value).fullLike(0);
}

/// The op stays whole. Those of its pieces that the gradient needs are computed
/// again, but for the last, which the op's results stand for.
void Sweep::decompose(Operation *op) {
  Decomposition values = failure();
  Tape pieces = record(opBuilder, [&] {
    if (auto decomposable = dyn_cast<DecomposableOpInterface>(op))
      values = decomposable.decompose(opBuilder);
  });
  if (mlir::failed(values))
    return refuse(op).report();

  Operation *outer = std::exchange(composite, composite ? composite : op);
  run(pieces, *values, llvm::map_to_vector(op->getResults(), [&](Value result) {
        return sums.lookup(result);
      }));
  composite = outer;
  for (auto [value, result] : llvm::zip_equal(*values, op->getResults()))
    if (llvm::is_contained(pieces, value.getDefiningOp()))
      value.replaceAllUsesWith(result);
}

InFlightDiagnostic Sweep::refuse(Operation *op) {
  fail();
  InFlightDiagnostic error = (composite ? composite : op)->emitOpError();
  if (composite)
    error << "is made with '" << op->getName() << "', which ";
  error.attachNote(request) << "the gradient is asked for here";
  return std::move(error) << "has no gradient";
}

Backward::Backward(Sweep &sweep, Operation *op)
    : sweep(sweep), forward(op), b(sweep.builder(), op->getLoc()) {}

Tensor Backward::grad(unsigned index) const {
  return sweep.getGradient(b, forward->getResult(index));
}

Tensor Backward::gradOrZeros(unsigned index) const {
  return sweep.getGradientOrZeros(b, forward->getResult(index));
}

bool Backward::wants(Value operand) const { return sweep.isActive(operand); }

void Backward::add(Value operand, const Tensor &gradient) {
  sweep.add(operand, gradient);
}

void Backward::decompose() { sweep.decompose(forward); }

InFlightDiagnostic Backward::refuse() { return sweep.refuse(forward); }
