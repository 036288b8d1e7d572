//===- Factorizations.cpp - det, lu and qr --------------------------------===//
//
// Each clears one column a step, in all the matrices of a batch at once. A step
// rewrites the whole `[batch, rows, columns]` tensor, under masks.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/LinearAlgebra.h"

#include "ShapeRules.h"
#include "tuff/Dialect/Builder.h"

using namespace mlir;
using namespace tuff;

/// Bounds the number of kernels.
static constexpr int64_t kMaxSteps = 256;

namespace {
/// The extents of a batch of matrices.
struct Matrices {
  explicit Matrices(Value operand)
      : type(getTensorType(operand)), rows(type.getShape().take_back(2)[0]),
        columns(type.getShape().back()), steps(std::min(rows, columns)) {}

  static FailureOr<Matrices> check(Operation *op) {
    RankedTensorType input = getTensorType(op->getOperand(0));
    if (input.getRank() < 2)
      return op->emitOpError()
             << "expects input of rank 2 or more, but got " << input;
    for (int64_t axis : {input.getRank() - 2, input.getRank() - 1})
      requireStatic(input, axis, "input");
    Matrices matrices(op->getOperand(0));
    if (matrices.steps > kMaxSteps)
      return op->emitOpError() << "expects at most " << kMaxSteps
                               << " rows or columns, but got " << input;
    return matrices;
  }

  /// Returns the type of a batch like this one with other extents.
  RankedTensorType resized(const Sizes &extents) const {
    Sizes shape(getExtents(type).drop_back(2));
    llvm::append_range(shape, extents);
    return withExtents(type, shape);
  }

  /// Returns `x` widened, with one batch axis.
  Tensor read(const Tensor &x) const {
    return x.widen().reshape({getVolume(resized({})), rows, columns});
  }

  RankedTensorType type;
  /// `steps` is `?`, the lowest number, if either extent is.
  int64_t rows, columns, steps;
};
} // namespace

static Tensor getRowNumbers(const Tensor &x) {
  return x.builder().iota({1, x.size(1), 1}, 1, x.builder().i32());
}

static Tensor getColumnNumbers(const Tensor &x) {
  return x.builder().iota({1, 1, x.size(2)}, 2, x.builder().i32());
}

static Tensor takeUpper(const Tensor &x, const Extent &rows) {
  return where(getRowNumbers(x) <= getColumnNumbers(x), x, 0)
      .narrow(1, 0, rows);
}

/// Gives `factors` the batch axes of the results of `op`.
static Decomposition replaceFactors(Operation *op, Tensors factors) {
  for (auto [factor, result] : llvm::zip_equal(factors, op->getResults()))
    factor = factor.reshape(getExtents(result));
  return replaceResults(op, factors);
}

/// Below a pivot of 0 there are only zeros.
static Tensor divideByPivots(const Tensor &x, const Tensor &pivots) {
  return x / where(pivots == 0, 1, pivots);
}

/// Returns the upper factor, with each column of the lower one times its pivot
/// below the diagonal; and for each row the row of `a` that it came from, as
/// `[batch, rows, 1]`.
static Tensor::Pair eliminate(Tensor a, int64_t steps) {
  Tensor row = getRowNumbers(a), column = getColumnNumbers(a);
  Tensor origins = row.expand({a.size(0), a.size(1), 1});
  for (int64_t k = 0; k < std::min(steps, a.size(1).getStatic() - 1); ++k) {
    Tensor sizes = where(row < k, -1, a.narrow(2, k, 1).abs());
    Tensor best = sizes.maxWithIndices(1, Keep).second;
    Tensor source = where(row == k, best, where(row == best, k, row));
    origins = origins.gather(1, source);
    a = a.gather(1, source.expand(a.shape()));

    Tensor pivotRow = a.narrow(1, k, 1);
    Tensor multiples =
        divideByPivots(a.narrow(2, k, 1), pivotRow.narrow(2, k, 1));
    a = a - where(row > k, where(column > k, multiples * pivotRow, 0), 0);
  }
  return {a, origins};
}

FailureOr<TensorTypes> DetOp::computeResultTypes() {
  FailureOr<Matrices> input = Matrices::check(*this);
  if (failed(input))
    return failure();
  if (!mayEqual(input->rows, input->columns))
    return emitOpError() << "expects square matrices, but got " << input->type;
  return TensorTypes{input->resized({})};
}

Decomposition DetOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Matrices input(getInput());
  auto [a, origins] = eliminate(input.read(b(getInput())), input.steps);
  Tensor row = getRowNumbers(a), column = getColumnNumbers(a);
  // Each pair of rows that is out of order changes the sign.
  Tensor isInverted = row < column && origins > origins.transpose();
  Tensor factors = where(row == column, a, 1 - isInverted.castLike(a) * 2);
  return replaceFactors(*this, {factors.prod({1, 2})});
}

FailureOr<TensorTypes> LuOp::computeResultTypes() {
  FailureOr<Matrices> input = Matrices::check(*this);
  if (failed(input))
    return failure();
  return TensorTypes{input->resized({input->rows, input->rows}),
                     input->resized({input->rows, input->steps}),
                     input->resized({input->steps, input->columns})};
}

Decomposition LuOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Matrices input(getInput());
  auto [a, origins] = eliminate(input.read(b(getInput())), input.steps);
  Tensor left = a.narrow(2, 0, input.steps);
  Tensor row = getRowNumbers(left), column = getColumnNumbers(left);
  Tensor pivots =
      left.apply("diagonal", {{"dim1", 1}, {"dim2", 2}}).unsqueeze(1);
  Tensor lower = where(row > column, divideByPivots(left, pivots),
                       (row == column).castLike(a));
  return replaceFactors(
      *this, {row == origins.transpose(), lower, takeUpper(a, input.steps)});
}

namespace {
/// The matrix `I - weight * vector * transpose(vector)`.
struct Reflection {
  Tensor apply(const Tensor &x) const {
    return x - vector * (weight * (vector * x).sum(1, Keep));
  }
  Tensor vector, weight;
};
} // namespace

/// Returns the reflection that clears column `k` of `a` below the diagonal: the
/// identity if it is clear, or else the one that flips the diagonal's sign.
static Reflection chooseReflection(const Tensor &a, int64_t k) {
  Tensor row = getRowNumbers(a);
  Tensor column = where(row < k, 0, a.narrow(2, k, 1));
  Tensor head = column.narrow(1, k, 1);
  Tensor tailSize = where(row == k, 0, column.abs()).amax(1, Keep);
  Tensor isClear = tailSize == 0;
  // Scaled, the squares neither overflow nor vanish.
  Tensor unit = where(isClear, 1, tailSize.maximum(head.abs()));
  Tensor length = (column / unit).square().sum(1, Keep).sqrt() * unit;
  length = where(head < 0, -length, length);
  Tensor lead = where(isClear, 1, head + length);
  return {where(row == k, 1, column / lead), where(isClear, 0, lead / length)};
}

FailureOr<TensorTypes> QrOp::computeResultTypes() {
  FailureOr<Matrices> input = Matrices::check(*this);
  if (failed(input))
    return failure();
  int64_t inner = getMode() == "complete" ? input->rows : input->steps;
  return TensorTypes{input->resized({input->rows, inner}),
                     input->resized({inner, input->columns})};
}

Decomposition QrOp::decompose(OpBuilder &builder) {
  TensorBuilder b(builder, getLoc());
  Matrices input(getInput());
  Tensor a = input.read(b(getInput()));
  SmallVector<Reflection, 0> reflections;
  for (int64_t k = 0; k < std::min(input.steps, input.rows - 1); ++k)
    a = reflections.emplace_back(chooseReflection(a, k)).apply(a);

  Extent inner = b(getQ()).size(-1);
  Tensor q = (getRowNumbers(a) == b.iota({a.size(0), 1, inner}, 2, b.i32()))
                 .castLike(a);
  for (const Reflection &reflection : llvm::reverse(reflections))
    q = reflection.apply(q);
  return replaceFactors(*this, {q, takeUpper(a, inner)});
}
