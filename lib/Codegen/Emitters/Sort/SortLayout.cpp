//===- SortLayout.cpp - How threads share a sort --------------------------===//
//
// The heuristics. They prefer odd numbers of items, which avoid bank conflicts.
// A dynamic extent counts as large, since teams shrink to fit at launch.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Sort/MergeSort.h"

using namespace mlir;
using namespace tuff;
using llvm::divideCeilSigned;

static constexpr int64_t kMaxItems = 32;

SortLayout SortLayout::choose(const SortTask &task, const TargetInfo &target,
                              Parameters &parameters) {
  const Lines &lines = task.lines;
  int64_t length = std::min(lines.length.max(), kMaxSymbolValue);
  bool isWide = task.keyType.isInteger(64);
  int64_t usual = isWide ? 9 : 17;
  SortLayout layout{};
  layout.workgroupSize =
      parameters.choosePowerOfTwo("workgroup", length > 128 * usual ? 256 : 128,
                                  1, target.maxWorkgroupSize);
  int64_t fitting = SharedRecords::getMaxItems(
      task.keyType, layout.workgroupSize, target.maxWorkgroupMemory);
  int64_t most = (std::clamp<int64_t>(fitting, 1, usual + 6) - 1) | 1;
  usual = std::min(usual, most);

  // On an idle device, more threads with fewer items finish sooner.
  bool isIdle =
      (lines.count * lines.length).max() < target.computeUnits * 256 * usual;
  layout.team = parameters.choosePowerOfTwo(
      "team",
      divideCeilSigned(length, isIdle ? std::min<int64_t>(usual, 5) : usual), 1,
      layout.workgroupSize);
  int64_t whole = divideCeilSigned(length, layout.team) | 1;
  layout.items =
      parameters.choose("items", whole <= most ? whole : usual, 1, kMaxItems);
  layout.mergeItems = parameters.choose(
      "merge_items", std::min<int64_t>(usual, isIdle ? 5 : 11), 1, kMaxItems);
  return layout;
}
