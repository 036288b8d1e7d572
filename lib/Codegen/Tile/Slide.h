//===- Slide.h - Windows that share their pixels in a tile ----------------===//
//
// Where windows lie one pixel apart, a tile loads a line of pixels once, and
// multiplies it shifted by each tap along that line.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_TILE_SLIDE_H
#define TUFF_LIB_CODEGEN_TILE_SLIDE_H

#include "Tile/Product.h"

namespace tuff {

/// The last axis of a convolution whose stride and dilation are 1 there.
struct SlidingAxis {
  int64_t taps;
  /// How far before the input the first window starts.
  int64_t before;
  Extent input, output;
};

/// Lets `product`, which is stored along its columns, slide if it can and that
/// pays. Returns how many of its rows a line of the output then takes: with the
/// further ones, no window takes the next line's pixels for its padding.
Extent chooseSlide(Product &product, const Product::Use &use,
                   const SlidingAxis &axis, const Extent &channels,
                   Parameters &parameters);

/// Splits the depth of a sliding product into the number of a tap among all
/// of the window's, and a channel.
std::pair<IndexExpr, IndexExpr> splitSlidingDepth(const Product &product,
                                                  IndexExpr depth);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_TILE_SLIDE_H
