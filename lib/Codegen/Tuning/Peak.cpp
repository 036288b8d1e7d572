//===- Peak.cpp - A kernel that only multiplies ---------------------------===//
//
// Its speed is the ceiling that profiles compare products with.
//
//===----------------------------------------------------------------------===//

#include "tuff/Tuning/Candidates.h"

#include "Launch.h"

using namespace mlir;
using namespace tuff;
using kernel::MatrixType;

/// Enough independent sums to hide the latency of a multiply.
static constexpr int64_t kChains = 8;

/// These return a value that depends on all the work, and the operations of one
/// thread in each pass.
static std::pair<Value, int64_t> multiplyScalars(KernelBuilder &builder,
                                                 Value seed, IndexExpr passes) {
  constexpr int64_t kRounds = 32;
  Scalars sums;
  for (int64_t i = 0; i < kChains; ++i)
    sums.push_back(builder.apply(ScalarOp::AddF, seed,
                                 builder.real(static_cast<float>(i))));
  sums = builder.rolledLoop(passes, sums, [&](IndexExpr, Scalars state) {
    for (int64_t round = 0; round < kRounds; ++round)
      for (Value &sum : state)
        sum = builder.apply(ScalarOp::Fma, sum, builder.real(0.5F), seed);
    return state;
  });
  for (Value sum : sums)
    seed = builder.apply(ScalarOp::AddF, seed, sum);
  return {seed, 2 * kChains * kRounds};
}

static std::pair<Value, int64_t> multiplyMatrices(KernelBuilder &builder,
                                                  Value seed, IndexExpr passes,
                                                  Type operand,
                                                  const MatrixShape &shape) {
  MLIRContext *context = operand.getContext();
  Value left =
      builder.fillMatrix(MatrixType::get(context, operand, shape.rows,
                                         shape.depth, MatrixType::Left),
                         1);
  Value right =
      builder.fillMatrix(MatrixType::get(context, operand, shape.depth,
                                         shape.columns, MatrixType::Right),
                         1);
  Scalars sums;
  for (int64_t i = 0; i < kChains; ++i)
    sums.push_back(
        builder.fillMatrix(MatrixType::get(context, seed.getType(), shape.rows,
                                           shape.columns, MatrixType::Sums),
                           static_cast<double>(i)));
  constexpr int64_t kRounds = 4;
  sums = builder.rolledLoop(passes, sums, [&](IndexExpr, Scalars state) {
    for (int64_t round = 0; round < kRounds; ++round)
      for (Value &sum : state)
        sum = builder.multiplyMatrices(left, right, sum);
    return state;
  });
  Scalars total = builder.forEachSlot(
      sums.front(), {seed}, [&](Value slot, Scalars &state) {
        for (Value sum : sums)
          state[0] = builder.apply(ScalarOp::AddF, state[0],
                                   builder.getElement(sum, slot));
      });
  return {total.front(), 2 * kChains * kRounds * shape.rows * shape.columns *
                             shape.depth / builder.getShape().subgroupSize};
}

LogicalResult tuff::replaceByPeakKernel(kernel::FusionOp fusion,
                                        const TargetInfo &target,
                                        Type operand) {
  std::optional<MatrixShape> shape = target.getMatrixShape(operand);
  if (!operand.isF32() && !(shape && operand.isFloat()))
    return emitError(fusion.getLoc())
           << "target '" << target.name << "' has no matrices of " << operand;
  Extent threads = getVolume(fusion.getResult(0));
  int64_t size = shape ? 4 * target.subgroupSize : 128;
  Kernels kernels;
  Launch launch({fusion, target, kernels}, "peak",
                {size, floorDiv(threads, size), shape.has_value()});
  KernelBuilder &builder = launch.builder;
  IndexExpr thread = builder.getWorkgroupId() * size + builder.getThreadId();
  Value seed = builder.apply(ScalarOp::IntToFloat, builder.emit(thread));
  constexpr int64_t kPasses = 64;
  IndexExpr passes = launch.elemental.constant(kPasses);
  auto [result, flops] =
      shape ? multiplyMatrices(builder, seed, passes, operand, *shape)
            : multiplyScalars(builder, seed, passes);
  builder.noteFlops(threads * flops * kPasses);
  launch.access.write(launch.addFusionResults().front(),
                      ElementWrite{thread, result});
  FailureOr<Scalars> results = launch.finish();
  if (failed(results))
    return failure();
  results->front().getDefiningOp<kernel::DispatchOp>().setKernel(
      SymbolTable(fusion->getParentOfType<ModuleOp>())
          .insert(kernels.front().release()));
  fusion.replaceAllUsesWith(*results);
  fusion.erase();
  return success();
}
