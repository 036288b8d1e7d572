//===- Indexing.cpp - Gradients of gathers and scatters -------------------===//
//
// Each is the other, at the same index.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Indexing.h"
#include "Rules/Formulas.h"
#include "tuff/Dialect/Ops/Lookup.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

namespace {
/// The places that an index names along an axis: elements, or whole slices.
struct Places {
  Tensor read(const Tensor &x) const {
    return areSlices ? x.indexSelect(dim, index) : x.gather(dim, index);
  }
  Tensor write(const Tensor &x, const Tensor &source, StringRef reduce) const {
    return areSlices ? x.indexReduce(dim, index, source, reduce)
                     : x.scatterReduce(dim, index, source, reduce);
  }

  int64_t dim;
  Tensor index;
  bool areSlices;
};

struct ScatterGradients {
  Tensor input, source;
};
} // namespace

static void pullRead(Backward &pass, const Places &places) {
  Tensor x = pass.operand(0);
  pass.add(x, places.write(x.fullLike(0), pass.grad(), "sum"));
}

static void gather(GatherOp op, Backward &pass) {
  pullRead(pass, {op.getAxis(), pass(op.getIndex()), false});
}

static void indexSelect(IndexSelectOp op, Backward &pass) {
  pullRead(pass, {op.getAxis(), pass(op.getIndex()), true});
}

/// Of several writes to one place, only the last reaches the result.
static ScatterGradients pullAssignment(const Places &places, const Tensor &dy) {
  const TensorBuilder &b = dy.builder();
  Sizes targets = dy.shape(), writes = places.index.shape();
  if (places.areSlices) {
    targets = writes = Sizes(dy.rank(), 1);
    targets[places.dim] = dy.size(places.dim);
    writes[places.dim] = places.index.numel();
  }
  Type type = b.indexType(writes[places.dim]);
  Tensor turn = b.iota(writes, places.dim, type);
  Tensor last = places.write(b.full(targets, -1, type), turn, "assign");
  return {where(last < 0, dy, 0),
          where(places.read(last) == turn, places.read(dy), 0)};
}

static ScatterGradients pullProduct(const Places &places, const Tensor &x,
                                    const Tensor &source, const Tensor &dy) {
  Factors own = Factors::of(x), given = Factors::of(source);
  Factors all{places.write(own.nonzero, given.nonzero, "prod"),
              places.write(own.zeroCount, given.zeroCount, "sum"),
              places.write(own.zeroSum, given.zeroSum, "sum")};
  Factors reached{places.read(all.nonzero), places.read(all.zeroCount),
                  places.read(all.zeroSum)};
  return {dy * all.without(own), places.read(dy) * reached.without(given)};
}

/// Elements that tie for the extreme `y` share its gradient evenly.
static ScatterGradients pullExtreme(const Places &places, const Tensor &x,
                                    const Tensor &source, const Tensor &y,
                                    const Tensor &dy) {
  Tensor own = (x == y).castLike(dy);
  Tensor given = (source == places.read(y)).castLike(dy);
  Tensor share = dy / places.write(own, given, "sum");
  return {own * share, given * places.read(share)};
}

static ScatterGradients pullWrite(Backward &pass, const Places &places,
                                  const Tensor &source, StringRef reduce) {
  Tensor x = pass.operand(0), dy = pass.grad();
  if (reduce == "sum")
    return {dy, places.read(dy)};
  if (reduce == "assign")
    return pullAssignment(places, dy);
  if (reduce == "prod")
    return pullProduct(places, x.widen(), source.widen(), dy.widen());
  return pullExtreme(places, x, source, pass.result(), dy.widen());
}

static void scatterReduce(ScatterReduceOp op, Backward &pass) {
  // The source may be larger than the index, and the rest of it is not read.
  Tensor index = pass(op.getIndex()), source = pass(op.getSrc()), read = source;
  for (int64_t dim : llvm::seq(source.rank()))
    read = read.narrow(dim, 0, index.size(dim));
  auto [dx, dSource] =
      pullWrite(pass, {op.getAxis(), index, false}, read, op.getReduce());
  for (int64_t dim : llvm::seq(source.rank()))
    dSource = dSource.padDim(dim, 0, source.size(dim) - index.size(dim));
  pass.add(op.getInput(), dx);
  pass.add(source, dSource);
}

static void indexReduce(IndexReduceOp op, Backward &pass) {
  auto [dx, dSource] =
      pullWrite(pass, {op.getAxis(), pass(op.getIndex()), true},
                pass(op.getSource()), op.getReduce());
  pass.add(op.getInput(), dx);
  pass.add(op.getSource(), dSource);
}

static void embedding(EmbeddingOp op, Backward &pass) {
  Tensor weight = pass(op.getWeight()), rows = pass(op.getInput()).flatten();
  Tensor total = weight.fullLike(0).indexReduce(
      0, rows, pass.grad().reshape({rows.numel(), weight.size(1)}), "sum");
  if (std::optional<int64_t> padding = op.getPaddingIdx()) {
    const TensorBuilder &b = pass.builder();
    Extent count = weight.size(0);
    Tensor row = b.iota({count, 1}, 0, b.indexType(count));
    total =
        where(row == (*padding < 0 ? count + *padding : *padding), 0, total);
  }
  pass.add(weight, total);
}

void tuff::autodiff::addIndexingRules(Rules &rules) {
  addAxisRule(rules, gather);
  addAxisRule(rules, indexSelect);
  addAxisRule(rules, scatterReduce);
  addAxisRule(rules, indexReduce);
  rules.add(embedding);
}
