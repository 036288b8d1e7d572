//===- Emitter.cpp - Which schedule a fusion gets -------------------------===//
//
// The table of schedules, and the heuristic that picks among them.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Emitter.h"

#include "Emitters/ConvTranspose.h"
#include "Emitters/Loop.h"
#include "Emitters/Stages.h"
#include "Tile/TiledProduct.h"
#include "Views.h"

#include "tuff/Dialect/Ops/Convolution.h"
#include "tuff/Dialect/Ops/Matmul.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tuff;

namespace {
struct ScheduleKind {
  StringLiteral name;
  EmitterFactory *create;
  /// Whether an op can be run by this schedule alone, and is no fold. Such an
  /// op gives all the results of its fusion.
  bool (*claims)(Operation *) = nullptr;
};
} // namespace

static constexpr ScheduleKind kSchedules[] = {
    {"loop", createLoopEmitter},
    {"row", createRowEmitter},
    {"column", createColumnEmitter},
    {"direct", createDirectEmitter},
    {"col2im", createCol2ImEmitter},
    {"phases", createPhasesEmitter},
    {"tiled", createTiledProductEmitter},
    {"transpose", createTransposeEmitter},
    {"batch", createBatchEmitter},
    {"attention", createAttentionEmitter, isAttention},
    {"ctc", createCtcEmitter, isCtcRecursion},
    {"scan", createScanEmitter, isScan},
    {"sort", createSortEmitter, isSort},
    {"scatter", createScatterEmitter, isScatter},
};

static const ScheduleKind *findClaimant(Operation *op) {
  for (const ScheduleKind &kind : kSchedules)
    if (kind.claims && kind.claims(op))
      return &kind;
  return nullptr;
}

SmallVector<StringRef> tuff::getScheduleNames() {
  return llvm::map_to_vector<3>(
      kSchedules,
      [](const ScheduleKind &kind) -> StringRef { return kind.name; });
}

bool tuff::isClaimed(Operation *op) { return findClaimant(op) != nullptr; }

bool tuff::hasResultsShapedLike(kernel::FusionOp fusion, Operation *op) {
  Extents shape =
      permute<Extents>(getExtents(op->getResult(0)), getStoredOrder(op));
  return llvm::all_of(fusion.getResults(), [&](Value result) {
    return getExtents(result) == shape;
  });
}

Operation *tuff::getAnchor(kernel::FusionOp fusion) {
  if (auto products = fusion.getBody().getOps<MatmulOp>(); !products.empty())
    return *products.begin();
  for (Operation &op : fusion.getBody().front())
    if ((Fold::get(&op) && !runsAcrossRows(&op)) || isClaimed(&op))
      return &op;
  return nullptr;
}

/// Whether an operand of a convolution has whole vectors along one of its first
/// `axes` axes. Only tiles load those side by side.
static bool liesAlongLeadingAxis(Value operand, size_t axes) {
  Extents extents = getExtents(operand);
  auto [axis, alignment] = findVectorAxis(operand);
  return axis < axes && getVolume(ArrayRef(extents).drop_front(2)) != 1 &&
         extents[axis].min() >= 16 && alignment % 4 == 0;
}

/// Whether a convolution's large operand has its channels last. In a weight's
/// gradient, the channels of both operands are their first axes.
static bool readsChannelsLast(ConvOpInterface conv, const ProductSize &size) {
  Value input = conv->getOperand(0);
  if (conv.getGroupCount() > 1 || size.depth.min() < 16 ||
      getExtents(input).size() != conv.getSpatialRank() + 2)
    return false;
  return size.rows.estimate() >= 8
             ? liesAlongLeadingAxis(input, 2)
             : liesAlongLeadingAxis(conv->getOperand(1), 1);
}

static StringRef chooseSchedule(kernel::FusionOp fusion,
                                const TargetInfo &target, Cases &cases) {
  Operation *anchor = getAnchor(fusion);
  if (!anchor && findTransposedAxis(fusion))
    return "transpose";
  if (!anchor)
    return isBatch(fusion) ? "batch" : "loop";
  if (const ScheduleKind *claimant = findClaimant(anchor))
    return claimant->name;
  if (auto conv = dyn_cast<ConvTransposeOpInterface>(anchor))
    return chooseAlgorithm(TransposedConvolution(conv), target, cases);

  std::unique_ptr<Fold> fold = Fold::get(anchor);
  const SplittableFold *splittable = fold->asSplittable();
  if (!splittable)
    return "loop";
  if (std::unique_ptr<Product> product = Product::get(anchor)) {
    // Thin products are bound by bandwidth. Only long sums are worth sharing.
    const ProductSize &size = product->size;
    bool isConvolution = isa<ConvOpInterface>(anchor);
    auto isWide = [&](const Extent &lines) {
      return (isConvolution ? lines.estimate()
                            : cases.getBound(lines, {7}).value_or(8)) >= 8;
    };
    if (size.depth.estimate() >= 4 && isWide(size.rows) && isWide(size.columns))
      return "tiled";
    // Idle matrix units cost less than reading a large operand once for each
    // line.
    if (!isConvolution && size.rows.min() > 1 && size.columns.min() > 1 &&
        (size.rows * size.columns).min() >= 1024 && size.depth.min() >= 256 &&
        getMatrixUnits(anchor, target))
      return "tiled";
    if (isConvolution && getMatrixUnits(anchor, target) &&
        readsChannelsLast(cast<ConvOpInterface>(anchor), size))
      return "tiled";
    if (size.depth.estimate() < 32 ||
        (isConvolution &&
         (size.rows * size.columns * size.batches).estimate() >=
             target.computeUnits * 256))
      return "loop";
  }
  if (!isa<PoolingOpInterface>(anchor))
    return splittable->runsAlongRows ? "row" : "column";

  // Threads share a window if one each would read far apart, or leave most of
  // the device idle.
  int64_t window = getVolume(fold->extents).estimate();
  Extents output = getExtents(anchor->getResult(0));
  int64_t spacing =
      floorDiv(getExtents(anchor->getOperand(0)).back(), output.back())
          .estimate();
  bool isSparse = window >= (output.back() == 1 ? 16 : 48) && spacing >= 4;
  bool isFew =
      window >= 64 && getVolume(output).estimate() < target.computeUnits * 256;
  return isSparse || isFew ? "row" : "loop";
}

FailureOr<Schedule>
tuff::resolveSchedule(kernel::FusionOp fusion, const TargetInfo &target,
                      Cases &cases, std::vector<Parameters::Change> *changes) {
  for (Operation &op : fusion.getBody().front().without_terminator())
    if (!Elemental::supports(&op) && !isClaimed(&op))
      return op.emitOpError(
          "has no kernel: composite ops must be decomposed first");
  if (fusion.getNumResults() == 0 ||
      llvm::any_of(fusion.getResults(),
                   [](Value result) { return getVolume(result) == 0; }))
    return fusion.emitOpError("expects results that are not empty");

  for (auto conv : fusion.getBody().getOps<ConvTransposeOpInterface>())
    if (!isStatic(
            getExtents(conv->getOperand(1)).take_back(conv.getSpatialRank())))
      return conv.emitOpError(
          "cannot be compiled: the spatial axes of its weight must be static");

  auto pinned = dyn_cast_if_present<ScheduleAttr>(fusion.getScheduleAttr());
  StringRef name = pinned ? pinned.getName().getValue()
                          : chooseSchedule(fusion, target, cases);
  const auto *entry = llvm::find_if(
      kSchedules, [&](const ScheduleKind &kind) { return kind.name == name; });
  if (entry == std::end(kSchedules))
    return emitError(fusion.getLoc()) << "expects a schedule among "
                                      << llvm::join(getScheduleNames(), ", ")
                                      << ", but got '" << name << "'";

  Operation *anchor = getAnchor(fusion);
  const ScheduleKind *claimant = anchor ? findClaimant(anchor) : nullptr;
  if (claimant ? claimant != entry : entry->claims != nullptr)
    return emitError(fusion.getLoc())
           << "schedule '" << name << "' does not apply to this op";

  Parameters parameters(fusion.getLoc(), name,
                        pinned ? pinned.getParameters() : nullptr, cases);
  parameters.collectInto(changes);
  std::unique_ptr<Emitter> emitter = entry->create(fusion, target, parameters);
  FailureOr<ScheduleAttr> attribute = parameters.finish();
  if (failed(attribute))
    return failure();
  return Schedule{*attribute, std::move(emitter)};
}
