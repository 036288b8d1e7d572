//===- Fold.h - Ops that combine many elements into one -------------------===//
//
// A fold says how one result element is built up step by step, and leaves the
// rest to the schedule: which thread takes which step, and what is unrolled.
// Reductions, pooling, its gradients and direct convolution are all folds.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_FOLDS_FOLD_H
#define TUFF_LIB_CODEGEN_FOLDS_FOLD_H

#include "Elemental.h"

#include <memory>

namespace tuff {

class SplittableFold;

class Fold {
public:
  /// The fold computes in the scalar type of `operand`.
  explicit Fold(mlir::Value operand)
      : element(getElementType(operand)), type(kernel::getScalarType(element)) {
  }
  virtual ~Fold() = default;

  /// Null if `op` is no fold.
  static std::unique_ptr<Fold> get(mlir::Operation *op);

  /// The state before any step, for the result element at `result`.
  virtual Scalars start(Elemental &e, const Index &result) const {
    return {e.builder.zero(type)};
  }
  /// Takes in the step at `position` if `live` holds. One state sees its
  /// positions in rising order.
  virtual Scalars step(Elemental &e, const Scalars &state, const Index &result,
                       const Index &position, const Guard &live) const = 0;
  /// Gives one element for each result of the op.
  virtual Scalars finish(Elemental &e, const Scalars &state,
                         const Index &result) const {
    return state;
  }

  virtual const SplittableFold *asSplittable() const { return nullptr; }

  mlir::Type element, type;
  /// How many scalars a state has.
  int64_t stateSize = 1;
  /// The positions that each result element steps through.
  Extents extents;
  /// For each axis of the result, the period with which elements repeat their
  /// pattern of steps. A thread that owns whole periods knows its steps ahead.
  Shape periods;
};

/// A fold whose steps can be shared among threads.
class SplittableFold : public Fold {
public:
  using Fold::Fold;

  /// The first operand's element that a step reads, if there is just one.
  virtual Index locate(const Index &result, const Index &position) const {
    llvm_unreachable("this fold is never broadcast back");
  }
  /// Joins two states, to the same effect in either order.
  virtual Scalars merge(Elemental &e, const Scalars &a,
                        const Scalars &b) const = 0;

  const SplittableFold *asSplittable() const final { return this; }

  /// Whether successive steps, not successive results, are close in memory.
  bool runsAlongRows = true;
  /// Whether a state starts with a count of its steps.
  bool countsSteps = false;
};

std::unique_ptr<Fold> getReductionFold(mlir::Operation *op);
std::unique_ptr<Fold> getPoolingFold(mlir::Operation *op);
std::unique_ptr<Fold> getConvolutionFold(mlir::Operation *op);

std::unique_ptr<Fold> getProductFold(mlir::Operation *op);

/// The sorted axes that `op` reduces, if it is a reduction.
std::optional<llvm::SmallVector<int64_t>> getReductionAxes(mlir::Operation *op);

/// Gives states that have taken the same steps one count, so that what follows
/// from it is computed once.
void shareCounts(const SplittableFold &fold,
                 llvm::MutableArrayRef<Scalars> states);

/// The scalars of all states in one list, as a loop or a branch carries them.
Scalars packStates(llvm::ArrayRef<Scalars> states);
void unpackStates(llvm::MutableArrayRef<Scalars> states,
                  llvm::ArrayRef<mlir::Value> all);

/// One of two states, whole.
Scalars chooseState(Elemental &e, mlir::Value condition, const Scalars &ifTrue,
                    const Scalars &ifFalse);

/// Adds `term` to a state that is one sum, if `live` holds.
Scalars addIf(Elemental &e, const Scalars &state, const Guard &live,
              mlir::Value term);

/// Runs `body`, which updates `states` in place, `count` times.
void loopOverStates(KernelBuilder &builder, IndexExpr count,
                    llvm::MutableArrayRef<Scalars> states,
                    llvm::function_ref<void(IndexExpr)> body);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_FOLDS_FOLD_H
