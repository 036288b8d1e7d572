//===- Search.h - Binary searches in a kernel -----------------------------===//
//
// A search reads only inside its range, and takes a number of steps that
// depends only on the length of that.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_SORT_SEARCH_H
#define TUFF_LIB_CODEGEN_EMITTERS_SORT_SEARCH_H

#include "tuff/Kernel/KernelBuilder.h"

namespace tuff {

using ValueAt = llvm::function_ref<mlir::Value(IndexExpr)>;

/// The first position in [begin, end) where `holds` does not, or else `end`.
/// All the positions where it holds come first.
IndexExpr findPartitionPoint(KernelBuilder &builder, IndexExpr begin,
                             IndexExpr end, ValueAt holds);

/// Keys that rise from position 0 to `length`.
struct SortedKeys {
  IndexExpr length;
  ValueAt read;
};

/// How many of the first `count` keys of the merge of `a` and `b` come from
/// `a`, which goes first among equals. There are at least `count` in all.
IndexExpr findMergeSplit(KernelBuilder &builder, const SortedKeys &a,
                         const SortedKeys &b, IndexExpr count);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_SORT_SEARCH_H
