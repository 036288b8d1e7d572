//===- Expressions.h - Extents and scalars as the format's expressions ----===//

#ifndef TUFF_LIB_PLAN_EXPRESSIONS_H
#define TUFF_LIB_PLAN_EXPRESSIONS_H

#include "tuff/Index/Extent.h"
#include "tuff/module_tables.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

#include <map>

namespace tuff::plan {

/// An expression in postfix form.
class Code {
public:
  Code(int64_t value = 0) : steps{{value, format::Opcode::Constant}} {}
  static Code symbol(int64_t number);

  Code apply(format::Opcode opcode, const Code &rhs) const;
  friend Code operator+(const Code &lhs, const Code &rhs) {
    return lhs.apply(format::Opcode::Add, rhs);
  }
  friend Code operator-(const Code &lhs, const Code &rhs) {
    return lhs.apply(format::Opcode::Subtract, rhs);
  }
  friend Code operator*(const Code &lhs, const Code &rhs) {
    return lhs.apply(format::Opcode::Multiply, rhs);
  }

  std::unique_ptr<format::ExprT> finish() const;

private:
  llvm::SmallVector<format::Step, 1> steps;
};

/// Writes the extents of one function. Its symbols are numbered in the order in
/// which they stand alone in its arguments.
class ExtentWriter {
public:
  /// With `values`, each distinct extent and atom is computed once, there.
  explicit ExtentWriter(
      mlir::FunctionOpInterface function,
      std::vector<std::unique_ptr<format::ExprT>> *values = nullptr);

  Code write(const Extent &extent);
  std::unique_ptr<format::ExprT> operator()(const Extent &extent) {
    return write(extent).finish();
  }

  size_t getSymbolCount() const { return symbols.size(); }
  /// Reports a symbol that was written, but that no argument gives a value.
  mlir::LogicalResult check();

private:
  Code writeAtom(const ExtentAtom &atom);
  Code writeSum(const Extent &extent);

  mlir::FunctionOpInterface function;
  std::vector<std::unique_ptr<format::ExprT>> *values;
  llvm::StringMap<int64_t> symbols;
  std::map<Extent, int64_t, ExtentOrder> shared;
  std::string unbound;
};

/// The value of an arith op. Scalars are held sign-extended, so true is -1.
Code writeScalarOp(mlir::Operation *op, llvm::ArrayRef<Code> operands);

/// The result of dividing by `rhs`, rounded up.
Code ceilDivide(const Code &lhs, const Code &rhs);

} // namespace tuff::plan

#endif // TUFF_LIB_PLAN_EXPRESSIONS_H
