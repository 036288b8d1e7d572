//===- Matrices.cpp - Matrix ops as SPV_KHR_cooperative_matrix ------------===//

#include "Matrices.h"

#include "tuff/Kernel/Ops.h"
#include "tuff/Target/TargetInfo.h"

using namespace mlir;
using namespace tuff;
using spirv::CooperativeMatrixLayoutKHR;
using spirv::CooperativeMatrixType;
using spirv::MemorySemantics;

Type tuff::convertMatrixType(Type type) {
  auto matrix = cast<kernel::MatrixType>(type);
  // Drivers tell the listed kinds apart by the sign of the type.
  Type element = matrix.getElement();
  if (element.isSignlessInteger())
    element =
        IntegerType::get(type.getContext(), element.getIntOrFloatBitWidth(),
                         IntegerType::Signed);
  else if (element.isUnsignedInteger())
    element =
        IntegerType::get(type.getContext(), element.getIntOrFloatBitWidth());
  return CooperativeMatrixType::get(
      element, matrix.getRows(), matrix.getColumns(), spirv::Scope::Subgroup,
      static_cast<spirv::CooperativeMatrixUseKHR>(matrix.getUse()));
}

bool tuff::noteMatrices(Block &kernel, KernelNeeds &needs) {
  bool hasAny = false;
  kernel.walk([&](kernel::MatrixMultiplyOp op) {
    kernel::MatrixType left = op.getLeft().getType();
    needs.features.insert(getMatrixFeature(
        left.getElement(),
        {left.getRows(), op.getType().getColumns(), left.getColumns()}));
    hasAny = true;
  });
  return hasAny;
}

static Value fill(WordBuilder &builder, CooperativeMatrixType type,
                  Value value) {
  Type element = type.getElementType();
  if (element.isFloat() && element != value.getType())
    value = spirv::FConvertOp::create(builder, element, value);
  else if (element.isInteger() && !element.isInteger(32))
    value = spirv::SConvertOp::create(builder, element, value);
  else if (element != value.getType())
    value = builder.bitcast(value, element);
  return spirv::CompositeConstructOp::create(builder, type, value);
}

static Value multiply(WordBuilder &builder, ValueRange operands) {
  using Signs = spirv::CooperativeMatrixOperandsKHR;
  auto type = cast<CooperativeMatrixType>(operands[2].getType());
  spirv::CooperativeMatrixOperandsKHRAttr signs;
  if (type.getElementType().isSignedInteger())
    signs = spirv::CooperativeMatrixOperandsKHRAttr::get(
        builder.getContext(),
        Signs::ASigned | Signs::BSigned | Signs::CSigned | Signs::ResultSigned);
  return spirv::KHRCooperativeMatrixMulAddOp::create(
      builder, type, operands[0], operands[1], operands[2], signs);
}

/// Only a variable can be indexed by a value.
static Value copyToVariable(WordBuilder &builder, Value matrix) {
  auto function = builder.getInsertionPoint()->getParentOfType<spirv::FuncOp>();
  OpBuilder entry = OpBuilder::atBlockBegin(&function.front());
  Value variable = spirv::VariableOp::create(
      entry, builder.getLoc(),
      spirv::PointerType::get(matrix.getType(), spirv::StorageClass::Function),
      spirv::StorageClass::Function, /*initializer=*/nullptr);
  spirv::StoreOp::create(builder, variable, matrix);
  return variable;
}

void tuff::lowerMatrixOp(Operation *op, WordBuilder &builder, Buffers &buffers,
                         const TargetInfo &target) {
  ValueRange operands = op->getOperands();
  auto shared = spirv::MemoryAccessAttr::get(
      builder.getContext(), spirv::MemoryAccess::NonPrivatePointer);
  auto point = [&](auto access) {
    return buffers
        .getPointers(operands[0], operands[1], builder.getI32Type(),
                     access.getWidth())
        .front();
  };
  auto integer = [&](uint64_t value) {
    return builder.integer(static_cast<int64_t>(value));
  };
  Value result;
  if (auto load = dyn_cast<kernel::MatrixLoadOp>(op)) {
    result = spirv::KHRCooperativeMatrixLoadOp::create(
        builder, op->getResult(0).getType(), point(load),
        load.getColumnMajor() ? CooperativeMatrixLayoutKHR::ColumnMajor
                              : CooperativeMatrixLayoutKHR::RowMajor,
        integer(load.getStride()), shared, IntegerAttr());
  } else if (auto store = dyn_cast<kernel::MatrixStoreOp>(op)) {
    spirv::KHRCooperativeMatrixStoreOp::create(
        builder, point(store), operands[2],
        CooperativeMatrixLayoutKHR::RowMajor, integer(store.getStride()),
        shared, IntegerAttr());
  } else if (isa<kernel::MatrixFillOp>(op)) {
    result =
        fill(builder, cast<CooperativeMatrixType>(op->getResult(0).getType()),
             operands[0]);
  } else if (isa<kernel::MatrixMultiplyOp>(op)) {
    result = multiply(builder, operands);
  } else if (isa<kernel::MatrixLengthOp>(op)) {
    result = spirv::KHRCooperativeMatrixLengthOp::create(
        builder, builder.getI32Type(), operands[0].getType());
  } else if (isa<kernel::MatrixExtractOp, kernel::MatrixInsertOp>(op)) {
    Value variable = copyToVariable(builder, operands[0]);
    Value element =
        spirv::AccessChainOp::create(builder, variable, operands[1]);
    bool inserts = isa<kernel::MatrixInsertOp>(op);
    if (inserts)
      spirv::StoreOp::create(builder, element, operands[2]);
    result = spirv::LoadOp::create(builder, inserts ? variable : element);
  } else if (isa<kernel::AnyOp>(op)) {
    result = spirv::GroupNonUniformAnyOp::create(
        builder, builder.getI1Type(), spirv::Scope::Subgroup, operands[0]);
  } else if (StringRef(target.driver).starts_with("llvmpipe")) {
    // Lavapipe takes any control barrier for the workgroup's, so subgroups that
    // pass different numbers of them fall out of step. Its lanes never part.
    spirv::MemoryBarrierOp::create(builder, spirv::Scope::Subgroup,
                                   MemorySemantics::WorkgroupMemory |
                                       MemorySemantics::AcquireRelease);
  } else {
    spirv::ControlBarrierOp::create(
        builder, spirv::Scope::Subgroup, spirv::Scope::Subgroup,
        MemorySemantics::WorkgroupMemory | MemorySemantics::AcquireRelease);
  }
  if (result)
    op->getResult(0).replaceAllUsesWith(result);
}

void tuff::adoptVulkanMemoryModel(spirv::ModuleOp module) {
  auto mark = [](auto access) {
    if (cast<spirv::PointerType>(access.getPtr().getType()).getStorageClass() ==
        spirv::StorageClass::Workgroup)
      access.setMemoryAccess(spirv::MemoryAccess::NonPrivatePointer);
  };
  module.walk([&](Operation *op) {
    if (auto load = dyn_cast<spirv::LoadOp>(op))
      mark(load);
    else if (auto store = dyn_cast<spirv::StoreOp>(op))
      mark(store);
    else if (auto barrier = dyn_cast<spirv::ControlBarrierOp>(op))
      barrier.setMemorySemantics(barrier.getMemorySemantics() |
                                 MemorySemantics::MakeAvailable |
                                 MemorySemantics::MakeVisible);
  });
}
