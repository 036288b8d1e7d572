//===- Merge.cpp - Which groups share a kernel ----------------------------===//
//
// Tries writers with their readers, then readers of one tensor with each other,
// those that share the most bytes first. At last it batches what is small.
//
//===----------------------------------------------------------------------===//

#include "Fusion/Merge.h"

#include "Fusion/Assess.h"
#include "Fusion/Cost.h"
#include "Fusion/GroupGraph.h"

#include "tuff/Kernel/Ops.h"

#include "mlir/IR/Diagnostics.h"

#include <functional>

using namespace mlir;
using namespace tuff;
using namespace tuff::fusion;

/// One merger can make another possible, so all are tried again.
static constexpr int kMaxRounds = 12;
/// How many earlier groups one is tried with, as a sibling or for a batch.
static constexpr size_t kWindow = 4;
/// A kernel that takes longer gains little from sharing its launch.
static constexpr double kMaxBatchedTime = 8 * kLaunchTime;
static constexpr double kMaxHeldBytes = 1 << 20;

namespace {
struct Candidate {
  GroupId a, b;
  double bytes;
};

struct Merger {
  /// Why the two stay apart, or "".
  std::string refusal;
  Group united;
  double time = 0;
  GroupGraph::Move move;
};

class GroupMerger {
public:
  GroupMerger(const Graph &graph, std::vector<Group> initial)
      : graph(graph), groups(graph, std::move(initial)) {
    for (GroupId id : groups.getOrder())
      times.push_back(groups[id].isOutside ? 0
                                           : assess(graph, groups[id]).time);
    changes.resize(times.size());
  }

  void mergeAll() {
    for (int round = 0; round < kMaxRounds; ++round)
      if (!tryAll(findWritersAndReaders()) && !tryAll(findSiblings()))
        break;
  }

  /// Lets small elementwise kernels that do not wait for each other share a
  /// launch. Those that nothing reads, such as updates of state, go together
  /// first: beside others they would be tied to one place in the order.
  void batch() {
    alone = times;
    auto isLast = [&](GroupId id) {
      return llvm::all_of(groups[id].results, [&](TensorId result) {
        return groups.getReaders(result).empty();
      });
    };
    batchIf(isLast);
    batchIf(std::not_fn(isLast));
    batchIf([](GroupId) { return true; });
  }

  void explain() {
    for (GroupId id : groups.getOrder()) {
      llvm::SmallDenseSet<GroupId> told;
      for (NodeId user : groups[id].nodes)
        for (TensorId operand : graph.nodes[user].operands)
          if (GroupId writer = groups.getWriter(operand);
              writer != kNone && groups.reads(id, operand) &&
              told.insert(writer).second)
            explain(writer, id, graph.nodes[graph.tensors[operand].node],
                    graph.nodes[user]);
    }
  }

  std::vector<Group> take() { return groups.take(); }

private:
  void batchIf(function_ref<bool(GroupId)> isWanted) {
    SmallVector<GroupId> open;
    for (GroupId id : groups.getOrder()) {
      if (groups[id].isOutside || !isWanted(id) || readsBesideAnchor(id))
        continue;
      Assessment member = assess(graph, groups[id], /*isBatch=*/true);
      if (!member.refusal.empty() || member.anchor != kNone || member.isStrided)
        continue;
      auto joins = [&](GroupId other) {
        other = groups.find(other);
        return isWorthBatching(other, id) && !feeds(other, id) &&
               !feeds(id, other) && !overwritesInput(other, id) &&
               !overwritesInput(id, other) &&
               tryMerge(other, id, /*isBatch=*/true);
      };
      if (llvm::none_of(llvm::reverse(ArrayRef(open).take_back(kWindow)),
                        joins))
        open.push_back(id);
    }
  }

  /// Whether a kernel with an anchor reads a large intermediate that `id`
  /// reads. The two can run side by side, whereas a batch might keep it alive.
  bool readsBesideAnchor(GroupId id) {
    auto hasAnchor = [&](GroupId reader) {
      return llvm::any_of(groups[reader].nodes, [&](NodeId node) {
        return graph.nodes[node].isAnchor();
      });
    };
    return llvm::any_of(groups.getInputs(id), [&](TensorId input) {
      const Tensor &tensor = graph.tensors[input];
      return tensor.node != kNone && !tensor.isKept &&
             graph.nodes[tensor.node].kind != Kind::Outside &&
             tensor.getBytes() > kMaxHeldBytes &&
             llvm::any_of(groups.getReaders(input), hasAnchor);
    });
  }

  /// Whether `writer` may update a donated argument that `reader` reads. In one
  /// launch, it could not do so in place.
  bool overwritesInput(GroupId writer, GroupId reader) const {
    return llvm::any_of(groups.getInputs(writer), [&](TensorId input) {
      return graph.tensors[input].isDonated && groups.reads(reader, input) &&
             couldOverwrite(groups[writer], input);
    });
  }

  bool feeds(GroupId writer, GroupId reader) const {
    return llvm::any_of(groups[writer].results, [&](TensorId result) {
      return groups.reads(reader, result);
    });
  }

  /// A long kernel takes along only a small one on the same inputs, such as an
  /// optimiser's count of steps.
  bool isWorthBatching(GroupId a, GroupId b) const {
    if (std::max(alone[a], alone[b]) <= kMaxBatchedTime)
      return true;
    auto [small, large] =
        alone[a] < alone[b] ? std::pair(a, b) : std::pair(b, a);
    return alone[small] <= kMaxBatchedTime &&
           llvm::all_of(groups.getInputs(small), [&](TensorId input) {
             return groups.reads(large, input);
           });
  }

  std::vector<Candidate> findWritersAndReaders() {
    std::vector<Candidate> candidates;
    for (GroupId id : groups.getOrder()) {
      for (TensorId result : groups[id].results) {
        const Tensor &tensor = graph.tensors[result];
        SmallVector<GroupId> readers = groups.getReaders(result);
        // With its only reader, a tensor is not written either.
        double trips = readers.size() == 1 && !tensor.isKept ? 2 : 1;
        for (GroupId reader : readers)
          candidates.push_back({id, reader, trips * tensor.getBytes()});
      }
    }
    return candidates;
  }

  /// Whether `tensor` is much of what group `id` reads.
  bool isMainInput(TensorId tensor, GroupId id) const {
    return llvm::all_of(groups.getInputs(id), [&](TensorId input) {
      return graph.tensors[input].elements <=
             2 * graph.tensors[tensor].elements;
    });
  }

  std::vector<Candidate> findSiblings() {
    std::vector<Candidate> candidates;
    for (TensorId tensor : llvm::seq<TensorId>(graph.tensors.size())) {
      SmallVector<GroupId> earlier;
      for (GroupId id : groups.getReaders(tensor)) {
        if (groups[id].isOutside || !isMainInput(tensor, id))
          continue;
        for (GroupId other :
             llvm::reverse(ArrayRef(earlier).take_back(kWindow)))
          candidates.push_back({other, id, graph.tensors[tensor].getBytes()});
        earlier.push_back(id);
      }
    }
    return candidates;
  }

  bool tryAll(std::vector<Candidate> candidates) {
    llvm::sort(candidates, [](const Candidate &x, const Candidate &y) {
      return std::tie(y.bytes, x.a, x.b) < std::tie(x.bytes, y.a, y.b);
    });
    bool hasMerged = false;
    for (const Candidate &candidate : candidates)
      hasMerged |= tryMerge(groups.find(candidate.a), groups.find(candidate.b));
    return hasMerged;
  }

  bool tryMerge(GroupId early, GroupId late, bool isBatch = false) {
    if (early == late || groups[early].isOutside || groups[late].isOutside)
      return false;
    if (groups.isBefore(late, early))
      std::swap(early, late);
    auto [entry, isNew] = refused.try_emplace({early, late});
    if (!isNew && !isBatch &&
        entry->second >= std::max(changes[early], changes[late]))
      return false;
    Merger merger = plan(early, late, isBatch);
    if (!merger.refusal.empty()) {
      // What blocks a move may yet merge with one of the two, which changes it.
      entry->second = clock;
      return false;
    }
    groups.merge(early, late, std::move(merger.united), std::move(merger.move));
    times[early] = merger.time;
    changes[early] = ++clock;
    return true;
  }

  bool isRecomputed(NodeId id) const {
    return graph.nodes[id].origin->isRecomputed;
  }

  /// Whether the merger would store, in the forward pass, what the backward
  /// pass means to compute again.
  bool savesRecomputed(GroupId early, const Group &united) const {
    return llvm::none_of(groups[early].nodes,
                         [&](NodeId id) { return isRecomputed(id); }) &&
           llvm::any_of(united.results, [&](TensorId id) {
             return isRecomputed(graph.tensors[id].node);
           });
  }

  /// Whether `input` is donated, and a result of `group` could take its place.
  bool couldOverwrite(const Group &group, TensorId input) const {
    const Tensor &tensor = graph.tensors[input];
    return tensor.isDonated && llvm::any_of(group.results, [&](TensorId id) {
             return graph.tensors[id].isKept &&
                    graph.tensors[id].value.getType() == tensor.value.getType();
           });
  }

  /// Whether `late` would move before another reader of a donated argument, and
  /// so lose the right to overwrite it.
  bool spoilsDonation(GroupId early, GroupId late) {
    auto isBetween = [&](GroupId id) {
      return groups.isBefore(early, id) && groups.isBefore(id, late);
    };
    return llvm::any_of(groups.getInputs(late), [&](TensorId input) {
      return couldOverwrite(groups[late], input) &&
             llvm::any_of(groups.getReaders(input, 64), isBetween);
    });
  }

  /// Whether a donated argument would be updated from the result of a
  /// reduction. A whole team then reads each element, so none may overwrite it,
  /// and the argument would be copied aside for each call.
  bool updatesInTeams(const Group &united, NodeId anchor) const {
    if (anchor == kNone || graph.nodes[anchor].kind != Kind::Reduction)
      return false;
    const Extent &volume = graph.getResult(graph.nodes[anchor]).volume;
    return llvm::any_of(graph.getInputs(united), [&](TensorId input) {
      return graph.tensors[input].volume == volume &&
             couldOverwrite(united, input);
    });
  }

  Merger plan(GroupId early, GroupId late, bool isBatch = false) {
    Group united = groups.unite(early, late);
    Assessment together = assess(graph, united, isBatch);
    if (!together.refusal.empty())
      return {std::move(together.refusal)};
    if (together.time >= times[early] + times[late])
      return {"repeated work or scattered loads would cost more than the trip "
              "through memory"};
    if (savesRecomputed(early, united))
      return {"its result would be kept from the forward to the backward pass"};
    if (spoilsDonation(early, late) || updatesInTeams(united, together.anchor))
      return {"a donated argument could no longer be overwritten"};
    GroupGraph::Move move = groups.planMove(early, late);
    return {move.refusal.str(), std::move(united), together.time,
            std::move(move)};
  }

  /// Null unless `node` is in a kernel.
  static StringAttr getLabel(const Node &node) {
    if (auto pinned = dyn_cast<kernel::FusionOp>(node.op))
      return pinned.getLabelAttr();
    return node.kind == Kind::Outside ? nullptr : node.origin->label;
  }

  void explain(GroupId writer, GroupId reader, const Node &source,
               const Node &user) {
    if (!getLabel(source) || !getLabel(user) ||
        (source.origin && groups[writer].isOutside) ||
        (user.origin && groups[reader].isOutside))
      return;
    std::string reason = groups[writer].isOutside || groups[reader].isOutside
                             ? "one has a pinned schedule"
                             : plan(writer, reader).refusal;
    InFlightDiagnostic remark = emitRemark(user.op->getLoc());
    remark << "'" << getLabel(user).getValue() << "' ";
    if (source.origin && source.origin == user.origin)
      remark << "takes several kernels: ";
    else
      (remark << "is not fused with '" << getLabel(source).getValue() << "': ")
              .attachNote(source.op->getLoc())
          << "'" << getLabel(source).getValue() << "' is here";
    remark << (reason.empty() ? "the search for mergers ended first" : reason);
  }

  const Graph &graph;
  GroupGraph groups;
  /// For each group, its time, and by the `clock` when it last changed.
  std::vector<double> times;
  std::vector<int64_t> changes;
  int64_t clock = 0;
  /// The times before batching.
  std::vector<double> alone;
  /// When each pair was last refused.
  DenseMap<std::pair<GroupId, GroupId>, int64_t> refused;
};
} // namespace

std::vector<Group> fusion::mergeGroups(const Graph &graph,
                                       std::vector<Group> groups,
                                       bool remarks) {
  GroupMerger merger(graph, std::move(groups));
  merger.mergeAll();
  if (remarks)
    merger.explain();
  merger.batch();
  return merger.take();
}
