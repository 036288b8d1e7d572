//===- Builder.cpp - Builds ops by name -----------------------------------===//

#include "tuff/Dialect/Builder.h"

#include "ShapeRules.h"
#include "Syntax.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace tuff;

/// A decomposition that builds a wrong op is our mistake, not the user's.
[[noreturn]] static void reportMistake(StringRef name, const Twine &what) {
  llvm::reportFatalInternalError("cannot build tuff." + name + ": " + what);
}

static Attribute convertNumber(Builder &builder, Scalar number,
                               Clause::Kind kind, unsigned listLength) {
  switch (kind) {
  case Clause::Kind::Boolean:
    return builder.getBoolAttr(number.toInteger() != 0);
  case Clause::Kind::Float:
    return builder.getF64FloatAttr(number.toDouble());
  case Clause::Kind::Integers:
    return builder.getDenseI64ArrayAttr(
        SmallVector<int64_t>(listLength, number.toInteger()));
  case Clause::Kind::Extents:
    return ExtentsAttr::get(builder.getContext(),
                            Sizes(listLength, number.toInteger()));
  case Clause::Kind::Floats:
    return builder.getDenseF64ArrayAttr(
        SmallVector<double>(listLength, number.toDouble()));
  default:
    return number.toAttr(builder.getContext());
  }
}

static Attribute convertSetting(Builder &builder, const Setting &setting,
                                Clause::Kind kind, unsigned listLength) {
  if (const auto *number = std::get_if<Scalar>(&setting.value))
    return convertNumber(builder, *number, kind, listLength);
  auto convertList = [&](const Sizes &list) -> Attribute {
    if (kind == Clause::Kind::Extents)
      return ExtentsAttr::get(builder.getContext(), list);
    if (kind == Clause::Kind::Integer)
      return builder.getI64IntegerAttr(list.front().getStatic());
    return builder.getDenseI64ArrayAttr(list.getStatic());
  };
  if (const auto *list = std::get_if<Dims>(&setting.value))
    return convertList(*list);
  if (const auto *list = std::get_if<Sizes>(&setting.value))
    return convertList(*list);
  if (const auto *text = std::get_if<StringRef>(&setting.value))
    return builder.getStringAttr(*text);
  return std::get<Attribute>(setting.value);
}

/// A shape rule is a method of the op, so this asks a draft of it, which no
/// listener sees.
static TensorTypes applyShapeRule(const OperationState &state) {
  OwningOpRef<Operation *> draft = Operation::create(state);
  auto rule = cast<ShapeRuleOpInterface>(draft.get());
  if (FailureOr<TensorTypes> types = rule.computeResultTypes();
      succeeded(types))
    return *types;

  // The diagnostic went to a handler that will never show it.
  std::string reason;
  ScopedDiagnosticHandler handler(
      state.getContext(), [&](Diagnostic &error) { reason = error.str(); });
  (void)rule.computeResultTypes();
  reportMistake(state.name.stripDialect(), reason);
}

Tensor TensorBuilder::operator()(Value value) const { return {*this, value}; }

Tensors TensorBuilder::callMany(StringRef name, ArrayRef<Value> operands,
                                Settings settings, ArrayRef<Type> hints) const {
  OperationState state(loc, ("tuff." + name).str());
  auto *rule = state.name.getInterface<ShapeRuleOpInterface>();
  if (!rule)
    reportMistake(name, "there is no such op");
  OpSyntax syntax = rule->getSyntax();

  SmallVector<bool> present;
  for (Value operand : operands) {
    present.push_back(operand != nullptr);
    if (operand)
      state.addOperands(operand);
  }
  markPresentOperands(state, syntax, present);

  for (const Setting &setting : settings) {
    const Clause *clause = syntax.findClause(setting.name);
    if (!clause)
      reportMistake(name, "it has no clause " + setting.name);
    if (Attribute value =
            convertSetting(*builder, setting, clause->kind, syntax.listLength))
      state.addAttribute(setting.name, value);
  }

  RankedTensorType like = state.operands.empty()
                              ? RankedTensorType::get({}, f32())
                              : getTensorType(state.operands.front());
  for (size_t i = 0; i < std::max<size_t>(syntax.numResults, hints.size());
       ++i) {
    Type hint = i == 0 ? like : i32();
    if (i < hints.size() && hints[i])
      hint = hints[i];
    state.addTypes(isa<RankedTensorType>(hint) ? hint : like.clone(hint));
  }
  TensorTypes types = applyShapeRule(state);
  state.types.assign(types.begin(), types.end());
  return llvm::map_to_vector<2>(builder->create(state)->getResults(), *this);
}

Tensor TensorBuilder::call(StringRef name, ArrayRef<Value> operands,
                           Settings settings, Type hint) const {
  return callMany(name, operands, settings, hint).front();
}

Tensor TensorBuilder::constant(DenseElementsAttr elements) const {
  return call("constant", {}, {{"value", elements}}, elements.getType());
}

template <typename T>
static DenseElementsAttr makeTable(Ints shape, ArrayRef<T> values,
                                   Type element) {
  auto type = RankedTensorType::get(shape, element);
  if (auto real = dyn_cast<FloatType>(element))
    return DenseElementsAttr::get(
        type, llvm::map_to_vector(values, [&](T value) {
          APFloat number(static_cast<double>(value));
          bool losesInfo = false;
          number.convert(real.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                         &losesInfo);
          return number;
        }));
  return DenseElementsAttr::get(type,
                                llvm::map_to_vector(values, [&](Scalar value) {
                                  return APInt(64, value.toInteger())
                                      .trunc(element.getIntOrFloatBitWidth());
                                }));
}

Tensor TensorBuilder::constant(Ints shape, ArrayRef<double> values,
                               Type element) const {
  return constant(makeTable(shape, values, element));
}

Tensor TensorBuilder::integers(Ints shape, Ints values, Type element) const {
  return constant(makeTable(shape, values, element));
}

Tensor TensorBuilder::full(const Sizes &shape, Scalar value,
                           Type element) const {
  if (!isStatic(shape))
    return scalar(value, element).expand(shape);
  RankedTensorType type = makeTensorType(shape, element);
  SmallVector<Attribute> elements(type.getNumElements() == 0 ? 0 : 1,
                                  value.toElement(element));
  return constant(DenseElementsAttr::get(type, elements));
}

Tensor TensorBuilder::scalar(Scalar value, Type element) const {
  return full({}, value, element);
}

Tensor TensorBuilder::extent(const Extent &value, Type element) const {
  if (value.isStatic())
    return scalar(value.getStatic(), element);
  return call("extent", {}, {{"value", ArrayRef(value)}}, element);
}

Tensor TensorBuilder::isZero(const Extent &value) const {
  return extent(min(value, 1), i32()) == 0;
}

Type TensorBuilder::indexType(const Extent &largest) const {
  if (largest.estimate() > INT32_MAX)
    return i64();
  require(largest, INT32_MAX, "positions that 32 bits hold");
  return i32();
}

void TensorBuilder::require(const Extent &value, const Extent &most,
                            const Twine &rule) const {
  if (isKnownAtMost(value, most))
    return;
  Operation *parent = builder->getInsertionBlock()->getParentOp();
  while (parent && !isa<FunctionOpInterface>(parent))
    parent = parent->getParentOp();
  if (parent)
    addRequirement(parent,
                   Condition{Condition::Kind::AtMost, value, most, rule.str()}
                       .toRequirement(loc, "the op"));
}

Tensor TensorBuilder::iota(const Sizes &shape, int64_t dim,
                           Type element) const {
  if (shape.empty())
    return scalar(0, element);
  return call("iota", {}, {{"dim", dim}}, makeTensorType(shape, element));
}

Tensor TensorBuilder::arange(const Extent &count, Type element) const {
  return iota(count, 0, element);
}

Decomposition tuff::replaceResults(Operation *op, ArrayRef<Tensor> tensors) {
  SmallVector<Value> values;
  for (auto [tensor, result] : llvm::zip_equal(tensors, op->getResults()))
    values.push_back(tensor.castLike(result).retype(result.getType()));
  return values;
}

Tensor TensorOrScalar::beside(const TensorOrScalar &other) const {
  if (tensor.isPresent())
    return tensor;
  const Tensor &like = other.tensor;
  return extent ? like.builder().extent(*extent, like.elementType())
                : like.scalarLike(number);
}
