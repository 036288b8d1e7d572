//===- AxisMap.cpp - A sparse linear map along one axis -------------------===//

#include "AxisMap.h"

using namespace mlir;
using namespace tuff;

/// Sums of up to this many taps are written out, so that maps along several
/// axes fuse into one loop. Longer ones are reductions.
constexpr int64_t kMaxUnrolledTaps = 4;

AxisMap AxisMap::transpose() const {
  AxisMap adjoint(std::ssize(rows), inputs);
  for (int64_t output = 0; output < std::ssize(rows); ++output)
    for (Tap tap : rows[output]) {
      // Taps that repeat a border merge, which keeps its row short.
      SmallVectorImpl<Tap> &row = adjoint.rows[tap.input];
      if (!row.empty() && row.back().input == output)
        row.back().weight += tap.weight;
      else
        row.push_back({output, tap.weight});
    }
  return adjoint;
}

bool AxisMap::isIdentity() const {
  return std::ssize(rows) == inputs &&
         llvm::all_of(llvm::seq(inputs), [&](int64_t i) {
           return rows[i].size() == 1 && rows[i][0].input == i &&
                  rows[i][0].weight == 1;
         });
}

Tensor AxisMap::apply(const Tensor &x, int64_t dim) const {
  if (isIdentity())
    return x;
  int64_t outputs = std::ssize(rows);
  int64_t taps = 1;
  for (ArrayRef<Tap> row : rows)
    taps = std::max<int64_t>(taps, std::ssize(row));

  // The tables are [tap][output]. A short row is filled up with reads of a zero
  // put after the inputs, since a weight of 0 would make NaN of an infinity.
  std::vector<int64_t> indices(taps * outputs, inputs);
  std::vector<double> weights(taps * outputs, 1);
  for (auto [output, row] : llvm::enumerate(rows))
    for (auto [number, tap] : llvm::enumerate(row)) {
      indices[number * outputs + output] = tap.input;
      weights[number * outputs + output] = tap.weight;
    }

  const TensorBuilder &b = x.builder();
  Tensor source = llvm::is_contained(indices, inputs) ? x.padDim(dim, 0, 1) : x;
  Tensor index = b.integers({taps, outputs}, indices, b.indexType(inputs));
  Tensor weight;
  if (llvm::any_of(weights, [](double value) { return value != 1; })) {
    SmallVector<int64_t> shape{taps, outputs};
    shape.resize(x.rank() - dim + 1, 1);
    weight = b.constant(shape, weights, x.elementType());
  }

  if (taps > kMaxUnrolledTaps) {
    Tensor terms =
        source.indexSelect(dim, index.flatten()).unflatten(dim, index.shape());
    return (weight.isPresent() ? terms * weight : terms).sum(dim);
  }
  Tensor total;
  for (int64_t number = 0; number < taps; ++number) {
    Tensor term = source.indexSelect(dim, index.select(0, number));
    if (weight.isPresent())
      term = term * weight.select(0, number);
    total = number == 0 ? term : total + term;
  }
  return total;
}
