//===- ScanLayout.h - How threads share a scan ----------------------------===//
//
// A team of threads goes along its lines one chunk at a time.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_SCAN_SCANLAYOUT_H
#define TUFF_LIB_CODEGEN_EMITTERS_SCAN_SCANLAYOUT_H

#include "Emitters/Scan/ScanRule.h"
#include "Parameters.h"

#include "tuff/Target/TargetInfo.h"

namespace tuff {

struct ScanLayout {
  static ScanLayout choose(const ScanRule &rule, const TargetInfo &target,
                           Parameters &parameters);

  int64_t getLinesPerTeam() const { return isRow ? 1 : vector; }
  /// The workgroups that it takes to cover each of `lines` once.
  Extent countBlocks(const Lines &lines) const {
    return ceilDiv(lines.count, workgroupSize / team * getLinesPerTeam());
  }
  Extent countChunks(const Lines &lines) const {
    return ceilDiv(lines.length, team * unroll * (isRow ? vector : 1));
  }
  /// The chunks that a workgroup takes of a line, and the workgroups on it.
  Extent countPasses(const Lines &lines) const {
    return max(ceilDiv(countChunks(lines), split), 1);
  }
  Extent countParts(const Lines &lines) const {
    return split == 1 ? 1
                      : max(ceilDiv(countChunks(lines), countPasses(lines)), 1);
  }

  /// Whether neighbouring threads, and the lanes of a vector, take neighbours
  /// on one line, or the same position of neighbouring lines.
  bool isRow;
  int64_t workgroupSize;
  /// The threads that share a line.
  int64_t team;
  int64_t vector;
  /// The vectors that a thread takes of each chunk.
  int64_t unroll;
  /// The most workgroups that share a line. Above 1, a launch before the scan
  /// finds the total of each one's part.
  Extent split;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_SCAN_SCANLAYOUT_H
