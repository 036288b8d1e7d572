//===- LinearAlgebra.cpp - Gradients of norms, det and qr -----------------===//
//
// Their decompositions set special cases aside, and would give those a wrong
// gradient: a norm of 0, a pivot of 0, and a column that is already clear.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/LinearAlgebra.h"
#include "Rules/Formulas.h"

#include <cmath>

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

static void vectorNorm(VectorNormOp op, Backward &pass) {
  double order = op.getOrd();
  if (order == 0)
    return;
  Dims dims = op.getDim();
  Tensor x = pass(op.getX()).widen();
  Tensor norm = keepAxes(pass.result().widen(), x, dims);
  Tensor dy = keepAxes(pass.grad().widen(), x, dims);
  if (order == 2) {
    pass.add(op.getX(), x * divideOrZero(dy, norm));
    return;
  }

  if (std::isinf(order)) {
    dy = shareEvenly(dy, x.abs() == norm || x.apply("isnan"), dims);
  } else if (order != 1) {
    Tensor isZero = x == 0 || norm == 0;
    Tensor ratio = where(isZero, 1, divideOrZero(x.abs(), norm));
    dy = where(isZero, 0, dy * ratio.combine("pow", order - 1));
  }
  pass.add(op.getX(), dy * x.apply("sign"));
}

static Tensor getRowNumbers(const Tensor &x) {
  return x.builder().iota({x.size(-2), 1}, 0, x.builder().i32());
}

static Tensor getColumnNumbers(const Tensor &x) {
  return x.builder().arange(x.size(-1), x.builder().i32());
}

namespace {
/// The adjugate is the inverse times the determinant, and always exists.
enum class Invert { Inverse, Adjugate };
} // namespace

/// Inverts upper triangular matrices, by growing the inverse of their top left
/// corner a column at a time.
static Tensor invertUpper(const Tensor &upper, Invert kind) {
  Tensor row = getRowNumbers(upper), column = getColumnNumbers(upper);
  Tensor result = upper.fullLike(0), scale = upper.scalarLike(1);
  for (int64_t k : llvm::seq(upper.size(-1).getStatic())) {
    Tensor next = upper.narrow(-1, k, 1), pivot = next.narrow(-2, k, 1);
    Tensor added =
        where(row == k, scale, -(result * next.transpose()).sum(-1, Keep));
    if (kind == Invert::Inverse) {
      result = where(column == k, added / pivot, result);
    } else {
      result = where(column == k, added, result * pivot);
      scale = scale * pivot;
    }
  }
  return result;
}

/// Returns the determinants of permutation matrices, which keep both axes.
static Tensor getParity(const Tensor &permutation) {
  Tensor row = getRowNumbers(permutation);
  Tensor column = getColumnNumbers(permutation);
  Tensor place = where(permutation != 0, column, 0).sum(-1, Keep);
  Tensor inversions = (row < column && place > place.transpose())
                          .castLike(place)
                          .sum({-2, -1}, Keep);
  return (1 - (inversions & 1) * 2).castLike(permutation);
}

/// The cofactors, which are the adjugates of P, L and U transposed.
static void det(DetOp op, Backward &pass) {
  Tensor a = pass(op.getInput()).widen();
  Tensors factors = pass.builder().callMany("lu", {a});
  Tensor cofactors =
      factors[0]
          .matmul(invertUpper(factors[1].transpose(), Invert::Inverse))
          .matmul(invertUpper(factors[2], Invert::Adjugate).transpose());
  Tensor dy = keepAxes(pass.grad().widen(), a, {-2, -1});
  pass.add(op.getInput(), cofactors * (dy * getParity(factors[0])));
}

/// With `A = Q R`, `transpose(Q) dQ` is skew and `dR inverse(R)` is upper
/// triangular, which tells the two apart in `transpose(Q) dA inverse(R)`.
static void qr(QrOp op, Backward &pass) {
  Tensor a = pass(op.getInput());
  int64_t rows = a.size(-2).getStatic(), columns = a.size(-1).getStatic();
  // The further columns of a complete Q are whatever the decomposition gives.
  if (rows > columns && op.getMode() == "complete") {
    pass.decompose();
    return;
  }

  Tensor q = pass.result(0), r = pass.result(1);
  if (Tensor wide = a.widen(); wide.elementType() != a.elementType()) {
    Tensors factors = pass.builder().callMany("qr", {wide});
    q = factors[0];
    r = factors[1];
  }
  Tensor dq = pass.gradOrZeros(0).widen(), dr = pass.gradOrZeros(1).widen();
  Tensor mixed = dr.matmul(r.transpose()) - q.transpose().matmul(dq);
  Tensor isLower = getRowNumbers(mixed) > getColumnNumbers(mixed);
  Tensor inverse =
      invertUpper(r.narrow(-1, 0, r.size(-2)), Invert::Inverse).transpose();
  if (rows >= columns) {
    Tensor symmetric = where(isLower, mixed.transpose(), mixed);
    pass.add(a, (q.matmul(symmetric) + dq).matmul(inverse));
    return;
  }
  Tensor skew = where(isLower, mixed.transpose() - mixed, 0);
  pass.add(a,
           q.matmul(skew.matmul(inverse).padDim(-1, 0, columns - rows) + dr));
}

void tuff::autodiff::addLinearAlgebraRules(Rules &rules) {
  rules.add(vectorNorm);
  rules.add(det);
  rules.add(qr);
}
