//===- MergeSort.cpp - The launches of a stable sort ----------------------===//
//
// A run is cut off after as many records as are wanted. If that is few, the
// survivors of many tiles fit one tile, and are sorted again instead of merged.
//
// A dynamic length gets the rounds for the longest line that there can be. Each
// is there twice: as one that leaves more to do, and as the last. Conditions on
// the length pick those that run, and all rounds share their kernels.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Sort/MergeSort.h"

#include "Emitters/Sort/SortKernels.h"
#include "LaunchPattern.h"

using namespace mlir;
using namespace tuff;

namespace {
class MergeSorter {
public:
  MergeSorter(const LaunchSite &site, const SortTask &task,
              const SortLayout &layout)
      : site(site), task(task), layout(layout), length(task.lines.length),
        keep(task.keep), span(layout.team * layout.items),
        keepsFew(keep.isStatic() && keep.getStatic() * 4 <= span) {}

  FailureOr<Scalars> emitStatic() const {
    Runs from{length, 1};
    for (Value records;;) {
      bool merges = records && !keepsFew;
      Extent team = getTeam(from.length.getStatic());
      Runs to =
          getRuns(from.length, merges ? 2 * from.run : team * layout.items);
      SortRound round{site, task, layout, records, from, to};
      FailureOr<Scalars> results =
          merges ? emitPairMerge(round) : emitTileSort(round, team);
      if (failed(results) || to.isSorted())
        return results;
      records = results->front();
      from = to;
    }
  }

  FailureOr<Scalars> emitDynamic() {
    LaunchPattern whole(site);
    if (failed(
            recordTiles(whole, /*records=*/nullptr, length, /*isLast=*/true)))
      return failure();
    endWithOneTile(whole, {}, length, std::max(length.min(), keep.min()), {});
    if (length.max() <= span)
      return endings.front();

    Runs runs = keepsFew ? getSurvivors(length) : getLongRuns(span);
    FailureOr<Scalars> first = emitTileSort(
        {site, task, layout, nullptr, {length, 1}, runs}, layout.team);
    if (failed(first))
      return failure();
    Value records = first->front();
    addConditions(records.getDefiningOp(), length - span - 1);
    if (failed(keepsFew ? addTileRounds(records) : addMergeRounds(records)))
      return failure();
    return joinVariants(site, endings);
  }

private:
  /// The threads that a tile of a line of `count` records takes.
  int64_t getTeam(int64_t count) const {
    int64_t threads = llvm::divideCeilSigned(
        std::clamp<int64_t>(count, 1, span), layout.items);
    return static_cast<int64_t>(llvm::PowerOf2Ceil(threads));
  }

  /// Launches `pattern` with the smallest team that holds `count` records, if
  /// any does. There are at least `least` where `conditions` hold.
  void endWithOneTile(LaunchPattern &pattern, ValueRange records,
                      const Extent &count, int64_t least,
                      const Extents &conditions) {
    int64_t smallest = getTeam(least);
    for (int64_t team = smallest; team <= getTeam(count.max()); team *= 2) {
      Extents fits = conditions;
      fits.push_back(team * layout.items - count);
      if (team > smallest)
        fits.push_back(count - team / 2 * layout.items - 1);
      endings.push_back(pattern.launch(records, {team, count}, fits));
    }
  }

  /// The runs that come of sorting each `part` of `count` records.
  Runs getRuns(const Extent &count, const Extent &part) const {
    Extent run = min(min(count, part), keep);
    return {floorDiv(count, part) * run + min(mod(count, part), run), run};
  }

  /// The same for the task's lines, if they are longer than `part`.
  Runs getLongRuns(const Extent &part) const {
    if (keep == length)
      return {length, part};
    Extent run = min(part, keep);
    return {floorDiv(length, part) * run + min(mod(length, part), run), run};
  }

  /// The same for whole tiles, with the last run filled up by padding.
  Runs getSurvivors(const Extent &count) const {
    return {ceilDiv(count, span) * keep, keep};
  }

  Value addRecordsInput(LaunchPattern &pattern, const Extent &count) const {
    return pattern.addInput(getRecordsType(task, count));
  }

  /// In the last round, placeholder 0 is the team.
  LogicalResult recordTiles(LaunchPattern &pattern, Value records,
                            const Extent &count, bool isLast) const {
    SortRound round{
        site,    task,       layout,
        records, {count, 1}, isLast ? Runs{keep, keep} : getSurvivors(count)};
    Extent team = isLast ? min(LaunchPattern::getPlaceholder(0), layout.team)
                         : layout.team;
    return pattern.record([&] { return emitTileSort(round, team); });
  }

  LogicalResult addTileRounds(Value records) {
    LaunchPattern next(site), last(site);
    Extent any = LaunchPattern::getPlaceholder(1);
    if (failed(recordTiles(last, addRecordsInput(last, any), any,
                           /*isLast=*/true)))
      return failure();
    for (Extent before = length;;) {
      Extent count = getSurvivors(before).length;
      endWithOneTile(last, records, count, 2 * keep.getStatic(),
                     {before - span - 1});
      if (count.max() <= span)
        return success();
      if (next.isEmpty() && failed(recordTiles(next, addRecordsInput(next, any),
                                               any, /*isLast=*/false)))
        return failure();
      records = next.launch(records, {layout.team, count}, {count - span - 1})
                    .front();
      before = count;
    }
  }

  /// Placeholder 0 is the part of a line that each run has come from.
  LogicalResult recordMerge(LaunchPattern &pattern, bool isLast) const {
    Extent part = LaunchPattern::getPlaceholder(0);
    Runs from = getLongRuns(part);
    SortRound round{site,   task,
                    layout, addRecordsInput(pattern, from.length),
                    from,   isLast ? Runs{keep, keep} : getLongRuns(2 * part)};
    return pattern.record([&] { return emitPairMerge(round); });
  }

  LogicalResult addMergeRounds(Value records) {
    // Where the last round gives records too, it is like the others.
    LaunchPattern next(site), final(site);
    LaunchPattern &last = task.endsFusion() ? final : next;
    if (failed(recordMerge(last, task.endsFusion())))
      return failure();
    for (int64_t part = span;; part *= 2) {
      endings.push_back(
          last.launch(records, {part}, {length - part - 1, 2 * part - length}));
      if (std::min(length.max(), kMaxSymbolValue) <= 2 * part)
        return success();
      if (next.isEmpty() && failed(recordMerge(next, /*isLast=*/false)))
        return failure();
      records = next.launch(records, {part}, {length - 2 * part - 1}).front();
    }
  }

  const LaunchSite &site;
  const SortTask &task;
  const SortLayout &layout;
  const Extent &length, &keep;
  /// The records of the largest tile.
  int64_t span;
  bool keepsFew;
  /// The results of each round that may be the last.
  SmallVector<Scalars> endings;
};
} // namespace

FailureOr<Scalars> tuff::emitMergeSort(const LaunchSite &site,
                                       const SortTask &task,
                                       const SortLayout &layout) {
  MergeSorter sorter(site, task, layout);
  return task.lines.length.isStatic() ? sorter.emitStatic()
                                      : sorter.emitDynamic();
}
