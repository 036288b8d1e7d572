//===- Inline.h - Which values are computed where they are used -----------===//
//
// The partitioner's first step. Every anchor starts a group. Any other op is
// computed within the groups that use it, if need be several times, unless a
// trip through memory is cheaper.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_FUSION_INLINE_H
#define TUFF_LIB_CODEGEN_FUSION_INLINE_H

#include "Fusion/Graph.h"

namespace tuff::fusion {

/// Returns groups that each store the results of their last node, in an order
/// in which they can run. None binds too many buffers unless that node does.
std::vector<Group> inlineProducers(const Graph &graph);

} // namespace tuff::fusion

#endif // TUFF_LIB_CODEGEN_FUSION_INLINE_H
