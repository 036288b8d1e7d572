//===- Matmul.cpp - Matrix products on the host ---------------------------===//

#include "tuff/Dialect/Ops/Matmul.h"

#include "Elements.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

/// Returns, for each matrix of `batch`, the matrix of `operand` that it reads.
static std::vector<int64_t> broadcastBatch(ArrayRef<int64_t> batch,
                                           ArrayRef<int64_t> operand) {
  std::vector<int64_t> matrices;
  forEachBroadcast(
      batch, operand.drop_back(operand.take_back(2).size()),
      [&](int64_t, int64_t matrix) { matrices.push_back(matrix); });
  return matrices;
}

/// Multiplies in `T`: a float, or uint64_t, which wraps as every integer does.
template <typename T>
static Evaluation multiply(Operation *op, const HostTensor &left,
                           const HostTensor &right) {
  RankedTensorType type = getResultType(op);
  ArrayRef<int64_t> leftShape = left.getShape(), rightShape = right.getShape();
  bool hasRows = leftShape.size() > 1, hasColumns = rightShape.size() > 1;
  int64_t rows = hasRows ? leftShape.rbegin()[1] : 1;
  int64_t inner = leftShape.back();
  int64_t columns = hasColumns ? rightShape.back() : 1;
  ArrayRef<int64_t> batch = type.getShape().drop_back(hasRows + hasColumns);

  std::vector<T> a = readAs<T>(left), b = readAs<T>(right);
  std::vector<T> totals(type.getNumElements());
  T *row = totals.data();
  for (auto [leftMatrix, rightMatrix] : llvm::zip_equal(
           broadcastBatch(batch, leftShape), broadcastBatch(batch, rightShape)))
    for (int64_t i = 0; i < rows; ++i, row += columns)
      for (int64_t k = 0; k < inner; ++k) {
        T factor = a[(leftMatrix * rows + i) * inner + k];
        const T *terms = &b[(rightMatrix * inner + k) * columns];
        for (int64_t j = 0; j < columns; ++j)
          row[j] += factor * terms[j];
      }
  return asResult(writeAs(type, totals));
}

namespace tuff::reference {
Evaluation evaluateMatmul(Operation *op, Operands operands) {
  if (!isa<MatmulOp>(op))
    return std::nullopt;
  const HostTensor &left = *operands[0], &right = *operands[1];
  if (left.getType().getElementType().isF64())
    return multiply<WideReal>(op, left, right);
  return left.isFloat() ? multiply<double>(op, left, right)
                        : multiply<uint64_t>(op, left, right);
}
} // namespace tuff::reference
