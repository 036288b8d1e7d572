//===- Elemental.h - Any element of any value in a fusion -----------------===//
//
// Emits the scalar code for a value at given indices, by walking up to the
// fusion's inputs. Schedules read their operands and write their results
// through it, so whatever comes before or after their own op fuses with it.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_ELEMENTAL_H
#define TUFF_LIB_CODEGEN_ELEMENTAL_H

#include "Math/ScalarMath.h"

#include "tuff/Kernel/Ops.h"
#include "tuff/Kernel/TensorAccess.h"

#include <map>

namespace tuff {

class Fold;

inline mlir::Type getElementType(mlir::Value tensor) {
  return mlir::cast<mlir::ShapedType>(tensor.getType()).getElementType();
}

class Elemental {
public:
  Elemental(kernel::FusionOp fusion, KernelBuilder &builder,
            TensorAccess &access, bool preservesSpecials)
      : builder(builder), math(builder, preservesSpecials), fusion(fusion),
        access(access) {}

  /// Whether emit() knows `op`.
  static bool supports(mlir::Operation *op);

  /// The elements of `tensor`, a value in the fusion or one defined before it.
  /// Indices that are asked for together share their loops. An index outside
  /// the tensor is safe, and gives an arbitrary value.
  Scalars emit(mlir::Value tensor, llvm::ArrayRef<Index> indices);
  mlir::Value emit(mlir::Value tensor, const Index &index) {
    return emit(tensor, llvm::ArrayRef<Index>(index)).front();
  }

  /// Records the element at `index` of each of `tensors`, which the schedule
  /// has computed in its own way.
  void define(mlir::ValueRange tensors, const Index &index,
              llvm::ArrayRef<mlir::Value> elements);

  /// Runs `fold` from start to finish in this thread for each of `indices`,
  /// and records what it gives as the results of `op`.
  void runFold(mlir::Operation *op, const Fold &fold,
               llvm::ArrayRef<Index> indices);

  /// The coordinate that the i32 or i64 `index` names on an axis of `extent`,
  /// counting from the end if it is negative. One out of range gives 0, and
  /// fails the call if `isReal` holds.
  IndexExpr checkIndex(mlir::Value index, const Extent &extent,
                       const Guard &isReal = {});

  mlir::Value emitConstant(mlir::TypedAttr value);
  IndexExpr constant(const Extent &value) {
    return builder.getIndexContext().constant(value);
  }

  KernelBuilder &builder;
  ScalarMath math;
  /// How many steps of a fold one pass through its loop may take.
  int64_t unrollLimit = 32;
  /// Whether an index out of range fails the call.
  bool reportsIndices = true;

private:
  mlir::Value lookup(mlir::Value tensor, const Index &index) const;
  void compute(mlir::Value tensor, llvm::ArrayRef<Index> indices);

  kernel::FusionOp fusion;
  TensorAccess &access;
  llvm::DenseMap<mlir::Value, std::map<Index, mlir::Value>> known;
  llvm::DenseMap<mlir::Value, IndexExpr> checked;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_ELEMENTAL_H
