//===- Layouts.h - Ops on values whose axes lie in another order ----------===//
//
// No type has a layout. A value is kept in another order by computing a
// permuted copy in its place, and its users read that through the opposite
// permute.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_TRANSFORMS_LAYOUTS_LAYOUTS_H
#define TUFF_LIB_TRANSFORMS_LAYOUTS_LAYOUTS_H

#include "Simplify/Match.h"

#include "tuff/Target/TargetInfo.h"

namespace tuff::layouts {

/// A value's axes from the outermost in memory to the innermost: the `dims` of
/// the permute that gives what is kept.
using Order = llvm::SmallVector<int64_t, 8>;

Order getPlainOrder(int64_t rank);
Order invert(llvm::ArrayRef<int64_t> order);

/// Returns entry `order[i]` of `items` for each `i`.
template <typename Items>
Items arrange(const Items &items, llvm::ArrayRef<int64_t> order) {
  Items arranged;
  for (int64_t axis : order)
    arranged.push_back(items[axis]);
  return arranged;
}

/// Returns how many axes `op` works over, if it can do so in any order.
std::optional<int64_t> getFreeRank(mlir::Operation *op,
                                   const TargetInfo &target);

/// The operands and results that follow the order of an op with a free rank.
llvm::SmallVector<mlir::OpOperand *> getOrderedOperands(mlir::Operation *op);
mlir::ResultRange getOrderedResults(mlir::Operation *op);

/// Return the orders in which an op that works in `order` reads an operand,
/// which may lack leading axes, and keeps its result, which may lack reduced
/// ones.
Order getOperandOrder(mlir::Value operand, const Order &order);
Order getResultOrder(mlir::Operation *op, const Order &order);

/// Returns the axes of each line of a softmax, scan or norm, or else none.
Dims getLineAxes(mlir::Operation *op);

/// Replaces `ops`, each of which comes after those that it uses, by ops that
/// work in `order`. Permutes that meet are merged.
void reorder(llvm::ArrayRef<mlir::Operation *> ops, const Order &order,
             const TargetInfo &target);

/// A convolution, its gradient or pooling. Such an op names its axes by their
/// places, but its kernel takes in the permutes before and after it.
enum class Windowed : uint8_t {
  No,
  /// Tiles read its operands in one order, and store its result in any.
  Dense,
  /// Pooling or depthwise convolution, whose threads read as they store.
  PerChannel,
  /// The gradient of a depthwise convolution, which needs channels first.
  Planar,
};
Windowed classifyWindowed(mlir::Operation *op);

/// Returns whether `op` is windowed, and the target has matrices of its type.
bool isBesideMatrices(mlir::Operation *op, const TargetInfo &target);

/// The batch, the spatial axes, and then the channels.
Order getChannelsLastOrder(int64_t rank);

/// Gives the bias's gradient a sum of its own, which can work in any order.
void separateBiasGradients(mlir::Operation *function, const TargetInfo &target);

/// Where a convolution's pixels are flattened and then put before its channels,
/// as tokens are, permutes first. The convolution can then store them so.
void permuteBeforeFlattening(mlir::Operation *function,
                             const TargetInfo &target);

/// A strided 1x1 convolution gives most pixels no gradient. Where that is kept
/// channels last, computes the others alone, for their users to spread out.
void spreadStridedGradients(mlir::Operation *function,
                            const TargetInfo &target);

/// Between two windowed ops, a permute and its opposite say how the value is
/// kept. A fence stands between them for as long as they could be cancelled.
mlir::Value buildFence(mlir::OpBuilder &builder, mlir::Value kept);
void removeFences(mlir::Operation *function);

/// Costs count eighths of a byte that is transposed.
constexpr int64_t kTransposed = 8;

int64_t estimateBytes(mlir::Value tensor);

struct Preference {
  /// The axes that an op is glad to find innermost in memory. None stands for
  /// the last that has more than one element.
  Dims axes;
  /// What it pays for a byte otherwise.
  int64_t rate = kTransposed;
};
Preference getPreference(mlir::OpOperand &use, const TargetInfo &target);

/// Returns what an op with a free rank loses by working in `order`.
int64_t getPenalty(mlir::Operation *op, const Order &order);

} // namespace tuff::layouts

#endif // TUFF_LIB_TRANSFORMS_LAYOUTS_LAYOUTS_H
