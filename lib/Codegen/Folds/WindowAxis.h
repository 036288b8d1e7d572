//===- WindowAxis.h - One axis of a sliding window, both ways -------------===//
//
// Pooling goes from a window to the positions under it. Its gradient and
// transposed convolution go from a position to the windows over it.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_FOLDS_WINDOWAXIS_H
#define TUFF_LIB_CODEGEN_FOLDS_WINDOWAXIS_H

#include "tuff/Dialect/Interfaces.h"
#include "tuff/Index/Guard.h"

namespace tuff {

/// Tap `tap` of window `window` lies at `window * stride + tap * dilation -
/// padding`.
struct WindowAxis {
  static llvm::SmallVector<WindowAxis, 3> getAll(const Window &window);

  IndexExpr getPosition(IndexExpr window, IndexExpr tap) const {
    return window * stride + tap * dilation - padding;
  }

  /// A window and its tap that lie on some position. The window may be one
  /// before the first or after the last.
  struct Cover {
    IndexExpr window, tap;
    /// Fails if the position has fewer covers than were asked for.
    Guard exists;
  };

  /// The covers of `position`, by rising tap. With kernel 3, stride 2 and
  /// padding 1, position 2q has tap 1 of window q; and position 2q + 1 has tap
  /// 0 of window q + 1, then tap 2 of window q.
  Cover getCover(IndexExpr position, IndexExpr number) const;
  /// Depends only on `position` modulo the stride.
  IndexExpr countCovers(IndexExpr position) const;
  int64_t getMaxCovers() const;

  int64_t kernel, stride, padding, paddingEnd, dilation;

private:
  /// The distance between taps that can lie on the same position.
  int64_t getTapStep() const;
  IndexExpr getFirstTap(IndexExpr position) const;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_FOLDS_WINDOWAXIS_H
