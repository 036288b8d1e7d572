//===- PrepareContractions.cpp - Readies products for their kernels -------===//
//
// Keeps attention whole where matrix units can run it. Stores constant weights
// with their summed channels innermost, so that no launch has to repack them.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Attention/Attention.h"
#include "Folds/Convolution.h"
#include "Tile/TiledProduct.h"
#include "Views.h"

#include "tuff/Dialect/Builder.h"
#include "tuff/Dialect/Ops/Convolution.h"
#include "tuff/Dialect/Ops/Shape.h"
#include "tuff/Passes.h"

#include "mlir/IR/Matchers.h"

namespace tuff {
#define GEN_PASS_DEF_PREPARECONTRACTIONSPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

/// Moves `axis` to the end, and pads it with zeros to `length`.
static DenseElementsAttr moveToEnd(DenseElementsAttr elements, int64_t axis,
                                   int64_t length) {
  ShapedType type = elements.getType();
  Shape shape(type.getShape());
  int64_t count = shape[axis],
          inner = getVolume(ArrayRef(shape).drop_front(axis + 1)),
          size = kernel::getElementSize(type);
  shape.erase(shape.begin() + axis);
  shape.push_back(length);
  std::vector<char> bytes(getVolume(ArrayRef(shape)) * size);
  ArrayRef<char> source = elements.getRawData();
  for (int64_t i = 0; i < type.getNumElements(); ++i) {
    int64_t line = i / (count * inner) * inner + i % inner;
    std::copy_n(&source[i * size], size,
                &bytes[(line * length + i / inner % count) * size]);
  }
  return DenseElementsAttr::getFromRawBuffer(type.clone(shape), bytes);
}

/// Whether `op` is the fusion of a permute to or from channels last.
static bool isTurn(Operation *op, bool toEnd) {
  auto fusion = dyn_cast_if_present<kernel::FusionOp>(op);
  return fusion && movesChannels(&fusion.getBody().front().front(), toEnd);
}

static bool storesChannelsLast(Operation *fusion) {
  return fusion->hasOneUse() && isTurn(*fusion->user_begin(), /*toEnd=*/true);
}

static bool readsChannelsLast(Operation *conv) {
  auto inside = dyn_cast<BlockArgument>(conv->getOperand(0));
  return inside && isTurn(conv->getParentOp()
                              ->getOperand(inside.getArgNumber())
                              .getDefiningOp(),
                          /*toEnd=*/false);
}

/// The axis of the weight that tiles would pack along, if they are to run `op`;
/// or that which the threads of a depthwise convolution lie along.
static std::optional<int64_t>
findPackedAxis(Operation *op, const TargetInfo &target, StringRef precision) {
  if (isa<ConvOpInterface, ConvTransposeOpInterface>(op)) {
    Extents weight = getExtents(op->getOperand(1));
    if (weight[0] == op->getAttrOfType<IntegerAttr>("groups").getInt() &&
        weight[1] == 1 && storesChannelsLast(op->getParentOp()))
      return 0;
  }
  if (auto transposed = dyn_cast<ConvTransposeOpInterface>(op)) {
    TransposedConvolution conv(transposed);
    if (conv.inputChannels.min() >= 4 && conv.outputChannels.min() >= 8)
      return 0;
  } else if (isa<ConvOpInterface>(op)) {
    ProductSize size = Product::get(op)->size;
    bool isTiled = size.columns.min() >= 8 ||
                   (size.batches == 1 && readsChannelsLast(op) &&
                    getExtents(op->getOperand(1))[1].min() >= 16);
    if (isTiled && size.depth.min() >= 4 &&
        MatrixUnits::get(op->getOperand(0), op->getOperand(1), precision,
                         target))
      return 1;
  }
  return std::nullopt;
}

static void repackWeight(kernel::FusionOp fusion, Operation *op, int64_t axis) {
  auto inside = dyn_cast<BlockArgument>(op->getOperand(1));
  if (!inside || !inside.hasOneUse())
    return;
  OpOperand &input = fusion->getOpOperand(inside.getArgNumber());
  Value weight = input.get();
  DenseElementsAttr elements;
  if (!weight.hasOneUse() || !matchPattern(weight, m_Constant(&elements)) ||
      elements.isSplat() || elements.empty())
    return;
  int64_t channels = elements.getType().getDimSize(axis);
  OpBuilder builder(weight.getDefiningOp());
  input.set(ConstantOp::create(
      builder, weight.getLoc(),
      moveToEnd(elements, axis, alignTo(Extent(channels), 4).getStatic())));
  weight.getDefiningOp()->erase();

  inside.setType(input.get().getType());
  builder.setInsertionPoint(op);
  op->setOperand(1, TensorBuilder(builder, op->getLoc())(inside)
                        .narrow(-1, 0, channels)
                        .movedim(-1, axis));
}

namespace {
struct PrepareContractions final
    : tuff::impl::PrepareContractionsPassBase<PrepareContractions> {
  using Base::Base;

  void runOnOperation() override {
    Location loc = getOperation().getLoc();
    FailureOr<TargetInfo> info = loadTarget(target, loc);
    FailureOr<StringRef> rough = loadPrecision(matmulPrecision, loc);
    if (failed(info) || failed(rough))
      return signalPassFailure();
    SmallVector<kernel::FusionOp> fusions;
    getOperation().walk(
        [&](kernel::FusionOp fusion) { fusions.push_back(fusion); });
    for (kernel::FusionOp fusion : fusions) {
      // A schedule that is pinned may be meant for a product of the
      // decomposition.
      auto pinned = dyn_cast_if_present<ScheduleAttr>(fusion.getScheduleAttr());
      for (Operation &op : fusion.getBody().front()) {
        if ((!pinned || pinned.getName() == "attention") &&
            Attention::get(&op, *info))
          op.setAttr(kernel::kPrimitiveAttr, UnitAttr::get(&getContext()));
        else if (std::optional<int64_t> axis =
                     findPackedAxis(&op, *info, *rough))
          repackWeight(fusion, &op, *axis);
      }
    }
  }
};
} // namespace
