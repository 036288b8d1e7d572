//===- OrderLaunches.cpp - Groups independent launches into stages --------===//
//
// Each stage starts with the earliest launch that is ready. Later ones join it
// while memory stays near the peak of the order as written: a launch that moves
// up holds its results over all the positions that it passes.
//
//===----------------------------------------------------------------------===//

#include "OrderLaunches.h"

#include "tuff/Dialect/Control.h"

#include <set>

using namespace mlir;
using namespace tuff;
using namespace tuff::plan;

/// How far the peak may rise. An eighth more would gain a training step 2% at
/// best.
constexpr double kSlackBytes = 1 << 20;
/// Bounds the work of filling one stage.
constexpr int kMaxRefusals = 32;

namespace {
/// The bytes in use at each position, as a segment tree.
class Profile {
public:
  explicit Profile(size_t length)
      : length(length), added(4 * length), peaks(4 * length) {}

  /// Both take the positions [begin, end).
  void add(size_t begin, size_t end, double bytes) {
    if (begin < end)
      add(begin, end, bytes, {1, 0, length});
  }
  double getPeak(size_t begin, size_t end) const {
    return begin < end ? getPeak(begin, end, {1, 0, length}) : 0;
  }

private:
  struct Node {
    Node getLeft() const { return {2 * index, begin, (begin + end) / 2}; }
    Node getRight() const { return {2 * index + 1, (begin + end) / 2, end}; }
    size_t index, begin, end;
  };

  void add(size_t begin, size_t end, double bytes, Node node) {
    if (end <= node.begin || node.end <= begin)
      return;
    if (begin <= node.begin && node.end <= end) {
      added[node.index] += bytes;
      peaks[node.index] += bytes;
      return;
    }
    add(begin, end, bytes, node.getLeft());
    add(begin, end, bytes, node.getRight());
    peaks[node.index] = added[node.index] + std::max(peaks[2 * node.index],
                                                     peaks[2 * node.index + 1]);
  }

  double getPeak(size_t begin, size_t end, Node node) const {
    if (end <= node.begin || node.end <= begin)
      return -std::numeric_limits<double>::infinity();
    if (begin <= node.begin && node.end <= end)
      return peaks[node.index];
    return added[node.index] + std::max(getPeak(begin, end, node.getLeft()),
                                        getPeak(begin, end, node.getRight()));
  }

  size_t length;
  std::vector<double> added, peaks;
};

/// An op, at its position as written.
struct Task {
  Operation *op;
  /// The tasks that must follow, and those that had better.
  SmallVector<size_t, 2> users = {}, followers = {};
  unsigned waitsFor = 0, yieldsTo = 0;
  /// The intermediates that it starts, and all that it writes or reads.
  double bytes = 0;
  SmallVector<size_t, 4> touches = {};
};

struct Intermediate {
  double bytes;
  /// Where the order as written frees it.
  size_t end = 0;
  unsigned touchesLeft = 0;
};

class Scheduler {
public:
  Scheduler(Block &block, const Contents &contents,
            ArrayRef<Handover> handovers)
      : block(block), profile(block.getOperations().size()) {
    for (Operation &op : block.without_terminator())
      addTask(op);
    for (const Content &content : contents.all)
      if (!content.writes.empty() && !content.leaves)
        addIntermediate(content);
    for (const Handover &handover : handovers)
      addHandover(handover);
    budget = profile.getPeak(0, tasks.size()) + kSlackBytes;
  }

  std::vector<Stage> run() {
    SmallVector<size_t> done;
    for (size_t position = 0; position < tasks.size(); ++position)
      if (tasks[position].waitsFor == 0)
        release(position, done);
    finish(done);
    std::vector<Stage> stages;
    while (!ready.empty() || !deferred.empty()) {
      done = fillStage();
      stages.push_back(llvm::map_to_vector<2>(
          done, [&](size_t position) { return tasks[position].op; }));
      finish(done);
    }
    return stages;
  }

private:
  void addTask(Operation &op) {
    size_t position = tasks.size();
    positions[&op] = position;
    tasks.push_back({&op});
    SetVector<Value> inputs;
    if (op.getNumRegions() > 0)
      inputs = getCaptured(&op);
    inputs.insert_range(op.getOperands());
    for (Value input : inputs) {
      auto source = positions.find(input.getDefiningOp());
      if (source == positions.end())
        continue;
      tasks[source->second].users.push_back(position);
      ++tasks.back().waitsFor;
    }
  }

  void addIntermediate(const Content &content) {
    Intermediate value{static_cast<double>(content.size.estimate())};
    auto touch = [&](Operation *op) {
      size_t position = positions.at(op);
      tasks[position].touches.push_back(intermediates.size());
      value.end = std::max(value.end, position + 1);
      ++value.touchesLeft;
    };
    for (OpResult write : content.writes)
      touch(write.getOwner());
    for (const Content::Read &read : content.reads)
      touch(read.op);
    size_t begin = positions.at(content.writes.front().getOwner());
    tasks[begin].bytes += value.bytes;
    profile.add(begin, value.end, value.bytes);
    intermediates.push_back(value);
  }

  void addHandover(const Handover &handover) {
    auto writers =
        llvm::map_to_vector(handover.after->writes,
                            [](OpResult write) { return write.getOwner(); });
    for (const Content::Read &read : handover.before->reads) {
      if (llvm::is_contained(writers, read.op))
        continue;
      for (Operation *writer : writers) {
        tasks[positions.at(read.op)].followers.push_back(positions.at(writer));
        ++tasks[positions.at(writer)].yieldsTo;
      }
    }
  }

  /// An op that does no work is done as soon as it is free to go.
  void release(size_t position, SmallVectorImpl<size_t> &done) {
    const Task &task = tasks[position];
    if (!doesWork(task.op))
      done.push_back(position);
    else
      (task.yieldsTo > 0 ? deferred : ready).insert(position);
  }

  void finish(SmallVectorImpl<size_t> &done) {
    for (size_t next = 0; next < done.size(); ++next) {
      const Task &task = tasks[done[next]];
      task.op->moveBefore(&block.back());
      for (size_t index : task.touches)
        if (Intermediate &value = intermediates[index];
            --value.touchesLeft == 0)
          profile.add(now + 1, value.end, -value.bytes);
      for (size_t follower : task.followers)
        if (--tasks[follower].yieldsTo == 0 && deferred.erase(follower))
          ready.insert(follower);
      for (size_t user : task.users)
        if (--tasks[user].waitsFor == 0)
          release(user, done);
    }
  }

  bool standsAlone(size_t position) const {
    Operation *op = tasks[position].op;
    return op->getNumRegions() > 0 || getScalarKind(op) == ScalarKind::Extract;
  }

  SmallVector<size_t> fillStage() {
    std::set<size_t> &from = ready.empty() ? deferred : ready;
    SmallVector<size_t> stage = {*from.begin()};
    from.erase(from.begin());
    now = std::max(now, stage.front());
    if (standsAlone(stage.front()))
      return stage;
    int refusals = 0;
    for (auto next = ready.begin();
         next != ready.end() && refusals < kMaxRefusals;) {
      double bytes = tasks[*next].bytes;
      if (standsAlone(*next) ||
          (bytes > 0 && profile.getPeak(now, *next) + bytes > budget)) {
        ++refusals;
        ++next;
        continue;
      }
      profile.add(now, *next, bytes);
      stage.push_back(*next);
      next = ready.erase(next);
    }
    return stage;
  }

  Block &block;
  std::vector<Task> tasks;
  DenseMap<Operation *, size_t> positions;
  std::vector<Intermediate> intermediates;
  Profile profile;
  double budget = 0;
  /// The position that the stages have reached.
  size_t now = 0;
  /// Tasks whose inputs are done. A deferred one goes only if no other can.
  std::set<size_t> ready, deferred;
};
} // namespace

std::vector<Stage> plan::orderLaunches(Block &block, const Contents &contents,
                                       ArrayRef<Handover> handovers) {
  return Scheduler(block, contents, handovers).run();
}
