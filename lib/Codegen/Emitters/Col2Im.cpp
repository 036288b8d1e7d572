//===- Col2Im.cpp - Transposed convolution as a product and a gather ------===//
//
// The first launch multiplies every input position by every tap, into scratch.
// The second adds up, for each output element, the products that land on it.
// No work goes to positions past the edge, which suits small images.
//
//===----------------------------------------------------------------------===//

#include "Emitters/ConvTranspose.h"
#include "Emitters/Loop.h"
#include "Tile/TiledProduct.h"
#include "Views.h"

using namespace mlir;
using namespace tuff;

namespace {
class GatherFold final : public TapFold {
public:
  GatherFold(const TransposedConvolution &conv, Value products)
      : TapFold(conv), products(products) {}

  Scalars step(Elemental &e, const Scalars &state, const Index &result,
               const Index &position, const Guard &live) const override {
    Source source = getSource(e, result, position);
    Index index = {source.image, source.channel};
    index.append(source.taps);
    index.append(source.position);
    return addIf(e, state, live & source.hasTap & source.hasInput,
                 e.emit(products, index));
  }

private:
  Value products;
};

/// A batch is a group, a row an input position, and a column an output channel
/// with a tap.
class Columns final : public Product {
public:
  explicit Columns(const TransposedConvolution &conv)
      : conv(conv), rowShape{conv.images}, columnShape{conv.outputChannels} {
    llvm::append_range(rowShape, conv.inputExtents);
    llvm::append_range(columnShape, conv.kernelExtents);
    size = {conv.groups, getVolume(rowShape), getVolume(columnShape),
            conv.inputChannels};
    rowFactor = Factor(conv.op->getOperand(0), conv.isBatched, conv.groups);
    columnFactor = Factor(conv.op->getOperand(1), 0, conv.groups);
  }

  void arrange(const Use &use, Parameters &) override {
    storedRun = getVolume(conv.inputExtents);
    rowLayout = getLayoutAlongLines(storedRun);
    columnLayout = getLayoutAlongLines(size.columns);
    size_t channelAxis = conv.isBatched;
    if (findVectorAxis(rowFactor.getTensor()).first == channelAxis) {
      rowLayout = OperandLayout::AlongDepth;
      size.depth = rowFactor.setVectorAxis(channelAxis, use.width);
    }
    if (findVectorAxis(columnFactor.getTensor()).first < 2) {
      columnLayout = OperandLayout::AlongDepth;
      size.depth = columnFactor.setVectorAxis(0, use.width);
    }
  }

  MaskedElement readRow(Elemental &e, IndexExpr group, IndexExpr row,
                        IndexExpr from) const override {
    Index at = unflatten(row, rowShape);
    return {
        rowFactor.read(e, conv.getIndex(at[0], from, ArrayRef(at).drop_front()),
                       group),
        rowFactor.isReal(conv.isBatched, from, size.depth)};
  }

  MaskedElement readColumn(Elemental &e, IndexExpr group, IndexExpr column,
                           IndexExpr from) const override {
    Index index = {from};
    index.append(unflatten(column, columnShape));
    return {columnFactor.read(e, index, group),
            columnFactor.isReal(0, from, size.depth)};
  }

  std::pair<Index, Guard> getIndex(const Place &place) const override {
    Index row = unflatten(place.row, rowShape),
          index = unflatten(place.column, columnShape);
    index[0] = place.batch * conv.outputChannels + index[0];
    index.insert(index.begin(), row[0]);
    index.append(row.begin() + 1, row.end());
    return {index, Guard()};
  }

private:
  TransposedConvolution conv;
  Extents rowShape, columnShape;
};

class Col2ImEmitter final : public Emitter {
public:
  Col2ImEmitter(kernel::FusionOp fusion, const TransposedConvolution &conv,
                RankedTensorType scratch, const TargetInfo &target,
                Parameters &parameters)
      : conv(conv), product(conv.op, std::make_unique<Columns>(conv), target,
                            parameters, scratch),
        gather{getExtents(fusion.getResult(0)),
               getWindowTile(fusion, *Fold::get(conv.op), target),
               std::min<int64_t>(128, target.maxWorkgroupSize), /*unroll=*/16} {
  }

  FailureOr<Scalars> emit(const LaunchSite &site) const override {
    FailureOr<Scalars> products = product.emit(site, "product");
    if (failed(products))
      return failure();
    GatherFold fold(conv, products->front());
    return gather.emitFusion(site, "col2im", &fold);
  }

private:
  TransposedConvolution conv;
  TiledProduct product;
  LoopTiling gather;
};
} // namespace

std::unique_ptr<Emitter> tuff::createCol2ImEmitter(kernel::FusionOp fusion,
                                                   const TargetInfo &target,
                                                   Parameters &parameters) {
  std::optional<TransposedConvolution> conv =
      getConvolution(fusion, parameters);
  if (!conv)
    return nullptr;
  RankedTensorType scratch = getScratchType(*conv, getColumnsShape(*conv));
  if (!parameters.require(scratch != nullptr,
                          "its scratch to be smaller than 4 GiB"))
    return nullptr;
  return std::make_unique<Col2ImEmitter>(fusion, *conv, scratch, target,
                                         parameters);
}
