//===- GroupGraph.cpp - Groups, and an order in which they can run --------===//
//
// Tracks who writes and reads each tensor, and finds what blocks a merger.
//
//===----------------------------------------------------------------------===//

#include "Fusion/GroupGraph.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::fusion;

/// The most edges that one merger may follow.
static constexpr size_t kMaxSearch = 1024;

GroupGraph::GroupGraph(const Graph &graph, std::vector<Group> groups)
    : graph(graph), writers(graph.tensors.size(), kNone),
      readers(graph.tensors.size()), readerCounts(graph.tensors.size()) {
  for (Group &group : groups) {
    auto id = static_cast<GroupId>(entries.size());
    SmallVector<TensorId> inputs = graph.getInputs(group);
    for (TensorId result : group.results)
      writers[result] = id;
    for (TensorId input : inputs) {
      readers[input].push_back(id);
      ++readerCounts[input];
    }
    entries.push_back({std::move(group), std::move(inputs), id, id});
  }
}

GroupId GroupGraph::find(GroupId id) {
  while (entries[id].parent != id)
    id = entries[id].parent = entries[entries[id].parent].parent;
  return id;
}

GroupId GroupGraph::getWriter(TensorId tensor) {
  return writers[tensor] == kNone ? kNone : find(writers[tensor]);
}

SmallVector<GroupId> GroupGraph::getReaders(TensorId tensor, size_t limit) {
  llvm::SmallSetVector<GroupId, 8> found;
  for (GroupId id : ArrayRef(readers[tensor]).take_front(limit))
    if (reads(find(id), tensor))
      found.insert(find(id));
  return {found.begin(), found.end()};
}

std::vector<GroupId> GroupGraph::getOrder() const {
  std::vector<GroupId> order(entries.size(), kNone);
  for (auto [id, entry] : llvm::enumerate(entries))
    if (std::cmp_equal(entry.parent, id))
      order[entry.position] = entry.parent;
  std::erase(order, kNone);
  return order;
}

Group GroupGraph::unite(GroupId a, GroupId b) const {
  const Group &first = entries[a].group, &second = entries[b].group;
  Group united;
  std::ranges::set_union(first.nodes, second.nodes,
                         std::back_inserter(united.nodes));
  std::ranges::merge(first.results, second.results,
                     std::back_inserter(united.results));
  llvm::erase_if(united.results, [&](TensorId id) {
    int32_t inside = reads(a, id) + reads(b, id);
    return inside > 0 && inside == readerCounts[id] &&
           !graph.tensors[id].isKept;
  });
  return united;
}

GroupGraph::Move GroupGraph::planMove(GroupId early, GroupId late) {
  constexpr StringLiteral tooFar = "too much lies between them";
  auto isBetween = [&](GroupId id) {
    return id != kNone && isBefore(early, id) && isBefore(id, late);
  };
  size_t steps = 0;
  llvm::SmallSetVector<GroupId, 8> found;
  found.insert(late);
  for (size_t i = 0; i < found.size(); ++i) {
    for (TensorId input : getInputs(found[i])) {
      GroupId writer = getWriter(input);
      if (i > 0 && writer == early)
        return {"another kernel or control flow must run between them"};
      if (isBetween(writer))
        found.insert(writer);
      if (++steps > kMaxSearch)
        return {tooFar};
    }
  }
  Move move{.ancestors = {found.begin() + 1, found.end()}};
  if (move.ancestors.empty())
    return move;

  found.clear();
  found.insert(early);
  for (size_t i = 0; i < found.size(); ++i) {
    for (TensorId result : entries[found[i]].group.results) {
      steps += readers[result].size() + 1;
      if (steps > kMaxSearch)
        return {tooFar};
      found.insert_range(llvm::filter_to_vector(getReaders(result), isBetween));
    }
  }
  move.descendants.assign(found.begin() + 1, found.end());
  return move;
}

void GroupGraph::merge(GroupId early, GroupId late, Group united, Move move) {
  // The groups that move share out the positions that they held: ancestors
  // take the first, and descendants the last.
  auto byPosition = [&](GroupId a, GroupId b) { return isBefore(a, b); };
  llvm::sort(move.ancestors, byPosition);
  llvm::sort(move.descendants, byPosition);
  SmallVector<GroupId> moved = move.ancestors;
  moved.append({early, late});
  moved.append(move.descendants);
  SmallVector<int32_t> positions = llvm::map_to_vector(
      moved, [&](GroupId id) { return entries[id].position; });
  llvm::sort(positions);
  for (auto [id, position] : llvm::zip_equal(moved, positions))
    entries[id].position = position;

  for (GroupId id : {early, late})
    for (TensorId input : std::exchange(entries[id].inputs, {}))
      --readerCounts[input];
  entries[late].group = {};
  entries[late].parent = early;
  entries[early].inputs = graph.getInputs(united);
  entries[early].group = std::move(united);
  for (TensorId input : entries[early].inputs)
    ++readerCounts[input];
}

std::vector<Group> GroupGraph::take() {
  std::vector<Group> groups;
  std::vector<GroupId> order = getOrder();
  for (GroupId id : llvm::reverse(order)) {
    Entry &entry = entries[id];
    // A merger can bring a reader the ops that compute the value.
    auto isNeeded = [&](TensorId result) {
      return graph.tensors[result].isKept || readerCounts[result] > 0;
    };
    if (!graph.nodes[entry.group.nodes.front()].origin ||
        llvm::any_of(entry.group.results, isNeeded)) {
      groups.push_back(std::move(entry.group));
      continue;
    }
    for (TensorId input : entry.inputs)
      --readerCounts[input];
  }
  std::ranges::reverse(groups);
  return groups;
}
