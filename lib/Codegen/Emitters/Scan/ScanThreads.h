//===- ScanThreads.h - Scans the states of cooperating threads ------------===//
//
// Uses subgroup shuffles where the kernel has them, and workgroup memory for
// the rest. The order is fixed, so results repeat bit for bit.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_SCAN_SCANTHREADS_H
#define TUFF_LIB_CODEGEN_EMITTERS_SCAN_SCANTHREADS_H

#include "Emitters/MergeThreads.h"
#include "Emitters/Scan/ScanRule.h"

namespace tuff {

struct TeamScan {
  /// The merge of the states of the teammates with lower ids.
  Scalars before;
  /// The merge of the whole team's states.
  Scalars total;
};

class ThreadScanner {
public:
  ThreadScanner(Elemental &e, const ScanRule &rule, Team team)
      : e(e), rule(rule), team(team) {}

  /// Scans each of `states` on its own. All threads of the workgroup must take
  /// part.
  llvm::SmallVector<TeamScan> scan(llvm::ArrayRef<Scalars> states);

private:
  void scanThroughMemory(llvm::MutableArrayRef<TeamScan> scans, Team round);

  Elemental &e;
  const ScanRule &rule;
  Team team;
  /// For each scalar of each state, a buffer with one slot a thread.
  llvm::SmallVector<Scalars> slots;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_SCAN_SCANTHREADS_H
