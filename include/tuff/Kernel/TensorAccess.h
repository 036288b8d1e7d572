//===- TensorAccess.h - A kernel's reads and writes of tensors ------------===//
//
// Emitters ask for single elements. This class turns those requests into the
// widest aligned accesses that their offsets allow, and gives the kernel one
// buffer for each tensor that it touches.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_KERNEL_TENSORACCESS_H
#define TUFF_KERNEL_TENSORACCESS_H

#include "tuff/Kernel/KernelBuilder.h"

namespace tuff {

struct ElementWrite {
  IndexExpr offset;
  mlir::Value value;
  Guard guard;
};

class TensorAccess {
public:
  explicit TensorAccess(KernelBuilder &builder) : builder(builder) {}

  /// Any `offset` is safe: outside the tensor it gives an arbitrary value, so
  /// the caller selects afterwards and needs no branch.
  mlir::Value read(mlir::Value tensor, IndexExpr offset);

  /// Adds a result to the launch, and returns its buffer.
  mlir::Value addResult(mlir::ShapedType type);
  /// With `isOwner`, no other thread has these offsets for an element that
  /// exists, whether to write it or not.
  void write(mlir::Value buffer, llvm::ArrayRef<ElementWrite> elements,
             bool isOwner = false);

  /// The numbers of an input and a result, for each pair that may share a
  /// buffer: a thread reads only elements that it owns, before it writes them.
  llvm::SmallVector<int64_t> getInPlacePairs() const;

  llvm::ArrayRef<mlir::Value> getInputs() const { return inputs; }
  llvm::ArrayRef<mlir::Type> getResultTypes() const { return resultTypes; }

private:
  mlir::Value getInputBuffer(mlir::Value tensor);
  void writeVectors(mlir::Value buffer, llvm::ArrayRef<ElementWrite> elements);

  KernelBuilder &builder;
  llvm::SmallVector<mlir::Value> inputs;
  llvm::SmallVector<mlir::Type> resultTypes;
  llvm::DenseMap<mlir::Value, mlir::Value> inputBuffers;
  llvm::SmallVector<mlir::Value> resultBuffers;
  /// With the builder's party: a constant offset is not one thread's alone.
  using Offsets = llvm::DenseSet<std::pair<int64_t, const IndexNode *>>;
  /// By tensor, and by buffer.
  llvm::DenseMap<mlir::Value, Offsets> readOffsets, ownedOffsets;
  llvm::DenseSet<const IndexNode *> written;
  /// Tensors that were loaded at an offset already written.
  llvm::DenseSet<mlir::Value> readLate;
  /// By tensor, vector and width.
  llvm::DenseMap<std::tuple<mlir::Value, const IndexNode *, int64_t>, Scalars>
      loaded;
};

} // namespace tuff

#endif // TUFF_KERNEL_TENSORACCESS_H
