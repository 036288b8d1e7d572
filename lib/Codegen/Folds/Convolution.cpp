//===- Convolution.cpp - Direct transposed convolution --------------------===//
//
// Each output element gathers over the input channels of its group and over
// just those taps that reach it.
//
//===----------------------------------------------------------------------===//

#include "Folds/Convolution.h"

using namespace mlir;
using namespace tuff;

TransposedConvolution::TransposedConvolution(ConvTransposeOpInterface op)
    : op(op), axes(WindowAxis::getAll(op.getWindow())),
      groups(op.getGroupCount()) {
  Extents input = getExtents(op->getOperand(0)),
          weight = getExtents(op->getOperand(1));
  inputExtents = getExtents(op->getOperand(0)).take_back(axes.size());
  kernelExtents = getExtents(op->getOperand(1)).take_back(axes.size());
  outputExtents = getExtents(op->getResult(0)).take_back(axes.size());
  isBatched = input.size() == weight.size();
  images = isBatched ? input[0] : 1;
  inputChannels = floorDiv(weight[0], groups);
  outputChannels = weight[1];
}

Index TransposedConvolution::getIndex(IndexExpr image, IndexExpr channel,
                                      ArrayRef<IndexExpr> position) const {
  Index index = isBatched ? Index{image, channel} : Index{channel};
  llvm::append_range(index, position);
  return index;
}

Value TransposedConvolution::readInput(Elemental &e, IndexExpr image,
                                       IndexExpr group, IndexExpr from,
                                       ArrayRef<IndexExpr> position) const {
  return e.emit(op->getOperand(0),
                getIndex(image, group * inputChannels + from, position));
}

Value TransposedConvolution::readWeight(Elemental &e, IndexExpr group,
                                        IndexExpr from, IndexExpr to,
                                        ArrayRef<IndexExpr> taps) const {
  Index index = {group * inputChannels + from, to};
  llvm::append_range(index, taps);
  return e.emit(op->getOperand(1), index);
}

Value TransposedConvolution::addBias(Elemental &e, Value sum,
                                     IndexExpr channel) const {
  if (op->getNumOperands() < 3)
    return sum;
  return e.builder.apply(ScalarOp::AddF, sum,
                         e.emit(op->getOperand(2), Index{channel}));
}

TapFold::TapFold(TransposedConvolution conv)
    : Fold(conv.op->getOperand(0)), conv(std::move(conv)) {
  for (const WindowAxis &axis : this->conv.axes) {
    extents.push_back(axis.getMaxCovers());
    periods.push_back(axis.stride);
  }
}

TapFold::Source TapFold::getSource(Elemental &e, const Index &result,
                                   ArrayRef<IndexExpr> numbers) const {
  Source source{conv.isBatched ? result[0] : e.constant(0),
                result[conv.isBatched]};
  for (auto [axis, at, number] : llvm::zip_equal(
           conv.axes, ArrayRef(result).take_back(conv.axes.size()), numbers)) {
    WindowAxis::Cover cover = axis.getCover(at, number);
    source.position.push_back(cover.window);
    source.taps.push_back(cover.tap);
    source.hasTap &= cover.exists;
  }
  source.hasInput = isInside(source.position, conv.inputExtents);
  return source;
}

Scalars TapFold::finish(Elemental &e, const Scalars &state,
                        const Index &result) const {
  return {conv.addBias(e, state[0], result[conv.isBatched])};
}

namespace {
class DirectFold final : public TapFold {
public:
  explicit DirectFold(ConvTransposeOpInterface op)
      : TapFold(TransposedConvolution(op)) {
    extents.insert(extents.begin(), conv.inputChannels);
  }

  Scalars step(Elemental &e, const Scalars &state, const Index &result,
               const Index &position, const Guard &live) const override {
    Source source = getSource(e, result, ArrayRef(position).drop_front());
    if (source.hasTap.isNever())
      return state;
    Index channel =
        unflatten(source.channel, {conv.groups, conv.outputChannels});
    IndexExpr group = channel[0], to = channel[1];
    KernelBuilder &builder = e.builder;
    Value input = builder.select(
        source.hasInput,
        conv.readInput(e, source.image, group, position[0], source.position),
        builder.zero(type));
    Value sum = builder.apply(
        ScalarOp::Fma, input,
        conv.readWeight(e, group, position[0], to, source.taps), state[0]);
    return {builder.select(live & source.hasTap, sum, state[0])};
  }
};
} // namespace

std::unique_ptr<Fold> tuff::getConvolutionFold(Operation *op) {
  auto conv = dyn_cast<ConvTransposeOpInterface>(op);
  return conv ? std::make_unique<DirectFold>(conv) : nullptr;
}
