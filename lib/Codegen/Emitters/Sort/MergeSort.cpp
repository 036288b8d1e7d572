//===- MergeSort.cpp - The launches of a stable sort ----------------------===//
//
// A run is cut off after as many records as are wanted. If that is few, the
// survivors of many tiles fit one tile, and are sorted again instead of merged.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Sort/MergeSort.h"

#include "Emitters/Sort/Search.h"

using namespace mlir;
using namespace tuff;
using llvm::divideCeilSigned;

Record tuff::readRecord(Launch &launch, Value records, IndexExpr offset) {
  Value key = launch.access.read(records, offset * 2);
  Value position = launch.access.read(records, offset * 2 + 1);
  if (position.getType().isInteger(64))
    position = launch.builder.apply(ScalarOp::LowWord, position);
  return {key, position};
}

namespace {
/// What a launch leaves of each line: `length` records, in sorted runs of
/// `run`. The last run may be shorter.
struct Runs {
  /// The runs that come of sorting each `span` of `length` records.
  static Runs get(int64_t length, int64_t span, int64_t keep) {
    int64_t run = std::min({length, span, keep});
    return {length / span * run + std::min(length % span, run), run};
  }
  bool isSorted() const { return length == run; }

  int64_t length, run;
  /// The launch's results. Unless it ends the fusion, that is the records.
  Scalars tensors;
};

/// One workgroup's share of the merge of two runs.
struct MergeTile {
  IndexExpr line;
  /// Where the first run starts on the line, and the lengths of both.
  RunPair runs;
  /// The share starts this far into the merge, and at `place` on the new line.
  IndexExpr skipped, place;
  IndexExpr count;
};

class MergeSorter {
public:
  MergeSorter(const LaunchSite &site, const SortTask &task,
              const SortLayout &layout)
      : site(site), task(task), layout(layout),
        mergeSpan(layout.workgroupSize * layout.mergeItems) {}

  /// Sorts tiles of the records of `from` or, if it has none, of the keys.
  FailureOr<Runs> sortTiles(const Runs &from) const {
    int64_t items = layout.items;
    int64_t team = std::min<int64_t>(
        layout.team, llvm::PowerOf2Ceil(divideCeilSigned(from.length, items)));
    int64_t span = team * items, teams = layout.workgroupSize / team;
    int64_t perLine = divideCeilSigned(from.length, span);
    int64_t tiles = perLine * task.lines.count;
    Runs to = Runs::get(from.length, span, task.keep);
    Launch launch(site, "tiles",
                  {layout.workgroupSize, divideCeilSigned(tiles, teams)});
    KernelBuilder &builder = launch.builder;
    SharedRecords shared(builder, task.keyType, items);

    // Spreads `count` records of each team's tile over all threads, so that
    // neighbours access neighbouring memory.
    struct Place {
      IndexExpr team, rank, line, position;
      Guard isReal;
    };
    auto getPlaces = [&](int64_t count, int64_t length, bool isRecords) {
      bool isAcross = !isRecords && task.lines.stride > 1;
      SmallVector<Place> places;
      for (int64_t first = 0; first < teams * count;
           first += layout.workgroupSize) {
        IndexExpr number = builder.getThreadId() + first;
        IndexExpr owner = isAcross || teams == 1 ? mod(number, teams)
                                                 : floorDiv(number, count);
        IndexExpr rank = isAcross || teams == 1 ? floorDiv(number, teams)
                                                : mod(number, count);
        IndexExpr tile = builder.getWorkgroupId() * teams + owner;
        auto [line, column] = splitTile(tile, perLine);
        IndexExpr position = column * count + rank;
        places.push_back({owner, rank, line, position,
                          Guard::below(number, teams * count) &
                              Guard::below(tile, tiles) &
                              Guard::below(position, length)});
      }
      return places;
    };

    bool hasRecords = !from.tensors.empty();
    Record padding = shared.getPadding();
    SmallVector<Place> sources = getPlaces(span, from.length, hasRecords);
    SmallVector<Record> records;
    for (const Place &at : sources)
      records.push_back(
          hasRecords
              ? read(launch, from, at.line, at.position)
              : Record{task.readKey(launch.elemental,
                                    task.lines.locate(at.line, at.position),
                                    at.isReal),
                       builder.emit(at.position)});
    for (auto [at, record] : llvm::zip_equal(sources, records))
      shared.store(
          at.team * span + at.rank,
          {builder.select(at.isReal, record.key, padding.key),
           builder.select(at.isReal, record.position, padding.position)});

    int64_t stride = shared.sort(team, to.run);
    Scalars buffers = addResults(launch, to);
    for (const Place &at : getPlaces(to.run, to.length, !endsFusion(to)))
      builder.when(at.isReal, [&] {
        write(launch, buffers, to, at.line, at.position,
              shared.load(at.team * stride + at.rank));
      });
    return finish(launch, to);
  }

  FailureOr<Runs> mergePairs(const Runs &from) const {
    Runs to = Runs::get(from.length, 2 * from.run, task.keep);
    // A launch of its own keeps the searches' waits out of the merge. The last
    // merge may lack a buffer for their outcome.
    kernel::FusionOp fusion = site.fusion;
    int64_t buffersToWrite =
        endsFusion(to) ? fusion.getNumOperands() + fusion.getNumResults() : 1;
    Value splits;
    if (buffersToWrite + 2 <= site.target.maxStorageBuffers) {
      FailureOr<Scalars> results = emitSplits(from, to);
      if (failed(results))
        return failure();
      splits = results->front();
    }

    Launch launch(
        site, "merge",
        {layout.workgroupSize, countMergeTiles(to) * task.lines.count});
    KernelBuilder &builder = launch.builder;
    MergeTile tile = getMergeTile(builder.getWorkgroupId(), from, to);
    auto getSplit = [&](int64_t side) {
      if (!splits)
        return findSplit(launch, from, tile, tile.skipped + tile.count * side);
      return builder.bindVariable(
          launch.access.read(splits, builder.getWorkgroupId() * 2 + side), 0,
          from.run);
    };
    IndexExpr begin = getSplit(0);
    IndexExpr fromFirst =
        builder.bindVariable(builder.emit(getSplit(1) - begin), 0, mergeSpan);
    // Slot s holds the record at `first + s`, or else that at `second + s`.
    IndexExpr first = tile.runs.start + begin;
    IndexExpr second = tile.runs.start + tile.runs.firstLength + tile.skipped -
                       begin - fromFirst;

    SharedRecords shared(builder, task.keyType, layout.mergeItems);
    SmallVector<IndexExpr> slots;
    SmallVector<Record> records;
    for (int64_t item = 0; item < layout.mergeItems; ++item) {
      IndexExpr slot = builder.getThreadId() + item * layout.workgroupSize;
      Value origin = builder.select(Guard::below(slot - fromFirst, 0),
                                    builder.emit(first), builder.emit(second));
      slots.push_back(slot);
      records.push_back(
          read(launch, from, tile.line,
               builder.bindVariable(origin, -mergeSpan, from.length) + slot));
    }
    for (auto [slot, record] : llvm::zip_equal(slots, records))
      shared.store(slot, record);

    shared.merge(fromFirst, tile.count - fromFirst);
    Scalars buffers = addResults(launch, to);
    for (IndexExpr slot : slots)
      builder.when(Guard::below(slot - tile.count, 0), [&] {
        write(launch, buffers, to, tile.line, tile.place + slot,
              shared.load(slot));
      });
    return finish(launch, to);
  }

private:
  /// Splits a tile's number into its line and its number on that. Tiles that
  /// share cache lines of the operand are neighbours.
  std::pair<IndexExpr, IndexExpr> splitTile(IndexExpr tile,
                                            int64_t perLine) const {
    if (task.lines.stride == 1 || perLine == 1)
      return {floorDiv(tile, perLine), mod(tile, perLine)};
    return {mod(tile, task.lines.count), floorDiv(tile, task.lines.count)};
  }

  /// The workgroups that make one line of `to`. None takes part in two runs.
  int64_t countMergeTiles(const Runs &to) const {
    return to.length / to.run * divideCeilSigned(to.run, mergeSpan) +
           divideCeilSigned(to.length % to.run, mergeSpan);
  }

  MergeTile getMergeTile(IndexExpr number, const Runs &from,
                         const Runs &to) const {
    auto [line, column] = splitTile(number, countMergeTiles(to));
    int64_t perRun = divideCeilSigned(to.run, mergeSpan);
    IndexExpr pair = floorDiv(column, perRun), start = pair * (2 * from.run);
    IndexExpr skipped = mod(column, perRun) * mergeSpan;
    IndexExpr place = pair * to.run + skipped;
    return {line,
            {start, min(from.length - start, from.run),
             min(max(from.length - from.run - start, 0), from.run)},
            skipped,
            place,
            min(min(to.run - skipped, to.length - place), mergeSpan)};
  }

  /// How many of the first `count` records of a merge come from its first run.
  IndexExpr findSplit(Launch &launch, const Runs &from, const MergeTile &tile,
                      IndexExpr count) const {
    auto readFirst = [&](IndexExpr at) {
      return read(launch, from, tile.line, tile.runs.start + at).key;
    };
    auto readSecond = [&](IndexExpr at) { return readFirst(at + from.run); };
    return findMergeSplit(launch.builder, {tile.runs.firstLength, readFirst},
                          {tile.runs.secondLength, readSecond}, count);
  }

  /// Gives a tensor with the splits at the start and the end of each tile.
  FailureOr<Scalars> emitSplits(const Runs &from, const Runs &to) const {
    constexpr int64_t workgroupSize = 64;
    int64_t count = 2 * countMergeTiles(to) * task.lines.count;
    Launch launch(site, "splits",
                  {workgroupSize, divideCeilSigned(count, workgroupSize)});
    KernelBuilder &builder = launch.builder;
    Value buffer = launch.access.addResult(
        RankedTensorType::get(count, builder.getTypes().getI32Type()));
    builder.whenInRange(
        builder.getWorkgroupId() * workgroupSize + builder.getThreadId(), 0,
        count - 1, [&](IndexExpr number) {
          MergeTile tile = getMergeTile(floorDiv(number, 2), from, to);
          IndexExpr split = findSplit(
              launch, from, tile, tile.skipped + tile.count * mod(number, 2));
          launch.access.write(buffer,
                              ElementWrite{number, builder.emit(split), {}});
        });
    return launch.finish();
  }

  static Record read(Launch &launch, const Runs &from, IndexExpr line,
                     IndexExpr position) {
    return readRecord(launch, from.tensors.front(),
                      line * from.length + position);
  }

  bool endsFusion(const Runs &to) const {
    return to.isSorted() && task.endsFusion();
  }

  Scalars addResults(Launch &launch, const Runs &to) const {
    if (endsFusion(to))
      return launch.addFusionResults();
    return {launch.access.addResult(
        RankedTensorType::get({task.lines.count, to.length, 2}, task.keyType))};
  }

  void write(Launch &launch, ArrayRef<Value> buffers, const Runs &to,
             IndexExpr line, IndexExpr place, Record record) const {
    if (endsFusion(to)) {
      Index index = task.lines.locate(line, place);
      task.define(launch.elemental, index, record);
      return launch.writeRoots(buffers, index, Guard());
    }
    if (task.keyType.isInteger(64))
      record.position =
          launch.builder.apply(ScalarOp::ExtendU, record.position);
    IndexExpr offset = (line * to.length + place) * 2;
    launch.access.write(buffers.front(), {{offset, record.key, {}},
                                          {offset + 1, record.position, {}}});
  }

  static FailureOr<Runs> finish(Launch &launch, const Runs &to) {
    FailureOr<Scalars> tensors = launch.finish();
    if (failed(tensors))
      return failure();
    return Runs{to.length, to.run, *tensors};
  }

  const LaunchSite &site;
  const SortTask &task;
  const SortLayout &layout;
  /// The records that one workgroup merges.
  int64_t mergeSpan;
};
} // namespace

FailureOr<Scalars> tuff::emitMergeSort(const LaunchSite &site,
                                       const SortTask &task,
                                       const SortLayout &layout) {
  MergeSorter sorter(site, task, layout);
  bool keepsFew = task.keep * 4 <= layout.team * layout.items;
  FailureOr<Runs> runs = sorter.sortTiles({task.lines.length, 1});
  while (succeeded(runs) && !runs->isSorted())
    runs = keepsFew ? sorter.sortTiles(*runs) : sorter.mergePairs(*runs);
  if (failed(runs))
    return failure();
  return runs->tensors;
}
