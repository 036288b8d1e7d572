//===- Merge.h - Which groups share a kernel ------------------------------===//
//
// The partitioner's second step. Merging gives anchors their epilogues, rows
// their several reductions, and kernels their several results.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_FUSION_MERGE_H
#define TUFF_LIB_CODEGEN_FUSION_MERGE_H

#include "Fusion/Graph.h"

namespace tuff::fusion {

/// Takes and returns groups in an order in which they can run. With `remarks`,
/// says at each op why it is not fused with those that feed it.
std::vector<Group> mergeGroups(const Graph &graph, std::vector<Group> groups,
                               bool remarks);

} // namespace tuff::fusion

#endif // TUFF_LIB_CODEGEN_FUSION_MERGE_H
