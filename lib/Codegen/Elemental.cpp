//===- Elemental.cpp - Any element of any value in a fusion ---------------===//
//
// Follows index maps through views and broadcasts, and remembers each element
// for as long as it is in scope.
//
//===----------------------------------------------------------------------===//

#include "Elemental.h"

#include "Folds/Fold.h"
#include "Math/Philox.h"
#include "Math/Pointwise.h"
#include "Views.h"

#include "tuff/Dialect/Ops/Shape.h"

#include "mlir/IR/Matchers.h"

#include <set>

using namespace mlir;
using namespace tuff;

bool Elemental::supports(Operation *op) {
  SplatElementsAttr splat;
  return matchPattern(op, m_Constant(&splat)) || isa<IotaOp, ExtentOp>(op) ||
         isView(op) || getScalarRule(op) || isRandomBits(op) || Fold::get(op);
}

Value Elemental::lookup(Value tensor, const Index &index) const {
  auto elements = known.find(tensor);
  if (elements == known.end())
    return {};
  auto element = elements->second.find(index);
  return element != elements->second.end() && builder.isInScope(element->second)
             ? element->second
             : Value();
}

void Elemental::define(ValueRange tensors, const Index &index,
                       ArrayRef<Value> elements) {
  for (auto [tensor, element] : llvm::zip_first(tensors, elements))
    known[tensor][index] = element;
}

Scalars Elemental::emit(Value tensor, ArrayRef<Index> indices) {
  std::set<Index> seen;
  SmallVector<Index> missing;
  for (const Index &index : indices)
    if (!lookup(tensor, index) && seen.insert(index).second)
      missing.push_back(index);
  if (!missing.empty())
    compute(tensor, missing);
  return llvm::map_to_vector<6>(
      indices, [&](const Index &index) { return lookup(tensor, index); });
}

Value Elemental::emitConstant(TypedAttr value) {
  Type scalar = kernel::getScalarType(value.getType());
  if (auto real = dyn_cast<FloatAttr>(value))
    return builder.real(real.getValueAsDouble(), scalar);
  APInt bits = cast<IntegerAttr>(value).getValue();
  return builder.integer(value.getType().isUnsignedInteger()
                             ? static_cast<int64_t>(bits.getZExtValue())
                             : bits.getSExtValue(),
                         scalar);
}

IndexExpr Elemental::checkIndex(Value index, const Extent &extent,
                                const Guard &isReal) {
  Type type = index.getType();
  Value none = builder.zero(type);
  Value limit = type.isInteger(64) ? builder.emitWide(constant(extent))
                                   : builder.emit(extent);
  Value wrapped = builder.apply(
      ScalarOp::Select, builder.apply(ScalarOp::LessS, index, none),
      builder.apply(ScalarOp::AddI, index, limit), index);
  Value isInRange = builder.apply(ScalarOp::LessU, wrapped, limit);
  if (reportsIndices)
    builder.failIf(builder.select(
        isReal, builder.apply(ScalarOp::Xor, isInRange, builder.boolean(true)),
        builder.boolean(false)));
  if (type.isInteger(64))
    wrapped = builder.apply(ScalarOp::LowWord, wrapped);
  // Lanes that share an index must share its variable, to share a wide load.
  Value safe =
      builder.apply(ScalarOp::Select, isInRange, wrapped, builder.integer(0));
  auto [entry, isNew] = checked.try_emplace(safe);
  if (isNew)
    entry->second = builder.bindVariable(safe, 0, max(extent, 1) - 1);
  return entry->second;
}

void Elemental::compute(Value tensor, ArrayRef<Index> indices) {
  IndexContext &context = builder.getIndexContext();
  auto defineEach = [&](function_ref<Value(const Index &)> element) {
    for (const Index &index : indices)
      define(tensor, index, element(index));
  };

  if (getVolume(tensor) == 0)
    return defineEach([&](const Index &) {
      return builder.zero(kernel::getScalarType(tensor.getType()));
    });
  Operation *op = tensor.getDefiningOp();
  bool isInside = tensor.getParentRegion() == &fusion.getBody();
  if (!isInside || !op) {
    Value input =
        isInside
            ? fusion.getInputs()[cast<BlockArgument>(tensor).getArgNumber()]
            : tensor;
    return defineEach([&](const Index &index) {
      return access.read(input, flatten(context, index, getExtents(tensor)));
    });
  }
  if (SplatElementsAttr splat; matchPattern(op, m_Constant(&splat)))
    return defineEach([&](const Index &) {
      return emitConstant(splat.getSplatValue<TypedAttr>());
    });
  if (isRandomBits(op))
    return defineEach(
        [&](const Index &index) { return emitRandomBits(*this, op, index); });
  if (std::unique_ptr<Fold> fold = Fold::get(op))
    return runFold(op, *fold, indices);

  if (auto extent = dyn_cast<ExtentOp>(op))
    return defineEach([&](const Index &) {
      Value count = builder.emitWide(constant(extent.getExtent()));
      return math.convert(count, count.getType(), getElementType(tensor));
    });
  if (auto iota = dyn_cast<IotaOp>(op))
    return defineEach([&](const Index &index) {
      IndexExpr at = index.empty() ? constant(0) : index[iota.getAxis()];
      Extent length = index.empty() ? 1 : getExtents(tensor)[iota.getAxis()];
      bool isLong = length.min() > INT32_MAX;
      if (!isLong)
        builder.limit(length);
      Value count = isLong ? builder.emitWide(at) : builder.emit(at);
      return math.convert(count, count.getType(), getElementType(tensor));
    });
  if (isView(op)) {
    for (auto [index, value] :
         llvm::zip_equal(indices, emitView(*this, op, indices)))
      define(tensor, index, value);
    return;
  }

  SmallVector<Scalars> operands;
  for (OpOperand &operand : op->getOpOperands())
    operands.push_back(emit(
        operand.get(), llvm::map_to_vector(indices, [&](const Index &index) {
          return getOperandIndex(context, operand, index);
        })));
  ScalarRule rule = getScalarRule(op);
  for (auto [lane, index] : llvm::enumerate(indices)) {
    Scalars scalars;
    for (const Scalars &operand : operands)
      scalars.push_back(operand[lane]);
    define(tensor, index, rule(*this, scalars));
  }
}

/// How many steps to take in each pass of a loop over `extents`: whole inner
/// axes, then a divisor of the next. [64, 2, 2] and a limit of 20 give 16.
static int64_t getStepsPerPass(ArrayRef<Extent> extents, int64_t limit) {
  int64_t steps = 1;
  for (const Extent &extent : llvm::reverse(extents)) {
    int64_t part = std::min(extent.getKnownDivisor(), limit / steps);
    while (!extent.isMultipleOf(part))
      --part;
    steps *= part;
    if (part != extent)
      break;
  }
  return steps;
}

void Elemental::runFold(Operation *op, const Fold &fold,
                        ArrayRef<Index> indices) {
  SmallVector<Scalars> states;
  for (const Index &index : indices)
    states.push_back(fold.start(*this, index));

  if (Extent total = getVolume(fold.extents); total != 0) {
    int64_t steps = getStepsPerPass(fold.extents, unrollLimit);
    loopOverStates(
        builder, constant(floorDiv(total, steps)), states, [&](IndexExpr pass) {
          for (int64_t step = 0; step < steps; ++step) {
            Index position = unflatten(pass * steps + step, fold.extents);
            for (auto [index, state] : llvm::zip_equal(indices, states))
              state = fold.step(*this, state, index, position, Guard());
          }
        });
  }
  for (auto [index, state] : llvm::zip_equal(indices, states))
    define(op->getResults(), index, fold.finish(*this, state, index));
}
