//===- FoldConstants.cpp - Runs ops on constants at compile time ----------===//
//
// The reference interpreter does the work. An attribute lives as long as its
// context, so results stay in host tensors, each freed after its last use, and
// only those that an unfolded op needs become attributes.
//
//===----------------------------------------------------------------------===//

#include "Simplify/Match.h"
#include "Simplify/Simplify.h"

#include "tuff/Reference/Interpreter.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::simplify;

/// The bytes by which one op, and all of a function's, may enlarge the module.
static constexpr int64_t kMaxGrowth = 16 << 10, kMaxTotalGrowth = 1 << 20;
/// The elements that may be visited: so many, and so many more for each one
/// that the function's constants hold.
static constexpr int64_t kBaseWork = 1 << 22, kWorkPerElement = 16;

/// Beside the pointwise ops, those that visit each element a few times.
static constexpr StringLiteral kLinearOps =
    " reshape permute slice slice_assign cat stack pad roll tril triu gather "
    "index_select embedding softmax log_softmax cumsum cumprod layer_norm "
    "rms_norm quantize ";

static int64_t countElements(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getNumElements();
}

static int64_t countStoredElements(Value tensor) {
  return getSplat(tensor) ? 1 : countElements(tensor);
}

static int64_t countStoredBytes(Value tensor) {
  return countStoredElements(tensor) *
         llvm::divideCeilSigned<int64_t>(
             getElement(tensor).getIntOrFloatBitWidth(), 8);
}

static double estimateWork(Operation *op) {
  double elements = 0;
  for (Value value : llvm::concat<Value>(ValueRange(op->getOperands()),
                                         ValueRange(op->getResults())))
    elements += static_cast<double>(countElements(value));
  if (auto counted = dyn_cast<FlopsOpInterface>(op))
    return elements + static_cast<double>(counted.getFlops().estimate());
  bool isLinear = op->hasTrait<Pointwise>() || isNamed(op, kLinearOps) ||
                  getReducedAxes(op);
  return isLinear ? elements : elements * elements;
}

static bool hasSymbolicClause(Operation *op) {
  return llvm::any_of(op->getAttrDictionary(), [](NamedAttribute clause) {
    auto extents = dyn_cast<ExtentsAttr>(clause.getValue());
    return extents && !isStatic(extents.getValues());
  });
}

/// Fails in silence: an op that cannot run is left to fail when it is called.
static FailureOr<SmallVector<HostTensor>>
evaluate(Operation *op, ArrayRef<HostTensor> operands) {
  OpBuilder builder(op->getContext());
  OwningOpRef<func::FuncOp> function = func::FuncOp::create(
      op->getLoc(), "fold",
      builder.getFunctionType(op->getOperandTypes(), op->getResultTypes()));
  builder.setInsertionPointToEnd(function->addEntryBlock());
  Operation *copy = builder.clone(*op);
  copy->setOperands(function->getArguments());
  func::ReturnOp::create(builder, op->getLoc(), copy->getResults());
  ScopedDiagnosticHandler silence(op->getContext(), [](Diagnostic &) {});
  return interpret(*function, operands);
}

DenseElementsAttr simplify::toAttribute(const HostTensor &tensor) {
  ArrayRef<uint8_t> bytes = tensor.getBytes();
  if (tensor.isBool())
    return DenseElementsAttr::get(tensor.getType(), SmallVector<bool>(bytes));
  return DenseElementsAttr::getFromRawBuffer(
      tensor.getType(),
      {reinterpret_cast<const char *>(bytes.data()), bytes.size()});
}

namespace {
class Folder {
public:
  void visit(Operation *op) {
    if (op->hasTrait<OpTrait::ConstantLike>()) {
      if (HostTensor::supports(op->getResult(0).getType()))
        workLeft += static_cast<double>(kWorkPerElement *
                                        countStoredElements(op->getResult(0)));
      return;
    }
    if (!isCandidate(op))
      return;
    int64_t growth = getGrowth(op);
    double work = estimateWork(op);
    if (growth > std::min(kMaxGrowth, growthLeft) || work > workLeft)
      return;
    workLeft -= work;
    auto results =
        evaluate(op, llvm::map_to_vector(op->getOperands(), [&](Value operand) {
                   auto entry = tensors.find(operand);
                   return entry != tensors.end()
                              ? entry->second
                              : HostTensor::fromAttribute(getConstant(operand));
                 }));
    if (failed(results))
      return;

    growthLeft -= growth;
    folded.push_back(op);
    for (Value operand : op->getOperands())
      if (--getUsesLeft(operand) == 0)
        tensors.erase(operand);
    for (auto [result, tensor] : llvm::zip_equal(op->getResults(), *results))
      tensors.try_emplace(result, std::move(tensor));
  }

  /// Returns whether anything was folded.
  bool finish() {
    for (Operation *op : llvm::reverse(folded)) {
      OpBuilder builder(op);
      for (Value result : op->getResults()) {
        if (!result.use_empty())
          result.replaceAllUsesWith(ConstantOp::create(
              builder, op->getLoc(), toAttribute(tensors.at(result))));
        tensors.erase(result);
      }
      op->erase();
    }
    return !folded.empty();
  }

private:
  /// An op that gives more elements than it takes, as expand, iota and the
  /// random ops do, is cheaper to run on the device than to load.
  bool isCandidate(Operation *op) const {
    auto isKnown = [&](Value operand) {
      return HostTensor::supports(operand.getType()) &&
             (tensors.contains(operand) || getConstant(operand));
    };
    if (!llvm::all_of(op->getOperands(), isKnown) || !isOpen(op) ||
        !llvm::all_of(op->getResultTypes(), HostTensor::supports) ||
        isNamed(op, " dequantize dequantize_scale ") || hasSymbolicClause(op))
      return false;
    int64_t taken = 0;
    for (Value operand : op->getOperands())
      taken += countStoredElements(operand);
    return llvm::all_of(op->getResults(), [&](Value result) {
      return countElements(result) > 0 && countElements(result) <= taken;
    });
  }

  /// Returns the results' bytes, less those of the operands that would go.
  int64_t getGrowth(Operation *op) {
    int64_t growth = 0;
    for (Value result : op->getResults())
      growth += countStoredBytes(result);
    llvm::SmallDenseMap<Value, int64_t> uses;
    for (Value operand : op->getOperands())
      if (++uses[operand] == getUsesLeft(operand))
        growth -= countStoredBytes(operand);
    return growth;
  }

  /// The uses of `value` by ops that have not been folded.
  int64_t &getUsesLeft(Value value) {
    auto [entry, isNew] = usesLeft.try_emplace(value);
    if (isNew)
      entry->second = value.getNumUses();
    return entry->second;
  }

  DenseMap<Value, HostTensor> tensors;
  DenseMap<Value, int64_t> usesLeft;
  SmallVector<Operation *> folded;
  int64_t growthLeft = kMaxTotalGrowth;
  double workLeft = kBaseWork;
};
} // namespace

bool simplify::foldConstants(Operation *function) {
  if (!isa<func::FuncOp>(function))
    return false;
  Folder folder;
  function->walk([&](Operation *op) {
    if (op != function)
      folder.visit(op);
  });
  return folder.finish();
}
