//===- Assess.h - Whether one kernel can run a group, and how fast --------===//
//
// All that follows an anchor must use its results in the thread that has them.
// The emitters would compute the right values anyway, but by running the anchor
// again.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_FUSION_ASSESS_H
#define TUFF_LIB_CODEGEN_FUSION_ASSESS_H

#include "Fusion/Graph.h"

#include <string>

namespace tuff::fusion {

struct Assessment {
  /// Why no kernel should run the group, or "".
  std::string refusal;
  double time = 0;
  /// The first anchor.
  NodeId anchor = kNone;
  /// The tensors that depend on an anchor, with the anchors' own results.
  llvm::SmallDenseSet<TensorId, 8> dependents;
  /// Those of them that come after a product's permute.
  llvm::SmallDenseSet<TensorId, 4> permuted;
  /// Sums across the anchor's rows, and what follows from them.
  llvm::SmallDenseSet<TensorId, 4> across;
  /// Whether an input is read across its innermost axis.
  bool isStrided = false;
};

/// With `isBatch`, the group's results may differ in volume.
Assessment assess(const Graph &graph, const Group &group, bool isBatch = false);

/// The extents of the results of `reduction`, if it kept its axes.
Extents getKeptExtents(mlir::Operation *reduction);

} // namespace tuff::fusion

#endif // TUFF_LIB_CODEGEN_FUSION_ASSESS_H
