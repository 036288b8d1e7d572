//===- Ops.cpp - The internal dialect -------------------------------------===//
//
// Registers and verifies the ops of `tuff_kernel`.
//
//===----------------------------------------------------------------------===//

#include "tuff/Kernel/Ops.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tuff::kernel;

#include "tuff/Kernel/Dialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "tuff/Kernel/Types.cpp.inc"

#define GET_OP_CLASSES
#include "tuff/Kernel/Ops.cpp.inc"

void KernelDialect::initialize() {
  addTypes<MatrixType>(); // NOLINT(clang-analyzer-core.StackAddressEscape)
  addOperations<
#define GET_OP_LIST
#include "tuff/Kernel/Ops.cpp.inc"
      >();
}

bool tuff::kernel::isSupportedElement(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.isSignlessInteger(1) ||
           (!integer.isSigned() &&
            llvm::is_contained({8U, 16U, 32U, 64U}, integer.getWidth()));
  return type.isF16() || type.isBF16() || type.isF32() || type.isF64();
}

int64_t tuff::kernel::getMaxVectorWidth(ShapedType type) {
  auto memory = dyn_cast<MemRefType>(type);
  bool isShared = memory && memory.getMemorySpace();
  return kVectorBytes /
         std::max<int64_t>(getElementSize(type), isShared ? 4 : 1);
}

bool tuff::kernel::isAddressable(ShapedType type) {
  if (!type.hasStaticShape())
    return true;
  // Positions are signed, and must not pass 2^31 either.
  uint64_t bytes = std::max<int64_t>(getElementSize(type), 2);
  for (uint64_t extent : type.getShape())
    bytes = llvm::SaturatingMultiply(bytes, extent);
  return llvm::isUInt<32>(bytes);
}

Type tuff::kernel::getScalarType(Type type) {
  Type element = getElementTypeOrSelf(type);
  Builder builder(element.getContext());
  unsigned width = element.getIntOrFloatBitWidth();
  if (isa<FloatType>(element))
    return width == 64 ? builder.getF64Type() : builder.getF32Type();
  return builder.getIntegerType(width == 1 || width == 64 ? width : 32);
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
  if (getGrid().size() != 3)
    return emitOpError("expects a grid of three axes");
  return success();
}

static LogicalResult verifyAccess(Operation *op, MemRefType buffer,
                                  TypeRange scalars) {
  if (!isSupportedElement(buffer.getElementType()))
    return op->emitOpError() << "cannot access " << buffer;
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
