//===- Product.cpp - Matmul and convolution as matrix products ------------===//
//
// A convolution's depth runs over channels, then taps, as its weights do. No
// unfolded copy of its input exists.
//
//===----------------------------------------------------------------------===//

#include "Folds/Product.h"

#include "Folds/WindowAxis.h"
#include "Views.h"

#include "tuff/Dialect/Ops/Convolution.h"
#include "tuff/Dialect/Ops/Matmul.h"

using namespace mlir;
using namespace tuff;

namespace {
/// The right operand's columns are the product's rows.
class Matmul final : public Product {
public:
  explicit Matmul(Operation *op)
      : lhs(op->getOperand(0)), rhs(op->getOperand(1)),
        shape(getExtents(op->getResult(0))) {
    Extents left = getExtents(lhs), right = getExtents(rhs);
    hasM = left.size() > 1;
    hasN = right.size() > 1;
    batchShape = Extents(ArrayRef(shape).drop_back(hasM + hasN));
    m = hasM ? left.end()[-2] : 1;
    // If all batches share the right operand, they are one long product.
    isOneProduct = !hasN || getVolume(ArrayRef(right).drop_back(2)) == 1;
    Extent batches = getVolume(batchShape);
    size = {isOneProduct ? 1 : batches, hasN ? right.back() : 1,
            isOneProduct ? batches * m : m, left.back()};
    depthExtents = {size.depth};
    rowLayout = getLayout(rhs, right.size() - 1 - hasN, size.rows);
    columnLayout = getLayout(lhs, left.size() - 1, m);
  }

  MaskedElement readRow(Elemental &e, IndexExpr batch, IndexExpr row,
                        IndexExpr depth) const override {
    return {read(e, rhs, unflatten(batch, batchShape),
                 hasN ? Index{depth, row} : Index{depth})};
  }

  Value readColumn(Elemental &e, IndexExpr batch, IndexExpr column,
                   IndexExpr depth) const override {
    Index outer = getOuterIndex(batch, column);
    IndexExpr line = outer.pop_back_val();
    return read(e, lhs, outer, hasM ? Index{line, depth} : Index{depth});
  }

  Index getIndex(const Place &place) const override {
    Index index = getOuterIndex(place.batch, place.column);
    if (!hasM)
      index.pop_back();
    if (hasN)
      index.push_back(place.row);
    return index;
  }

  Place getPlace(IndexContext &context, const Index &result) const override {
    IndexExpr zero = context.constant(0);
    IndexExpr batch = flatten(
        context, ArrayRef(result).take_front(batchShape.size()), batchShape);
    IndexExpr row = hasN ? result.back() : zero,
              line = hasM ? result[batchShape.size()] : zero;
    return isOneProduct ? Place{zero, row, batch * m + line}
                        : Place{batch, row, line};
  }

private:
  static OperandLayout getLayout(Value operand, size_t depthAxis,
                                 const Extent &lines) {
    if (findContiguousAxis(operand) == depthAxis)
      return OperandLayout::AlongDepth;
    return getLayoutAlongLines(lines);
  }

  /// The batch axes, and the row of the left operand.
  Index getOuterIndex(IndexExpr batch, IndexExpr column) const {
    Index parts = isOneProduct ? unflatten(column, {getVolume(batchShape), m})
                               : Index{batch, column};
    Index index = unflatten(parts[0], batchShape);
    index.push_back(parts[1]);
    return index;
  }

  static Value read(Elemental &e, Value operand, Index batch,
                    const Index &inner) {
    batch.append(inner);
    return e.emit(operand, broadcastIndex(batch, getExtents(operand)));
  }

  Value lhs, rhs;
  Extents shape, batchShape;
  Extent m;
  bool hasM, hasN, isOneProduct;
};

/// A batch is a group, a row an output position, and a column a channel.
class Convolution final : public Product {
public:
  explicit Convolution(ConvOpInterface op)
      : op(op), axes(WindowAxis::getAll(op.getWindow())) {
    Extents weight = getExtents(op->getOperand(1)),
            output = getExtents(op->getResult(0));
    isBatched = output.size() == weight.size();
    rowShape = {isBatched ? output[0] : 1};
    llvm::append_range(rowShape, ArrayRef(output).take_back(axes.size()));
    depthExtents = Extents(ArrayRef(weight).drop_front());
    size = {op.getGroupCount(), getVolume(rowShape),
            floorDiv(weight[0], op.getGroupCount()), getVolume(depthExtents)};
    rowLayout = OperandLayout::Spread;
    columnLayout = OperandLayout::AlongDepth;
  }

  MaskedElement readRow(Elemental &e, IndexExpr group, IndexExpr row,
                        IndexExpr depth) const override {
    Index at = unflatten(row, rowShape), tap = unflatten(depth, depthExtents),
          position;
    for (auto [i, axis] : llvm::enumerate(axes))
      position.push_back(axis.getPosition(at[i + 1], tap[i + 1]));
    Value input = op->getOperand(0);
    return {
        e.emit(input, join(at[0], group * depthExtents[0] + tap[0], position)),
        isInside(position, getExtents(input).take_back(axes.size()))};
  }

  Value readColumn(Elemental &e, IndexExpr group, IndexExpr column,
                   IndexExpr depth) const override {
    Index index = {group * size.columns + column};
    index.append(unflatten(depth, depthExtents));
    return e.emit(op->getOperand(1), index);
  }

  Index getIndex(const Place &place) const override {
    Index at = unflatten(place.row, rowShape);
    return join(at[0], place.batch * size.columns + place.column,
                ArrayRef(at).drop_front());
  }

  Place getPlace(IndexContext &context, const Index &result) const override {
    Index at = {isBatched ? result[0] : context.constant(0)};
    llvm::append_range(at, ArrayRef(result).take_back(axes.size()));
    Index channel = unflatten(result[isBatched], {size.batches, size.columns});
    return {channel[0], flatten(context, at, rowShape), channel[1]};
  }

  Value finish(Elemental &e, Value sum, const Index &result) const override {
    if (op->getNumOperands() < 3)
      return sum;
    return e.math.add(sum, e.emit(op->getOperand(2), Index{result[isBatched]}),
                      getElementType(op->getResult(0)));
  }

private:
  Index join(IndexExpr image, IndexExpr channel,
             ArrayRef<IndexExpr> position) const {
    Index index = isBatched ? Index{image, channel} : Index{channel};
    llvm::append_range(index, position);
    return index;
  }

  Operation *op;
  SmallVector<WindowAxis, 3> axes;
  Extents rowShape;
  bool isBatched;
};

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
    MaskedElement a = product->readRow(e, batch, row, depth);
    Value sum = e.math.fma(
        e.builder.select(a.exists, a.value, e.builder.zero(type)),
        product->readColumn(e, batch, column, depth), state[0], element);
    return {e.builder.select(live, sum, state[0])};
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
    return std::make_unique<Matmul>(op);
  auto conv = dyn_cast<ConvOpInterface>(op);
  return conv ? std::make_unique<Convolution>(conv) : nullptr;
}

std::unique_ptr<Fold> tuff::getProductFold(Operation *op) {
  std::unique_ptr<Product> product = Product::get(op);
  return product ? std::make_unique<ProductFold>(op, std::move(product))
                 : nullptr;
}
