//===- Matrices.cpp - Cooperative matrices in a kernel --------------------===//
//
// Which element a thread has, and how many, is the driver's choice.
//
//===----------------------------------------------------------------------===//

#include "tuff/Kernel/KernelBuilder.h"

#include "tuff/Kernel/Ops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tuff;
using kernel::MatrixType;

static Type getScalar(Type matrix) {
  return kernel::getScalarType(cast<MatrixType>(matrix).getElement());
}

Value KernelBuilder::pack(ArrayRef<Value> values, Type element) {
  // Packing f16 rounds by itself.
  Scalars unrounded(values);
  for (Value &value : unrounded)
    if (auto rounding = value.getDefiningOp<kernel::RoundOp>();
        rounding && element.isF16() && rounding.getPrecision() == element)
      value = rounding.getInput();
  return kernel::PackOp::create(builder, loc, builder.getI32Type(), unrounded,
                                element);
}

Value KernelBuilder::loadMatrix(Type type, Value memory, IndexExpr position,
                                int64_t stride, int64_t width,
                                bool isColumnMajor) {
  return kernel::MatrixLoadOp::create(
      builder, loc, type, memory, emit(position), stride, width, isColumnMajor);
}

void KernelBuilder::storeMatrix(Value matrix, Value memory, IndexExpr position,
                                int64_t stride, int64_t width) {
  kernel::MatrixStoreOp::create(builder, loc, memory, emit(position), matrix,
                                stride, width);
}

Value KernelBuilder::fillMatrix(Type type, double value) {
  Type scalar = getScalar(type);
  return kernel::MatrixFillOp::create(
      builder, loc, type,
      scalar.isFloat() ? real(value, scalar)
                       : integer(static_cast<int64_t>(value)));
}

Value KernelBuilder::multiplyMatrices(Value left, Value right, Value sums) {
  return kernel::MatrixMultiplyOp::create(builder, loc, sums.getType(), left,
                                          right, sums);
}

Value KernelBuilder::getElement(Value matrix, Value slot) {
  return kernel::MatrixExtractOp::create(
      builder, loc, getScalar(matrix.getType()), matrix, slot);
}

Scalars KernelBuilder::forEachSlot(Value like, const Scalars &state,
                                   function_ref<void(Value, Scalars &)> body) {
  Value length =
      kernel::MatrixLengthOp::create(builder, loc, builder.getI32Type(), like);
  auto loop = scf::ForOp::create(
      builder, NameLoc::get(builder.getStringAttr(kernel::kUnrolledLoop), loc),
      integer(0), length, integer(1), state);
  enter(loop.getBody(), [&] {
    Value slot = loop.getInductionVar();
    Scalars values(loop.getRegionIterArgs());
    for (Value &value : values)
      if (isa<MatrixType>(value.getType()))
        value = getElement(value, slot);
    body(slot, values);
    for (auto [value, before] :
         llvm::zip_equal(values, loop.getRegionIterArgs()))
      if (isa<MatrixType>(before.getType()))
        value = kernel::MatrixInsertOp::create(builder, loc, before.getType(),
                                               before, slot, value);
    scf::YieldOp::create(builder, loc, values);
  });
  return loop.getResults();
}

Value KernelBuilder::holdsInSubgroup(Value condition) {
  return kernel::AnyOp::create(builder, loc, builder.getI1Type(), condition);
}

void KernelBuilder::subgroupBarrier() {
  kernel::SubgroupBarrierOp::create(builder, loc);
}
