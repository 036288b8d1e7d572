//===- Evaluate.h - Evaluates one op on the host --------------------------===//
//
// Each family with loops of its own has one file in Ops/, which defines
//
//   namespace tuff::reference {
//   Evaluation evaluate<Family>(mlir::Operation *op, Operands operands) {...}
//   }
//
// An evaluator may rely on a verified op, static shapes, and a result that is
// not empty. An op that none takes runs through its decomposition.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_REFERENCE_EVALUATE_H
#define TUFF_LIB_REFERENCE_EVALUATE_H

#include "mlir/IR/Operation.h"
#include "tuff/Reference/HostTensor.h"

#include <optional>

namespace tuff::reference {

using Operands = llvm::ArrayRef<const HostTensor *>;

/// An op's results, or nothing if the op belongs to another family. A list
/// with no results means that an error has been emitted.
using Evaluation = std::optional<llvm::SmallVector<HostTensor>>;

/// Counts negative `indices` from the end of `extent`, or reports one that is
/// out of range.
mlir::LogicalResult wrapIndices(mlir::Operation *op,
                                llvm::MutableArrayRef<int64_t> indices,
                                int64_t extent);

/// Ends the run with `error`: `return fail(op->emitOpError() << "...")`.
inline Evaluation fail(const mlir::InFlightDiagnostic & /*error*/) {
  return Evaluation(std::in_place);
}

mlir::RankedTensorType getResultType(mlir::Operation *op, unsigned index = 0);

/// Returns `tensor` as an op's first result.
Evaluation asResult(HostTensor tensor);

/// Returns an op's two results.
Evaluation asResults(HostTensor first, HostTensor second);

/// Returns `values`, wrapped to its type, as the first result of `op`.
Evaluation wrapToResult(mlir::Operation *op, llvm::ArrayRef<int64_t> values);

/// Returns `values`, rounded to its type, as the first result of `op`.
Evaluation roundToResult(mlir::Operation *op, llvm::ArrayRef<double> values);

/// Walks the elements of the shape `large` in order. Calls `visit` with each
/// one's offset, and the offset of the element of `small` that broadcasts to
/// it.
void forEachBroadcast(llvm::ArrayRef<int64_t> large,
                      llvm::ArrayRef<int64_t> small,
                      llvm::function_ref<void(int64_t, int64_t)> visit);

/// Applies `function` to each element of the one operand.
Evaluation mapUnary(mlir::Operation *op, Operands operands,
                    llvm::function_ref<double(double)> function);

/// Applies `function` to each pair of elements of the two broadcast operands.
Evaluation mapBinary(mlir::Operation *op, Operands operands,
                     llvm::function_ref<double(double, double)> function);

} // namespace tuff::reference

#endif // TUFF_LIB_REFERENCE_EVALUATE_H
