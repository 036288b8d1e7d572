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

  Extents grid = getGrid();
  Value group = readId<gpu::BlockIdOp>(builder, loc, gpu::Dimension::x);
  if (grid[1] != 1) {
    Value row = readId<gpu::BlockIdOp>(builder, loc, gpu::Dimension::y);
    group =
        apply(ScalarOp::AddI, group, apply(ScalarOp::MulI, row, emit(grid[0])));
  }
  limit(shape.workgroupCount);
  if (grid[0] * grid[1] != shape.workgroupCount) {
    // The whole kernel sits in this condition, which spare workgroups fail.
    Value isNeeded = apply(ScalarOp::LessS, group, emit(shape.workgroupCount));
    auto branch =
        scf::IfOp::create(builder, loc, isNeeded, /*withElseRegion=*/false);
    scopes.push_back(branch.thenBlock());
    builder.setInsertionPointToStart(scopes.back());
  }
  workgroupId = bindVariable(group, 0, shape.workgroupCount - 1);
}

Extents KernelBuilder::getGrid() const {
  const Extent &count = shape.workgroupCount;
  // A dynamic count is among the limits.
  if (!count.isStatic() && shape.maxWorkgroupCountX >= INT32_MAX)
    return {count, 1, 1};
  Extent rows = max(ceilDiv(count, shape.maxWorkgroupCountX), 1);
  return {ceilDiv(count, rows), rows, 1};
}

void KernelBuilder::noteFlops(const Extent &flops) {
  int64_t share = floorDiv(flops, shape.workgroupCount).asStatic().value_or(-1);
  function->setAttr(kernel::kFlopsAttr, builder.getI64IntegerAttr(share));
}

OwningOpRef<Operation *> KernelBuilder::finish() {
  reportFailures();
  builder.setInsertionPointToEnd(scopes.front());
  gpu::ReturnOp::create(builder, loc);
  // Which lanes of a load are used decides how wide it must be.
  function->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (op->getNumRegions() == 0 && isOpTriviallyDead(op))
      op->erase();
  });
  return std::move(module);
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
  reportFailures();
  scopes.pop_back();
}

Scalars KernelBuilder::loop(IndexExpr count, Scalars state, LoopBody body) {
  return emitLoop(count, std::move(state), body, /*isRolled=*/false);
}

Scalars KernelBuilder::rolledLoop(IndexExpr count, Scalars state,
                                  LoopBody body) {
  return emitLoop(count, std::move(state), body, /*isRolled=*/true);
}

Scalars KernelBuilder::emitLoop(IndexExpr count, Scalars state, LoopBody body,
                                bool isRolled) {
  if (count.max() <= 0)
    return state;
  if (count.asConstant() == 1)
    return body(indexContext.constant(0), std::move(state));

  auto run = [&]() -> Scalars {
    Value end = emitSigned(count);
    // NVIDIA's driver ignores the hint if it can bound the count. It cannot
    // know that every grid is one workgroup deep.
    if (isRolled)
      end = apply(ScalarOp::MulI, end,
                  readId<gpu::GridDimOp>(builder, loc, gpu::Dimension::z));
    auto loop =
        scf::ForOp::create(builder, loc, integer(0), end, integer(1), state);
    if (isRolled)
      loop->setLoc(
          NameLoc::get(builder.getStringAttr(kernel::kRolledLoop), loc));
    enter(loop.getBody(), [&] {
      IndexExpr counter =
          bindVariable(loop.getInductionVar(), 0, count.upper() - 1);
      Scalars next = body(counter, Scalars(loop.getRegionIterArgs()));
      if (!next.empty())
        scf::YieldOp::create(builder, loc, next);
    });
    return loop.getResults();
  };
  if (count.min() > 0 || state.empty())
    return run();

  // As MLIR converts it, a loop that never runs has undefined results.
  return branch(emit(Guard::nonNegative(count - 1)), run,
                [&] { return state; });
}

Scalars KernelBuilder::branch(Value condition, function_ref<Scalars()> ifTrue,
                              function_ref<Scalars()> ifFalse) {
  // The result types are known only once a body has been emitted.
  auto untyped =
      scf::IfOp::create(builder, loc, TypeRange(), condition,
                        /*addThenBlock=*/true, /*addElseBlock=*/true);
  enter(untyped.thenBlock(),
        [&] { scf::YieldOp::create(builder, loc, ifTrue()); });
  enter(untyped.elseBlock(),
        [&] { scf::YieldOp::create(builder, loc, ifFalse()); });
  auto typed = scf::IfOp::create(
      builder, loc, untyped.thenYield().getOperandTypes(), condition,
      /*addThenBlock=*/false, /*addElseBlock=*/false);
  typed.getThenRegion().takeBody(untyped.getThenRegion());
  typed.getElseRegion().takeBody(untyped.getElseRegion());
  untyped.erase();
  return typed.getResults();
}

void KernelBuilder::when(Value condition, function_ref<void()> body) {
  enter(scf::IfOp::create(builder, loc, condition, /*withElseRegion=*/false)
            .thenBlock(),
        body);
}

void KernelBuilder::when(const Guard &guard, function_ref<void()> body) {
  if (guard.isAlways())
    body();
  else if (!guard.isNever())
    when(emit(guard), body);
}

void KernelBuilder::whenInRange(IndexExpr value, const Extent &min,
                                const Extent &max,
                                function_ref<void(IndexExpr)> body) {
  if (isKnownLess(max, min))
    return;
  int64_t outer = std::exchange(party, ++partyCount);
  when(Guard::within(value - min, max - min + 1),
       [&] { body(bindVariable(emit(value), min, max)); });
  party = outer;
}

Value KernelBuilder::insertArgument(unsigned position, Type type) {
  auto gpuFunction = cast<gpu::GPUFuncOp>(function);
  SmallVector<Type> types(gpuFunction.getArgumentTypes());
  types.insert(types.begin() + position, type);
  gpuFunction.setFunctionType(builder.getFunctionType(types, {}));
  return gpuFunction.front().insertArgument(position, type, loc);
}

Value KernelBuilder::insertBuffer(unsigned position, ShapedType tensor) {
  Extent volume = getVolume(tensor);
  if (!volume.isStatic())
    limit(volume * std::max<int64_t>(kernel::getElementSize(tensor) / 2, 1));
  ++bufferCount;
  return insertArgument(position, MemRefType::get(volume.getStaticOrDynamic(),
                                                  tensor.getElementType()));
}

Value KernelBuilder::allocateShared(Type element, int64_t count) {
  auto type =
      MemRefType::get(count, element, AffineMap(),
                      gpu::AddressSpaceAttr::get(builder.getContext(),
                                                 gpu::AddressSpace::Workgroup));
  sharedBytes += kernel::getSharedSize(type);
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
  // A store to f16 rounds by itself, two elements at a time.
  Scalars stored(values);
  Type element = cast<ShapedType>(buffer.getType()).getElementType();
  for (Value &value : stored)
    if (auto rounding = value.getDefiningOp<kernel::RoundOp>();
        rounding && element.isF16() && rounding.getPrecision() == element)
      value = rounding.getInput();
  kernel::StoreOp::create(builder, loc, buffer, position, stored);
}

void KernelBuilder::barrier() { gpu::BarrierOp::create(builder, loc); }

Value KernelBuilder::shuffleXor(Value value, int64_t mask) {
  Value partner = integer(mask);
  auto move = [&](Value word) { return shuffleXor(word, mask); };
  if (value.getType().isInteger(1))
    return apply(ScalarOp::EqualI,
                 move(apply(ScalarOp::Select, value, integer(1), integer(0))),
                 integer(1));
  if (value.getType().isF64())
    return apply(ScalarOp::Bitcast, move(apply(ScalarOp::Bitcast, value)));
  if (value.getType().isInteger(64)) {
    Value low = move(apply(ScalarOp::LowWord, value));
    return apply(ScalarOp::Join, low, move(apply(ScalarOp::HighWord, value)));
  }
  return gpu::ShuffleOp::create(builder, loc, value, partner,
                                integer(shape.subgroupSize),
                                gpu::ShuffleMode::XOR)
      .getShuffleResult();
}

void KernelBuilder::failIf(Value condition) {
  if (!status)
    status = insertBuffer(bufferCount,
                          RankedTensorType::get(1, builder.getI32Type()));
  // One branch at the end of the block leaves its loads free to overlap.
  Value earlier = failures.lookup(scopes.back());
  failures[scopes.back()] =
      earlier ? apply(ScalarOp::Or, earlier, condition) : condition;
}

void KernelBuilder::reportFailures() {
  Block *block = scopes.back();
  Value hasFailed = failures.lookup(block);
  if (!hasFailed)
    return;
  failures.erase(block);
  if (block->mightHaveTerminator())
    builder.setInsertionPoint(block->getTerminator());
  when(hasFailed, [&] { store(status, integer(0), integer(1)); });
}
