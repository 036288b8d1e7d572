//===- Syntax.h - The one syntax of tuff ops ------------------------------===//
//
//   op     ::= operands clause* attr-dict `:` (type | function-type)
//   clause ::= name `=` (integer | `[` integers `]` | boolean | string)
//
// OpBase.td lists each op's attributes as its clauses.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_SYNTAX_H
#define TUFF_LIB_DIALECT_SYNTAX_H

#include "mlir/IR/OpImplementation.h"

namespace tuff {

/// One of an op's own attributes, as the syntax sees it.
struct Clause {
  enum class Kind { Boolean, Integer, Integers, String };

  /// Returns the clause for an attribute that is stored as an `AttrT`.
  template <typename AttrT>
  static constexpr Clause of(llvm::StringLiteral name) {
    if constexpr (std::is_same_v<AttrT, mlir::BoolAttr>)
      return {name, Kind::Boolean};
    else if constexpr (std::is_same_v<AttrT, mlir::IntegerAttr>)
      return {name, Kind::Integer};
    else if constexpr (std::is_same_v<AttrT, mlir::DenseI64ArrayAttr>)
      return {name, Kind::Integers};
    else {
      static_assert(std::is_same_v<AttrT, mlir::StringAttr>,
                    "this type of attribute has no clause syntax");
      return {name, Kind::String};
    }
  }

  llvm::StringLiteral name;
  Kind kind;
};

/// Parses all that follows an op's name. One integer given for a list stands
/// for `listLength` copies of it.
mlir::ParseResult parseOp(mlir::OpAsmParser &parser,
                          mlir::OperationState &state,
                          llvm::ArrayRef<Clause> clauses, unsigned listLength);

/// Prints all that follows an op's name, but no clause that has its default.
void printOp(mlir::OpAsmPrinter &printer, mlir::Operation *op,
             llvm::ArrayRef<Clause> clauses);

/// Parses `[1, 2]`, or one integer that stands for `listLength` copies.
mlir::FailureOr<mlir::Attribute> parseIntegers(mlir::AsmParser &parser,
                                               unsigned listLength);

/// Prints `[1, 2]`.
void printIntegers(mlir::AsmPrinter &printer, llvm::ArrayRef<int64_t> values);

} // namespace tuff

#endif // TUFF_LIB_DIALECT_SYNTAX_H
