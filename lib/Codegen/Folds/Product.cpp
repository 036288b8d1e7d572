//===- Product.cpp - Products that are too thin to tile -------------------===//
//
// They are bound by bandwidth, so each result element is a plain sum.
//
//===----------------------------------------------------------------------===//

#include "Tile/Product.h"

#include "Folds/Fold.h"

#include "tuff/Dialect/Ops/Convolution.h"
#include "tuff/Dialect/Ops/Matmul.h"

using namespace mlir;
using namespace tuff;

namespace {
class ProductFold final : public SplittableFold {
public:
  ProductFold(Operation *op, std::unique_ptr<Product> described)
      : SplittableFold(op->getOperand(0)), product(std::move(described)) {
    extents = product->depthExtents;
    // The larger operand decides how threads should lie.
    const ProductSize &size = product->size;
    runsAlongRows = (size.rows.estimate() > size.columns.estimate()
                         ? product->rowLayout
                         : product->columnLayout) == OperandLayout::AlongDepth;
  }

  Scalars step(Elemental &e, const Scalars &state, const Index &result,
               const Index &position, const Guard &live) const override {
    IndexContext &context = e.builder.getIndexContext();
    auto [batch, row, column] = product->getPlace(context, result);
    IndexExpr depth = flatten(context, position, extents);
    // A thread's results share their operands, and so these masks.
    auto mask = [&](const MaskedElement &read) {
      return e.builder.select(read.exists & live, read.value,
                              e.builder.zero(type));
    };
    if (live.isNever())
      return state;
    Value a = mask(product->readRow(e, batch, row, depth));
    return {e.math.fma(a, mask(product->readColumn(e, batch, column, depth)),
                       state[0], element)};
  }

  Scalars merge(Elemental &e, const Scalars &a,
                const Scalars &b) const override {
    return {e.math.add(a[0], b[0], element)};
  }

  Scalars finish(Elemental &e, const Scalars &state,
                 const Index &result) const override {
    return {product->finish(e, state[0], result)};
  }

private:
  std::unique_ptr<Product> product;
};
} // namespace

std::unique_ptr<Product> Product::get(Operation *op) {
  if (isa<MatmulOp>(op))
    return getMatmulProduct(op);
  return isa<ConvOpInterface>(op) ? getConvolutionProduct(op) : nullptr;
}

std::unique_ptr<Fold> tuff::getProductFold(Operation *op) {
  std::unique_ptr<Product> product = Product::get(op);
  return product ? std::make_unique<ProductFold>(op, std::move(product))
                 : nullptr;
}
