//===- arena_packing.h - Offsets for values with lifetimes ----------------===//
//
// Places the largest value first, each in the lowest gap that is free for its
// whole life. The compiler packs static sizes with this, and the runtime those
// that it learns at launch.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_ARENA_PACKING_H
#define TUFF_ARENA_PACKING_H

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <vector>

namespace tuff::format {

/// `size` bytes that are needed from time `first` to time `last`, inclusive.
struct Lifetime {
  uint64_t size;
  uint64_t first, last;
};

namespace detail {

/// Sorted ranges [first, second) that do not touch.
class Ranges {
public:
  void add(uint64_t begin, uint64_t end) {
    auto from = std::ranges::lower_bound(ranges, begin, {}, &Range::second);
    auto to = from;
    for (; to != ranges.end() && to->first <= end; ++to) {
      begin = std::min(begin, to->first);
      end = std::max(end, to->second);
    }
    ranges.insert(ranges.erase(from, to), {begin, end});
  }

  /// Returns the end of the first range that meets `size` bytes at `offset`, or
  /// `offset` if they are free.
  uint64_t skip(uint64_t offset, uint64_t size) const {
    auto next = std::ranges::upper_bound(ranges, offset, {}, &Range::second);
    return next != ranges.end() && next->first < offset + size ? next->second
                                                               : offset;
  }

  uint64_t getTop() const { return ranges.empty() ? 0 : ranges.back().second; }

private:
  using Range = std::pair<uint64_t, uint64_t>;
  std::vector<Range> ranges;
};

/// A segment tree over time, of the bytes that are taken.
class Occupancy {
public:
  explicit Occupancy(size_t times)
      : leaves(std::bit_ceil(times)), throughout(2 * leaves),
        sometimes(2 * leaves) {}

  /// Takes the lowest gap that lies within one page, and returns its offset.
  uint64_t take(const Lifetime &life, uint64_t pageSize) {
    inner.clear();
    outer.clear();
    cover(life, 1, 0, leaves - 1);
    std::vector<const Ranges *> taken;
    taken.reserve(inner.size() + outer.size());
    for (size_t node : inner)
      taken.push_back(&sometimes[node]);
    for (size_t node : outer)
      taken.push_back(&throughout[node]);

    // Giving up on a crowded arena bounds the time that one value takes.
    constexpr int kMaxRounds = 128;
    uint64_t offset = 0;
    for (int round = 0;; ++round) {
      uint64_t before = offset;
      for (const Ranges *ranges : taken)
        offset = round < kMaxRounds ? ranges->skip(offset, life.size)
                                    : std::max(offset, ranges->getTop());
      if (offset % pageSize + life.size > pageSize)
        offset += pageSize - offset % pageSize;
      if (offset == before)
        break;
    }
    for (size_t node : inner) {
      throughout[node].add(offset, offset + life.size);
      sometimes[node].add(offset, offset + life.size);
    }
    for (size_t node : outer)
      sometimes[node].add(offset, offset + life.size);
    return offset;
  }

private:
  void cover(const Lifetime &life, size_t node, size_t first, size_t last) {
    if (last < life.first || life.last < first)
      return;
    if (life.first <= first && last <= life.last) {
      inner.push_back(node);
      return;
    }
    outer.push_back(node);
    size_t middle = (first + last) / 2;
    cover(life, 2 * node, first, middle);
    cover(life, 2 * node + 1, middle + 1, last);
  }

  size_t leaves;
  /// For each node, what is taken for all its times, and for any of them. The
  /// values in a node's `throughout` are left out of the nodes below it.
  std::vector<Ranges> throughout, sometimes;
  /// The largest nodes inside one lifetime, and the nodes above those.
  std::vector<size_t> inner, outer;
};

} // namespace detail

/// Returns an offset for each value, such that those whose lives meet share no
/// byte, and none crosses a multiple of `pageSize`. No size may be above that,
/// nor their sum above 2^62. Offsets are as aligned as the sizes and the page.
inline std::vector<uint64_t> packArena(std::span<const Lifetime> values,
                                       uint64_t pageSize = uint64_t{1} << 62) {
  // Two lives meet if and only if one holds the other's start.
  std::vector<uint64_t> starts;
  for (const Lifetime &value : values)
    starts.push_back(value.first);
  std::ranges::sort(starts);
  starts.erase(std::ranges::unique(starts).begin(), starts.end());

  // Values of one size go in order of time, which wastes nothing among them.
  std::vector<size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t index) {
    return std::tuple(~values[index].size, values[index].first, index);
  });

  detail::Occupancy occupancy(starts.size());
  std::vector<uint64_t> offsets(values.size());
  for (size_t index : order) {
    Lifetime life = values[index];
    life.first = std::ranges::lower_bound(starts, life.first) - starts.begin();
    life.last =
        std::ranges::upper_bound(starts, life.last) - starts.begin() - 1;
    if (life.size > 0)
      offsets[index] = occupancy.take(life, pageSize);
  }
  return offsets;
}

} // namespace tuff::format

#endif // TUFF_ARENA_PACKING_H
