//===- Ops.cpp - The internal dialect -------------------------------------===//
//
// Registers and verifies the ops of `tuff_kernel`.
//
//===----------------------------------------------------------------------===//

#include "tuff/Kernel/Ops.h"

using namespace mlir;
using namespace tuff::kernel;

#include "tuff/Kernel/Dialect.cpp.inc"

#define GET_OP_CLASSES
#include "tuff/Kernel/Ops.cpp.inc"

void KernelDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "tuff/Kernel/Ops.cpp.inc"
      >();
}

bool tuff::kernel::isAddressable(ShapedType type) {
  uint64_t bytes = type.getElementTypeBitWidth() / 8;
  for (uint64_t extent : type.getShape())
    bytes = llvm::SaturatingMultiply(bytes, extent);
  return llvm::isUInt<32>(bytes);
}

Type tuff::kernel::getScalarType(ShapedType type) {
  Builder builder(type.getContext());
  if (isa<FloatType>(type.getElementType()))
    return builder.getF32Type();
  return builder.getI32Type();
}

LogicalResult FusionOp::verifyRegions() {
  Block &body = getBody().front();
  if (body.getArgumentTypes() != getInputs().getTypes())
    return emitOpError("expects its body to take the types of its inputs");
  if (!isa<YieldOp>(body.back()) || getRoots().getTypes() != getResultTypes())
    return emitOpError("expects its body to yield the types of its results");
  return success();
}

LogicalResult DispatchOp::verify() {
  std::optional<ArrayRef<int64_t>> offsets = getArenaOffsets();
  if (offsets && offsets->size() != getNumResults())
    return emitOpError("expects one arena offset for each result");
  return success();
}

static LogicalResult verifyAccess(Operation *op, MemRefType buffer,
                                  TypeRange scalars) {
  int64_t limit = getMaxVectorWidth(buffer);
  if (!llvm::isPowerOf2_64(scalars.size()) ||
      std::cmp_greater(scalars.size(), limit))
    return op->emitOpError() << "expects a power of two of at most " << limit
                             << " values, but got " << scalars.size();
  Type expected = getScalarType(buffer);
  if (llvm::any_of(scalars, [&](Type type) { return type != expected; }))
    return op->emitOpError()
           << "expects " << expected << " values for " << buffer;
  return success();
}

LogicalResult LoadOp::verify() {
  return verifyAccess(*this, getBuffer().getType(), getValues().getTypes());
}

LogicalResult StoreOp::verify() {
  return verifyAccess(*this, getBuffer().getType(), getValues().getTypes());
}
