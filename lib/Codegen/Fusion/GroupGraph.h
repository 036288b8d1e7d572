//===- GroupGraph.h - Groups, and an order in which they can run ----------===//
//
// Keeps that order valid as groups merge, by moving only what lies between the
// two, as in Pearce and Kelly's dynamic topological sort. Each search is
// bounded, so that merging takes linear time.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_FUSION_GROUPGRAPH_H
#define TUFF_LIB_CODEGEN_FUSION_GROUPGRAPH_H

#include "Fusion/Graph.h"

namespace tuff::fusion {

using GroupId = int32_t;

class GroupGraph {
public:
  /// `groups` can run in the order given.
  GroupGraph(const Graph &graph, std::vector<Group> groups);

  const Group &operator[](GroupId id) const { return entries[id].group; }
  llvm::ArrayRef<TensorId> getInputs(GroupId id) const {
    return entries[id].inputs;
  }
  bool reads(GroupId id, TensorId tensor) const {
    return llvm::binary_search(entries[id].inputs, tensor);
  }
  bool isBefore(GroupId a, GroupId b) const {
    return entries[a].position < entries[b].position;
  }
  /// The group that `id` has become part of.
  GroupId find(GroupId id);
  /// The group that stores `tensor`, or kNone.
  GroupId getWriter(TensorId tensor);
  /// The first `limit` of the groups that read `tensor` from memory.
  llvm::SmallVector<GroupId> getReaders(TensorId tensor, size_t limit = -1);
  std::vector<GroupId> getOrder() const;

  /// What the two would be as one group.
  Group unite(GroupId a, GroupId b) const;

  /// The groups between two others that must make way for their merger.
  struct Move {
    /// Why they cannot, or "".
    llvm::StringRef refusal;
    llvm::SmallVector<GroupId> ancestors, descendants;
  };
  Move planMove(GroupId early, GroupId late);
  /// Puts `united` in the place of `early`, and removes `late`.
  void merge(GroupId early, GroupId late, Group united, Move move);

  /// Returns the groups in order, but for those whose results nothing needs.
  std::vector<Group> take();

private:
  struct Entry {
    Group group;
    llvm::SmallVector<TensorId> inputs;
    int32_t position;
    GroupId parent;
  };

  const Graph &graph;
  std::vector<Entry> entries;
  /// For each tensor. Merging leaves stale ids in the first two.
  std::vector<GroupId> writers;
  std::vector<llvm::SmallVector<GroupId, 2>> readers;
  std::vector<int32_t> readerCounts;
};

} // namespace tuff::fusion

#endif // TUFF_LIB_CODEGEN_FUSION_GROUPGRAPH_H
