//===- Builder.h - Builds ops by name, as formulas ------------------------===//
//
// Decompositions are written with this, so that each reads like its formula:
//
//   Decomposition SoftmaxOp::decompose(OpBuilder &builder) {
//     Tensor x = TensorBuilder(builder, getLoc())(getInput()).widen();
//     Tensor powers = (x - x.amax(getDim(), Keep)).exp();
//     return replaceResults(*this, {powers / powers.sum(getDim(), Keep)});
//   }
//
// Methods mean what PyTorch's do, and dims may be negative. Each result type
// comes from the op's shape rule, so operands and clauses must be valid for it.
// A cast or a view that changes nothing builds nothing.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_BUILDER_H
#define TUFF_DIALECT_BUILDER_H

#include "mlir/IR/Builders.h"
#include "tuff/Dialect/Interfaces.h"

#include <variant>

namespace tuff {

class Tensor;
class TensorOrScalar;
using Tensors = llvm::SmallVector<Tensor, 2>;
using Ints = llvm::ArrayRef<int64_t>;

/// Whether reduced axes stay, with an extent of 1.
enum KeepDim : bool { Drop, Keep };

/// One axis or several. As in a `dim` clause, none means all.
class Dims : public llvm::SmallVector<int64_t> {
public:
  Dims() = default;
  Dims(int64_t dim) : SmallVector({dim}) {}
  Dims(std::initializer_list<int64_t> dims) : SmallVector(dims) {}
  Dims(Ints dims) : SmallVector(dims) {}
  Dims(const llvm::SmallVectorImpl<int64_t> &dims) : Dims(Ints(dims)) {}
};

/// A clause and its value: `{"dim", 1}`, `{"mode", "reflect"}`. A number takes
/// the kind that the op declares, and a null attribute leaves the default.
struct Setting {
  Setting(llvm::StringRef name, Scalar value) : name(name), value(value) {}
  Setting(llvm::StringRef name, Ints value) : name(name), value(Dims(value)) {}
  Setting(llvm::StringRef name, std::initializer_list<int64_t> value)
      : name(name), value(Dims(value)) {}
  Setting(llvm::StringRef name, llvm::ArrayRef<Extent> value)
      : name(name), value(Sizes(value)) {}
  Setting(llvm::StringRef name, llvm::StringRef value)
      : name(name), value(value) {}
  Setting(llvm::StringRef name, mlir::Attribute value)
      : name(name), value(value) {}
  template <typename T>
    requires std::is_arithmetic_v<T>
  Setting(llvm::StringRef name, T value) : name(name), value(Scalar(value)) {}

  llvm::StringRef name;
  std::variant<mlir::Attribute, Scalar, Dims, Sizes, llvm::StringRef> value;
};
using Settings = llvm::ArrayRef<Setting>;

/// Builds ops at one location.
class TensorBuilder {
public:
  TensorBuilder(mlir::OpBuilder &builder, mlir::Location loc)
      : builder(&builder), loc(loc) {}

  /// Returns a handle on `value`, which may be an absent operand.
  Tensor operator()(mlir::Value value) const;

  /// Builds the op called `name`, without "tuff.". A null operand is an absent
  /// one. `hints` tell the shape rule what only result types can: a tensor
  /// type, or just an element type. Without a hint the first result is taken
  /// to be like the first operand, and later ones to be i32.
  Tensors callMany(llvm::StringRef name, llvm::ArrayRef<mlir::Value> operands,
                   Settings settings = {},
                   llvm::ArrayRef<mlir::Type> hints = {}) const;

  /// The same, for an op with one result.
  Tensor call(llvm::StringRef name, llvm::ArrayRef<mlir::Value> operands,
              Settings settings = {}, mlir::Type hint = {}) const;

  Tensor constant(mlir::DenseElementsAttr elements) const;
  /// Builds a constant from its elements in row-major order.
  Tensor constant(Ints shape, llvm::ArrayRef<double> values,
                  mlir::Type element) const;
  Tensor integers(Ints shape, Ints values, mlir::Type element) const;
  Tensor full(const Sizes &shape, Scalar value, mlir::Type element) const;
  Tensor scalar(Scalar value, mlir::Type element) const;
  /// Gives `value` as a scalar.
  Tensor extent(const Extent &value, mlir::Type element) const;
  /// Gives a scalar that is true where `value`, which is not negative, is 0.
  Tensor isZero(const Extent &value) const;
  /// Gives each element its coordinate along `dim`.
  Tensor iota(const Sizes &shape, int64_t dim, mlir::Type element) const;
  /// Gives 0, 1, ..., count - 1.
  Tensor arange(const Extent &count, mlir::Type element) const;

  mlir::Type f16() const { return builder->getF16Type(); }
  mlir::Type f32() const { return builder->getF32Type(); }
  mlir::Type f64() const { return builder->getF64Type(); }
  mlir::Type i1() const { return builder->getI1Type(); }
  mlir::Type i32() const { return builder->getI32Type(); }
  mlir::Type i64() const { return builder->getI64Type(); }
  mlir::Type ui(unsigned width) const {
    return builder->getIntegerType(width, /*isSigned=*/false);
  }
  /// Returns i32 if it holds `largest`, and else i64. What is likely to fit i32
  /// gets that, and a call is then refused if it does not.
  mlir::Type indexType(const Extent &largest) const;

  /// Has each call of the function being built check that `value <= most`.
  /// `rule` says what is expected.
  void require(const Extent &value, const Extent &most,
               const llvm::Twine &rule) const;

private:
  friend class Tensor;
  TensorBuilder() = default;

  mlir::OpBuilder *builder = nullptr;
  mlir::LocationAttr loc;
};

/// A value, with the builder that its methods and operators use. It lives no
/// longer than that builder's OpBuilder.
class Tensor {
public:
  /// Makes an absent tensor.
  Tensor() = default;
  Tensor(const TensorBuilder &b, mlir::Value value) : b(b), value(value) {}

  operator mlir::Value() const { return value; }
  bool isPresent() const { return value != nullptr; }
  const TensorBuilder &builder() const { return b; }

  mlir::RankedTensorType type() const {
    return llvm::cast<mlir::RankedTensorType>(value.getType());
  }
  mlir::Type elementType() const { return type().getElementType(); }
  bool isFloat() const { return elementType().isFloat(); }
  bool isBool() const { return elementType().isInteger(1); }
  Sizes shape() const { return getExtents(value); }
  int64_t rank() const { return type().getRank(); }
  Extent numel() const { return getVolume(value); }
  /// Returns the axis that `dim` names, which is 0 for a scalar.
  int64_t axis(int64_t dim) const;
  /// Returns the extent along `dim`, which is 1 for a scalar.
  Extent size(int64_t dim) const;

  /// Builds the op called `name` on this tensor alone.
  Tensor apply(llvm::StringRef name, Settings settings = {}) const;
  /// Builds the op called `name` on this tensor and `other`.
  Tensor combine(llvm::StringRef name, const TensorOrScalar &other,
                 Settings settings = {}) const;

  Tensor cast(mlir::Type element) const;
  Tensor castLike(mlir::Value other) const;
  /// Casts f16 and bf16 to f32, and leaves other types and absence alone.
  Tensor widen() const;
  Tensor bitcast(mlir::Type element) const;
  /// Returns a constant of this element type: of rank 0, or of this shape.
  Tensor scalarLike(Scalar fill) const;
  Tensor fullLike(Scalar fill) const;
  /// Returns the quotient as a scalar of this element type, which is a float.
  Tensor ratioLike(const Extent &dividend, const Extent &divisor) const;
  /// Returns this with the extents of `other`, which are equal at launch.
  Tensor retype(mlir::Type other) const;

  Tensor abs() const { return apply("abs"); }
  Tensor exp() const { return apply("exp"); }
  Tensor log() const { return apply("log"); }
  Tensor sqrt() const { return apply("sqrt"); }
  Tensor rsqrt() const { return apply("rsqrt"); }
  Tensor sin() const { return apply("sin"); }
  Tensor cos() const { return apply("cos"); }
  Tensor floor() const { return apply("floor"); }
  Tensor round() const { return apply("round"); }
  Tensor square() const;
  Tensor maximum(const TensorOrScalar &other) const;
  Tensor minimum(const TensorOrScalar &other) const;
  Tensor clamp(const TensorOrScalar &low, const TensorOrScalar &high) const;

  /// One extent may be -1, unless the tensor is empty.
  Tensor reshape(const Sizes &extents) const;
  Tensor flatten(int64_t first = 0, int64_t last = -1) const;
  /// Replaces the axis `dim` with `extents`.
  Tensor unflatten(int64_t dim, const Sizes &extents) const;
  Tensor unsqueeze(int64_t dim) const;
  /// Drops the axis `dim`, whose extent is 1.
  Tensor squeeze(int64_t dim) const;
  Tensor permute(Ints dims) const;
  Tensor transpose(int64_t first = -2, int64_t second = -1) const;
  Tensor movedim(int64_t source, int64_t destination) const;
  Tensor expand(const Sizes &extents) const;
  /// Takes `start:end:step` of one axis, as Python does. Only a static bound
  /// counts from the end.
  Tensor slice(int64_t dim, const Extent &start, const Extent &end,
               int64_t step = 1) const;
  /// Takes `start:end:step` of each leading axis.
  Tensor sliceAxes(const Sizes &start, const Sizes &end, Ints step = {}) const;
  /// The range lies within the axis.
  Tensor narrow(int64_t dim, const Extent &start, const Extent &length) const;
  /// Takes one position of an axis, and drops the axis.
  Tensor select(int64_t dim, const Extent &position) const;
  Tensor flip(const Dims &dims) const;
  /// Replaces what `slice` or `sliceAxes` would take with `values`.
  Tensor sliceAssign(const Tensor &values, int64_t dim, const Extent &start,
                     const Extent &end, int64_t step = 1) const;
  Tensor sliceAssignAxes(const Tensor &values, const Sizes &start,
                         const Sizes &end, Ints step = {}) const;
  /// `amounts` holds a pair for each trailing axis, the last axis first.
  Tensor pad(const Sizes &amounts, llvm::StringRef mode = "constant",
             Scalar fill = 0) const;
  Tensor padDim(int64_t dim, const Extent &before, const Extent &after,
                Scalar fill = 0) const;
  Tensor unfold(int64_t dim, int64_t length, int64_t step) const;

  Tensor gather(int64_t dim, const Tensor &index) const;
  Tensor indexSelect(int64_t dim, const Tensor &index) const;
  /// `reduce` is "assign", "sum", "prod", "amax" or "amin".
  Tensor scatterReduce(int64_t dim, const Tensor &index, const Tensor &source,
                       llvm::StringRef reduce) const;
  Tensor indexReduce(int64_t dim, const Tensor &index, const Tensor &source,
                     llvm::StringRef reduce) const;

  /// Builds the op called `name`, which has the clauses `dim` and `keepdim`.
  Tensor reduce(llvm::StringRef name, const Dims &dims, bool keepdim) const;
  Tensor sum(const Dims &dims = {}, bool keepdim = false) const;
  Tensor prod(const Dims &dims = {}, bool keepdim = false) const;
  /// These two give the type's lowest or highest value for an empty axis.
  Tensor amax(const Dims &dims = {}, bool keepdim = false) const;
  Tensor amin(const Dims &dims = {}, bool keepdim = false) const;
  Tensor mean(const Dims &dims = {}, bool keepdim = false) const;
  /// Returns how many elements a reduction along `dims` takes for each result.
  Extent count(const Dims &dims) const;
  Tensor cumsum(int64_t dim) const;
  Tensor cumprod(int64_t dim) const;
  Tensor matmul(const Tensor &other) const;

  /// These give values and indices, which are i32 where that is wide enough.
  using Pair = std::pair<Tensor, Tensor>;
  Pair maxWithIndices(int64_t dim, bool keepdim = false) const;
  Pair minWithIndices(int64_t dim, bool keepdim = false) const;
  Pair cummax(int64_t dim) const;
  Pair cummin(int64_t dim) const;
  Pair sort(int64_t dim, bool descending = false) const;
  Pair topk(int64_t k, int64_t dim, bool largest = true) const;

  // Either side may be a number or an Extent, and takes the other's type.
  // On integers `/` truncates, while `%` has the divisor's sign, as in Python.
  using Arg = const TensorOrScalar &;
  friend Tensor operator+(Arg a, Arg b) { return binary("add", a, b); }
  friend Tensor operator-(Arg a, Arg b) { return binary("sub", a, b); }
  friend Tensor operator*(Arg a, Arg b) { return binary("mul", a, b); }
  friend Tensor operator/(Arg a, Arg b) { return binary("div", a, b); }
  friend Tensor operator%(Arg a, Arg b) { return binary("remainder", a, b); }
  friend Tensor operator==(Arg a, Arg b) { return binary("eq", a, b); }
  friend Tensor operator!=(Arg a, Arg b) { return binary("ne", a, b); }
  friend Tensor operator<(Arg a, Arg b) { return binary("lt", a, b); }
  friend Tensor operator<=(Arg a, Arg b) { return binary("le", a, b); }
  friend Tensor operator>(Arg a, Arg b) { return binary("gt", a, b); }
  friend Tensor operator>=(Arg a, Arg b) { return binary("ge", a, b); }
  friend Tensor operator&&(Arg a, Arg b) { return binary("logical_and", a, b); }
  friend Tensor operator||(Arg a, Arg b) { return binary("logical_or", a, b); }
  friend Tensor operator&(Arg a, Arg b) { return binary("bitwise_and", a, b); }
  friend Tensor operator|(Arg a, Arg b) { return binary("bitwise_or", a, b); }
  friend Tensor operator^(Arg a, Arg b) { return binary("bitwise_xor", a, b); }
  friend Tensor operator<<(Arg a, Arg b) {
    return binary("bitwise_left_shift", a, b);
  }
  friend Tensor operator>>(Arg a, Arg b) {
    return binary("bitwise_right_shift", a, b);
  }
  Tensor operator-() const { return apply("neg"); }
  Tensor operator!() const { return apply("logical_not"); }
  Tensor operator~() const { return apply("bitwise_not"); }

private:
  static Tensor binary(llvm::StringRef name, Arg left, Arg right);
  Pair callWithIndices(llvm::StringRef name, int64_t dim,
                       Settings settings) const;

  TensorBuilder b;
  mlir::Value value;
};

/// An operand that may be given as a number.
class TensorOrScalar {
public:
  TensorOrScalar(const Tensor &tensor) : tensor(tensor) {}
  TensorOrScalar(Scalar number) : number(number) {}
  TensorOrScalar(const Extent &extent) : extent(extent) {}
  template <typename T>
    requires std::is_arithmetic_v<T>
  TensorOrScalar(T number) : number(number) {}

  /// Returns the tensor, or the number with the element type of `other`, which
  /// is then a tensor.
  Tensor beside(const TensorOrScalar &other) const;

private:
  Tensor tensor;
  Scalar number = 0;
  std::optional<Extent> extent;
};

/// At least one of `input` and `other` is a tensor.
Tensor where(const Tensor &condition, const TensorOrScalar &input,
             const TensorOrScalar &other);
Tensor cat(llvm::ArrayRef<Tensor> tensors, int64_t dim);
Tensor stack(llvm::ArrayRef<Tensor> tensors, int64_t dim);

/// Returns `tensors`, each with the type of its result of `op`.
Decomposition replaceResults(mlir::Operation *op,
                             llvm::ArrayRef<Tensor> tensors);

} // namespace tuff

#endif // TUFF_DIALECT_BUILDER_H
