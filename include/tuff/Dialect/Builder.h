//===- Builder.h - Builds ops without naming their types ------------------===//
//
// Decompositions are written with this, so that each reads like its formula.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_BUILDER_H
#define TUFF_DIALECT_BUILDER_H

#include "mlir/IR/Builders.h"

namespace tuff {

/// Builds one-result ops at one location, taking each result type from the
/// op's shape rule. The operands and clauses must be valid for the op.
class TensorBuilder {
public:
  TensorBuilder(mlir::OpBuilder &builder, mlir::Location loc)
      : builder(builder), loc(loc) {}

  /// Builds an op that needs no clauses: `b.apply<SubOp>(x, y)`.
  template <typename OpTy, typename... Values>
  mlir::Value apply(Values... operands) {
    return create(OpTy::getOperationName(), {operands...}, {});
  }

  /// Builds a reduction along `dims`, which keep an extent of 1.
  template <typename OpTy>
  mlir::Value reduce(mlir::Value input, llvm::ArrayRef<int64_t> dims) {
    return create(OpTy::getOperationName(), input,
                  {{"dim", builder.getDenseI64ArrayAttr(dims)},
                   {"keepdim", builder.getBoolAttr(true)}});
  }

  /// Converts `input` to `elementType`, building nothing if it has that type.
  mlir::Value cast(mlir::Value input, mlir::Type elementType);

private:
  mlir::Value create(llvm::StringRef name, mlir::ValueRange operands,
                     llvm::ArrayRef<mlir::NamedAttribute> clauses);

  mlir::OpBuilder &builder;
  mlir::Location loc;
};

} // namespace tuff

#endif // TUFF_DIALECT_BUILDER_H
