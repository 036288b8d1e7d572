//===- Quantization.cpp - Quantization ------------------------------------===//
//
// quantize_dynamic shares its three steps with the ops that do one each, so
// each step is a template over the op whose clauses it reads.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Quantization.h"

#include "NarrowFormats.h"
#include "ScaleGrid.h"
#include "ShapeRules.h"
#include "Syntax.h"

#include <cfloat>
#include <cmath>

using namespace mlir;
using namespace tuff;

//===----------------------------------------------------------------------===//
// Clauses
//===----------------------------------------------------------------------===//

template <typename OpTy>
static ScaleGrid getGrid(OpTy op, const Sizes &shape) {
  return {shape, op.getAxis(), op.getBlockSize()};
}

template <typename OpTy>
static LogicalResult checkGrid(OpTy op) {
  return ScaleGrid::check(op, op.getInput().getType(), op.getAxis(),
                          op.getBlockSize());
}

/// Returns the least and the greatest value that a code may stand for.
template <typename OpTy>
static std::pair<double, double> getRange(OpTy op) {
  const NarrowFormat &format = NarrowFormat::get(op.getFormat());
  return {op.getQuantMin().value_or(format.getLowest()),
          op.getQuantMax().value_or(format.highest)};
}

template <typename OpTy>
static LogicalResult checkQuantRange(OpTy op) {
  const NarrowFormat &format = NarrowFormat::get(op.getFormat());
  if (!format.isInteger() && (op.getQuantMin() || op.getQuantMax()))
    return op.emitOpError() << "expects no quant_min or quant_max for format \""
                            << format.name << "\"";
  auto [low, high] = getRange(op);
  auto lowest = static_cast<int64_t>(format.getLowest());
  auto highest = static_cast<int64_t>(format.highest);
  if (low < format.getLowest() || low >= high || high > format.highest)
    return op.emitOpError()
           << "expects " << lowest << " <= quant_min < quant_max <= " << highest
           << " for format \"" << format.name << "\", but got "
           << op.getQuantMin().value_or(lowest) << " and "
           << op.getQuantMax().value_or(highest);
  return success();
}

/// Returns 0 if the codes are not packed.
template <typename OpTy>
static int getWordBits(OpTy op) {
  if (op.getPacking() == "none")
    return 0;
  return op.getPacking() == "ui32" ? 32 : 8;
}

template <typename OpTy>
static int64_t getCodesPerWord(OpTy op) {
  return getWordBits(op) / NarrowFormat::get(op.getFormat()).bits;
}

template <typename OpTy>
static Type getCodeType(OpTy op) {
  if (int bits = getWordBits(op))
    return IntegerType::get(op.getContext(), bits, IntegerType::Unsigned);
  return NarrowFormat::get(op.getFormat()).getStorageType(op.getContext());
}

template <typename OpTy>
static LogicalResult checkPacking(OpTy op) {
  RankedTensorType input = op.getInput().getType();
  if (getWordBits(op) == 0)
    return success();
  if (input.getRank() == 0)
    return op.emitOpError()
           << "expects an axis to pack along, but got " << input;
  return checkDim(op, input, op.getPackedDim(), "packed_dim");
}

template <typename OpTy>
static const NarrowFormat &getScaleFormat(OpTy op) {
  return NarrowFormat::get(op.getScaleFormat());
}

template <typename OpTy>
static LogicalResult checkScaleType(OpTy op, Value scale) {
  Type given = getTensorType(scale).getElementType();
  Type stored = getScaleFormat(op).getStorageType(op.getContext());
  if (stored.isFloat() ? given.isFloat() : given == stored)
    return success();
  return op.emitOpError() << "expects scales that are "
                          << (stored.isFloat() ? "floats" : "ui8")
                          << " for scale_format \"" << op.getScaleFormat()
                          << "\", but got " << given;
}

/// Checks the scale and the zero point for values of `shape`.
template <typename OpTy>
static LogicalResult checkParameters(OpTy op, const Sizes &shape) {
  ScaleGrid grid = getGrid(op, shape);
  if (failed(checkScaleType(op, op.getScale())) ||
      failed(grid.checkParameter(op, "scale", op.getScale())))
    return failure();
  if (!op.getZeroPoint())
    return success();
  if (!NarrowFormat::get(op.getFormat()).isInteger())
    return op.emitOpError()
           << "expects no zero_point for format \"" << op.getFormat() << "\"";
  return grid.checkParameter(op, "zero_point", op.getZeroPoint());
}

//===----------------------------------------------------------------------===//
// Calibration
//===----------------------------------------------------------------------===//

template <typename OpTy>
static Tensors calibrate(OpTy op, const Tensor &x) {
  ScaleGrid grid = getGrid(op, x.shape());
  if (x.numel() == 0)
    return Tensors(
        2, x.builder().full(grid.getParameterShape(), 0, x.elementType()));
  Tensors range;
  if (op.getMethod() == "min_max") {
    range = {-grid.amax(-x), grid.amax(x)};
  } else {
    Tensor mean = grid.mean(x.abs());
    range = {-mean, mean};
  }
  if (!x.numel().isStatic())
    for (Tensor &end : range)
      end = where(x.builder().isZero(x.numel()), 0, end);
  return range;
}

FailureOr<TensorTypes> CalibrateOp::computeResultTypes() {
  if (failed(checkGrid(*this)))
    return failure();
  ScaleGrid grid = getGrid(*this, getExtents(getInput()));
  return TensorTypes(2, makeTensorType(grid.getParameterShape(),
                                       Float32Type::get(getContext())));
}

Decomposition CalibrateOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, calibrate(*this, b(getInput()).cast(b.f32())));
}

//===----------------------------------------------------------------------===//
// Parameters
//===----------------------------------------------------------------------===//

template <typename OpTy>
static FailureOr<TensorTypes> computeParameterTypes(OpTy op,
                                                    const Sizes &shape) {
  if (failed(checkQuantRange(op)))
    return failure();
  if (!(op.getEps() >= kSmallestNormal && op.getEps() <= FLT_MAX))
    return op.emitOpError()
           << "expects eps to be a finite f32 of at least 2^-126, but got "
           << Scalar(op.getEps()).str();
  MLIRContext *context = op.getContext();
  return TensorTypes{
      makeTensorType(shape, getScaleFormat(op).getStorageType(context)),
      makeTensorType(shape, IntegerType::get(context, 32))};
}

/// Returns the stored scale and the zero point.
template <typename OpTy>
static Tensors chooseParameters(OpTy op, const Tensor &min, const Tensor &max) {
  const TensorBuilder &b = min.builder();
  const NarrowFormat &format = NarrowFormat::get(op.getFormat());
  auto [low, high] = getRange(op);
  Tensor below = -min.minimum(0), above = max.maximum(0);
  bool isSymmetric = op.getSymmetric() || !format.isInteger();

  // Halving is exact, and keeps the width of the range from overflowing.
  Tensor reach = isSymmetric ? below.maximum(above) : below * 0.5 + above * 0.5;
  Tensor stored = getScaleFormat(op).storeScale(
      (reach / ((high - low) / 2)).maximum(op.getEps()));
  if (isSymmetric) {
    bool isUnsigned = format.kind == NarrowFormat::Kind::Unsigned;
    int64_t middle = static_cast<int64_t>(low + high + 1) / 2;
    return {stored, b.full(min.shape(), isUnsigned ? middle : 0, b.i32())};
  }

  Tensor steps = below / getScaleFormat(op).loadScale(stored);
  Tensor zero = low + (op.getTruncateZeroPoint() ? steps : steps.round());
  return {stored, where(zero == zero, zero, 0).clamp(low, high).cast(b.i32())};
}

FailureOr<TensorTypes> ChooseQparamsOp::computeResultTypes() {
  FailureOr<TensorTypes> common = broadcastOperands(*this);
  if (failed(common))
    return failure();
  return computeParameterTypes(*this, getExtents(common->front()));
}

Decomposition ChooseQparamsOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Sizes shape = getExtents(getScale());
  return replaceResults(
      *this, chooseParameters(*this, b(getMin()).cast(b.f32()).expand(shape),
                              b(getMax()).cast(b.f32())));
}

FailureOr<TensorTypes> QuantizeScaleOp::computeResultTypes() {
  return TensorTypes{getScale().getType().clone(
                         ::getScaleFormat(*this).getStorageType(getContext())),
                     makeTensorType({}, Float32Type::get(getContext()))};
}

Decomposition QuantizeScaleOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  const NarrowFormat &format = ::getScaleFormat(*this);
  Tensor scale = b(getScale()).cast(b.f32());
  // A quotient near the end of f32's range may be rounded wrongly, so the
  // divisor's power of two is applied afterwards.
  double shift = std::ldexp(1.0, 1 - std::ilogb(format.highest));
  Tensor global = (scale.amax() / (format.highest * shift) * shift)
                      .maximum(kSmallestNormal);
  Tensor block = (scale / global).maximum(kSmallestNormal);
  return replaceResults(*this, {format.storeScale(block), global});
}

FailureOr<TensorTypes> DequantizeScaleOp::computeResultTypes() {
  RankedTensorType block = getBlockScale().getType();
  if (failed(checkScaleType(*this, getBlockScale())) ||
      failed(ScaleGrid(getExtents(block), std::nullopt, {})
                 .checkParameter(*this, "global_scale", getGlobalScale())))
    return failure();
  return TensorTypes{block.clone(Float32Type::get(getContext()))};
}

Decomposition DequantizeScaleOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor block = ::getScaleFormat(*this).loadScale(b(getBlockScale()));
  return replaceResults(
      *this, {block * b(getGlobalScale()).cast(b.f32()).reshape({})});
}

//===----------------------------------------------------------------------===//
// Codes
//===----------------------------------------------------------------------===//

template <typename OpTy>
static FailureOr<RankedTensorType> computeCodesType(OpTy op) {
  if (failed(checkGrid(op)) || failed(checkPacking(op)))
    return failure();
  Sizes shape(getExtents(op.getInput()));
  if (int64_t perWord = getCodesPerWord(op)) {
    Extent &extent = shape[normalizeDim(op.getPackedDim(), shape.size())];
    extent = ceilDiv(extent, perWord);
  }
  return makeTensorType(shape, getCodeType(op));
}

/// `zeroPoint` may be absent.
template <typename OpTy>
static Tensor quantize(OpTy op, const Tensor &x, const Tensor &stored,
                       const Tensor &zeroPoint) {
  const NarrowFormat &format = NarrowFormat::get(op.getFormat());
  ScaleGrid grid = getGrid(op, x.shape());
  Tensor scale = getScaleFormat(op).loadScale(stored);
  Tensor steps =
      op.getRoundLast() ? x / grid.spread(scale) : x * grid.spread(1 / scale);

  Tensor codes;
  if (format.isInteger()) {
    auto [low, high] = getRange(op);
    steps = where(steps == steps, steps, 0);
    if (!op.getRoundLast())
      steps = steps.round();
    if (zeroPoint.isPresent())
      steps = steps + grid.spread(zeroPoint.castLike(x));
    if (op.getRoundLast())
      steps = steps.round();
    codes = steps.clamp(low, high).cast(x.builder().i32());
  } else {
    codes = format.encode(steps);
  }
  if (int wordBits = getWordBits(op))
    return packCodes(codes, op.getPackedDim(), format.bits, wordBits);
  return codes;
}

FailureOr<TensorTypes> QuantizeOp::computeResultTypes() {
  FailureOr<RankedTensorType> codes = computeCodesType(*this);
  if (failed(codes) || failed(checkQuantRange(*this)) ||
      failed(checkParameters(*this, getExtents(getInput()))))
    return failure();
  return TensorTypes{*codes};
}

Decomposition QuantizeOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  return replaceResults(*this, {quantize(*this, b(getInput()).cast(b.f32()),
                                         b(getScale()), b(getZeroPoint()))});
}

FailureOr<TensorTypes> QuantizeDynamicOp::computeResultTypes() {
  FailureOr<RankedTensorType> codes = computeCodesType(*this);
  if (failed(codes))
    return failure();
  ScaleGrid grid = getGrid(*this, getExtents(getInput()));
  FailureOr<TensorTypes> types =
      computeParameterTypes(*this, grid.getParameterShape());
  if (succeeded(types))
    types->insert(types->begin(), *codes);
  return types;
}

Decomposition QuantizeDynamicOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Tensor x = b(getInput()).cast(b.f32());
  Tensors range = calibrate(*this, x);
  Tensors chosen = chooseParameters(*this, range[0], range[1]);
  return replaceResults(
      *this, {quantize(*this, x, chosen[0], chosen[1]), chosen[0], chosen[1]});
}

/// Turns `extent`, a count of words, into the count of the codes in them.
static LogicalResult unpackExtent(DequantizeOp op, Extent &extent) {
  std::optional<int64_t> size = op.getPackedSize();
  int64_t perWord = getCodesPerWord(op);

  if (size &&
      (*size < 0 || !mayEqual(llvm::divideCeilSigned(*size, perWord), extent)))
    return op.emitOpError() << "expects packed_size to end in the last word of "
                            << op.getInput().getType() << ", with " << perWord
                            << " codes in each, but got " << *size;
  extent = size ? *size : extent * perWord;
  return success();
}

FailureOr<TensorTypes> DequantizeOp::computeResultTypes() {
  RankedTensorType input = getInput().getType();
  if (input.getElementType() != getCodeType(*this))
    return emitOpError() << "expects codes of " << getCodeType(*this)
                         << " for format \"" << getFormat()
                         << "\" and packing \"" << getPacking()
                         << "\", but got " << input;
  if (failed(checkGrid(*this)) || failed(checkPacking(*this)))
    return failure();

  Sizes shape(getExtents(input));
  if (getWordBits(*this) != 0) {
    if (failed(unpackExtent(*this,
                            shape[normalizeDim(getPackedDim(), shape.size())])))
      return failure();
  } else if (getPackedSize()) {
    return emitOpError() << "expects no packed_size without packing, but got "
                         << *getPackedSize();
  }
  if (failed(checkParameters(*this, shape)))
    return failure();
  return TensorTypes{withResultElement(*this, shape)};
}

Decomposition DequantizeOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  const NarrowFormat &format = NarrowFormat::get(getFormat());
  Sizes shape = getExtents(getType());
  Tensor codes = b(getInput());
  if (getWordBits(*this) != 0)
    codes = unpackCodes(codes, getPackedDim(), format.bits,
                        format.kind == NarrowFormat::Kind::Signed)
                .narrow(getPackedDim(), 0, shape[codes.axis(getPackedDim())]);

  ScaleGrid grid = getGrid(*this, shape);
  Tensor steps = format.isInteger() ? codes.cast(b.f32())
                                    : format.decode(codes.cast(b.i32()));
  if (getZeroPoint())
    steps = steps - grid.spread(b(getZeroPoint()).cast(b.f32()));
  Tensor scale = ::getScaleFormat(*this).loadScale(b(getScale()));
  return replaceResults(*this, {steps * grid.spread(scale)});
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Quantization.cpp.inc"

namespace tuff {
void registerQuantizationOps(TuffDialect &dialect) {
  dialect.addOperations<
#define GET_OP_LIST
#include "tuff/Dialect/Ops/Quantization.cpp.inc"
      >();
}
} // namespace tuff
