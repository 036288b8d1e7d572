//===- KernelBuilder.cpp - Writes the body of one kernel ------------------===//
//
// Creates the kernel's function, scalar ops, control flow and memory ops.
//
//===----------------------------------------------------------------------===//

#include "tuff/Kernel/KernelBuilder.h"

#include "tuff/Kernel/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace tuff;

void tuff::addKernelDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, gpu::GPUDialect, kernel::KernelDialect,
                  math::MathDialect, scf::SCFDialect>();
}

template <typename IdOp, typename... Args>
static Value readId(OpBuilder &builder, Location loc, Args... args) {
  Value id = IdOp::create(builder, loc, builder.getIndexType(), args...,
                          /*upper_bound=*/IntegerAttr());
  return arith::IndexCastOp::create(builder, loc, builder.getI32Type(), id);
}

KernelBuilder::KernelBuilder(Location loc, StringRef name,
                             const LaunchShape &shape)
    : builder(loc.getContext()), loc(loc), shape(shape) {
  auto gpuModule = gpu::GPUModuleOp::create(builder, loc, name);
  module = gpuModule.getOperation();
  builder.setInsertionPointToStart(gpuModule.getBody());
  auto gpuFunction = gpu::GPUFuncOp::create(builder, loc, "main",
                                            builder.getFunctionType({}, {}));
  function = gpuFunction;
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                    builder.getUnitAttr());
  gpuFunction.setKnownBlockSizeAttr(builder.getDenseI32ArrayAttr(
      {static_cast<int32_t>(shape.workgroupSize), 1, 1}));
  scopes.push_back(&gpuFunction.front());
  builder.setInsertionPointToEnd(scopes.back());

  Value thread;
  if (shape.subgroupSize > 1) {
    // Vulkan does not say how local ids fall into subgroups.
    function->setAttr(kernel::kSubgroupSizeAttr,
                      builder.getI64IntegerAttr(shape.subgroupSize));
    Value first = apply(ScalarOp::MulI, readId<gpu::SubgroupIdOp>(builder, loc),
                        integer(shape.subgroupSize));
    thread = apply(ScalarOp::AddI, first, readId<gpu::LaneIdOp>(builder, loc));
  } else {
    thread = readId<gpu::ThreadIdOp>(builder, loc, gpu::Dimension::x);
  }
  threadId = bindVariable(thread, 0, shape.workgroupSize - 1);

  auto [columns, rows, layers] = getGrid();
  Value group = readId<gpu::BlockIdOp>(builder, loc, gpu::Dimension::x);
  if (rows > 1) {
    Value row = readId<gpu::BlockIdOp>(builder, loc, gpu::Dimension::y);
    group = apply(ScalarOp::AddI, group,
                  apply(ScalarOp::MulI, row, integer(columns)));
  }
  if (rows * columns > shape.workgroupCount) {
    // The whole kernel sits in this condition, which spare workgroups fail.
    Value isNeeded =
        apply(ScalarOp::LessS, group, integer(shape.workgroupCount));
    auto branch =
        scf::IfOp::create(builder, loc, isNeeded, /*withElseRegion=*/false);
    scopes.push_back(branch.thenBlock());
    builder.setInsertionPointToStart(scopes.back());
  }
  workgroupId = bindVariable(group, 0, shape.workgroupCount - 1);
}

std::array<int64_t, 3> KernelBuilder::getGrid() const {
  int64_t rows =
      llvm::divideCeilSigned(shape.workgroupCount, shape.maxWorkgroupCountX);
  return {llvm::divideCeilSigned(shape.workgroupCount, rows), rows, 1};
}

OwningOpRef<Operation *> KernelBuilder::finish() {
  builder.setInsertionPointToEnd(scopes.front());
  gpu::ReturnOp::create(builder, loc);
  // Which lanes of a load are used decides how wide it must be.
  function->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (op->getNumRegions() == 0 && isOpTriviallyDead(op))
      op->erase();
  });
  return std::move(module);
}

Value KernelBuilder::constant(TypedAttr value) {
  Value &result = constants[value];
  if (!result) {
    OpBuilder entry = OpBuilder::atBlockBegin(scopes.front());
    result = arith::ConstantOp::create(entry, loc, value);
  }
  return result;
}

Value KernelBuilder::real(float value) {
  return constant(builder.getF32FloatAttr(value));
}

Value KernelBuilder::integer(int64_t value) {
  return constant(builder.getI32IntegerAttr(static_cast<int32_t>(value)));
}

Value KernelBuilder::create(ScalarOp op, Value a, Value b, Value c) {
  using arith::CmpFPredicate, arith::CmpIPredicate;
  Type f32 = builder.getF32Type(), i32 = builder.getI32Type();
  switch (op) {
  case ScalarOp::AddF:
    return arith::AddFOp::create(builder, loc, a, b);
  case ScalarOp::SubF:
    return arith::SubFOp::create(builder, loc, a, b);
  case ScalarOp::MulF:
    return arith::MulFOp::create(builder, loc, a, b);
  case ScalarOp::DivF:
    return arith::DivFOp::create(builder, loc, a, b);
  case ScalarOp::NegF:
    return arith::NegFOp::create(builder, loc, a);
  case ScalarOp::AbsF:
    return math::AbsFOp::create(builder, loc, a);
  case ScalarOp::Fma:
    return math::FmaOp::create(builder, loc, a, b, c);
  case ScalarOp::Floor:
    return math::FloorOp::create(builder, loc, a);
  case ScalarOp::Exp2:
    return kernel::Exp2Op::create(builder, loc, f32, a);
  case ScalarOp::RoundToHalf:
    return kernel::RoundToHalfOp::create(builder, loc, f32, a);
  case ScalarOp::LessF:
    return arith::CmpFOp::create(builder, loc, CmpFPredicate::OLT, a, b);
  case ScalarOp::EqualF:
    return arith::CmpFOp::create(builder, loc, CmpFPredicate::OEQ, a, b);
  case ScalarOp::UnequalF:
    return arith::CmpFOp::create(builder, loc, CmpFPredicate::UNE, a, b);
  case ScalarOp::AddI:
    return arith::AddIOp::create(builder, loc, a, b);
  case ScalarOp::SubI:
    return arith::SubIOp::create(builder, loc, a, b);
  case ScalarOp::MulI:
    return arith::MulIOp::create(builder, loc, a, b);
  case ScalarOp::MulHighU:
    return arith::MulUIExtendedOp::create(builder, loc, a, b).getHigh();
  case ScalarOp::DivU:
    return arith::DivUIOp::create(builder, loc, a, b);
  case ScalarOp::RemU:
    return arith::RemUIOp::create(builder, loc, a, b);
  case ScalarOp::MinS:
    return arith::MinSIOp::create(builder, loc, a, b);
  case ScalarOp::MaxS:
    return arith::MaxSIOp::create(builder, loc, a, b);
  case ScalarOp::MinU:
    return arith::MinUIOp::create(builder, loc, a, b);
  case ScalarOp::And:
    return arith::AndIOp::create(builder, loc, a, b);
  case ScalarOp::Or:
    return arith::OrIOp::create(builder, loc, a, b);
  case ScalarOp::ShiftLeft:
    return arith::ShLIOp::create(builder, loc, a, b);
  case ScalarOp::ShiftRightU:
    return arith::ShRUIOp::create(builder, loc, a, b);
  case ScalarOp::ShiftRightS:
    return arith::ShRSIOp::create(builder, loc, a, b);
  case ScalarOp::LessS:
    return arith::CmpIOp::create(builder, loc, CmpIPredicate::slt, a, b);
  case ScalarOp::EqualI:
    return arith::CmpIOp::create(builder, loc, CmpIPredicate::eq, a, b);
  case ScalarOp::Select:
    return arith::SelectOp::create(builder, loc, a, b, c);
  case ScalarOp::FloatToInt:
    return arith::FPToSIOp::create(builder, loc, i32, a);
  case ScalarOp::IntToFloat:
    return arith::SIToFPOp::create(builder, loc, f32, a);
  case ScalarOp::Bitcast:
    return arith::BitcastOp::create(builder, loc,
                                    a.getType() == f32 ? i32 : f32, a);
  }
  llvm_unreachable("unknown scalar op");
}

Value KernelBuilder::apply(ScalarOp op, Value a, Value b, Value c) {
  Value &result = applied[{op, a, b, c}];
  if (!isInScope(result))
    result = create(op, a, b, c);
  return result;
}

Value KernelBuilder::applyHoisted(ScalarOp op, Value a, Value b) {
  Value &result = applied[{op, a, b, Value()}];
  size_t depth = std::max(getDepth(a), getDepth(b));
  if (isInScope(result) && getDepth(result) == depth)
    return result;
  OpBuilder::InsertionGuard guard(builder);
  if (depth + 1 < scopes.size())
    builder.setInsertionPoint(scopes[depth + 1]->getParentOp());
  return result = create(op, a, b, Value());
}

size_t KernelBuilder::getDepth(Value value) const {
  return llvm::find(scopes, value.getParentBlock()) - scopes.begin();
}

bool KernelBuilder::isInScope(Value value) const {
  return value && getDepth(value) < scopes.size();
}

void KernelBuilder::enter(Block *block, function_ref<void()> body) {
  OpBuilder::InsertionGuard guard(builder);
  scopes.push_back(block);
  builder.setInsertionPointToStart(block);
  body();
  scopes.pop_back();
}

Scalars KernelBuilder::loop(IndexExpr count, Scalars state, LoopBody body) {
  if (count.max() <= 0)
    return state;
  if (count.asConstant() == 1)
    return body(indexContext.constant(0), std::move(state));

  auto emitLoop = [&]() -> Scalars {
    auto loop = scf::ForOp::create(builder, loc, integer(0), emitSigned(count),
                                   integer(1), state);
    enter(loop.getBody(), [&] {
      IndexExpr counter =
          bindVariable(loop.getInductionVar(), 0, count.max() - 1);
      Scalars next = body(counter, Scalars(loop.getRegionIterArgs()));
      if (!next.empty())
        scf::YieldOp::create(builder, loc, next);
    });
    return loop.getResults();
  };
  if (count.min() > 0 || state.empty())
    return emitLoop();

  // As MLIR converts it, a loop that never runs has undefined results.
  auto branch = scf::IfOp::create(builder, loc, ValueRange(state).getTypes(),
                                  emit(Guard::nonNegative(count - 1)),
                                  /*withElseRegion=*/true);
  enter(branch.thenBlock(),
        [&] { scf::YieldOp::create(builder, loc, emitLoop()); });
  enter(branch.elseBlock(), [&] { scf::YieldOp::create(builder, loc, state); });
  return branch.getResults();
}

void KernelBuilder::when(const Guard &guard, function_ref<void()> body) {
  if (guard.isAlways())
    body();
  else if (!guard.isNever())
    enter(scf::IfOp::create(builder, loc, emit(guard), /*withElseRegion=*/false)
              .thenBlock(),
          body);
}

void KernelBuilder::whenInRange(IndexExpr value, int64_t min, int64_t max,
                                function_ref<void(IndexExpr)> body) {
  if (min <= max)
    when(Guard::within(value - min, max - min + 1),
         [&] { body(bindVariable(emit(value), min, max)); });
}

Value KernelBuilder::insertBuffer(unsigned position, ShapedType tensor) {
  auto gpuFunction = cast<gpu::GPUFuncOp>(function);
  auto type = MemRefType::get(tensor.getNumElements(), tensor.getElementType());
  SmallVector<Type> types(gpuFunction.getArgumentTypes());
  types.insert(types.begin() + position, type);
  gpuFunction.setFunctionType(builder.getFunctionType(types, {}));
  return gpuFunction.front().insertArgument(position, type, loc);
}

Value KernelBuilder::allocateShared(Type element, int64_t count) {
  auto type =
      MemRefType::get(count, element, AffineMap(),
                      gpu::AddressSpaceAttr::get(builder.getContext(),
                                                 gpu::AddressSpace::Workgroup));
  sharedBytes += kernel::getByteSize(type);
  return cast<gpu::GPUFuncOp>(function).addWorkgroupAttribution(type, loc);
}

Scalars KernelBuilder::load(Value buffer, Value position, int64_t width) {
  SmallVector<Type> types(
      width, kernel::getScalarType(cast<ShapedType>(buffer.getType())));
  return kernel::LoadOp::create(builder, loc, types, buffer, position)
      .getResults();
}

void KernelBuilder::store(Value buffer, Value position,
                          ArrayRef<Value> values) {
  // A store to f16 rounds by itself.
  Scalars stored(values);
  if (cast<ShapedType>(buffer.getType()).getElementType().isF16())
    for (Value &value : stored)
      if (auto rounding = value.getDefiningOp<kernel::RoundToHalfOp>())
        value = rounding.getInput();
  kernel::StoreOp::create(builder, loc, buffer, position, stored);
}

void KernelBuilder::barrier() { gpu::BarrierOp::create(builder, loc); }

Value KernelBuilder::shuffleXor(Value value, int64_t mask) {
  return gpu::ShuffleOp::create(builder, loc, value, integer(mask),
                                integer(shape.subgroupSize),
                                gpu::ShuffleMode::XOR)
      .getShuffleResult();
}
