//===- Derivative.cpp - Adds the derivative of a function -----------------===//

#include "tuff/Autodiff/Autodiff.h"
#include "tuff/Dialect/Ops/Autodiff.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace tuff;

LogicalResult tuff::addDerivative(ModuleOp module,
                                  const Derivative &derivative) {
  auto source = module.lookupSymbol<func::FuncOp>(derivative.function);
  if (!source)
    return module.emitError() << "there is no function @" << derivative.function
                              << " to differentiate";
  bool isGrad = derivative.kind == Derivative::Kind::Grad;
  std::string name = derivative.function + (isGrad ? "_grad" : "_vjp");
  if (Operation *other = module.lookupSymbol(name))
    return other->emitError()
           << "cannot add @" << name << ": the name is taken";

  module.getContext()->loadDialect<TuffDialect>();
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  Location loc = source.getLoc();
  DenseI64ArrayAttr wrt;
  std::optional<ArrayRef<int64_t>> positions;
  if (!derivative.wrt.empty()) {
    positions = derivative.wrt;
    wrt = builder.getDenseI64ArrayAttr(derivative.wrt);
  }

  SmallVector<Type> arguments(source.getArgumentTypes()), results;
  if (derivative.withResults)
    llvm::append_range(results, source.getResultTypes());
  // The op's verifier reports a position that is out of range.
  for (int64_t position : getGradientPositions(arguments, positions))
    if (position >= 0 && position < std::ssize(arguments))
      results.push_back(arguments[position]);
  if (!isGrad)
    llvm::copy_if(source.getResultTypes(), std::back_inserter(arguments),
                  isDifferentiable);

  auto function = func::FuncOp::create(
      builder, loc, name, builder.getFunctionType(arguments, results));
  builder.setInsertionPointToStart(function.addEntryBlock());
  ValueRange values = function.getArguments();
  ValueRange inputs = values.take_front(source.getNumArguments());
  Operation *op = isGrad
                      ? GradOp::create(builder, loc, results, source.getName(),
                                       inputs, wrt, derivative.withResults)
                      : VjpOp::create(builder, loc, results, source.getName(),
                                      inputs, values.drop_front(inputs.size()),
                                      wrt, derivative.withResults)
                            .getOperation();
  func::ReturnOp::create(builder, loc, op->getResults());
  return verify(module);
}
