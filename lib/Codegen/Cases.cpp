//===- Cases.cpp - Forks a schedule by the size of an extent --------------===//
//
// Visits the cases depth first.
//
//===----------------------------------------------------------------------===//

#include "Cases.h"

#include "llvm/ADT/STLExtras.h"

using namespace tuff;

std::optional<int64_t> Cases::getBound(const Extent &extent,
                                       llvm::ArrayRef<int64_t> limits) {
  if (extent.isStatic())
    return extent.getStatic();
  Range &range =
      ranges.try_emplace(extent, extent.min(), extent.max()).first->second;
  llvm::ArrayRef<int64_t> open =
      limits.drop_while([&](int64_t limit) { return limit < range.min; })
          .take_while([&](int64_t limit) { return limit < range.max; });
  if (forks && !open.empty()) {
    if (depth == path.size())
      path.push_back({0, open.size() + 1});
    size_t taken = path[depth++].taken;
    if (taken > 0)
      range.min = open[taken - 1] + 1;
    if (taken < open.size())
      range.max = open[taken];
  }
  if (limits.empty() || range.max > limits.back())
    return std::nullopt;
  return range.max;
}

Extents Cases::getConditions() const {
  Extents conditions;
  for (const auto &[extent, range] : ranges) {
    if (range.min > extent.min())
      conditions.push_back(extent - range.min);
    if (range.max < extent.max())
      conditions.push_back(range.max - extent);
  }
  return conditions;
}

bool Cases::advance() {
  while (!path.empty() && ++path.back().taken == path.back().count)
    path.pop_back();
  depth = 0;
  ranges.clear();
  return !path.empty();
}
