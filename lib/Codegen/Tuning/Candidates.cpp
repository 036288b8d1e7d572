//===- Candidates.cpp - The schedules that a fusion could have ------------===//

#include "tuff/Tuning/Candidates.h"

#include "Emitters/Emitter.h"
#include "Folds/Convolution.h"
#include "Tile/Product.h"
#include "Variants.h"

#include "tuff/Dialect/Ops/Convolution.h"
#include "tuff/Dialect/Ops/Matmul.h"

#include "mlir/AsmParser/AsmParser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA256.h"

#include <numeric>

using namespace mlir;
using namespace tuff;

static constexpr StringLiteral kPrefix = "#tuff.schedule<";

bool tuff::isTunable(kernel::FusionOp fusion) {
  return !fusion.getScheduleAttr() && !isDynamic(fusion);
}

void tuff::setPrecision(kernel::FusionOp fusion, StringRef precision) {
  if (!precision.empty() &&
      llvm::any_of(fusion.getBody().front(), [](Operation &op) {
        return isa<MatmulOp, ConvOpInterface, ConvTransposeOpInterface>(op) &&
               getElementType(op.getResult(0)).isF32();
      }))
    fusion.setPrecision(precision);
}

/// An extent counts by the power of two that holds it, and by its alignment.
static void printBucket(Type type, raw_ostream &os) {
  auto tensor = cast<ShapedType>(type);
  for (int64_t extent : tensor.getShape())
    os << (extent <= 8 ? extent : llvm::PowerOf2Ceil(extent)) << "/"
       << std::gcd<int64_t>(extent, 8) << "x";
  os << tensor.getElementType() << " ";
}

TuningKey tuff::getTuningKey(kernel::FusionOp fusion,
                             const TargetInfo &target) {
  std::string text = fusion.getPrecision().value_or("").str();
  llvm::raw_string_ostream os(text);
  DenseMap<Value, size_t> numbers;
  auto define = [&](ValueRange values) {
    for (Value value : values) {
      numbers.try_emplace(value, numbers.size());
      printBucket(value.getType(), os);
    }
  };
  define(fusion.getBody().getArguments());
  for (Operation &op : fusion.getBody().front()) {
    os << op.getName();
    for (Value operand : op.getOperands())
      os << " %" << numbers.lookup(operand);
    if (!op.hasTrait<OpTrait::ConstantLike>())
      os << op.getAttrDictionary();
    define(op.getResults());
  }
  auto digest = llvm::SHA256::hash(llvm::arrayRefFromStringRef(text));
  return {target.name,
          llvm::toHex(ArrayRef(digest).take_front(12), /*LowerCase=*/true),
          kEmitterVersion, target.driver};
}

static std::optional<Candidate>
complete(kernel::FusionOp fusion, const TargetInfo &target, ScheduleAttr pinned,
         std::vector<Parameters::Change> *changes = nullptr) {
  ScopedDiagnosticHandler silence(fusion.getContext(), [](Diagnostic &) {});
  Attribute before = fusion.getScheduleAttr();
  fusion.setScheduleAttr(pinned);
  Cases only;
  FailureOr<Schedule> schedule = resolveSchedule(fusion, target, only, changes);
  fusion.setScheduleAttr(before);
  if (failed(schedule))
    return std::nullopt;
  std::string text;
  llvm::raw_string_ostream(text) << Attribute(schedule->attribute);
  MLIRContext *context = fusion.getContext();
  return Candidate{
      pinned ? pinned
             : ScheduleAttr::get(context, schedule->attribute.getName(),
                                 DictionaryAttr::get(context)),
      StringRef(text).drop_front(kPrefix.size()).drop_back().str()};
}

/// Keeps out what would take many times as long as the heuristic's choice, and
/// might even trip the driver's watchdog.
static bool couldBeFast(kernel::FusionOp fusion, StringRef name) {
  Operation *anchor = getAnchor(fusion);
  std::unique_ptr<Fold> fold = anchor ? Fold::get(anchor) : nullptr;
  if (!fold || name == "tiled" || name == "phases" || name == "col2im")
    return true;
  int64_t steps = getVolume(fold->extents).estimate(), side = 1;
  if (std::unique_ptr<Product> product = Product::get(anchor))
    side = std::min(product->size.rows.estimate(),
                    product->size.columns.estimate());
  else if (auto conv = dyn_cast<ConvTransposeOpInterface>(anchor))
    side = TransposedConvolution(conv).outputChannels.estimate();
  bool isSmall =
      steps <= (1 << 24) / getVolume(anchor->getResult(0)).estimate();
  return (side <= 32 || isSmall) &&
         (steps <= 4096 || name == "row" || name == "column");
}

std::vector<Candidate> tuff::getAlgorithms(kernel::FusionOp fusion,
                                           const TargetInfo &target) {
  std::optional<Candidate> first = complete(fusion, target, nullptr);
  if (!first)
    return {};
  std::vector<Candidate> candidates = {*first};
  MLIRContext *context = fusion.getContext();
  for (StringRef name : getScheduleNames())
    if (name != first->pinned.getName() && couldBeFast(fusion, name))
      if (std::optional<Candidate> other = complete(
              fusion, target,
              ScheduleAttr::get(context, StringAttr::get(context, name),
                                DictionaryAttr::get(context))))
        candidates.push_back(*other);
  return candidates;
}

std::vector<Candidate> tuff::getNeighbours(kernel::FusionOp fusion,
                                           const TargetInfo &target,
                                           const Candidate &base) {
  std::vector<Parameters::Change> changes;
  complete(fusion, target, base.pinned, &changes);
  MLIRContext *context = fusion.getContext();
  std::vector<Candidate> candidates;
  for (const Parameters::Change &change : changes) {
    NamedAttrList values(base.pinned.getParameters());
    for (const auto &[name, value] : change)
      values.set(name, DenseI64ArrayAttr::get(context, value));
    // Sizes alone would be taken for those of FMA.
    if (StringRef(base.complete).contains("matrix = 1") &&
        !values.get("matrix"))
      values.set("matrix", DenseI64ArrayAttr::get(context, {1}));
    if (std::optional<Candidate> other =
            complete(fusion, target,
                     ScheduleAttr::get(context, base.pinned.getName(),
                                       values.getDictionary(context))))
      candidates.push_back(*other);
  }
  return candidates;
}

ScheduleAttr tuff::checkSchedule(kernel::FusionOp fusion,
                                 const TargetInfo &target, StringRef text) {
  ScopedDiagnosticHandler silence(fusion.getContext(), [](Diagnostic &) {});
  auto schedule = dyn_cast_if_present<ScheduleAttr>(
      parseAttribute((kPrefix + text + ">").str(), fusion.getContext()));
  if (!schedule)
    return nullptr;
  Block scratch;
  kernel::FusionOp copy = cloneInto(scratch, fusion);
  copy.setScheduleAttr(schedule);
  Kernels kernels;
  return succeeded(emitVariants({copy, target, kernels})) ? schedule : nullptr;
}
