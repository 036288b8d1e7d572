//===- SharedRecords.cpp - Sorts and merges in workgroup memory -----------===//
//
// A network sorts each thread's records in registers. Then rounds of merges
// double the runs: a thread searches for where its share of the output starts
// in both runs, and takes the smaller head from there on.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Sort/SharedRecords.h"

#include "Emitters/Sort/Search.h"

using namespace mlir;
using namespace tuff;
using enum ScalarOp;

SharedRecords::SharedRecords(KernelBuilder &builder, Type keyType,
                             int64_t items)
    : builder(builder), keyType(keyType), items(items),
      firstOwnSlot(builder.getThreadId() * items) {
  // A merge reads one slot past the end of a run.
  int64_t slots = builder.getShape().workgroupSize * items + 1;
  keys = builder.allocateShared(keyType, slots);
  positions = builder.allocateShared(builder.getTypes().getI32Type(), slots);
}

int64_t SharedRecords::getMaxItems(Type keyType, int64_t workgroupSize,
                                   int64_t bytes) {
  int64_t recordBytes = keyType.getIntOrFloatBitWidth() / 8 + 4;
  return (bytes / recordBytes - 1) / workgroupSize;
}

Record SharedRecords::getPadding() const {
  return {
      builder.integer(llvm::maxIntN(keyType.getIntOrFloatBitWidth()), keyType),
      builder.integer(INT32_MAX)};
}

Value SharedRecords::read(Value buffer, Value slot) const {
  return builder.load(buffer, slot, 1).front();
}

Record SharedRecords::load(IndexExpr slot) const {
  return {read(keys, builder.emit(slot)), read(positions, builder.emit(slot))};
}

void SharedRecords::store(IndexExpr slot, const Record &record) const {
  builder.store(keys, builder.emit(slot), record.key);
  builder.store(positions, builder.emit(slot), record.position);
}

/// Calls `order` with each comparator of Batcher's odd-even merge sort. Leaving
/// out those that reach past `count` is like padding with the largest key.
static void forEachComparator(int64_t count,
                              function_ref<void(int64_t, int64_t)> order) {
  for (int64_t run = 1; run < count; run *= 2) {
    for (int64_t gap = run; gap > 0; gap /= 2) {
      for (int64_t low = 0; low + gap < count; ++low) {
        bool isUpperHalf = (low & gap) != 0;
        if (isUpperHalf == (gap < run) &&
            low / (2 * run) == (low + gap) / (2 * run))
          order(low, low + gap);
      }
    }
  }
}

void SharedRecords::sortOwnSlots() const {
  Records own;
  for (int64_t item = 0; item < items; ++item)
    own.push_back(load(firstOwnSlot + item));
  forEachComparator(items, [&](int64_t low, int64_t high) {
    Record a = own[low], b = own[high];
    Value isEarlierTie =
        builder.apply(And, builder.apply(EqualI, b.key, a.key),
                      builder.apply(LessS, b.position, a.position));
    Value swaps =
        builder.apply(Or, builder.apply(LessS, b.key, a.key), isEarlierTie);
    auto pick = [&](const Record &swapped, const Record &kept) -> Record {
      return {builder.apply(Select, swaps, swapped.key, kept.key),
              builder.apply(Select, swaps, swapped.position, kept.position)};
    };
    own[low] = pick(b, a);
    own[high] = pick(a, b);
  });
  for (int64_t item = 0; item < items; ++item)
    store(firstOwnSlot + item, own[item]);
}

Scalars SharedRecords::takeMerged(const RunPair &runs,
                                  IndexExpr skipped) const {
  IndexExpr middle = runs.start + runs.firstLength;
  auto readFirst = [&](IndexExpr at) {
    return read(keys, builder.emit(runs.start + at));
  };
  auto readSecond = [&](IndexExpr at) {
    return read(keys, builder.emit(middle + at));
  };
  IndexExpr split = findMergeSplit(builder, {runs.firstLength, readFirst},
                                   {runs.secondLength, readSecond}, skipped);

  Value slotA = builder.emit(runs.start + split), endA = builder.emit(middle);
  Value slotB = builder.emit(middle + skipped - split),
        endB = builder.emit(middle + runs.secondLength);
  Value keyA = read(keys, slotA), keyB = read(keys, slotB);
  Scalars merged;
  for (int64_t item = 0; item < items; ++item) {
    Value isOutOfA = builder.apply(EqualI, slotA, endA);
    Value takesB = builder.apply(
        And, builder.apply(LessS, slotB, endB),
        builder.apply(Or, isOutOfA, builder.apply(LessS, keyB, keyA)));
    auto pick = [&](Value ifB, Value ifA) {
      return builder.apply(Select, takesB, ifB, ifA);
    };
    Value slot = pick(slotB, slotA);
    merged.append({pick(keyB, keyA), read(positions, slot)});
    Value nextSlot = builder.apply(AddI, slot, builder.integer(1));
    Value nextKey = read(keys, nextSlot);
    slotA = pick(slotA, nextSlot);
    slotB = pick(nextSlot, slotB);
    keyA = pick(keyA, nextKey);
    keyB = pick(nextKey, keyB);
  }
  return merged;
}

void SharedRecords::mergeIntoOwnSlots(const RunPair &runs, IndexExpr skipped,
                                      const Guard &isActive) const {
  auto take = [&] { return takeMerged(runs, skipped); };
  auto idle = [&] {
    Scalars none;
    for (int64_t item = 0; item < items; ++item)
      none.append({builder.zero(keyType), builder.integer(0)});
    return none;
  };
  Scalars merged = isActive.isAlways()
                       ? take()
                       : builder.branch(builder.emit(isActive), take, idle);
  // Separates the reads of the runs from the writes that replace them.
  builder.barrier();
  builder.when(isActive, [&] {
    for (int64_t item = 0; item < items; ++item)
      store(firstOwnSlot + item, {merged[2 * item], merged[2 * item + 1]});
  });
  // Separates those writes from the reads of other threads.
  builder.barrier();
}

static IndexExpr emitLog2(KernelBuilder &builder, const Extent &value) {
  int64_t most = llvm::Log2_64(value.max());
  if (value.isStatic())
    return builder.getIndexContext().constant(most);
  return builder.bindVariable(
      builder.apply(SubI, builder.integer(31),
                    builder.apply(LeadingZeros, builder.emit(value))),
      0, most);
}

Extent SharedRecords::sort(const Extent &team, const Extent &keep) const {
  // Separates the caller's writes from the reads of the slots' owners.
  builder.barrier();
  sortOwnSlots();
  // Separates the owners' writes from the reads of other threads.
  builder.barrier();

  // A run stops growing once it takes `widest` threads. Each later round halves
  // the threads at work, and packs the runs so that whole subgroups rest.
  Extent widest = team;
  if (keep.isStatic())
    widest = min(team, static_cast<int64_t>(llvm::PowerOf2Ceil(
                           llvm::divideCeilSigned(keep.getStatic(), items))));
  IndexExpr thread = builder.getThreadId();
  int64_t threads = builder.getShape().workgroupSize;
  builder.loop(
      emitLog2(builder, team), {}, [&](IndexExpr round, const Scalars &) {
        IndexExpr uncut = builder.bindVariable(
            builder.apply(ShiftLeft, builder.integer(1), builder.emit(round)),
            1, team.max() / 2);
        IndexExpr length = min(uncut, widest) * items;
        IndexExpr width = min(uncut * 2, widest);
        IndexExpr pair = floorDiv(thread, width);
        mergeIntoOwnSlots(
            {pair * length * 2, length, length}, mod(thread, width) * items,
            widest == team ? Guard() : Guard::below(pair * uncut, threads / 2));
        return Scalars();
      });
  return widest * items;
}

void SharedRecords::merge(IndexExpr firstLength, IndexExpr secondLength) const {
  // Separates the caller's writes from the reads of the runs.
  builder.barrier();
  mergeIntoOwnSlots(
      {builder.getIndexContext().constant(0), firstLength, secondLength},
      min(firstOwnSlot, firstLength + secondLength), Guard());
}
