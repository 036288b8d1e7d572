//===- Row.cpp - Reductions along the innermost axes ----------------------===//
//
// The schedule of softmax on the last axis, and of large pooling windows. A
// row that fits its team's registers is read from memory once.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Reduce.h"

#include "Emitters/Stages.h"
#include "Tile/Product.h"

#include "tuff/Dialect/Ops/Convolution.h"
#include "tuff/Dialect/Ops/Matmul.h"

#include <numeric>

using namespace mlir;
using namespace tuff;

/// How many elements of a matmul's larger operand the widest load gives. They
/// may be unpacked from fewer bits than they have.
static int64_t getOperandWidth(kernel::FusionOp fusion, Operation *matmul) {
  int64_t elements = 1, bytes = 1;
  for (Value operand : matmul->getOperands())
    elements = std::max(elements, getVolume(operand).estimate());
  for (Value input : fusion.getInputs())
    bytes = std::max(
        bytes, std::min<int64_t>(getVolume(input).estimate(), 1LL << 40) *
                   kernel::getElementSize(cast<ShapedType>(input.getType())));
  return static_cast<int64_t>(llvm::bit_floor<uint64_t>(std::clamp<int64_t>(
      elements / llvm::divideCeilSigned(bytes, kernel::kVectorBytes), 1, 32)));
}

/// The results of a thin product that should share their loads: some rows of a
/// matrix, or the taps of a depthwise convolution's weight gradient.
static int64_t chooseRows(Operation *product, const ReductionSize &size,
                          const TargetInfo &target) {
  Extents shape = getExtents(product->getResult(0));
  if (shape.empty() || size.likelySteps < 1024)
    return 1;
  if (isa<MatmulOp>(product))
    return size.likelyResults >= 32 * target.computeUnits
               ? std::gcd<int64_t>(shape.back().getKnownDivisor(), 4)
               : 1;
  // Without shuffles, each sum takes workgroup memory.
  int64_t rows = 1, limit = target.subgroupSize > 1 ? 64 : 16;
  for (const Extent &extent : llvm::reverse(ArrayRef(shape).take_back(
           cast<ConvOpInterface>(product).getSpatialRank()))) {
    if (!extent.isStatic() || rows * extent.getStatic() > limit)
      break;
    rows *= extent.getStatic();
  }
  return rows;
}

std::unique_ptr<Emitter> tuff::createRowEmitter(kernel::FusionOp fusion,
                                                const TargetInfo &target,
                                                Parameters &parameters) {
  std::optional<ReductionSize> size = ReductionSize::get(fusion, parameters);
  if (!size)
    return nullptr;

  ReductionLayout layout{.isRow = true};
  int64_t vector = std::gcd(size->steps.getKnownDivisor(), size->maxVector);
  Operation *anchor = getAnchor(fusion);
  if (std::unique_ptr<Product> product = Product::get(anchor)) {
    vector = std::gcd(product->depthExtents.back().getKnownDivisor(),
                      isa<MatmulOp>(anchor) ? getOperandWidth(fusion, anchor)
                                            : 2 * size->maxVector);
    layout.rows =
        parameters.choose("rows", chooseRows(anchor, *size, target), 1, 64);
    if (!parameters.require(size->results.isMultipleOf(layout.rows),
                            "rows to divide the number of results"))
      return nullptr;
  }
  layout.vector = parameters.choosePowerOfTwo("vector", vector, 1, 32);
  // 16 elements a thread; fewer if that would leave the device idle, or a team
  // too small to read whole cache lines.
  int64_t vectors = llvm::divideCeilSigned(size->likelySteps, layout.vector);
  // Before a product, each merge is repeated by all teams.
  int64_t share =
      isa<MatmulOp>(anchor) && getFolds(fusion).size() > 1 ? 32 : 16;
  int64_t team = std::max(
      {size->likelySteps / share, std::min<int64_t>(vectors, 8),
       std::min(vectors, target.computeUnits * 256 / size->likelyResults)});
  constexpr int64_t heldElements = 32;
  if (size->likelySteps > target.maxWorkgroupSize * heldElements)
    team = 256;
  if (layout.rows > 1)
    team = layout.rows > 4 ? std::max<int64_t>(target.subgroupSize, 8)
                           : std::min<int64_t>(vectors / 4, 128);
  layout.team =
      parameters.choosePowerOfTwo("team", team, 1, target.maxWorkgroupSize);
  layout.workgroupSize = parameters.choosePowerOfTwo(
      "workgroup", 128, layout.team, target.maxWorkgroupSize);
  if (getFolds(fusion, /*across=*/true).empty()) {
    layout.chooseSplit(*size, heldElements, target, parameters);
    return createReductionEmitter(*size, layout);
  }
  layout.unroll = layout.getTurns(size->likelySteps).getStatic();
  if (!parameters.require(size->steps.isStatic() &&
                              layout.unroll * layout.vector <= heldElements,
                          "a row to fit its team, for sums across the rows"))
    return nullptr;
  layout.across = parameters.choose(
      "across",
      target.computeUnits * std::max<int64_t>(512 / layout.workgroupSize, 1), 1,
      1 << 14);
  return createReductionEmitter(*size, layout);
}
