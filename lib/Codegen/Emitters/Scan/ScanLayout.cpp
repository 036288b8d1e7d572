//===- ScanLayout.cpp - How threads share a scan --------------------------===//
//
// The heuristics. A split reads the operand twice, so it is the last resort.
// Dynamic extents fork the choice of teams, and leave the split to the launch.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Scan/ScanLayout.h"

#include <numeric>

using namespace mlir;
using namespace tuff;
using llvm::divideCeilSigned;

static constexpr int64_t kMaxVector = 8, kMaxUnroll = 16, kMaxSplit = 8192;

/// These two return whether the lines may be few and long enough to split.
static bool chooseRowTeam(ScanLayout &layout, const Lines &lines,
                          const TargetInfo &target, Parameters &parameters) {
  // A dynamic length takes several chunks rather than wasting most of one.
  std::optional<int64_t> bound =
      parameters.getBound(lines.length, {32, 256, 2048});
  int64_t length = lines.length.asStatic().value_or(
      std::max<int64_t>(bound.value_or(16384) / 4, 1));

  // Four vectors a thread; fewer if that would leave the device idle, or a team
  // too small to read whole cache lines.
  int64_t vectors = divideCeilSigned(length, layout.vector);
  int64_t team = std::max(
      {divideCeilSigned(vectors, 4), std::min<int64_t>(vectors, 8),
       std::min(vectors, target.computeUnits * 256 / lines.count.max())});
  layout.team = parameters.choosePowerOfTwo(
      "team", std::min<int64_t>(team, 256), 1, target.maxWorkgroupSize);
  layout.workgroupSize = parameters.choosePowerOfTwo(
      "workgroup", 128, layout.team, target.maxWorkgroupSize);
  layout.unroll = parameters.choose(
      "unroll", std::min<int64_t>(divideCeilSigned(vectors, layout.team), 4), 1,
      kMaxUnroll);
  return lines.length.isStatic() || !bound;
}

static bool chooseColumnTeam(ScanLayout &layout, const ScanRule &rule,
                             const TargetInfo &target, Parameters &parameters) {
  const Lines &lines = rule.lines;
  int64_t filling = target.computeUnits * 512 * layout.vector;
  std::optional<int64_t> bound =
      parameters.getBound(lines.count, {filling / 16, filling / 2});
  int64_t count = lines.count.asStatic().value_or(
      bound ? std::max<int64_t>(*bound / 4, 1) : filling);
  int64_t length = std::min(lines.length.max(), kMaxSymbolValue);
  layout.unroll = parameters.choose(
      "unroll", std::min<int64_t>(length, layout.vector > 4 ? 4 : 8), 1,
      kMaxUnroll);
  // Eight threads side by side read a cache line. Teams grow as far as it takes
  // to fill the device, or to make up for a narrow inner extent.
  int64_t across =
      std::min<int64_t>(llvm::PowerOf2Ceil(divideCeilSigned(
                            lines.stride.estimate(), layout.vector)),
                        8);
  int64_t largest =
      std::min<int64_t>({512, target.maxWorkgroupSize,
                         static_cast<int64_t>(llvm::bit_floor<uint64_t>(
                             target.maxWorkgroupMemory /
                             (rule.getStateBytes() * layout.vector)))});
  int64_t team =
      std::max<int64_t>(filling / count, across < 8 ? 128 / across : 1);
  team = std::min(
      {team, largest / across, divideCeilSigned(length, layout.unroll)});
  layout.team =
      parameters.choosePowerOfTwo("team", team, 1, target.maxWorkgroupSize);
  layout.workgroupSize = parameters.choosePowerOfTwo(
      "workgroup", std::max<int64_t>(128, layout.team * across), layout.team,
      target.maxWorkgroupSize);
  return bound.has_value();
}

/// Lines of more than 4 chunks are split if the device would be idle.
static Extent getSplit(const ScanLayout &layout, const Lines &lines,
                       const TargetInfo &target) {
  Extent blocks = layout.countBlocks(lines), chunks = layout.countChunks(lines);
  Extent idleThreads =
      target.computeUnits * 384 - blocks * layout.workgroupSize;
  Extent allowed = min(min(idleThreads, chunks - 4), 1) * kMaxSplit;
  return max(
      min(min(chunks, floorDiv(target.computeUnits * 16, blocks)), allowed), 1);
}

ScanLayout ScanLayout::choose(const ScanRule &rule, const TargetInfo &target,
                              Parameters &parameters) {
  const Lines &lines = rule.lines;
  ScanLayout layout{.isRow = lines.stride == 1};
  layout.vector = parameters.choosePowerOfTwo(
      "vector",
      std::gcd(
          (layout.isRow ? lines.length : lines.stride).getKnownDivisor(),
          kernel::getMaxVectorWidth(cast<ShapedType>(rule.input.getType()))),
      1, kMaxVector);
  bool maySplit = layout.isRow
                      ? chooseRowTeam(layout, lines, target, parameters)
                      : chooseColumnTeam(layout, rule, target, parameters);

  // In a schedule, 0 stands for a split that depends on the launch.
  layout.split = maySplit ? getSplit(layout, lines, target) : 1;
  if (int64_t fixed =
          parameters.choose("split", layout.split.asStatic().value_or(0),
                            layout.split.isStatic() ? 1 : 0, kMaxSplit))
    layout.split = fixed;
  return layout;
}
