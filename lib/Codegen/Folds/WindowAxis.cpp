//===- WindowAxis.cpp - One axis of a sliding window, both ways -----------===//
//
// Solves `tap * dilation = position + padding (mod stride)`. With g the common
// divisor of stride and dilation, there are solutions only where g divides the
// right side, and they lie stride / g apart.
//
//===----------------------------------------------------------------------===//

#include "Folds/WindowAxis.h"

#include <numeric>

using namespace tuff;

llvm::SmallVector<WindowAxis, 3> WindowAxis::getAll(const Window &window) {
  llvm::SmallVector<WindowAxis, 3> axes;
  for (size_t i = 0; i < window.kernel.size(); ++i)
    axes.push_back({window.kernel[i], window.stride[i], window.padding[i],
                    window.paddingEnd[i], window.dilation[i]});
  return axes;
}

/// The x in [0, modulus) with `value * x = 1 (mod modulus)`, by Euclid.
static int64_t invert(int64_t value, int64_t modulus) {
  int64_t x = 0, nextX = 1;
  for (int64_t rest = modulus, nextRest = value % modulus; nextRest != 0;) {
    int64_t quotient = rest / nextRest;
    x = std::exchange(nextX, x - quotient * nextX);
    rest = std::exchange(nextRest, rest - quotient * nextRest);
  }
  return llvm::mod(x, modulus);
}

int64_t WindowAxis::getTapStep() const {
  return stride / std::gcd(stride, dilation);
}

int64_t WindowAxis::getMaxCovers() const {
  return llvm::divideCeilSigned(kernel, getTapStep());
}

IndexExpr WindowAxis::getFirstTap(IndexExpr position) const {
  int64_t common = std::gcd(stride, dilation), step = getTapStep();
  IndexExpr target = mod(floorDiv(position + padding, common), step);
  return mod(target * invert(dilation / common, step), step);
}

WindowAxis::Cover WindowAxis::getCover(IndexExpr position,
                                       IndexExpr number) const {
  int64_t common = std::gcd(stride, dilation);
  IndexExpr padded = position + padding;
  IndexExpr firstTap = getFirstTap(position);
  IndexExpr lastWindow =
      floorDiv(dilation == 1 ? padded : padded - firstTap * dilation, stride);
  IndexExpr tap = firstTap + number * getTapStep();
  return {lastWindow - number * (dilation / common), tap,
          Guard::below(tap, kernel) & Guard::below(mod(padded, common), 1)};
}

IndexExpr WindowAxis::countCovers(IndexExpr position) const {
  IndexExpr isReached =
      1 - min(mod(position + padding, std::gcd(stride, dilation)), 1);
  return ceilDiv(kernel - getFirstTap(position), getTapStep()) * isReached;
}
