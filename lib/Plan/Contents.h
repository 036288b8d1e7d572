//===- Contents.h - Who writes and reads each tensor of a block -----------===//
//
// Reshapes and `either` give one tensor several names. A Content stands for the
// tensor under all of them. A loop or a branch counts as one op, which reads
// all that it captures.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_PLAN_CONTENTS_H
#define TUFF_LIB_PLAN_CONTENTS_H

#include "Storage.h"

#include <deque>

namespace tuff::plan {

struct Content {
  struct Read {
    mlir::Operation *op;
    /// -1 if `op` captures the tensor.
    int64_t operand;
  };

  Extent size;
  /// One for each variant of a fusion, or none if the block only reads it.
  llvm::SmallVector<mlir::OpResult, 1> writes = {};
  llvm::SmallVector<Read, 2> reads = {};
  /// Whether the block's terminator names it.
  bool leaves = false;
};

class Contents {
public:
  explicit Contents(mlir::Block &block);

  /// Null if the block neither writes nor reads `tensor`.
  Content *find(mlir::Value tensor) const { return contents.lookup(tensor); }

  /// In order of their first mention.
  std::deque<Content> all;

private:
  Content &get(mlir::Value tensor);
  void addWrites(mlir::Operation &op);

  llvm::DenseMap<mlir::Value, Content *> contents;
};

/// The `either` that takes a launch's result, or null.
kernel::EitherOp getEither(mlir::Value result);

/// Whether `op` makes the device do anything.
bool doesWork(mlir::Operation *op);

} // namespace tuff::plan

#endif // TUFF_LIB_PLAN_CONTENTS_H
