//===- MatmulProduct.cpp - Matmul as a product ----------------------------===//
//
// The right operand's columns are the product's rows.
//
//===----------------------------------------------------------------------===//

#include "Tile/Product.h"

#include "Views.h"

using namespace mlir;
using namespace tuff;

namespace {
class Matmul final : public Product {
public:
  explicit Matmul(Operation *op) : shape(getExtents(op->getResult(0))) {
    columnFactor = Factor(op->getOperand(0));
    rowFactor = Factor(op->getOperand(1));
    Extents left = getExtents(op->getOperand(0)),
            right = getExtents(op->getOperand(1));
    hasM = left.size() > 1;
    hasN = right.size() > 1;
    leftDepth = left.size() - 1;
    rightDepth = right.size() - 1 - hasN;
    batchShape = Extents(ArrayRef(shape).drop_back(hasM + hasN));
    m = hasM ? left.end()[-2] : 1;
    // If all batches share the right operand, they are one long product.
    isOneProduct = !hasN || getVolume(ArrayRef(right).drop_back(2)) == 1;
    Extent batches = getVolume(batchShape);
    size = {isOneProduct ? 1 : batches, hasN ? right.back() : 1,
            isOneProduct ? batches * m : m, left.back()};
    depthExtents = {size.depth};
    rowLayout = getLayout(op->getOperand(1), rightDepth, size.rows);
    columnLayout = getLayout(op->getOperand(0), leftDepth, m);
  }

  void arrange(const Use &use, Parameters &parameters) override {
    isStoredAlongColumns =
        hasM && hasN && use.storedAxis == std::ssize(shape) - 2;
    if (use.storedAxis >= std::ssize(batchShape) && !shape.empty())
      storedRun = shape[use.storedAxis];
    if (!use.hasMatrices)
      return turnOperands(use, parameters);
    auto lay = [&](Factor &factor, OperandLayout &layout, size_t depthAxis,
                   size_t lineAxis) {
      // Padding may not come between the batches of one long product.
      if (&factor == &columnFactor && size.columns != m &&
          !m.isMultipleOf(use.width))
        layout = OperandLayout::AlongDepth;
      if (layout == OperandLayout::AlongDepth)
        size.depth = factor.setVectorAxis(depthAxis, use.width);
      else
        factor.setVectorAxis(lineAxis, use.width);
    };
    lay(rowFactor, rowLayout, rightDepth, rightDepth + hasN);
    lay(columnFactor, columnLayout, leftDepth, leftDepth - hasM);
  }

  MaskedElement readRow(Elemental &e, IndexExpr batch, IndexExpr row,
                        IndexExpr depth) const override {
    return {read(e, rowFactor, unflatten(batch, batchShape),
                 hasN ? Index{depth, row} : Index{depth}),
            rowFactor.isReal(rightDepth, depth, size.depth)};
  }

  MaskedElement readColumn(Elemental &e, IndexExpr batch, IndexExpr column,
                           IndexExpr depth) const override {
    Index outer = getOuterIndex(batch, column);
    IndexExpr line = outer.pop_back_val();
    return {
        read(e, columnFactor, outer, hasM ? Index{line, depth} : Index{depth}),
        columnFactor.isReal(leftDepth, depth, size.depth)};
  }

  std::pair<Index, Guard> getIndex(const Place &place) const override {
    Index index = getOuterIndex(place.batch, place.column);
    if (!hasM)
      index.pop_back();
    if (hasN)
      index.push_back(place.row);
    return {index, Guard()};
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
  /// FMA tiles are some 7% faster for each operand that is contiguous along its
  /// lines, which in a large product pays for a transposed copy.
  void turnOperands(const Use &use, Parameters &parameters) {
    auto isWorthIt = [&](OperandLayout layout, const Extent &own,
                         const Extent &other) {
      return use.mayPack && layout == OperandLayout::AlongDepth &&
             size.guess(own) >= (own.isStatic() ? 256 : 2048) &&
             size.guess(other) >= 2048 && size.depth.min() >= 256 &&
             (size.guess(own) * size.depth * size.batches).max() <= 1 << 25;
    };
    Shape turned = parameters.chooseList(
        "turn",
        {isWorthIt(rowLayout, size.rows, size.columns),
         isWorthIt(columnLayout, m, size.rows) && size.columns == m},
        0, 1);
    parameters.require(
        (!turned[0] || (hasN && rowLayout == OperandLayout::AlongDepth)) &&
            (!turned[1] || (hasM && columnLayout == OperandLayout::AlongDepth)),
        "to turn only a matrix that is contiguous along the depth");
    if (turned[0] && hasN) {
      rowFactor.setVectorAxis(rightDepth + 1, use.width);
      rowLayout = OperandLayout::Neighbours;
    }
    if (turned[1] && hasM) {
      columnFactor.setVectorAxis(leftDepth - 1, use.width);
      columnLayout = OperandLayout::Neighbours;
    }
  }

  static OperandLayout getLayout(Value operand, size_t depthAxis,
                                 const Extent &lines) {
    if (findVectorAxis(operand).first == depthAxis)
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

  static Value read(Elemental &e, const Factor &factor, Index batch,
                    const Index &inner) {
    batch.append(inner);
    return factor.read(e, broadcastIndex(batch, getExtents(factor.getTensor())),
                       e.constant(0));
  }

  Extents shape, batchShape;
  Extent m;
  size_t leftDepth, rightDepth;
  bool hasM, hasN, isOneProduct;
};
} // namespace

std::unique_ptr<Product> tuff::getMatmulProduct(Operation *op) {
  return std::make_unique<Matmul>(op);
}
