//===- Convolution.cpp - Convolutions on the host -------------------------===//
//
// Convolution, plain and transposed, by its definition: each input element,
// times each tap, is added to the output that they reach. Channels are moved
// last, so that the inner loop runs over consecutive memory.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Convolution.h"
#include "Evaluate.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::reference;

namespace {

/// An input position and the output position that one tap adds it to.
struct Link {
  int64_t input, output;
};

/// Channel counts are those of one group; the others count spatial positions.
struct Counts {
  int64_t inChannels, outChannels, inputs, outputs, taps;
};

} // namespace

/// Returns a transposed convolution's links for the tap at the row-major offset
/// `tap` in the kernel.
static std::vector<Link> getLinks(const Window &window, int64_t tap,
                                  ArrayRef<int64_t> inputShape,
                                  ArrayRef<int64_t> outputShape) {
  std::vector<Link> links = {{0, 0}};
  for (auto [axis, inputs, outputs] :
       llvm::enumerate(inputShape, outputShape)) {
    int64_t innerTaps = ShapedType::getNumElements(
        ArrayRef(window.kernel).drop_front(axis + 1));
    int64_t shift =
        tap / innerTaps % window.kernel[axis] * window.dilation[axis] -
        window.padding[axis];
    std::vector<Link> extended;
    for (Link link : links)
      for (int64_t input = 0; input < inputs; ++input)
        if (int64_t output = input * window.stride[axis] + shift;
            output >= 0 && output < outputs)
          extended.push_back(
              {link.input * inputs + input, link.output * outputs + output});
    links = std::move(extended);
  }
  return links;
}

/// Turns a transposed convolution's links into those of the plain one.
static std::vector<Link> swapEnds(std::vector<Link> links) {
  for (Link &link : links)
    std::swap(link.input, link.output);
  return links;
}

/// Transposes each of the `rows` by `columns` matrices that `values` holds.
static std::vector<double> transpose(ArrayRef<double> values, int64_t rows,
                                     int64_t columns) {
  std::vector<double> result(values.size());
  for (int64_t base = 0; base < std::ssize(values); base += rows * columns)
    for (int64_t row = 0; row < rows; ++row)
      for (int64_t column = 0; column < columns; ++column)
        result[base + column * rows + row] =
            values[base + row * columns + column];
  return result;
}

/// Adds the row `input` times the matrix `weights` to the row `output`.
static void addProduct(const Counts &counts, const double *input,
                       const double *weights, double *output) {
  for (int64_t in = 0; in < counts.inChannels; ++in) {
    double value = input[in];
    for (int64_t out = 0; out < counts.outChannels; ++out)
      output[out] += value * *weights++;
  }
}

/// Returns the op's result without its bias.
template <typename Interface>
static std::vector<double> convolve(Interface op, const HostTensor &input,
                                    const HostTensor &weight) {
  constexpr bool transposed =
      std::is_same_v<Interface, ConvTransposeOpInterface>;
  std::vector<double> y(getResultType(op).getNumElements());
  if (input.getNumElements() == 0)
    return y;

  Window window = op.getWindow();
  int64_t groups = op.getGroupCount();
  ArrayRef<int64_t> inputShape =
      input.getShape().take_back(op.getSpatialRank());
  ArrayRef<int64_t> outputShape =
      getResultType(op).getShape().take_back(op.getSpatialRank());
  Counts counts{weight.getShape()[0] / groups, weight.getShape()[1],
                ShapedType::getNumElements(inputShape),
                ShapedType::getNumElements(outputShape),
                ShapedType::getNumElements(window.kernel)};
  int64_t matrixSize = counts.inChannels * counts.outChannels;

  // A slab is one group of one batch element. x and y are held as
  // [slab][position][channel], and w as [group][tap][in][out].
  std::vector<double> w =
      transpose(weight.toDoubles(), matrixSize, counts.taps);
  if (!transposed) {
    std::swap(counts.inChannels, counts.outChannels);
    w = transpose(w, counts.outChannels, counts.inChannels);
  }
  int64_t slabs = input.getNumElements() / (counts.inChannels * counts.inputs);
  std::vector<double> x =
      transpose(input.toDoubles(), counts.inChannels, counts.inputs);
  for (int64_t tap = 0; tap < counts.taps; ++tap) {
    std::vector<Link> links =
        transposed ? getLinks(window, tap, inputShape, outputShape)
                   : swapEnds(getLinks(window, tap, outputShape, inputShape));
    for (int64_t slab = 0; slab < slabs; ++slab) {
      const double *matrix =
          &w[(slab % groups * counts.taps + tap) * matrixSize];
      for (Link link : links)
        addProduct(
            counts, &x[(slab * counts.inputs + link.input) * counts.inChannels],
            matrix,
            &y[(slab * counts.outputs + link.output) * counts.outChannels]);
    }
  }
  return transpose(y, counts.outputs, counts.outChannels);
}

template <typename Interface>
static Evaluation convolveWithBias(Interface op, Operands operands) {
  std::vector<double> values = convolve(op, *operands[0], *operands[1]);
  if (operands.size() == 3) {
    std::vector<double> bias = operands[2]->toDoubles();
    SmallVector<int64_t> biasShape(op.getSpatialRank() + 1, 1);
    biasShape.front() = std::ssize(bias);
    forEachBroadcast(getResultType(op).getShape(), biasShape,
                     [&](int64_t offset, int64_t channel) {
                       values[offset] += bias[channel];
                     });
  }
  return roundToResult(op, values);
}

namespace tuff::reference {
Evaluation evaluateConvolution(Operation *op, Operands operands) {
  if (auto plain = dyn_cast<ConvOpInterface>(op))
    return convolveWithBias(plain, operands);
  if (auto transposed = dyn_cast<ConvTransposeOpInterface>(op))
    return convolveWithBias(transposed, operands);
  return std::nullopt;
}
} // namespace tuff::reference
