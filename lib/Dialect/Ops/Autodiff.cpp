//===- Autodiff.cpp - Requests for gradients ------------------------------===//
//
// Checks each request against the function or the values that it names.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Autodiff.h"

#include "ShapeRules.h"
#include "Syntax.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace tuff;

SmallVector<int64_t>
tuff::getGradientPositions(TypeRange types,
                           std::optional<ArrayRef<int64_t>> wrt) {
  if (wrt)
    return llvm::to_vector(*wrt);
  SmallVector<int64_t> positions;
  for (auto [position, type] : llvm::enumerate(types))
    if (isDifferentiable(type))
      positions.push_back(static_cast<int64_t>(position));
  return positions;
}

Decomposition DetachOp::decompose(OpBuilder & /*builder*/) {
  return SmallVector<Value>{getInput()};
}

Decomposition WatchOp::decompose(OpBuilder & /*builder*/) {
  return SmallVector<Value>{getInput()};
}

/// Whether a tensor can have both types.
static bool mayBeSame(Type first, Type second) {
  return isa<RankedTensorType>(first) && isa<RankedTensorType>(second) &&
         getElementTypeOrSelf(first) == getElementTypeOrSelf(second) &&
         succeeded(verifyCompatibleShape(first, second));
}

FailureOr<TensorTypes> PullbackOp::computeResultTypes() {
  if (failed(checkRange(*this, "outputs", getOutputs(), 0)))
    return failure();
  if (getNumOperands() <= 2 * getOutputs())
    return emitOpError() << "expects " << getOutputs()
                         << " outputs, as many gradients and at least one "
                            "input, but got "
                         << getNumOperands() << " operands";
  for (auto [index, output, gradient] :
       llvm::enumerate(getOutputValues(), getOutputGradients()))
    if (getElementTypeOrSelf(output) != getElementTypeOrSelf(gradient) ||
        !mayMatch(getExtents(output), getExtents(gradient)))
      return emitOpError() << "expects the gradient of output " << index
                           << " to have type " << output.getType()
                           << ", but got " << gradient.getType();
  return llvm::map_to_vector<2>(getInputs(), getTensorType);
}

/// Checks that `op` has one of `given` for each of `wanted`, which `callee`
/// decides.
static LogicalResult checkTypes(Operation *op, FunctionOpInterface callee,
                                StringRef what, TypeRange wanted,
                                TypeRange given) {
  auto refuse = [&] {
    InFlightDiagnostic error = op->emitOpError();
    error.attachNote(callee.getLoc())
        << "@" << callee.getName() << " is defined here";
    return error;
  };
  if (wanted.size() != given.size())
    return refuse() << "expects " << wanted.size() << " " << what
                    << (wanted.size() == 1 ? "" : "s") << " for @"
                    << callee.getName() << ", but got " << given.size();
  for (auto [index, type, other] : llvm::enumerate(wanted, given))
    if (!mayBeSame(type, other))
      return refuse() << "expects " << what << " " << index << " to have type "
                      << type << ", but got " << other;
  return success();
}

static LogicalResult checkPositions(Operation *op, FunctionOpInterface callee,
                                    ArrayRef<int64_t> positions) {
  ArrayRef<Type> types = callee.getArgumentTypes();
  if (positions.empty())
    return op->emitOpError() << "expects a float argument of @"
                             << callee.getName() << " to differentiate";
  SmallVector<bool> isListed(types.size());
  for (int64_t position : positions) {
    if (position < 0 || position >= std::ssize(types))
      return op->emitOpError()
             << "expects wrt in [0, " << types.size() << ") for @"
             << callee.getName() << ", but got " << position;
    if (std::exchange(isListed[position], true))
      return op->emitOpError()
             << "expects wrt to name each argument once, but got [" << positions
             << "]";
    if (!isDifferentiable(types[position]))
      return op->emitOpError()
             << "expects wrt to name float arguments, but argument " << position
             << " of @" << callee.getName() << " has type " << types[position];
  }
  return success();
}

/// `checkOutputs` checks what depends on the kind of op.
template <typename OpT>
static LogicalResult verifyDerivative(
    OpT op, SymbolTableCollection &symbols,
    function_ref<LogicalResult(FunctionOpInterface)> checkOutputs) {
  auto callee = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(
      op, op.getCalleeAttr());
  if (!callee)
    return op.emitOpError()
           << "expects a function called " << op.getCalleeAttr();
  SmallVector<int64_t> positions = op.getPositions();
  if (failed(checkTypes(op, callee, "input", callee.getArgumentTypes(),
                        op.getInputs().getTypes())) ||
      failed(checkPositions(op, callee, positions)) ||
      failed(checkOutputs(callee)))
    return failure();

  SmallVector<Type> types;
  if (op.getWithResults())
    llvm::append_range(types, callee.getResultTypes());
  for (int64_t position : positions)
    types.push_back(op.getInputs()[position].getType());
  return checkTypes(op, callee, "result", types, op.getResultTypes());
}

LogicalResult GradOp::verifySymbolUses(SymbolTableCollection &symbolTable) {
  auto checkOutputs = [&](FunctionOpInterface callee) -> LogicalResult {
    ArrayRef<Type> types = callee.getResultTypes();
    if (!types.empty() && isDifferentiable(types.front()) &&
        llvm::all_of(cast<ShapedType>(types.front()).getShape(),
                     [](int64_t extent) { return extent == 1; }))
      return success();
    return emitOpError() << "expects the first result of @" << callee.getName()
                         << " to be one float, but it returns (" << types
                         << "); vjp takes any results";
  };
  return verifyDerivative(*this, symbolTable, checkOutputs);
}

LogicalResult VjpOp::verifySymbolUses(SymbolTableCollection &symbolTable) {
  return verifyDerivative(*this, symbolTable, [&](FunctionOpInterface callee) {
    return checkTypes(
        *this, callee, "output gradient",
        llvm::filter_to_vector(callee.getResultTypes(), isDifferentiable),
        getGradOutputs().getTypes());
  });
}

static ParseResult parsePositions(AsmParser &parser, DenseI64ArrayAttr &list) {
  list = cast_if_present<DenseI64ArrayAttr>(
      parseIntegers(parser, 1).value_or(Attribute()));
  return failure(!list);
}

static void printPositions(AsmPrinter &printer, Operation * /*op*/,
                           DenseI64ArrayAttr list) {
  printIntegers(printer, list.asArrayRef());
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Autodiff.cpp.inc"

namespace tuff {
void registerAutodiffOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Autodiff.cpp.inc"
      >();
}
} // namespace tuff
