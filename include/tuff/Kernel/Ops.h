//===- Ops.h - The internal dialect ---------------------------------------===//
//
// Declares the ops of `tuff_kernel`, and the attributes that it leaves on
// functions and kernels.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_KERNEL_OPS_H
#define TUFF_KERNEL_OPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "tuff/Kernel/Dialect.h.inc"

#define GET_OP_CLASSES
#include "tuff/Kernel/Ops.h.inc"

namespace tuff::kernel {

/// On a function: the floating-point operations of its contractions.
constexpr llvm::StringLiteral kFlopsAttr = "tuff_kernel.flops";
/// On a function: the bytes that its intermediate values need.
constexpr llvm::StringLiteral kArenaSizeAttr = "tuff_kernel.arena_size";
/// On a kernel: the size of the full subgroups that it relies on.
constexpr llvm::StringLiteral kSubgroupSizeAttr = "tuff_kernel.subgroup_size";

/// The widest access to memory, in bytes.
constexpr int64_t kVectorBytes = 16;

/// How many elements of `type` the widest access moves.
inline int64_t getMaxVectorWidth(mlir::ShapedType type) {
  return kVectorBytes * 8 / type.getElementTypeBitWidth();
}

inline int64_t getByteSize(mlir::ShapedType type) {
  return type.getNumElements() * type.getElementTypeBitWidth() / 8;
}

/// Whether 32 bits reach every byte of a tensor of static `type`.
bool isAddressable(mlir::ShapedType type);

/// The type in which kernels hold an element of `type`: f32 or i32.
mlir::Type getScalarType(mlir::ShapedType type);

} // namespace tuff::kernel

#endif // TUFF_KERNEL_OPS_H
