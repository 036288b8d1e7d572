//===- Partition.cpp - Which ops share a kernel ---------------------------===//
//
// Unwraps fusions, groups their ops, and wraps the groups.
//
//===----------------------------------------------------------------------===//

#include "Fusion/Partition.h"

#include "Fusion/BuildFusion.h"
#include "Fusion/Inline.h"
#include "Fusion/Merge.h"
#include "Fusion/Unwrap.h"

#include "tuff/Dialect/Ops/Autodiff.h"

#include <deque>

using namespace mlir;
using namespace tuff;
using namespace tuff::fusion;

/// Puts `groups` before `end`, in the place of the graph's nodes.
static void rewrite(const Graph &graph, ArrayRef<Group> groups,
                    Operation *end) {
  auto inMemory = llvm::map_to_vector(
      graph.tensors, [](const Tensor &tensor) { return tensor.value; });
  std::vector<bool> stays(graph.nodes.size());
  OpBuilder builder(end);
  for (const Group &group : groups) {
    if (!group.isOutside) {
      buildFusion(builder, graph, group, inMemory);
      continue;
    }
    graph.nodes[group.nodes.front()].op->moveBefore(end);
    stays[group.nodes.front()] = true;
  }
  for (auto [tensor, stored] : llvm::zip_equal(graph.tensors, inMemory))
    if (tensor.value != stored)
      Value(tensor.value).replaceAllUsesWith(stored);
  for (size_t id = graph.nodes.size(); id-- > 0;)
    if (!stays[id])
      graph.nodes[id].op->erase();
}

void fusion::partition(ArrayRef<Operation *> ops,
                       function_ref<bool(kernel::FusionOp)> isLoose,
                       const TargetInfo &target, bool remarks) {
  Operation *end = ops.back()->getNextNode();
  std::deque<Origin> origins;
  std::vector<Node> nodes;
  for (Operation *op : ops) {
    auto fusion = dyn_cast<kernel::FusionOp>(op);
    if (!fusion || !isLoose(fusion)) {
      nodes.push_back({op});
      continue;
    }
    origins.push_back({fusion.getLabelAttr(), fusion.getLoc(),
                       fusion->hasAttr(kRecomputedAttrName)});
    unwrap(fusion, origins.back(), target, nodes);
  }
  Graph graph(std::move(nodes), target);
  rewrite(graph, mergeGroups(graph, inlineProducers(graph), remarks), end);
}
