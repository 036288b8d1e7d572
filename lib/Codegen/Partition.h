//===- Partition.h - Which ops share a kernel -----------------------------===//
//
// Groups a block of primitives so that each group suits one schedule. Any
// grouping computes the right values; this one decides the speed.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_PARTITION_H
#define TUFF_LIB_CODEGEN_PARTITION_H

#include "mlir/IR/Block.h"

namespace tuff {

struct Group {
  /// The op whose results go to memory.
  mlir::Operation *root;
  /// In the block's order, ending with the root. Cheap ops can be in several
  /// groups.
  llvm::SmallVector<mlir::Operation *> ops;
};

/// Returns the groups in an order in which they can run. None needs more than
/// `maxBuffers` buffers unless its root does.
llvm::SmallVector<Group> partition(mlir::Block &block, int64_t maxBuffers);

/// Whether `op` needs no kernel, given that its operand is in memory.
bool isAlias(mlir::Operation *op);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_PARTITION_H
