//===- Interpreter.cpp - The reference interpreter ------------------------===//
//
// Walks a function, hands each op to its family's evaluator, and frees each
// tensor after its last use.
//
//===----------------------------------------------------------------------===//

#include "tuff/Reference/Interpreter.h"

#include "Evaluate.h"
#include "tuff/Dialect/Dialect.h"

#include <new>
#include <stdexcept>

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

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

static Evaluation evaluate(Operation *op, Operands operands) {
  // Ops are pure, and all results of one op have the same shape.
  if (isa_and_present<TuffDialect>(op->getDialect()) &&
      getResultType(op).getNumElements() == 0)
    return llvm::map_to_vector(op->getResultTypes(), [](Type type) {
      return HostTensor(cast<RankedTensorType>(type));
    });

  for (auto evaluateFamily :
       {evaluateShape, evaluateElementwise, evaluateActivation,
        evaluateReduction, evaluatePooling, evaluateConvolution})
    if (Evaluation results = evaluateFamily(op, operands))
      return results;
  return std::nullopt;
}

static FailureOr<SmallVector<HostTensor>> run(Operation *op,
                                              Operands operands) {
  auto refuse = [&] {
    return emitError(op->getLoc())
           << "the reference interpreter cannot run '" << op->getName() << "'";
  };
  for (Type type : op->getResultTypes())
    if (!HostTensor::supports(type))
      return refuse() << ": it needs tensors of static shape that hold f32, "
                         "f16, i32 or i64, but got "
                      << type;

  try {
    if (Evaluation results = evaluate(op, operands))
      return std::move(*results);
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
  explicit Frame(ArrayRef<HostTensor> arguments) : arguments(arguments) {}

  SmallVector<const HostTensor *> getOperands(Operation *op) const {
    return llvm::map_to_vector(op->getOperands(), [&](Value value) {
      if (auto argument = dyn_cast<BlockArgument>(value))
        return &arguments[argument.getArgNumber()];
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
      if (!value.use_empty())
        live.try_emplace(value, Live{std::move(tensor), value.getNumUses()});
  }

private:
  struct Live {
    HostTensor tensor;
    unsigned usesLeft;
  };

  ArrayRef<HostTensor> arguments;
  DenseMap<Value, Live> live;
};
} // namespace

FailureOr<SmallVector<HostTensor>>
tuff::interpret(FunctionOpInterface function, ArrayRef<HostTensor> arguments) {
  if (failed(checkArguments(function, arguments)))
    return failure();

  Frame frame(arguments);
  Block &body = function.front();
  for (Operation &op : body.without_terminator()) {
    FailureOr<SmallVector<HostTensor>> results =
        run(&op, frame.getOperands(&op));
    if (failed(results))
      return failure();
    frame.advance(&op, *results);
  }

  SmallVector<HostTensor> results;
  for (const HostTensor *tensor : frame.getOperands(body.getTerminator()))
    results.push_back(*tensor);
  return results;
}
