//===- AssignBuffers.cpp - Decides which tensors share a buffer -----------===//
//
// Each block is planned alone, inner ones first. The tensors that leave a block
// are written straight to buffers that its parent provides. A launch overwrites
// an operand that nothing else still reads, where its kernel allows, and an
// intermediate borrows a parent's buffer that is not yet in use.
//
// Stages are numbered through the whole function. A loop or a branch spans
// those of its regions, so what it reads and writes lives through all of them.
//
//===----------------------------------------------------------------------===//

#include "AssignBuffers.h"

#include "OrderLaunches.h"

#include "tuff/Dialect/Control.h"
#include "tuff/Dialect/Ops/Shape.h"

#include <map>
#include <queue>

using namespace mlir;
using namespace tuff;
using namespace tuff::plan;
using Kind = Storage::Kind;

namespace {
/// Where a block leaves one operand of its terminator.
struct Exit {
  int64_t buffer;
  /// An argument of the block that may be in the same memory, or null.
  Value rival = nullptr;
  /// Set if the rival is not read once the buffer is written.
  bool isInPlace = false;
};

struct Span {
  int64_t first, last;
};

class Assigner {
public:
  std::vector<Storage> run(FunctionOpInterface function);

private:
  int64_t addBuffer(Storage storage);
  int64_t find(int64_t buffer);

  void planBlock(Block &block, MutableArrayRef<Exit> exits);
  void planLoop(Loop loop);
  void addBuffers(Content &content);
  bool canOverwrite(const Content &old, const Content &fresh) const;
  void reuseOperands(const Contents &contents,
                     DenseMap<const Content *, const Content *> &rivals,
                     Block &block);
  void lendExits(ArrayRef<int64_t> exits, SmallVector<int64_t> borrowers);
  void merge(int64_t from, int64_t into);

  int64_t getBuffer(const Content &content) {
    OpResult write = content.writes.front();
    return find(buffers.at(write.getOwner())[write.getResultNumber()]);
  }
  int64_t getFirstStage(const Content &content) const {
    int64_t first = INT64_MAX;
    for (OpResult write : content.writes)
      first = std::min(first, spans.at(write.getOwner()).first);
    return first;
  }

  std::vector<Storage> table;
  /// For each buffer, the one that it was merged into, or itself.
  std::vector<int64_t> parents;
  DenseMap<Operation *, SmallVector<int64_t, 1>> buffers;
  DenseMap<Operation *, Span> spans;
  int64_t clock = 0;
};
} // namespace

/// Gives each operand of the terminator a tensor that the block writes for it
/// alone.
static void addCopies(Block &block) {
  OpBuilder builder(&block.back());
  DenseSet<Value> claimed;
  for (OpOperand &operand : block.back().getOpOperands()) {
    Value source = operand.get();
    auto isReshape = [](Operation *op) {
      return op && isAlias(op) && !isa<kernel::EitherOp>(op);
    };
    while (isReshape(source.getDefiningOp()))
      source = source.getDefiningOp()->getOperand(0);
    Operation *op = source.getDefiningOp();
    if (op && op->getBlock() == &block &&
        (isWriter(op) || isa<kernel::EitherOp>(op)) &&
        claimed.insert(source).second)
      continue;
    auto copy = ReshapeOp::create(builder, block.back().getLoc(),
                                  operand.get().getType(), operand.get());
    copy->setAttr(kBuffersAttr, builder.getDenseI64ArrayAttr({}));
    operand.set(copy);
  }
}

static bool allowsInPlace(const Content::Read &read, OpResult write) {
  if (read.op != write.getOwner())
    return false;
  if (isCopy(read.op))
    return true;
  auto pairs = read.op->getAttrOfType<DenseI64ArrayAttr>(kernel::kInPlaceAttr);
  for (int64_t i = 0; pairs && i + 1 < pairs.size(); i += 2)
    if (pairs[i] == read.operand && pairs[i + 1] == write.getResultNumber())
      return true;
  return false;
}

int64_t Assigner::addBuffer(Storage storage) {
  table.push_back(std::move(storage));
  return parents.emplace_back(std::ssize(parents));
}

int64_t Assigner::find(int64_t buffer) {
  while (parents[buffer] != buffer)
    buffer = parents[buffer] = parents[parents[buffer]];
  return buffer;
}

void Assigner::merge(int64_t from, int64_t into) {
  const Storage &source = table[from];
  Storage &target = table[into];
  parents[from] = into;
  target.first = std::min(target.first, source.first);
  target.last = std::max(target.last, source.last);
  if (target.conditions != source.conditions)
    target.conditions.clear();
}

/// The variants that write `fresh` exclude each other, so only each one's own
/// reads count against it.
bool Assigner::canOverwrite(const Content &old, const Content &fresh) const {
  int64_t first = getFirstStage(fresh);
  for (const Content::Read &read : llvm::reverse(old.reads)) {
    if (spans.at(read.op).last < first)
      break;
    if (old.size != fresh.size ||
        llvm::none_of(fresh.writes, [&](OpResult write) {
          return allowsInPlace(read, write);
        }))
      return false;
  }
  return true;
}

/// Sorts the reads of `content` by stage, and gives it a buffer if the block
/// writes it.
void Assigner::addBuffers(Content &content) {
  auto getLast = [&](const Content::Read &read) {
    return spans.at(read.op).last;
  };
  std::ranges::sort(content.reads, {}, getLast);
  if (content.writes.empty())
    return;
  // The regions of a branch have been planned for its buffers already.
  OpResult first = content.writes.front();
  int64_t buffer = buffers.at(first.getOwner())[first.getResultNumber()];
  Storage &storage = table[buffer];
  storage.size = content.size;
  storage.first = getFirstStage(content);
  if (!content.reads.empty())
    storage.last = getLast(content.reads.back());
  for (OpResult write : content.writes) {
    storage.last = std::max(storage.last, spans.at(write.getOwner()).last);
    parents[buffers.at(write.getOwner())[write.getResultNumber()]] = buffer;
  }
  auto launch = dyn_cast<kernel::DispatchOp>(first.getOwner());
  if (content.writes.size() == 1 && !getEither(first) && launch &&
      launch.getConditionsAttr())
    llvm::append_range(storage.conditions,
                       launch.getConditionsAttr().getValues());
}

/// Goes backward, so that a chain grows from the exit that it ends in. `rivals`
/// has the start of each chain that must stay clear of a rival.
void Assigner::reuseOperands(const Contents &contents,
                             DenseMap<const Content *, const Content *> &rivals,
                             Block &block) {
  DenseSet<const Content *> overwritten, settled;
  for (Operation &op : llvm::reverse(block)) {
    if (!isWriter(&op))
      continue;
    auto reuse = [&](int64_t operand, int64_t result) {
      const Content *old = contents.find(op.getOperand(operand));
      const Content *fresh = contents.find(op.getResult(result));
      if (!old || old->writes.empty() || old->leaves ||
          old->size != fresh->size || overwritten.contains(old) ||
          settled.contains(fresh) || !canOverwrite(*old, *fresh))
        return;
      if (const Content *rival = rivals.lookup(fresh)) {
        if (!canOverwrite(*rival, *old))
          return;
        rivals[old] = rival;
      }
      overwritten.insert(old);
      settled.insert(fresh);
      merge(getBuffer(*old), getBuffer(*fresh));
    };
    auto pairs = op.getAttrOfType<DenseI64ArrayAttr>(kernel::kInPlaceAttr);
    for (int64_t i = 0; pairs && i + 1 < pairs.size(); i += 2)
      reuse(pairs[i], pairs[i + 1]);
  }
}

/// Goes backward in time. An exit is free before its first borrower, and takes
/// another that fills at least half of it.
void Assigner::lendExits(ArrayRef<int64_t> exits,
                         SmallVector<int64_t> borrowers) {
  constexpr int kMaxTries = 8;
  std::priority_queue<std::pair<int64_t, int64_t>> busy;
  for (int64_t exit : exits)
    busy.emplace(table[exit].first, exit);
  std::multimap<int64_t, int64_t> free;
  std::ranges::sort(borrowers, std::greater(), [&](int64_t buffer) {
    return std::pair(table[buffer].last, buffer);
  });
  for (int64_t borrower : borrowers) {
    const Storage &storage = table[borrower];
    for (; !busy.empty() && busy.top().first > storage.last; busy.pop())
      free.emplace(table[busy.top().second].size.estimate(), busy.top().second);
    int64_t bytes = storage.size.estimate();
    auto next = free.lower_bound(bytes);
    for (int tries = 0;
         tries < kMaxTries && next != free.end() && next->first / 2 <= bytes;
         ++tries, ++next) {
      if (!isKnownAtMost(storage.size, table[next->second].size))
        continue;
      merge(borrower, next->second);
      busy.emplace(storage.first, next->second);
      free.erase(next);
      break;
    }
  }
}

void Assigner::planLoop(Loop loop) {
  SmallVector<int64_t> carried, yielded, spares, pairs;
  SmallVector<Exit> exits;
  for (Value value : loop.getCarried()) {
    carried.push_back(addBuffer({Kind::Carried}));
    yielded.push_back(addBuffer({Kind::Yielded}));
    exits.push_back({yielded.back(), value});
  }
  int64_t first = clock - 1;
  planBlock(loop.getBody(), exits);
  for (auto [i, exit] : llvm::enumerate(exits)) {
    auto result = static_cast<int64_t>(i);
    if (exit.isInPlace) {
      table[exit.buffer].overwrites = carried[i];
      pairs.append({Loop::kFirstInit + result, result});
    }
    spares.push_back(exit.isInPlace
                         ? kNoBuffer
                         : addBuffer({.kind = Kind::Arena,
                                      .size = getByteSize(exit.rival),
                                      .first = first,
                                      .last = clock}));
  }
  for (ArrayRef<int64_t> list : {carried, yielded, spares})
    llvm::append_range(buffers[loop.op], list);
  loop.op->setAttr(kernel::kInPlaceAttr,
                   Builder(loop.op).getDenseI64ArrayAttr(pairs));
}

void Assigner::planBlock(Block &block, MutableArrayRef<Exit> exits) {
  addCopies(block);
  Contents contents(block);
  SmallVector<const Content *> leaving;
  SmallVector<Handover> handovers;
  for (auto [exit, value] :
       llvm::zip_equal(exits, block.back().getOperands())) {
    leaving.push_back(contents.find(value));
    if (const Content *rival = contents.find(exit.rival))
      handovers.push_back({rival, leaving.back()});
  }

  for (const Stage &stage : orderLaunches(block, contents, handovers)) {
    int64_t first = clock++;
    for (Operation *op : stage) {
      if (isWriter(op))
        buffers[op] = llvm::map_to_vector<1>(
            op->getResults(), [&](Value) { return addBuffer({Kind::Arena}); });
      if (isLoop(op))
        planLoop({op});
      for (Region &region : op->getRegions()) {
        if (!isBranch(op) || region.empty())
          continue;
        auto inner = llvm::map_to_vector(
            buffers.at(op), [](int64_t buffer) { return Exit{buffer}; });
        planBlock(region.front(), inner);
      }
      spans[op] = {first, op->getNumRegions() > 0 ? clock++ : first};
    }
  }
  for (Content &content : contents.all)
    addBuffers(content);

  DenseMap<const Content *, const Content *> rivals;
  SmallVector<int64_t> lenders, borrowers;
  for (auto [exit, content] : llvm::zip_equal(exits, leaving)) {
    const Content *rival = contents.find(exit.rival);
    exit.isInPlace = exit.rival && (!rival || canOverwrite(*rival, *content));
    if (rival && exit.isInPlace)
      rivals[content] = rival;
    else
      lenders.push_back(getBuffer(*content));
  }
  reuseOperands(contents, rivals, block);
  for (const Content &content : contents.all) {
    if (content.writes.empty() || content.leaves)
      continue;
    OpResult write = content.writes.front();
    int64_t own = buffers.at(write.getOwner())[write.getResultNumber()];
    if (find(own) == own)
      borrowers.push_back(own);
  }
  lendExits(lenders, std::move(borrowers));
  for (auto [exit, content] : llvm::zip_equal(exits, leaving))
    parents[getBuffer(*content)] = exit.buffer;
}

std::vector<Storage> Assigner::run(FunctionOpInterface function) {
  for (unsigned i = 0; i < function.getNumArguments(); ++i)
    addBuffer({Kind::Argument});
  SmallVector<Exit> exits;
  for (unsigned i = 0; i < function.getNumResults(); ++i)
    exits.push_back({addBuffer({Kind::Result})});
  SmallVector<Donation> donations = getDonations(function);
  for (auto [argument, result] : donations)
    exits[result].rival = function.getArgument(argument);
  planBlock(function.front(), exits);
  for (auto [argument, result] : donations)
    if (exits[result].isInPlace)
      table[exits[result].buffer].overwrites = argument;

  std::vector<Storage> kept;
  std::vector<int64_t> numbers(table.size());
  for (int64_t buffer = 0; buffer < std::ssize(table); ++buffer) {
    numbers[buffer] = std::ssize(kept);
    if (find(buffer) == buffer)
      kept.push_back(table[buffer]);
  }
  auto renumber = [&](int64_t buffer) {
    return buffer == kNoBuffer ? buffer : numbers[find(buffer)];
  };
  for (Storage &storage : kept)
    storage.overwrites = renumber(storage.overwrites);
  Builder builder(function);
  function->walk([&](Operation *op) {
    if (isWriter(op))
      op->setAttr(kBuffersAttr,
                  builder.getDenseI64ArrayAttr(
                      llvm::map_to_vector(buffers.at(op), renumber)));
  });
  return kept;
}

std::vector<Storage> plan::assignBuffers(FunctionOpInterface function) {
  return Assigner().run(function);
}
