//===- Products.cpp - Gradients of matrix products and convolutions -------===//

#include "Rules/Formulas.h"
#include "tuff/Dialect/Ops/Attention.h"
#include "tuff/Dialect/Ops/Matmul.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::autodiff;

/// Returns `transpose(left) @ right`, summed over the batch axes along which
/// `operand` broadcasts. Those axes join the depth of the product, so a weight
/// that serves a whole batch never has a gradient for each sample.
static Tensor sumOuterProducts(const Tensor &left, const Tensor &right,
                               const Tensor &operand) {
  int64_t rank = std::max(left.rank(), right.rank());
  auto align = [&](Tensor x) {
    while (x.rank() < rank)
      x = x.unsqueeze(0);
    return x;
  };
  Sizes own = align(operand).shape();
  SmallVector<int64_t> order, summed;
  for (int64_t axis : llvm::seq(rank - 2))
    (own[axis] == 1 ? summed : order).push_back(axis);
  int64_t first = std::ssize(order);
  llvm::append_range(order, summed);
  order.append({rank - 2, rank - 1});
  auto merge = [&](const Tensor &x) {
    return align(x).permute(order).flatten(first, -2);
  };
  return merge(left).transpose().matmul(merge(right));
}

static void matmul(MatmulOp op, Backward &pass) {
  Tensor input = pass(op.getInput()), other = pass(op.getOther());
  Tensor left = input, right = other, dy = pass.grad();
  if (other.rank() == 1) {
    right = other.unsqueeze(1);
    dy = dy.unsqueeze(-1);
  }
  if (input.rank() == 1) {
    left = input.unsqueeze(0);
    dy = dy.unsqueeze(-2);
  }
  if (pass.wants(input))
    pass.add(input, sumOuterProducts(dy.transpose(), right.transpose(), left)
                        .reshape(input.shape()));
  if (pass.wants(other))
    pass.add(other, sumOuterProducts(left, dy, right).reshape(other.shape()));
}

/// Gives the weight's gradient in the weight's own layout, and in its type.
static void linear(LinearOp op, Backward &pass) {
  const TensorBuilder &b = pass.builder();
  Tensor x = pass(op.getInput()), weight = pass(op.getWeight());
  if (weight.rank() == 1) {
    pass.decompose();
    return;
  }
  Tensor dy = pass.grad();
  pass.add(x, dy.matmul(weight));
  pass.add(weight, b.call("linear_backward_weight", {dy, x}));
  pass.add(op.getBias(), dy);
}

static void convolution(Backward &pass) {
  Operation *op = pass.op();
  SmallVector<Setting, 8> clauses = getClauses(op);
  clauses.emplace_back("transposed", isa<ConvTransposeOpInterface>(op));
  Tensors gradients = pass.builder().callMany(
      "convolution_backward", {pass.grad(), pass.operand(0), pass.operand(1)},
      clauses);
  for (auto [operand, gradient] : llvm::zip(op->getOperands(), gradients))
    pass.add(operand, gradient);
}

/// Narrow floats may have kernels that never store the scores. Other types gain
/// from keeping them.
static void attention(ScaledDotProductAttentionOp op, Backward &pass) {
  if (op.getType().getElementTypeBitWidth() != 16 ||
      pass.wants(op.getAttnMask()) || pass.wants(op.getBias()) ||
      !hasMatchingBatches(op.getQuery(), op.getKey(), op.getValue(),
                          op.getEnableGqa()))
    return pass.decompose();
  SmallVector<Setting, 8> clauses = getClauses(op);
  llvm::erase_if(clauses, [](const Setting &clause) {
    return clause.name == "operandSegmentSizes";
  });
  Tensors gradients = pass.builder().callMany(
      "scaled_dot_product_attention_backward",
      {pass.grad(), op.getQuery(), op.getKey(), op.getValue(), op.getResult(),
       op.getAttnMask(), op.getBias()},
      clauses);
  for (auto [operand, gradient] : llvm::zip(op->getOperands(), gradients))
    pass.add(operand, gradient);
}

void tuff::autodiff::addProductsRules(Rules &rules) {
  rules.add(matmul);
  rules.add(linear);
  rules.add(attention);
  rules.add({"conv1d", "conv2d", "conv3d", "conv_transpose1d",
             "conv_transpose2d", "conv_transpose3d"},
            convolution);
}
