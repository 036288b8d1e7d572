//===- Control.h - Loops, branches and their scalars ----------------------===//
//
// Programs use `scf.for` and `scf.if` over tensors. Bounds and conditions are
// integer scalars of the arith and tensor dialects, which the host computes.
// These ops are recognised and built by name, since their headers are slow to
// compile.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_CONTROL_H
#define TUFF_DIALECT_CONTROL_H

#include "mlir/IR/Builders.h"
#include "tuff/Index/Extent.h"
#include "llvm/ADT/SetVector.h"

namespace tuff {

enum class ScalarKind : uint8_t {
  Constant,
  /// `tensor.dim`, which reads no element.
  Dim,
  /// `tensor.extract`, from a tensor of rank 0.
  Extract,
  /// `tensor.from_elements`, to a tensor of rank 0.
  FromElements,
  Add,
  Subtract,
  Multiply,
  /// These two round toward zero.
  Divide,
  Remainder,
  FloorDivide,
  CeilDivide,
  Min,
  Max,
  Compare,
  And,
  Or,
  Xor,
  Select,
  /// Keeps the signed value, or its low bits.
  Cast,
  ZeroExtend
};

/// The predicates of `arith.cmpi` that are supported, in its order.
enum class Predicate : uint8_t { Eq, Ne, Lt, Le, Gt, Ge };

/// Gives nothing unless `op` is one of the scalar ops.
std::optional<ScalarKind> getScalarKind(mlir::Operation *op);
Predicate getPredicate(mlir::Operation *compare);
/// The bits of a scalar type. An index has 64.
unsigned getScalarWidth(mlir::Type type);

bool isLoop(mlir::Operation *op);
bool isBranch(mlir::Operation *op);
inline bool isScalarOp(mlir::Operation *op) {
  return getScalarKind(op).has_value();
}
inline bool isControlOp(mlir::Operation *op) {
  return isLoop(op) || isBranch(op) || isScalarOp(op);
}

/// Refuses, with a located error, the forms of a control op that cannot run.
mlir::LogicalResult checkControlOp(mlir::Operation *op);

/// A view of an `scf.for`.
struct Loop {
  static constexpr unsigned kFirstInit = 3;

  mlir::Value getLower() const { return op->getOperand(0); }
  mlir::Value getUpper() const { return op->getOperand(1); }
  mlir::Value getStep() const { return op->getOperand(2); }
  mlir::OperandRange getInits() const {
    return op->getOperands().drop_front(kFirstInit);
  }
  mlir::Block &getBody() const { return op->getRegion(0).front(); }
  mlir::Value getCounter() const { return getBody().getArgument(0); }
  mlir::Block::BlockArgListType getCarried() const {
    return getBody().getArguments().drop_front();
  }
  mlir::OperandRange getYielded() const {
    return getBody().getTerminator()->getOperands();
  }
  /// Gives nothing if it depends on data or on an outer loop's counter.
  std::optional<Extent> getTripCount() const;

  mlir::Operation *op;
};

/// A view of an `scf.if`.
struct Branch {
  mlir::Value getCondition() const { return op->getOperand(0); }
  mlir::Block &getThen() const { return op->getRegion(0).front(); }
  /// Null if it is left out, which it can be only with no results.
  mlir::Block *getElse() const {
    return op->getRegion(1).empty() ? nullptr : &op->getRegion(1).front();
  }

  mlir::Operation *op;
};

/// The tensors and scalars from outside `op` that its regions use.
llvm::SetVector<mlir::Value> getCaptured(mlir::Operation *op);

/// The value of a scalar that depends on nothing but extents.
std::optional<Extent> getScalarExtent(mlir::Value scalar);

using Yields = llvm::SmallVector<mlir::Value>;

/// These move `builder` into each region while its function runs.
Loop buildLoop(
    mlir::OpBuilder &builder, mlir::Location loc, mlir::Value lower,
    mlir::Value upper, mlir::Value step, mlir::ValueRange inits,
    llvm::function_ref<Yields(mlir::Value counter, mlir::ValueRange carried)>
        body);
/// The results have the types of what `thenBody` yields.
Branch buildBranch(mlir::OpBuilder &builder, mlir::Location loc,
                   mlir::Value condition, llvm::function_ref<Yields()> thenBody,
                   llvm::function_ref<Yields()> elseBody);

/// Builds a binary op such as "arith.subi".
mlir::Value buildScalarOp(mlir::OpBuilder &builder, mlir::Location loc,
                          llvm::StringRef name, mlir::Value lhs,
                          mlir::Value rhs);
/// Converts between index and integer types, keeping the sign.
mlir::Value buildScalarCast(mlir::OpBuilder &builder, mlir::Location loc,
                            mlir::Value scalar, mlir::Type type);
/// Builds an index from the axes of the enclosing function's arguments.
mlir::Value buildIndex(mlir::OpBuilder &builder, mlir::Location loc,
                       const Extent &value);
/// Builds a tensor of rank 0 whose elements have a signless integer type.
mlir::Value buildScalarTensor(mlir::OpBuilder &builder, mlir::Location loc,
                              mlir::Value scalar, mlir::Type element);
/// Builds the number of iterations, in the type of the loop's bounds.
mlir::Value buildTripCount(mlir::OpBuilder &builder, Loop loop);

/// Rewrites each `tensor.dim`, and each `tensor.extract` of a value known at
/// launch, in terms of the function's arguments. They then keep no tensor alive
/// and read nothing back. Extents must be bound.
void rebaseDims(mlir::Operation *function);

/// Adds arith, scf and tensor.
void addControlDialects(mlir::DialectRegistry &registry);

} // namespace tuff

#endif // TUFF_DIALECT_CONTROL_H
