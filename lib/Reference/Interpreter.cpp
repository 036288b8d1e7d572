//===- Interpreter.cpp - The reference interpreter ------------------------===//
//
// Walks a function, hands each op to its family's evaluator, and frees each
// tensor after its last use.
//
//===----------------------------------------------------------------------===//

#include "tuff/Reference/Interpreter.h"

#include "Evaluate.h"
#include "Scalars.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"
#include "tuff/Dialect/Binding.h"
#include "tuff/Dialect/Control.h"
#include "tuff/Dialect/Dialect.h"
#include "tuff/Dialect/Interfaces.h"

#include <new>
#include <stdexcept>

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

namespace tuff::reference {
#define TUFF_FAMILY(Name) Evaluation evaluate##Name(Operation *, Operands);
#include "Families.inc"
#undef TUFF_FAMILY
} // namespace tuff::reference

using Results = FailureOr<SmallVector<HostTensor>>;

namespace {
class Frame;
} // namespace

/// Runs the ops of `block` but its terminator. `outer` has what they capture.
static Results runBlock(Block &block, Operands arguments, ValueRange results,
                        const Frame *outer = nullptr);

static LogicalResult checkArguments(FunctionOpInterface function,
                                    ArrayRef<HostTensor> arguments) {
  if (function.isExternal() || !function.getFunctionBody().hasOneBlock())
    return emitError(function.getLoc())
           << "the reference interpreter needs a body of one block in @"
           << function.getName();
  if (arguments.size() != function.getNumArguments())
    return emitError(function.getLoc())
           << "@" << function.getName() << " takes "
           << function.getNumArguments() << " arguments, but got "
           << arguments.size();
  return success();
}

/// Decomposes a copy of `op`, which leaves the program as it is, and runs that.
static Evaluation evaluateComposite(Operation *op, Operands operands) {
  if (!isa<DecomposableOpInterface>(op))
    return std::nullopt;
  Block block;
  IRMapping mapping;
  for (Value operand : op->getOperands())
    mapping.map(operand, block.addArgument(operand.getType(), op->getLoc()));
  OpBuilder builder(op->getContext());
  builder.setInsertionPointToEnd(&block);
  Operation *copy = builder.clone(*op, mapping);
  Decomposition values = cast<DecomposableOpInterface>(copy).decompose(builder);
  if (failed(values))
    return std::nullopt;
  copy->erase();
  assert(llvm::equal(ValueRange(*values).getTypes(), op->getResultTypes()) &&
         "a decomposition changes the result types");

  if (llvm::any_of(block,
                   [](Operation &part) { return failed(verify(&part)); }))
    return SmallVector<HostTensor>();
  return runBlock(block, operands, *values).value_or(SmallVector<HostTensor>());
}

static Evaluation evaluate(Operation *op, Operands operands) {
  // Ops are pure, so one that gives no element has nothing to do.
  if (isa_and_present<TuffDialect>(op->getDialect()) &&
      llvm::all_of(op->getResultTypes(), [](Type type) {
        return cast<RankedTensorType>(type).getNumElements() == 0;
      }))
    return llvm::map_to_vector(op->getResultTypes(), [](Type type) {
      return HostTensor(cast<RankedTensorType>(type));
    });

  for (auto evaluateFamily : {
#define TUFF_FAMILY(Name) evaluate##Name,
#include "Families.inc"
#undef TUFF_FAMILY
           evaluateComposite})
    if (Evaluation results = evaluateFamily(op, operands))
      return results;
  return std::nullopt;
}

static Results run(Operation *op, Operands operands) {
  auto refuse = [&] {
    return emitError(op->getLoc())
           << "the reference interpreter cannot run '" << op->getName() << "'";
  };
  for (Type type : op->getResultTypes())
    if (!HostTensor::supports(type))
      return refuse() << ": it needs tensors of static shape and of the "
                         "dialect's element types, but got "
                      << type;

  try {
    if (Evaluation results = evaluate(op, operands))
      return results->empty() ? Results(failure()) : std::move(*results);
  } catch (const std::bad_alloc &) {
    return refuse() << ": its tensors do not fit in memory";
  } catch (const std::length_error &) {
    return refuse() << ": its tensors are too large to address";
  }
  return refuse();
}

namespace {
/// The tensors of the arguments, and of the results that are still needed.
class Frame {
public:
  /// `kept` are needed to the end.
  Frame(Block &block, Operands arguments, ValueRange kept, const Frame *outer)
      : block(block), arguments(arguments), kept(llvm::from_range, kept),
        outer(outer) {}

  SmallVector<const HostTensor *> lookUp(ValueRange values) const {
    return llvm::map_to_vector(values, [&](Value value) {
      const Frame *frame = this;
      while (&frame->block != value.getParentBlock())
        frame = frame->outer;
      if (auto argument = dyn_cast<BlockArgument>(value))
        return frame->arguments[argument.getArgNumber()];
      return &frame->live.at(value).tensor;
    });
  }

  /// Records that `op` has run and given `results`.
  void advance(Operation *op, MutableArrayRef<HostTensor> results) {
    op->walk([&](Operation *user) {
      for (Value operand : user->getOperands())
        if (auto entry = live.find(operand);
            entry != live.end() && --entry->second.usesLeft == 0)
          live.erase(entry);
    });
    for (auto [value, tensor] : llvm::zip_equal(op->getResults(), results))
      if (unsigned uses = value.getNumUses() + kept.contains(value))
        live.try_emplace(value, Live{std::move(tensor), uses});
  }

private:
  struct Live {
    HostTensor tensor;
    unsigned usesLeft;
  };

  Block &block;
  Operands arguments;
  llvm::SmallDenseSet<Value> kept;
  const Frame *outer;
  DenseMap<Value, Live> live;
};
} // namespace

static Results runRegion(Block &body, Operands arguments, const Frame &outer) {
  return runBlock(body, arguments, body.getTerminator()->getOperands(), &outer);
}

static Results runLoop(Loop loop, Operands operands, const Frame &frame) {
  int64_t lower = getScalar(*operands[0]), upper = getScalar(*operands[1]),
          step = getScalar(*operands[2]);
  if (step <= 0)
    return loop.op->emitOpError()
           << "expects a positive step, but got " << step;
  auto carried =
      llvm::map_to_vector(operands.drop_front(Loop::kFirstInit),
                          [](const HostTensor *init) { return *init; });
  for (__int128 i = lower; i < upper; i += step) {
    HostTensor counter =
        makeScalar(loop.op->getContext(), static_cast<int64_t>(i));
    SmallVector<const HostTensor *> arguments = {&counter};
    llvm::append_range(arguments, llvm::make_pointer_range(carried));
    Results yielded = runRegion(loop.getBody(), arguments, frame);
    if (failed(yielded))
      return failure();
    carried = std::move(*yielded);
  }
  return carried;
}

static Results runControl(Operation *op, Operands operands,
                          const Frame &frame) {
  if (failed(checkControlOp(op)))
    return failure();
  if (isLoop(op))
    return runLoop({op}, operands, frame);
  if (isBranch(op)) {
    Branch branch{op};
    Block *taken =
        getScalar(*operands[0]) ? &branch.getThen() : branch.getElse();
    return taken ? runRegion(*taken, {}, frame) : SmallVector<HostTensor>();
  }
  std::optional<HostTensor> result = evaluateScalarOp(op, operands);
  if (!result)
    return op->emitOpError("overflows or divides by zero");
  return SmallVector<HostTensor>{std::move(*result)};
}

static Results runBlock(Block &block, Operands arguments, ValueRange results,
                        const Frame *outer) {
  Frame frame(block, arguments, results, outer);
  for (Operation &op : block) {
    if (op.hasTrait<OpTrait::IsTerminator>())
      break;
    auto operands = frame.lookUp(op.getOperands());
    Results tensors = isControlOp(&op) ? runControl(&op, operands, frame)
                                       : run(&op, operands);
    if (failed(tensors))
      return failure();
    frame.advance(&op, *tensors);
  }
  return llvm::map_to_vector(frame.lookUp(results),
                             [](const HostTensor *tensor) { return *tensor; });
}

Results tuff::interpret(FunctionOpInterface function,
                        ArrayRef<HostTensor> arguments) {
  if (failed(checkArguments(function, arguments)))
    return failure();
  auto types =
      llvm::map_to_vector(arguments, [](const HostTensor &argument) -> Type {
        return argument.getType();
      });
  FailureOr<OwningOpRef<Operation *>> specialized = specialize(function, types);
  if (failed(specialized))
    return failure();
  Block &body = cast<FunctionOpInterface>(**specialized).front();
  return runBlock(body, llvm::to_vector(llvm::make_pointer_range(arguments)),
                  body.getTerminator()->getOperands());
}
