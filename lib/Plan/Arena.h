//===- Arena.h - Ranges of the arena --------------------------------------===//
//
// What the memory plan and the barriers both need to know of a value.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_PLAN_ARENA_H
#define TUFF_LIB_PLAN_ARENA_H

#include "tuff/Kernel/Ops.h"

namespace tuff {

/// The offset of a launch's result that the function returns.
constexpr int64_t kNotInArena = -1;

/// Buffers are bound in whole 32-bit words.
inline int64_t getBoundSize(mlir::Value tensor) {
  return llvm::divideCeilSigned(
             kernel::getByteSize(
                 mlir::cast<mlir::ShapedType>(tensor.getType())),
             4) *
         4;
}

/// Where the plan has put `tensor`, or kNotInArena.
inline int64_t getArenaOffset(mlir::Value tensor) {
  auto dispatch = tensor.getDefiningOp<kernel::DispatchOp>();
  if (!dispatch || !dispatch.getArenaOffsets())
    return kNotInArena;
  return dispatch.getArenaOffsetsAttr()[mlir::cast<mlir::OpResult>(tensor)
                                            .getResultNumber()];
}

} // namespace tuff

#endif // TUFF_LIB_PLAN_ARENA_H
