//===- Ops.h - The internal dialect ---------------------------------------===//
//
// Declares the ops of `tuff_kernel`, and the attributes that it leaves on
// functions and kernels.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_KERNEL_OPS_H
#define TUFF_KERNEL_OPS_H

#include "tuff/Dialect/Dialect.h"
#include "tuff/Dialect/Extents.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "tuff/Kernel/Dialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "tuff/Kernel/Types.h.inc"

#define GET_OP_CLASSES
#include "tuff/Kernel/Ops.h.inc"

namespace tuff::kernel {

/// On a function: the floating-point operations of its contractions. On a
/// kernel: those of one workgroup.
constexpr llvm::StringLiteral kFlopsAttr = "tuff_kernel.flops";
/// On a function: the bytes that its intermediate values need.
constexpr llvm::StringLiteral kArenaSizeAttr = "tuff_kernel.arena_size";
/// On a kernel: the size of the full subgroups that it relies on.
constexpr llvm::StringLiteral kSubgroupSizeAttr = "tuff_kernel.subgroup_size";
/// On a kernel: an input and a result may be one buffer.
constexpr llvm::StringLiteral kAliasedAttr = "tuff_kernel.aliased";
/// On a launch or a loop: (operand, result) pairs that may share a buffer.
constexpr llvm::StringLiteral kInPlaceAttr = "in_place";
/// On a composite op: it has a kernel of its own, so it is not decomposed.
constexpr llvm::StringLiteral kPrimitiveAttr = "tuff_kernel.primitive";
/// On a cast to a narrow float in a fusion: it need not round.
constexpr llvm::StringLiteral kUnroundedAttr = "tuff_kernel.unrounded";
/// Names of a loop's location, which unlike attributes survives conversion.
constexpr llvm::StringLiteral kRolledLoop = "rolled",
                              kUnrolledLoop = "unrolled";

/// The widest access to memory, in bytes.
constexpr int64_t kVectorBytes = 16;

/// Whether kernels can hold elements of `type`.
bool isSupportedElement(mlir::Type type);

/// The bytes of one element in a buffer: an i1 takes one.
inline int64_t getElementSize(mlir::ShapedType type) {
  return llvm::divideCeilSigned(type.getElementTypeBitWidth(), 8);
}

/// How many elements of `type` the widest access moves. An i1 counts as a word
/// in workgroup memory.
int64_t getMaxVectorWidth(mlir::ShapedType type);

inline int64_t getByteSize(mlir::ShapedType type) {
  return type.getNumElements() * getElementSize(type);
}

/// The bytes that scalars of `type` take in workgroup memory.
inline int64_t getSharedSize(mlir::ShapedType type) {
  return type.getNumElements() * std::max<int64_t>(getElementSize(type), 4);
}

/// Whether 32-bit positions reach every byte of a tensor of `type`. A launch
/// checks that for a dynamic one.
bool isAddressable(mlir::ShapedType type);

/// The type in which kernels hold an element of `type`, which may be a shaped
/// type: f32, f64, i32, i64 or i1.
mlir::Type getScalarType(mlir::Type type);

} // namespace tuff::kernel

#endif // TUFF_KERNEL_OPS_H
