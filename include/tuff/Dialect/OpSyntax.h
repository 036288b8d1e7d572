//===- OpSyntax.h - The operands and clauses of an op ---------------------===//
//
// OpBase.td derives one of these for each op. The parser, the printer and the
// builder of decompositions read it.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPSYNTAX_H
#define TUFF_DIALECT_OPSYNTAX_H

#include "mlir/IR/BuiltinAttributes.h"
#include "tuff/Dialect/Attributes.h"

namespace tuff {

/// One of an op's own attributes.
struct Clause {
  enum class Kind {
    Boolean,
    Integer,
    Integers,
    Extents,
    Float,
    Floats,
    Scalar,
    String
  };

  /// Returns the clause for an attribute that is stored as an `AttrT`.
  template <typename AttrT>
  static constexpr Clause of(llvm::StringLiteral name) {
    if constexpr (std::is_same_v<AttrT, mlir::BoolAttr>)
      return {name, Kind::Boolean};
    else if constexpr (std::is_same_v<AttrT, mlir::IntegerAttr>)
      return {name, Kind::Integer};
    else if constexpr (std::is_same_v<AttrT, mlir::DenseI64ArrayAttr>)
      return {name, Kind::Integers};
    else if constexpr (std::is_same_v<AttrT, ExtentsAttr>)
      return {name, Kind::Extents};
    else if constexpr (std::is_same_v<AttrT, mlir::FloatAttr>)
      return {name, Kind::Float};
    else if constexpr (std::is_same_v<AttrT, mlir::DenseF64ArrayAttr>)
      return {name, Kind::Floats};
    else if constexpr (std::is_same_v<AttrT, mlir::StringAttr>)
      return {name, Kind::String};
    else {
      // The elements of a constant, which has its own syntax, count as one.
      static_assert(std::is_convertible_v<AttrT, mlir::TypedAttr>,
                    "this type of attribute has no clause syntax");
      return {name, Kind::Scalar};
    }
  }

  llvm::StringLiteral name;
  Kind kind;
};

struct OpSyntax {
  struct Operand {
    llvm::StringLiteral name;
    bool isOptional;
  };

  /// Returns the clause called `name`, or null.
  const Clause *findClause(llvm::StringRef name) const;

  /// A variadic operand or result counts as one.
  std::vector<Operand> operands;
  std::vector<Clause> clauses;
  /// How many entries a list gets when it is given as one number.
  unsigned listLength;
  unsigned numResults;
};

} // namespace tuff

#endif // TUFF_DIALECT_OPSYNTAX_H
