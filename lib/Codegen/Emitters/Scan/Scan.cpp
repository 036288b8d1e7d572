//===- Scan.cpp - Kernels of running sums, products and extremes ----------===//
//
// A thread merges short runs of a line in registers, its team scans their
// states, and a carry passes from one chunk to the next. Nothing is masked on
// the way: what is read past the end of a line reaches no result.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Emitter.h"
#include "Emitters/Scan/ScanLayout.h"
#include "Emitters/Scan/ScanThreads.h"

using namespace mlir;
using namespace tuff;
using llvm::divideCeilSigned;

namespace {
/// Consecutive positions, all in one thread, of one of that thread's lines.
struct Run {
  size_t line;
  SmallVector<IndexExpr> positions;
};

/// One launch of a scan.
class ScanKernel {
public:
  /// A kernel that `onlySums` goes through memory backward, and so leaves in
  /// the cache what the scan after it reads first.
  ScanKernel(const LaunchSite &site, const ScanRule &rule,
             const ScanLayout &layout, bool onlySums)
      : rule(rule), layout(layout), passes(layout.countPasses(rule.lines)),
        parts(layout.countParts(rule.lines)),
        launch(site, onlySums ? "totals" : "scan",
               {layout.workgroupSize,
                layout.countBlocks(rule.lines) *
                    (onlySums ? countTotals() : parts),
                getTeam().usesSubgroups(layout.workgroupSize, site.target)}),
        e(launch.elemental), scanner(e, rule, getTeam()) {
    KernelBuilder &builder = launch.builder;
    int64_t teams = layout.workgroupSize / layout.team;
    Extent blocks = layout.countBlocks(rule.lines);
    IndexExpr workgroup = builder.getWorkgroupId(),
              thread = builder.getThreadId();
    if (onlySums)
      workgroup = (blocks * parts - 1) - workgroup;
    // Neighbouring workgroups read neighbouring memory, as threads do.
    IndexExpr team;
    if (layout.isRow) {
      part = mod(workgroup, parts);
      member = mod(thread, layout.team);
      team = floorDiv(workgroup, parts) * teams + floorDiv(thread, layout.team);
    } else {
      part = floorDiv(workgroup, blocks);
      member = floorDiv(thread, teams);
      team = mod(workgroup, blocks) * teams + mod(thread, teams);
    }
    for (int64_t lane = 0; lane < layout.getLinesPerTeam(); ++lane)
      lines.push_back(team * layout.getLinesPerTeam() + lane);
  }

  /// Gives a tensor with the total of each part of each line.
  FailureOr<Scalars> emitTotals() {
    SmallVector<Scalars> states(lines.size(), rule.getIdentity(e));
    loopOverStates(e.builder, e.constant(passes), states, [&](IndexExpr pass) {
      for (const Run &run : getRuns((passes - 1) - pass))
        states[run.line] = rule.merge(e, states[run.line], sum(run));
    });
    SmallVector<ElementWrite> writes;
    SmallVector<TeamScan> scans = scanner.scan(states);
    for (auto [line, scan] : llvm::zip_equal(lines, scans))
      writes.push_back(
          {getTotalOffset(line, part), scan.total.back(),
           Guard::below(line, rule.lines.count) & Guard::below(member, 1)});
    launch.access.write(
        launch.access.addResult(makeTensorType(rule.lines.count * countTotals(),
                                               writes.front().value.getType())),
        writes);
    return launch.finish();
  }

  /// Gives the results of `op`'s fusion. `totals` is null without a split.
  FailureOr<Scalars> emitScan(Operation *op, Value totals) {
    Scalars buffers = launch.addFusionResults();
    SmallVector<Scalars> carries(lines.size(), rule.getIdentity(e));
    // A launch that turns out to need no split skips this.
    if (totals)
      loopOverStates(e.builder, parts.isStatic() ? e.constant(1) : min(part, 1),
                     carries,
                     [&](IndexExpr) { addEarlierParts(totals, carries); });
    loopOverStates(e.builder, e.constant(passes), carries, [&](IndexExpr pass) {
      SmallVector<Run> runs = getRuns(pass);
      SmallVector<TeamScan> scans = scanner.scan(
          llvm::map_to_vector(runs, [&](const Run &run) { return sum(run); }));
      SmallVector<Index> indices;
      SmallVector<Guard> guards;
      for (auto [run, scan] : llvm::zip_equal(runs, scans)) {
        IndexExpr line = lines[run.line];
        Scalars &carry = carries[run.line];
        Scalars state = rule.merge(e, carry, scan.before);
        for (IndexExpr position : run.positions) {
          state = rule.append(e, state, rule.read(e, line, position));
          indices.push_back(rule.lines.locate(line, position));
          guards.push_back(Guard::below(line, rule.lines.count) &
                           Guard::below(position, rule.lines.length));
          defineLineResults(e, op, indices.back(), state);
        }
        carry = rule.append(e, carry, scan.total);
      }
      launch.writeRoots(buffers, indices, guards);
    });
    return launch.finish();
  }

private:
  /// The totals of a line: none if it turns out at launch to be one part.
  Extent countTotals() const { return parts * min(parts - 1, 1); }

  Team getTeam() const {
    return {layout.team, layout.isRow ? 1 : layout.workgroupSize / layout.team};
  }

  /// This thread's share of a chunk. Along a row, each of its vectors is a run.
  /// Across rows, each lane is.
  SmallVector<Run> getRuns(IndexExpr pass) const {
    IndexExpr chunk = part * passes + pass;
    int64_t turns = layout.isRow ? layout.unroll : 1;
    int64_t length = layout.isRow ? layout.vector : layout.unroll;
    SmallVector<Run> runs;
    for (size_t line = 0; line < lines.size(); ++line) {
      for (int64_t turn = 0; turn < turns; ++turn) {
        runs.push_back({line, {}});
        for (int64_t step = 0; step < length; ++step)
          runs.back().positions.push_back(
              ((chunk * turns + turn) * layout.team + member) * length + step);
      }
    }
    return runs;
  }

  Scalars sum(const Run &run) {
    Scalars state;
    for (IndexExpr position : run.positions) {
      Scalars element = rule.read(e, lines[run.line], position);
      state = state.empty() ? element : rule.append(e, state, element);
    }
    return state;
  }

  IndexExpr getTotalOffset(IndexExpr line, IndexExpr source) const {
    return layout.isRow ? line * parts + source
                        : source * rule.lines.count + line;
  }

  /// Merges into `states` the totals of the parts before this workgroup's.
  void addEarlierParts(Value totals, MutableArrayRef<Scalars> states) {
    int64_t unroll =
        std::min(layout.unroll, divideCeilSigned(parts.max(), layout.team));
    loopOverStates(
        e.builder, ceilDiv(part, unroll * layout.team), states,
        [&](IndexExpr pass) {
          for (int64_t turn = 0; turn < unroll; ++turn) {
            IndexExpr source = (pass * unroll + turn) * layout.team + member;
            Value isEarlier = e.builder.emit(Guard::below(source - part, 0));
            for (auto [line, state] : llvm::zip_equal(lines, states)) {
              Scalars total = rule.restore(
                  e, line,
                  launch.access.read(totals, getTotalOffset(line, source)));
              state = selectState(e.builder, isEarlier,
                                  rule.merge(e, state, total), state);
            }
          }
        });
    SmallVector<TeamScan> scans = scanner.scan(states);
    for (auto [state, scan] : llvm::zip_equal(states, scans))
      state = scan.total;
  }

  const ScanRule &rule;
  const ScanLayout &layout;
  Extent passes, parts;
  Launch launch;
  Elemental &e;
  ThreadScanner scanner;
  /// This workgroup among those of a split, and this thread in its team.
  IndexExpr part, member;
  /// The team's lines, some of which may lie past the last.
  SmallVector<IndexExpr> lines;
};

struct ScanEmitter final : Emitter {
  ScanEmitter(ScanRule rule, const ScanLayout &layout)
      : rule(std::move(rule)), layout(layout) {}

  FailureOr<Scalars> emit(const LaunchSite &site) const override {
    Value totals;
    if (layout.countParts(rule.lines) != 1) {
      FailureOr<Scalars> results =
          ScanKernel(site, rule, layout, /*onlySums=*/true).emitTotals();
      if (failed(results))
        return failure();
      totals = results->front();
    }
    return ScanKernel(site, rule, layout, /*onlySums=*/false)
        .emitScan(getAnchor(site.fusion), totals);
  }

  ScanRule rule;
  ScanLayout layout;
};
} // namespace

bool tuff::isScan(Operation *op) { return ScanRule::get(op).has_value(); }

std::unique_ptr<Emitter> tuff::createScanEmitter(kernel::FusionOp fusion,
                                                 const TargetInfo &target,
                                                 Parameters &parameters) {
  ScanRule rule = *ScanRule::get(getAnchor(fusion));
  return std::make_unique<ScanEmitter>(
      rule, ScanLayout::choose(rule, target, parameters));
}
