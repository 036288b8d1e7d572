//===- Arena.cpp - Memory for the intermediate values of a call -----------===//

#include "Arena.h"

#include "Failure.h"
#include "tuff/arena_packing.h"

namespace tuff::impl {

using format::kAlignment;

void Arena::place(const format::PlanT &plan, Frame &frame) {
  const PhysicalDevice &physical = *device->physical;
  // Far beyond any memory, and low enough that no sum of sizes overflows.
  static constexpr uint64_t kMaxPageSize = uint64_t{1} << 40;
  auto fitPage = [](uint64_t limit) {
    return std::min(limit, kMaxPageSize) / kAlignment * kAlignment;
  };
  uint64_t pageSize =
      fitPage(std::min(physical.maxAllocationSize, physical.maxBufferSize));

  std::vector<format::Lifetime> lives;
  auto add = [&](const format::ExprT &expr, const char *what, uint64_t least,
                 uint64_t first, uint64_t last) {
    uint64_t bytes = std::max(frame.symbols.evaluateSize(expr, what), least);
    auto check = [&](const char *name, uint64_t limit) {
      if (bytes > fitPage(limit))
        fail(TUFF_ERROR_UNSUPPORTED, what, " is ", bytes, " bytes, beyond the ",
             name, " of ", physical.info.name, ", which is ", limit);
    };
    check("maxMemoryAllocationSize", physical.maxAllocationSize);
    check("maxBufferSize", physical.maxBufferSize);
    lives.push_back({format::align(bytes), first, last});
  };
  for (const auto &block : plan.blocks) {
    // Even an empty tensor is bound as a word, which it must not share.
    if (frame.symbols.satisfy(block->conditions))
      add(*block->size, "the size of an intermediate value", 1, block->first,
          block->last);
    else
      lives.push_back({});
  }
  add(*plan.arena_size, "the arena's size", 0, 0, UINT32_MAX);

  std::vector<uint64_t> offsets = format::packArena(lives, pageSize);
  std::vector<uint64_t> pageSizes;
  for (size_t index = 0; index < lives.size(); ++index) {
    size_t page = offsets[index] / pageSize;
    pageSizes.resize(std::max(pageSizes.size(), page + 1));
    pageSizes[page] = std::max(pageSizes[page],
                               offsets[index] % pageSize + lives[index].size);
  }
  pages.resize(std::max(pages.size(), pageSizes.size()));
  size = 0;
  for (size_t index = 0; index < pageSizes.size(); ++index) {
    if (!pages[index] || pages[index]->size < pageSizes[index])
      pages[index].emplace(device, pageSizes[index]);
    size += pageSizes[index];
  }

  frame.blocks.clear();
  for (size_t index = 0; index < lives.size(); ++index)
    frame.blocks.push_back(pages[offsets[index] / pageSize]->getRegion(
        offsets[index] % pageSize, lives[index].size));
  frame.arena = frame.blocks.back();
  frame.blocks.pop_back();
}

} // namespace tuff::impl
