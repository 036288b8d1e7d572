//===- Windows.cpp - Gradients of pooling, resizing and folding -----------===//
//
// Each of these has a backward op that gathers, where its decomposition's
// gradient would scatter. A backward op is linear, and its gradient is the
// forward op.
//
//===----------------------------------------------------------------------===//

#include "Rules/Formulas.h"
#include "tuff/Dialect/Ops/Patches.h"
#include "tuff/Dialect/Ops/Resample.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

static StringRef getName(Backward &pass) {
  return pass.op()->getName().stripDialect();
}

/// An op of one operand whose backward op has the same clauses.
static void byBackwardOp(Backward &pass) {
  Tensor x = pass.operand(0);
  pass.add(x, pass.grad().combine((getName(pass) + "_backward").str(), x,
                                  getClauses(pass.op())));
}

/// Applies the forward op of a backward op to the gradient.
static void applyForwardOp(Backward &pass, Settings clauses) {
  StringRef name = getName(pass);
  name.consume_back("_backward");
  pass.add(pass.operand(0), pass.grad().apply(name, clauses));
}

static void maxPool(Backward &pass) {
  const TensorBuilder &b = pass.builder();
  auto op = cast<PoolingOpInterface>(pass.op());
  unsigned rank = op.getSpatialRank();
  std::string name = "max_pool" + std::to_string(rank) + "d_with_indices";
  Tensor x = pass.operand(0);
  Type index = b.indexType(getVolume(x.shape().take_back(rank)));
  Tensor indices =
      op->getNumResults() == 2
          ? pass.result(1)
          : b.callMany(name, {x}, getClauses(op), {x.type(), index})[1];
  pass.add(
      x, b.call(name + "_backward", {pass.grad(), x, indices}, getClauses(op)));
}

/// Returns whether each of `indices`, into a channel of `extents`, names a tap
/// of its own window.
static Tensor isInOwnWindow(const Tensor &indices, const Sizes &extents,
                            const Window &window) {
  const TensorBuilder &b = indices.builder();
  int64_t rank = std::ssize(extents);
  Tensor rest = where(indices < 0, indices + getVolume(extents), indices);
  Tensor isInside = b.scalar(1, b.i1());
  for (int64_t axis : llvm::reverse(llvm::seq(rank))) {
    Tensor output =
        b.iota(indices.shape().take_back(rank), axis, indices.elementType());
    Tensor offset = rest % extents[axis] + window.padding[axis] -
                    output * window.stride[axis];
    isInside = isInside && offset >= 0 && offset % window.dilation[axis] == 0 &&
               offset / window.dilation[axis] < window.kernel[axis];
    rest = rest / extents[axis];
  }
  return isInside;
}

static void maxPoolBackward(Backward &pass) {
  auto op = cast<PoolingOpInterface>(pass.op());
  Tensor dy = pass.grad(), indices = pass.operand(2);
  int64_t first = dy.rank() - op.getSpatialRank();
  Tensor picked = dy.flatten(first).gather(first, indices.flatten(first));
  pass.add(pass.operand(0),
           where(isInOwnWindow(indices, dy.shape().drop_front(first),
                               op.getWindow()),
                 picked.reshape(indices.shape()), 0));
}

static void avgPoolBackward(Backward &pass) {
  applyForwardOp(pass, getClauses(pass.op()));
}

static void adaptiveAvgPool(Backward &pass) {
  Tensor x = pass.operand(0);
  pass.add(x, pass.grad().combine((getName(pass) + "_backward").str(), x));
}

static void adaptiveAvgPoolBackward(Backward &pass) {
  unsigned rank = cast<PoolingOpInterface>(pass.op()).getSpatialRank();
  Sizes outputs = pass.operand(0).shape().take_back(rank);
  applyForwardOp(pass, {{"output_size", outputs}});
}

static void interpolateBackward(InterpolateBackwardOp op, Backward &pass) {
  SmallVector<Setting, 8> clauses = getClauses(op);
  if (!op.getSize() && !op.getScaleFactor())
    clauses.emplace_back("size", pass.operand(0).shape().drop_front(2));
  applyForwardOp(pass, clauses);
}

static void fold(FoldOp op, Backward &pass) {
  SmallVector<Setting, 8> clauses = getClauses(op);
  llvm::erase_if(clauses, [](const Setting &clause) {
    return clause.name == "output_size";
  });
  pass.add(op.getInput(), pass.grad().apply("unfold", clauses));
}

void tuff::autodiff::addWindowsRules(Rules &rules) {
  for (StringRef rank : {"1d", "2d", "3d"}) {
    std::string maximum = ("max_pool" + rank).str();
    rules.add({maximum, maximum + "_with_indices"}, maxPool);
    rules.add(maximum + "_with_indices_backward", maxPoolBackward);
    std::string average = ("avg_pool" + rank).str();
    rules.add(average, byBackwardOp);
    rules.add(average + "_backward", avgPoolBackward);
    rules.add("adaptive_" + average, adaptiveAvgPool);
    rules.add("adaptive_" + average + "_backward", adaptiveAvgPoolBackward);
  }
  rules.add("interpolate", byBackwardOp);
  rules.add(interpolateBackward);
  rules.add(fold);
}
