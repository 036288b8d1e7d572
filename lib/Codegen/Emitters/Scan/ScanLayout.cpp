//===- ScanLayout.cpp - How threads share a scan --------------------------===//
//
// The heuristics. A split reads the operand twice, so it is the last resort.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Scan/ScanLayout.h"

#include <numeric>

using namespace mlir;
using namespace tuff;
using llvm::divideCeilSigned;

static constexpr int64_t kMaxVector = 8, kMaxUnroll = 16;

static void chooseRowTeam(ScanLayout &layout, const Lines &lines,
                          const TargetInfo &target, Parameters &parameters) {
  // Four vectors a thread; fewer if that would leave the device idle, or a team
  // too small to read whole cache lines.
  int64_t vectors = divideCeilSigned(lines.length, layout.vector);
  int64_t team =
      std::max({divideCeilSigned(vectors, 4), std::min<int64_t>(vectors, 8),
                std::min(vectors, target.computeUnits * 256 / lines.count)});
  layout.team = parameters.choosePowerOfTwo(
      "team", std::min<int64_t>(team, 256), 1, target.maxWorkgroupSize);
  layout.workgroupSize = parameters.choosePowerOfTwo(
      "workgroup", 128, layout.team, target.maxWorkgroupSize);
  layout.unroll = parameters.choose(
      "unroll", std::min<int64_t>(divideCeilSigned(vectors, layout.team), 4), 1,
      kMaxUnroll);
}

static void chooseColumnTeam(ScanLayout &layout, const ScanRule &rule,
                             const TargetInfo &target, Parameters &parameters) {
  const Lines &lines = rule.lines;
  layout.unroll = parameters.choose(
      "unroll", std::min<int64_t>(lines.length, layout.vector > 4 ? 4 : 8), 1,
      kMaxUnroll);
  // Eight threads side by side read a cache line. Teams grow as far as it takes
  // to fill the device, or to make up for a narrow inner extent.
  int64_t across = std::min<int64_t>(
      llvm::PowerOf2Ceil(divideCeilSigned(lines.stride, layout.vector)), 8);
  int64_t largest =
      std::min<int64_t>({512, target.maxWorkgroupSize,
                         static_cast<int64_t>(llvm::bit_floor<uint64_t>(
                             target.maxWorkgroupMemory /
                             (rule.getStateBytes() * layout.vector)))});
  int64_t team =
      std::max<int64_t>(target.computeUnits * 512 * layout.vector / lines.count,
                        across < 8 ? 128 / across : 1);
  team = std::min(
      {team, largest / across, divideCeilSigned(lines.length, layout.unroll)});
  layout.team =
      parameters.choosePowerOfTwo("team", team, 1, target.maxWorkgroupSize);
  layout.workgroupSize = parameters.choosePowerOfTwo(
      "workgroup", std::max<int64_t>(128, layout.team * across), layout.team,
      target.maxWorkgroupSize);
}

ScanLayout ScanLayout::choose(const ScanRule &rule, const TargetInfo &target,
                              Parameters &parameters) {
  const Lines &lines = rule.lines;
  ScanLayout layout{.isRow = lines.stride == 1};
  layout.vector = parameters.choosePowerOfTwo(
      "vector",
      std::gcd(
          layout.isRow ? lines.length : lines.stride,
          kernel::getMaxVectorWidth(cast<ShapedType>(rule.input.getType()))),
      1, kMaxVector);
  if (layout.isRow)
    chooseRowTeam(layout, lines, target, parameters);
  else
    chooseColumnTeam(layout, rule, target, parameters);

  int64_t blocks = layout.countBlocks(lines),
          chunks = layout.countChunks(lines);
  bool isIdle = blocks * layout.workgroupSize < target.computeUnits * 384;
  int64_t split = std::min(chunks, target.computeUnits * 16 / blocks);
  layout.split =
      parameters.choose("split", isIdle && chunks > 4 ? split : 1, 1, 8192);
  return layout;
}
