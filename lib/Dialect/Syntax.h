//===- Syntax.h - The one syntax of tuff ops ------------------------------===//
//
//   op      ::= operands clause* attr-dict `:` (type | function-type)
//   operand ::= value | `none`
//   clause  ::= name `=` (number | `[` numbers `]` | boolean | string)
//
// `none` holds the place of an optional operand, and has no type. A float may
// be written as `2`, `2.5`, `1e-5`, `inf` or `nan`.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_SYNTAX_H
#define TUFF_LIB_DIALECT_SYNTAX_H

#include "mlir/IR/OpImplementation.h"
#include "tuff/Dialect/OpSyntax.h"

namespace tuff {

/// Parses all that follows an op's name.
mlir::ParseResult parseOp(mlir::OpAsmParser &parser,
                          mlir::OperationState &state, const OpSyntax &syntax);

/// Prints all that follows an op's name, but no clause that has its default.
void printOp(mlir::OpAsmPrinter &printer, mlir::Operation *op,
             const OpSyntax &syntax);

/// Records which operands are `present`, if the op has several optional ones.
void markPresentOperands(mlir::OperationState &state, const OpSyntax &syntax,
                         llvm::ArrayRef<bool> present);

/// Returns how many values `op` has for each operand if it has several optional
/// ones, and else nothing.
llvm::ArrayRef<int32_t> getOperandCounts(mlir::Operation *op);

/// Parses `[1, 2]`, or one integer that stands for `listLength` copies.
mlir::FailureOr<mlir::Attribute> parseIntegers(mlir::AsmParser &parser,
                                               unsigned listLength);

/// Prints `[1, 2]`.
void printIntegers(mlir::AsmPrinter &printer, llvm::ArrayRef<int64_t> values);

} // namespace tuff

#endif // TUFF_LIB_DIALECT_SYNTAX_H
