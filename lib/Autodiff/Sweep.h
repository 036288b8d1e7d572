//===- Sweep.h - One backward pass over a list of ops ---------------------===//
//
// A value is active if it is a float that depends on an input. A sweep finds
// the active values from first op to last, and then visits the ops in reverse,
// building the gradient of each active value that reaches an output.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_AUTODIFF_SWEEP_H
#define TUFF_LIB_AUTODIFF_SWEEP_H

#include "Rules.h"

namespace tuff::autodiff {

using Tape = llvm::SmallVector<mlir::Operation *>;

/// Returns the ops that `build` inserts with `builder`, which points at an op.
Tape record(mlir::OpBuilder &builder, llvm::function_ref<void()> build);

/// Erases the ops of `block`, at any depth, whose results nothing needs.
void eraseDeadOps(mlir::Block &block,
                  llvm::function_ref<void(mlir::Operation *)> onErase = {});

class Sweep {
public:
  /// `request` is where the gradient is asked for.
  Sweep(mlir::OpBuilder &builder, mlir::Location request)
      : opBuilder(builder), request(request) {}

  mlir::OpBuilder &builder() const { return opBuilder; }
  mlir::Location getRequest() const { return request; }

  /// Marks `value`, unless it is no float. Returns whether that is news.
  bool activate(mlir::Value value);
  bool isActive(mlir::Value value) const { return active.contains(value); }

  /// Builds the gradients of all that `tape` uses, given `seeds` for `outputs`.
  /// The inputs must be active, and a seed may be null.
  void run(llvm::ArrayRef<mlir::Operation *> tape, mlir::ValueRange outputs,
           llvm::ArrayRef<mlir::Value> seeds);

  /// Marks the results of `op`, and the values within it, that are active.
  void propagate(mlir::Operation *op);

  /// As Backward::add().
  void add(mlir::Value value, Tensor gradient);
  bool hasGradient(mlir::Value value) const { return sums.contains(value); }
  /// The gradient so far, in the type of `value`.
  Tensor getGradient(const TensorBuilder &b, mlir::Value value) const;
  Tensor getGradientOrZeros(const TensorBuilder &b, mlir::Value value) const;

  void decompose(mlir::Operation *op);

  /// Starts the error that says that `op` has no gradient.
  mlir::InFlightDiagnostic refuse(mlir::Operation *op);
  void fail() { hasFailed = true; }
  bool failed() const { return hasFailed; }

private:
  void step(mlir::Operation *op);

  mlir::OpBuilder &opBuilder;
  mlir::Location request;
  llvm::DenseSet<mlir::Value> active;
  /// The gradients of narrow floats are added up in f32.
  llvm::DenseMap<mlir::Value, mlir::Value> sums;
  /// The program's op whose decomposition is being differentiated.
  mlir::Operation *composite = nullptr;
  bool hasFailed = false;
};

} // namespace tuff::autodiff

#endif // TUFF_LIB_AUTODIFF_SWEEP_H
