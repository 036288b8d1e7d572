//===- Interpreter.cpp - The reference interpreter ------------------------===//
//
// Walks a function, hands each op to its family's evaluator, and frees each
// tensor after its last use.
//
//===----------------------------------------------------------------------===//

#include "tuff/Reference/Interpreter.h"

#include "Evaluate.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"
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

static Results runBlock(llvm::iterator_range<Block::iterator> ops,
                        Operands arguments, ValueRange results);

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
  for (auto [parameter, argument] :
       llvm::zip_equal(function.getArguments(), arguments))
    if (parameter.getType() != argument.getType())
      return emitError(parameter.getLoc())
             << "argument " << parameter.getArgNumber() << " has type "
             << parameter.getType() << ", but got " << argument.getType();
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
  Frame(Operands arguments, ValueRange kept)
      : arguments(arguments), kept(kept) {}

  SmallVector<const HostTensor *> lookUp(ValueRange values) const {
    return llvm::map_to_vector(values, [&](Value value) {
      if (auto argument = dyn_cast<BlockArgument>(value))
        return arguments[argument.getArgNumber()];
      return &live.at(value).tensor;
    });
  }

  /// Records that `op` has run and given `results`.
  void advance(Operation *op, MutableArrayRef<HostTensor> results) {
    for (Value operand : op->getOperands())
      if (auto entry = live.find(operand);
          entry != live.end() && --entry->second.usesLeft == 0)
        live.erase(entry);
    for (auto [value, tensor] : llvm::zip_equal(op->getResults(), results))
      if (unsigned uses = value.getNumUses() + llvm::is_contained(kept, value))
        live.try_emplace(value, Live{std::move(tensor), uses});
  }

private:
  struct Live {
    HostTensor tensor;
    unsigned usesLeft;
  };

  Operands arguments;
  ValueRange kept;
  DenseMap<Value, Live> live;
};
} // namespace

static Results runBlock(llvm::iterator_range<Block::iterator> ops,
                        Operands arguments, ValueRange results) {
  Frame frame(arguments, results);
  for (Operation &op : ops) {
    Results tensors = run(&op, frame.lookUp(op.getOperands()));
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
  Block &body = function.front();
  return runBlock(body.without_terminator(),
                  llvm::to_vector(llvm::make_pointer_range(arguments)),
                  body.getTerminator()->getOperands());
}
