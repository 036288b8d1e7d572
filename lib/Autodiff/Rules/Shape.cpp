//===- Shape.cpp - Gradients of views -------------------------------------===//
//
// The gradient of a view is made of views, and of a sum where elements repeat,
// so it fuses as the view does.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Shape.h"
#include "Rules/Formulas.h"
#include "tuff/Dialect/Ops/Signal.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

static void reshape(ReshapeOp op, Backward &pass) {
  pass.add(op.getInput(), pass.grad().reshape(pass.operand(0).shape()));
}

static void permute(PermuteOp op, Backward &pass) {
  SmallVector<int64_t> axes = op.getAxes(), inverse(axes.size());
  for (auto [position, axis] : llvm::enumerate(axes))
    inverse[axis] = static_cast<int64_t>(position);
  pass.add(op.getInput(), pass.grad().permute(inverse));
}

static void expand(ExpandOp op, Backward &pass) {
  pass.add(op.getInput(), pass.grad());
}

static void slice(SliceOp op, Backward &pass) {
  Tensor zeros = pass.operand(0).fullLike(0);
  pass.add(op.getInput(),
           zeros.combine("slice_assign", pass.grad(), getClauses(op)));
}

static void sliceAssign(SliceAssignOp op, Backward &pass) {
  Tensor taken = pass.grad().apply("slice", getClauses(op));
  pass.add(op.getValues(), taken);
  pass.add(op.getInput(), pass.grad().combine("slice_assign", taken.fullLike(0),
                                              getClauses(op)));
}

static void concatenate(CatOp op, Backward &pass) {
  Extent start = 0;
  for (Value part : op.getTensors()) {
    Extent length = pass(part).size(op.getDim());
    pass.add(part, pass.grad().narrow(op.getDim(), start, length));
    start += length;
  }
}

/// One `cat`, where the slices would each give a tensor of the whole's size.
static void split(Backward &pass) {
  Tensors parts;
  for (unsigned index : llvm::seq(pass.op()->getNumResults()))
    parts.push_back(pass.gradOrZeros(index));
  int64_t dim = pass.op()->getAttrOfType<IntegerAttr>("dim").getInt();
  pass.add(pass.operand(0), cat(parts, dim));
}

/// Adds the borders of `dy` along `dim` to the elements that they copy.
static Tensor foldBorders(Tensor dy, int64_t dim, const Extent &extent,
                          const AxisPadding &padding, StringRef mode) {
  Extent before = max(padding.before, 0), after = max(padding.after, 0);
  dy = dy.padDim(dim, before - padding.before, after - padding.after);
  Tensor head = dy.narrow(dim, 0, before);
  Tensor tail = dy.narrow(dim, before + extent, after);
  Tensor total = dy.narrow(dim, before, extent);
  auto addAt = [&](const Tensor &part, const Extent &start) {
    total = total + part.padDim(dim, start, extent - start - part.size(dim));
  };

  if (before != 0) {
    if (mode == "reflect")
      addAt(head.flip(dim), 1);
    else if (mode == "replicate")
      addAt(head.sum(dim, Keep), 0);
    else
      addAt(head, extent - before);
  }
  if (after != 0) {
    if (mode == "reflect")
      addAt(tail.flip(dim), extent - 1 - after);
    else if (mode == "replicate")
      addAt(tail.sum(dim, Keep), extent - 1);
    else
      addAt(tail, 0);
  }
  return total;
}

static void pad(PadOp op, Backward &pass) {
  if (op.getMode() == "constant") {
    Sizes opposite;
    for (const Extent &amount : op.getPad())
      opposite.push_back(-amount);
    pass.add(op.getInput(), pass.grad().pad(opposite));
    return;
  }
  Tensor x = pass.operand(0), dy = pass.grad().widen();
  SmallVector<AxisPadding> padding = op.getPadding();
  for (int64_t dim : llvm::seq(x.rank()))
    dy = foldBorders(dy, dim, x.size(dim), padding[dim], op.getMode());
  pass.add(x, dy);
}

static void unfoldCopy(UnfoldCopyOp op, Backward &pass) {
  if (op.getSize() == 0)
    return;
  Tensor x = pass.operand(0).movedim(op.getAxis(), -1);
  Tensor sums = addOverlapping(pass.grad().widen().movedim(op.getAxis(), -2),
                               op.getStep());
  pass.add(op.getInput(), sums.padDim(1, 0, x.size(-1) - sums.size(1))
                              .reshape(x.shape())
                              .movedim(-1, op.getAxis()));
}

void tuff::autodiff::addShapeRules(Rules &rules) {
  rules.add(reshape);
  rules.add(permute);
  rules.add(expand);
  rules.add(slice);
  rules.add(sliceAssign);
  rules.add(concatenate);
  rules.add({"chunk", "split", "split_with_sizes"}, split);
  rules.add(pad);
  addAxisRule(rules, unfoldCopy);
}
