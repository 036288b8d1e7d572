//===- SortKernels.cpp - The kernels of a stable sort ---------------------===//
//
// A workgroup sorts or merges in its own memory. Searches find the parts of two
// runs that make up its share of their merge.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Sort/SortKernels.h"

#include "Emitters/Sort/Search.h"

using namespace mlir;
using namespace tuff;

Record tuff::readRecord(Launch &launch, Value records, IndexExpr offset) {
  Value key = launch.access.read(records, offset * 2);
  Value position = launch.access.read(records, offset * 2 + 1);
  if (position.getType().isInteger(64))
    position = launch.builder.apply(ScalarOp::LowWord, position);
  return {key, position};
}

namespace {
/// One workgroup's share of the merge of two runs.
struct MergeTile {
  IndexExpr line;
  /// Where the first run starts on the line, and the lengths of both.
  RunPair runs;
  /// The share starts this far into the merge, and at `place` on the new line.
  IndexExpr skipped, place;
  IndexExpr count;
};

class RoundEmitter : SortRound {
public:
  explicit RoundEmitter(const SortRound &round)
      : SortRound(round), mergeSpan(layout.workgroupSize * layout.mergeItems) {}

  FailureOr<Scalars> sortTiles(const Extent &team) const {
    int64_t items = layout.items;
    Extent span = team * items, teams = floorDiv(layout.workgroupSize, team);
    Extent perLine = to.isSorted() ? 1 : ceilDiv(from.length, span);
    Extent tiles = perLine * task.lines.count;
    Launch launch(site, "tiles", {layout.workgroupSize, ceilDiv(tiles, teams)});
    KernelBuilder &builder = launch.builder;
    SharedRecords shared(builder, task.keyType, items);

    // Spreads `count` records of each team's tile over all threads, so that
    // neighbours access neighbouring memory.
    struct Place {
      IndexExpr team, rank, line, position;
      Guard isReal;
    };
    auto getPlaces = [&](const Extent &count, const Extent &length,
                         bool isRecords) {
      bool isAcross = !isRecords && task.lines.stride != 1;
      int64_t most =
          std::min((teams * count).max(), layout.workgroupSize * items);
      SmallVector<Place> places;
      for (int64_t first = 0; first < most; first += layout.workgroupSize) {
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

    bool hasRecords = records != nullptr;
    Record padding = shared.getPadding();
    SmallVector<Place> sources = getPlaces(span, from.length, hasRecords);
    SmallVector<Record> loaded;
    for (const Place &at : sources)
      loaded.push_back(
          hasRecords
              ? read(launch, at.line, at.position)
              : Record{task.readKey(launch.elemental,
                                    task.lines.locate(at.line, at.position),
                                    at.isReal),
                       builder.emit(at.position)});
    for (auto [at, record] : llvm::zip_equal(sources, loaded))
      shared.store(
          at.team * span + at.rank,
          {builder.select(at.isReal, record.key, padding.key),
           builder.select(at.isReal, record.position, padding.position)});

    Extent stride = shared.sort(team, to.run);
    Scalars buffers = addResults(launch);
    for (const Place &at : getPlaces(to.run, to.length, !endsFusion()))
      builder.when(at.isReal, [&] {
        write(launch, buffers, at.line, at.position,
              shared.load(at.team * stride + at.rank));
      });
    return launch.finish();
  }

  FailureOr<Scalars> mergePairs() const {
    // A launch of its own keeps the searches' waits out of the merge. The last
    // merge may lack a buffer for their outcome.
    kernel::FusionOp fusion = site.fusion;
    int64_t buffersToWrite =
        endsFusion() ? fusion.getNumOperands() + fusion.getNumResults() : 1;
    Value splits;
    if (buffersToWrite + 2 <= site.target.maxStorageBuffers) {
      FailureOr<Scalars> results = emitSplits();
      if (failed(results))
        return failure();
      splits = results->front();
    }

    Launch launch(site, "merge",
                  {layout.workgroupSize, countMergeTiles() * task.lines.count});
    KernelBuilder &builder = launch.builder;
    MergeTile tile = getMergeTile(builder.getWorkgroupId());
    auto getSplit = [&](int64_t side) {
      if (!splits)
        return findSplit(launch, tile, tile.skipped + tile.count * side);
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
    SmallVector<Record> loaded;
    for (int64_t item = 0; item < layout.mergeItems; ++item) {
      IndexExpr slot = builder.getThreadId() + item * layout.workgroupSize;
      Value origin = builder.select(Guard::below(slot - fromFirst, 0),
                                    builder.emit(first), builder.emit(second));
      slots.push_back(slot);
      loaded.push_back(
          read(launch, tile.line,
               builder.bindVariable(origin, -mergeSpan, from.length) + slot));
    }
    for (auto [slot, record] : llvm::zip_equal(slots, loaded))
      shared.store(slot, record);

    shared.merge(fromFirst, tile.count - fromFirst);
    Scalars buffers = addResults(launch);
    for (IndexExpr slot : slots)
      builder.when(Guard::below(slot - tile.count, 0), [&] {
        write(launch, buffers, tile.line, tile.place + slot, shared.load(slot));
      });
    return launch.finish();
  }

private:
  /// Splits a tile's number into its line and its number on that. Tiles that
  /// share cache lines of the operand are neighbours.
  std::pair<IndexExpr, IndexExpr> splitTile(IndexExpr tile,
                                            const Extent &perLine) const {
    if (task.lines.stride == 1 || perLine == 1)
      return {floorDiv(tile, perLine), mod(tile, perLine)};
    return {mod(tile, task.lines.count), floorDiv(tile, task.lines.count)};
  }

  /// The workgroups that make one line of `to`. None takes part in two runs.
  Extent countMergeTiles() const {
    return floorDiv(to.length, to.run) * ceilDiv(to.run, mergeSpan) +
           ceilDiv(mod(to.length, to.run), mergeSpan);
  }

  MergeTile getMergeTile(IndexExpr number) const {
    auto [line, column] = splitTile(number, countMergeTiles());
    Extent perRun = ceilDiv(to.run, mergeSpan);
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
  IndexExpr findSplit(Launch &launch, const MergeTile &tile,
                      IndexExpr count) const {
    auto readFirst = [&](IndexExpr at) {
      return read(launch, tile.line, tile.runs.start + at).key;
    };
    auto readSecond = [&](IndexExpr at) { return readFirst(at + from.run); };
    return findMergeSplit(launch.builder, {tile.runs.firstLength, readFirst},
                          {tile.runs.secondLength, readSecond}, count);
  }

  /// Gives a tensor with the splits at the start and the end of each tile.
  FailureOr<Scalars> emitSplits() const {
    constexpr int64_t workgroupSize = 64;
    Extent count = 2 * countMergeTiles() * task.lines.count;
    Launch launch(site, "splits",
                  {workgroupSize, ceilDiv(count, workgroupSize)});
    KernelBuilder &builder = launch.builder;
    Value buffer = launch.access.addResult(
        makeTensorType(count, builder.getTypes().getI32Type()));
    builder.whenInRange(
        builder.getWorkgroupId() * workgroupSize + builder.getThreadId(), 0,
        count - 1, [&](IndexExpr number) {
          MergeTile tile = getMergeTile(floorDiv(number, 2));
          IndexExpr split = findSplit(
              launch, tile, tile.skipped + tile.count * mod(number, 2));
          launch.access.write(buffer,
                              ElementWrite{number, builder.emit(split), {}});
        });
    return launch.finish();
  }

  Record read(Launch &launch, IndexExpr line, IndexExpr position) const {
    return readRecord(launch, records, line * from.length + position);
  }

  Scalars addResults(Launch &launch) const {
    if (endsFusion())
      return launch.addFusionResults();
    return {launch.access.addResult(getRecordsType(task, to.length))};
  }

  void write(Launch &launch, ArrayRef<Value> buffers, IndexExpr line,
             IndexExpr place, Record record) const {
    if (endsFusion()) {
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

  /// The records that one workgroup merges.
  int64_t mergeSpan;
};
} // namespace

FailureOr<Scalars> tuff::emitTileSort(const SortRound &round,
                                      const Extent &team) {
  return RoundEmitter(round).sortTiles(team);
}

FailureOr<Scalars> tuff::emitPairMerge(const SortRound &round) {
  return RoundEmitter(round).mergePairs();
}
