//===- Inline.cpp - Which values are computed where they are used ---------===//
//
// Goes from the last op to the first, so that it knows how every user reads a
// value. What computing the value takes is guessed beforehand, going forward.
//
//===----------------------------------------------------------------------===//

#include "Fusion/Inline.h"

#include "Fusion/Cost.h"

#include "tuff/Dialect/Ops/Shape.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::fusion;

/// The instructions for each element that hide behind a kernel's loads.
static constexpr double kHiddenCost = 24;
/// These bound how far recomputing can grow a program.
static constexpr size_t kMaxCopies = 4, kMaxCopiedOps = 24, kMaxLeaves = 8;

namespace {
/// What it takes to compute a tensor from others that are likely in memory.
struct Recipe {
  SmallVector<TensorId, 4> leaves;
  double cost = 0;
  size_t ops = 0;
  /// The anchor whose kernel could write the tensor, with no further launch.
  NodeId anchor = kNone;
  /// That anchor's result, if it would then not be written itself.
  TensorId replaces = kNone;
};

/// A group that is still gaining nodes.
struct Growing {
  Group group;
  /// The node that started it.
  NodeId first = kNone;
  /// The tensors that it loads, and how many other buffers it binds.
  llvm::SmallDenseSet<TensorId, 8> inputs;
  int64_t others = 0;
  bool hasHugeTensor = false;
  /// The origin of the ops in it that check indices.
  const Origin *checker = nullptr;
  /// The elements that its threads go through.
  double elements = 0;
  bool hasAnchor = false;
  /// Whether it may pass the limit on buffers, in the hope that the paths from
  /// its inputs meet again.
  bool isHopeful = false;

  int64_t countBuffers() const {
    return std::ssize(inputs) + others + (checker != nullptr);
  }
};

using Users = llvm::SmallMapVector<size_t, Access, 2>;
} // namespace

/// Whether a user of `id` is likely to compute it, rather than load it.
static bool isLikelyInlined(const Graph &graph, TensorId id,
                            const Recipe &recipe) {
  const Tensor &tensor = graph.tensors[id];
  if (recipe.ops == 0 || tensor.isKept)
    return false;
  if (tensor.users == 1 || recipe.cost == 0)
    return true;
  double bytes = 0;
  for (TensorId leaf : recipe.leaves)
    bytes += graph.tensors[leaf].getBytes();
  return recipe.anchor == kNone && recipe.ops <= kMaxCopiedOps &&
         recipe.cost <= 2 * kHiddenCost && bytes <= 1.5 * tensor.getBytes();
}

/// Notes whether `node` continues the epilogue that gives its operand `id`.
static void followAnchor(const Graph &graph, const Node &node, TensorId id,
                         const Recipe &source, Recipe &recipe) {
  if (source.anchor == kNone ||
      (node.kind != Kind::Pointwise && !isa<ReshapeOp, ExpandOp>(node.op)))
    return;
  const Node &anchor = graph.nodes[source.anchor];
  const Tensor &operand = graph.tensors[id];
  const Extent &volume = graph.getResult(node).volume;
  bool isSame = volume == operand.volume;
  if (!isSame && (anchor.kind != Kind::Reduction ||
                  volume != graph.tensors[anchor.operands[0]].volume))
    return;
  if (recipe.replaces != kNone)
    return;
  recipe.anchor = source.anchor;
  if (isSame && operand.users == 1 && !operand.isKept)
    recipe.replaces = source.replaces;
}

static std::vector<Recipe> getRecipes(const Graph &graph) {
  std::vector<Recipe> recipes(graph.tensors.size());
  for (auto [id, node] : llvm::enumerate(graph.nodes)) {
    if (node.kind == Kind::Outside || node.kind == Kind::Claimed)
      continue;
    if (node.isAnchor()) {
      for (TensorId result : node.results)
        recipes[result] = {.anchor = static_cast<NodeId>(id),
                           .replaces = result};
      continue;
    }
    if (node.isTurned) {
      recipes[node.results.front()] = {
          .anchor = recipes[node.operands.front()].anchor,
          .replaces = node.results.front()};
      continue;
    }
    Recipe recipe{.cost = node.cost, .ops = 1};
    double elements = std::max(graph.getResult(node).elements, 1.0);
    SetVector<TensorId> leaves;
    for (TensorId operand :
         SetVector<TensorId>(llvm::from_range, node.operands)) {
      const Recipe &source = recipes[operand];
      followAnchor(graph, node, operand, source, recipe);
      if (!isLikelyInlined(graph, operand, source) ||
          leaves.size() + source.leaves.size() > kMaxLeaves) {
        leaves.insert(operand);
        continue;
      }
      leaves.insert_range(source.leaves);
      recipe.ops = std::min(recipe.ops + source.ops, kMaxOps);
      // What is broadcast is shared, or stored if it is dear.
      recipe.cost += source.cost *
                     std::min(graph.tensors[operand].elements / elements, 1.0);
    }
    recipe.leaves.assign(leaves.begin(), leaves.end());
    recipes[node.results.front()] = std::move(recipe);
  }
  return recipes;
}

namespace {
class Inliner {
public:
  /// `mayHope` says, for each node, whether a group that it starts is hopeful.
  Inliner(const Graph &graph, ArrayRef<Recipe> recipes,
          const std::vector<bool> &mayHope)
      : graph(graph), model(graph.target), recipes(recipes), mayHope(mayHope),
        users(graph.tensors.size()), isAliased(graph.tensors.size()) {
    for (NodeId id : llvm::reverse(llvm::seq<NodeId>(graph.nodes.size())))
      place(id);
  }

  /// Sets `hopes` for the groups that fit, and returns whether all do.
  bool review(std::vector<bool> &hopes) const {
    bool allFit = true;
    hopes.assign(graph.nodes.size(), false);
    for (const Growing &growing : groups) {
      bool fits = !growing.isHopeful || growing.group.nodes.size() == 1 ||
                  growing.countBuffers() <= getLimit(growing);
      hopes[growing.first] = fits && growing.isHopeful;
      allFit &= fits;
    }
    return allFit;
  }

  std::vector<Group> take() {
    std::vector<Group> result;
    for (Growing &growing : llvm::reverse(groups)) {
      std::ranges::reverse(growing.group.nodes);
      result.push_back(std::move(growing.group));
    }
    return result;
  }

private:
  int64_t getLimit(const Growing &growing) const {
    return model.getBufferLimit(growing.hasHugeTensor);
  }

  void bind(const Node &node, Growing &growing) const {
    for (TensorId result : node.results)
      growing.inputs.erase(result);
    for (TensorId operand : node.operands) {
      if (graph.tensors[operand].needsBuffer)
        growing.inputs.insert(operand);
      growing.hasHugeTensor |= graph.tensors[operand].isHuge;
    }
    if (node.isChecked)
      growing.checker = node.origin;
  }

  bool canJoin(const Node &node, const Growing &growing,
               const Access &access) const {
    if (node.kind == Kind::Generator)
      return true;
    if (growing.group.nodes.size() >= kMaxOps ||
        !checkAccess(node, access).empty() ||
        (node.isChecked && growing.checker && growing.checker != node.origin))
      return false;
    if (growing.isHopeful)
      return true;
    Growing larger{{},
                   growing.first,
                   growing.inputs,
                   growing.others,
                   growing.hasHugeTensor,
                   growing.checker};
    bind(node, larger);
    return larger.countBuffers() <=
           std::max(getLimit(larger), growing.countBuffers());
  }

  /// The time for the arithmetic that a kernel's loads do not hide.
  double getExposedTime(double cost, const Access &access,
                        double elements) const {
    Access hidden{.paths = {{0, elements}}};
    return std::max(0.0, model.getComputeTime(cost, access) -
                             (access.reader == Kind::Product
                                  ? 0
                                  : model.getComputeTime(kHiddenCost, hidden)));
  }

  double getInlineTime(const Recipe &recipe, const Growing &growing,
                       const Access &access) const {
    double time = getExposedTime(recipe.cost, access, growing.elements);
    for (TensorId leaf : recipe.leaves)
      if (!growing.inputs.contains(leaf))
        time +=
            model.getReadTime(graph.tensors[leaf], access, growing.hasAnchor);
    return time;
  }

  /// The time to get `tensor` into memory.
  double getStoreTime(const Tensor &tensor, const Recipe &recipe) const {
    Access whole = Access::whole(tensor);
    double time = model.getMoveTime(tensor.getBytes()) +
                  getExposedTime(recipe.cost, whole, tensor.elements);
    for (TensorId leaf : recipe.leaves)
      if (recipe.anchor == kNone || recipes[leaf].anchor != recipe.anchor)
        time += model.getReadTime(graph.tensors[leaf], whole, false);
    if (recipe.replaces != kNone)
      time -= model.getMoveTime(graph.tensors[recipe.replaces].getBytes());
    return recipe.anchor == kNone ? time + kLaunchTime : time;
  }

  /// Whether `node` should be computed by all its users, and never stored.
  bool isWorthInlining(const Node &node, const Users &readers) const {
    const Tensor &tensor = graph.getResult(node);
    // What costs nothing leaves the choice to its operand.
    if (node.cost == 0)
      return !node.isTransposing ||
             model.getMoveTime(tensor.getBytes()) < kLaunchTime ||
             llvm::none_of(
                 readers,
                 [](const auto &reader) {
                   return reader.second.reader == Kind::Reduction ||
                          (reader.second.reader == Kind::Pooling &&
                           !reader.second.isTurned);
                 });
    const Recipe &recipe = recipes[node.results.front()];
    // A short table of coordinates, such as the shifts that unpack a word, is
    // constant in each lane of a vector.
    if (recipe.leaves.empty() && tensor.elements <= 32 && recipe.cost <= 4)
      return true;
    const Access &first = readers.front().second;
    bool isAlone = readers.size() == 1 && first.reader != Kind::Product;
    if (isAlone && (tensor.volume == 1 ||
                    (first.isWhole() && first.reader == Kind::Pointwise)))
      return true;
    if (readers.size() > 1 &&
        (readers.size() > kMaxCopies || recipe.ops > kMaxCopiedOps))
      return false;
    double inlined = 0, stored = getStoreTime(tensor, recipe);
    for (const auto &[number, access] : readers) {
      inlined += getInlineTime(recipe, groups[number], access);
      stored += model.getReadTime(tensor, access, groups[number].hasAnchor);
    }
    // At equal cost, an epilogue has less code than copies or a prologue.
    bool winsTie = isAlone && first.reader <= Kind::Reduction;
    return inlined < stored * (winsTie ? 1.001 : 0.999);
  }

  /// Whether one user should compute `node`, although it is stored.
  bool isWorthRepeating(const Node &node, const Users &readers, size_t number,
                        const Access &access) const {
    if (node.kind == Kind::Generator || isa<ReshapeOp>(node.op))
      return true;
    const Recipe &recipe = recipes[node.results.front()];
    auto isInMemory = [&](TensorId id) {
      const Tensor &leaf = graph.tensors[id];
      return leaf.isKept || leaf.node == kNone ||
             graph.nodes[leaf.node].kind == Kind::Outside;
    };
    // A tensor with several views is stored. So attention need not wait for the
    // copy of its keys that goes into a cache.
    if (access.reader == Kind::Claimed && !node.isTransposing &&
        !node.isChecked && node.kind == Kind::View &&
        recipe.cost <= node.cost &&
        llvm::all_of(recipe.leaves, [&](TensorId id) {
          return isInMemory(id) || graph.tensors[id].users > 1;
        }))
      return true;
    const Growing &growing = groups[number];
    return !node.isTransposing && !node.isChecked &&
           readers.size() <= kMaxCopies && recipe.ops <= 4 &&
           llvm::all_of(recipe.leaves, isInMemory) &&
           getInlineTime(recipe, growing, access) <=
               model.getReadTime(graph.getResult(node), access,
                                 growing.hasAnchor);
  }

  void add(NodeId id, size_t number, const Access &access) {
    const Node &node = graph.nodes[id];
    groups[number].group.nodes.push_back(id);
    bind(node, groups[number]);
    for (auto [place, operand] : llvm::enumerate(node.operands))
      if (graph.tensors[operand].node != kNone)
        users[operand][number].add(
            getOperandAccess(graph, node, place, access));
  }

  void start(NodeId id) {
    const Node &node = graph.nodes[id];
    Growing &growing = groups.emplace_back();
    growing.first = id;
    // Buffers are flat, so a reshape of one is only another name for it.
    if (node.kind == Kind::Outside || isa<ReshapeOp>(node.op)) {
      growing.group = {
          {id}, {node.results.begin(), node.results.end()}, /*isOutside=*/true};
      for (TensorId operand : node.operands)
        isAliased[operand] = true;
      return;
    }
    for (TensorId result : node.results) {
      growing.hasHugeTensor |= graph.tensors[result].isHuge;
      if (!graph.isUsed(result))
        continue;
      if (node.isTurned) {
        growing.group.nodes.push_back(turns.at(result));
        result = graph.nodes[turns.at(result)].results.front();
      }
      growing.group.results.push_back(result);
    }
    llvm::sort(growing.group.nodes, std::greater());
    llvm::sort(growing.group.results);
    growing.others = std::ssize(growing.group.results) + node.scratch;
    growing.elements = graph.getResult(node).elements;
    growing.hasAnchor = node.isAnchor();
    if (node.isAnchor() && !node.operands.empty())
      growing.elements =
          std::max(growing.elements, graph.tensors[node.operands[0]].elements);
    growing.isHopeful = mayHope[id];
    add(id, groups.size() - 1, Access::whole(graph.getResult(node)));
  }

  void place(NodeId id) {
    const Node &node = graph.nodes[id];
    if (node.origin && llvm::none_of(node.results, [&](TensorId result) {
          return graph.isUsed(result);
        }))
      return;
    if (node.kind == Kind::Outside || node.isAnchor())
      return start(id);
    if (node.isTurned) {
      turns[node.operands.front()] = id;
      return;
    }

    TensorId result = node.results.front();
    Users readers = std::move(users[result]);
    auto fits = [&](const auto &reader) {
      return canJoin(node, groups[reader.first], reader.second);
    };
    bool isStored = graph.tensors[result].isKept || isAliased[result] ||
                    !llvm::all_of(readers, fits) ||
                    !isWorthInlining(node, readers);
    for (const auto &reader : readers)
      if (!isStored ||
          (isWorthRepeating(node, readers, reader.first, reader.second) &&
           fits(reader)))
        add(id, reader.first, reader.second);
    if (isStored)
      start(id);
  }

  const Graph &graph;
  CostModel model;
  ArrayRef<Recipe> recipes;
  const std::vector<bool> &mayHope;
  /// For each tensor, the groups that use it.
  std::vector<Users> users;
  std::vector<bool> isAliased;
  /// For each result of a turned anchor, its permute.
  DenseMap<TensorId, NodeId> turns;
  std::vector<Growing> groups;
};
} // namespace

std::vector<Group> fusion::inlineProducers(const Graph &graph) {
  std::vector<Recipe> recipes = getRecipes(graph);
  std::vector<bool> mayHope(graph.nodes.size(), true);
  for (int attempt = 0;; ++attempt) {
    Inliner inliner(graph, recipes, mayHope);
    if (inliner.review(mayHope))
      return inliner.take();
    if (attempt == 2)
      mayHope.assign(graph.nodes.size(), false);
  }
}
