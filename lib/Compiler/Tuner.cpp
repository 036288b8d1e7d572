//===- Tuner.cpp - Measures schedules on a device -------------------------===//
//
// Tries each algorithm, and then climbs from the best: each round times all its
// neighbours. Rounds are compiled on all cores, and timed with the cores idle.
//
//===----------------------------------------------------------------------===//

#include "tuff/Tuning/Tuner.h"

#include "Trial.h"

#include "tuff/Tuning/Candidates.h"

#include "mlir/AsmParser/AsmParser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ThreadPool.h"

#include <chrono>
#include <set>

using namespace mlir;
using namespace tuff;

static constexpr int kMaxRounds = 6;
/// A round that gains less than this ends the search.
static constexpr double kLeastGain = 1.02;
/// An algorithm within this factor of the best gets a round of its own.
static constexpr double kPromising = 1.6;

namespace {
/// A candidate that is ready to run, or why it is not.
struct Built {
  std::optional<runtime::Module> module;
  std::optional<runtime::Call> call;
  std::string failure;
};

class Tuner {
public:
  Tuner(const TuneOptions &options, TargetInfo target)
      : options(options), device(runtime::Device::borrow(options.device)),
        target(std::move(target)) {}

  bool tuneAll(ArrayRef<kernel::FusionOp> fusions) {
    save();
    for (auto [number, fusion] : llvm::enumerate(fusions)) {
      heading =
          llvm::formatv("[{0}/{1}] {2}", number + 1, fusions.size(),
                        kernel::FusionOp(fusion).getLabel().value_or("fusion"));
      if (!tune(fusion))
        return false;
    }
    return true;
  }

private:
  void say(const std::string &line) {
    isStopped |= options.report && !options.report(line);
  }

  bool mustStop() const {
    std::chrono::duration<double> spent =
        std::chrono::steady_clock::now() - start;
    return isStopped || (options.budget > 0 && spent.count() >= options.budget);
  }

  void save() {
    std::string warning;
    if (llvm::Error error = file.exchangeWith(options.path, warning))
      throw std::runtime_error(toString(std::move(error)));
    if (!warning.empty())
      say("warning: " + warning);
  }

  const TuningOutcome *findOutcome(const Candidate &candidate) const {
    auto found =
        llvm::find_if(entry.candidates, [&](const TuningOutcome &outcome) {
          return outcome.schedule == candidate.complete;
        });
    return found == entry.candidates.end() ? nullptr : &*found;
  }

  double getTime(const Candidate &candidate) const {
    const TuningOutcome *outcome = findOutcome(candidate);
    return outcome && outcome->isTimed() ? outcome->microseconds : HUGE_VAL;
  }

  Built build(const Candidate &candidate) const {
    Built built;
    try {
      built.module = buildTrial(device, source, [&](kernel::FusionOp fusion) {
        fusion.setScheduleAttr(parseAttribute(
            "#tuff.schedule<" + candidate.complete + ">", fusion.getContext()));
        return success();
      });
      scratch->bind(built.call.emplace(*built.module), 0);
      built.call->prepare();
    } catch (const std::exception &error) {
      built.failure = std::string("compile: ") + error.what();
    }
    return built;
  }

  TuningOutcome measure(const Candidate &candidate, const Built &built) {
    if (!built.module || !built.call || !built.failure.empty())
      return {candidate.complete, 0, built.failure};
    try {
      double seconds = scratch->run(*built.call);
      if (!std::exchange(hasBaseline, true))
        scratch->keepResults();
      else if (std::string mismatch = scratch->findMismatch();
               !mismatch.empty())
        return {candidate.complete, 0, "mismatch: " + mismatch};
      // One run is enough to rule out what is far behind.
      const TuningOutcome *best = entry.getWinner();
      if (!best || seconds < 4e-6 * best->microseconds + 5e-3)
        seconds = scratch->time(*built.module);
      return {candidate.complete, seconds * 1e6};
    } catch (const runtime::Error &error) {
      if (error.code() == TUFF_ERROR_INDEX && !hasBaseline &&
          !std::exchange(hasZeroIndices, true)) {
        scratch->clearIndices();
        return measure(candidate, built);
      }
      if (error.code() == TUFF_ERROR_DEVICE_LOST)
        isLost = isStopped = true;
      return {candidate.complete, 0, std::string("launch: ") + error.what()};
    }
  }

  /// Measures those that have no outcome yet. Returns whether that is all.
  bool runRound(ArrayRef<Candidate> round) {
    std::vector<Candidate> open;
    for (const Candidate &candidate : round)
      if (!findOutcome(candidate) &&
          llvm::none_of(open, [&](const Candidate &other) {
            return other.complete == candidate.complete;
          }))
        open.push_back(candidate);
    // Results are judged by the heuristic's, even in a search that resumes.
    if (!open.empty() && !hasBaseline && findOutcome(tried.front()))
      open.insert(open.begin(), tried.front());

    llvm::DefaultThreadPool pool;
    ArrayRef<Candidate> rest = open;
    while (!rest.empty() && !mustStop()) {
      std::vector<Built> built(
          std::min<size_t>(rest.size(), 2 * size_t{pool.getMaxConcurrency()}));
      for (size_t i = 0; i < built.size(); ++i)
        pool.async([&, i] { built[i] = build(rest[i]); });
      pool.wait();
      for (const Built &each : built) {
        const Candidate &candidate = rest.consume_front();
        TuningOutcome outcome = measure(candidate, each);
        isHopeless =
            !outcome.isTimed() && candidate.complete == tried.front().complete;
        if (!findOutcome(candidate))
          entry.candidates.push_back(std::move(outcome));
        if (isLost || isHopeless)
          return !isLost;
      }
      store();
      say(describe());
    }
    return rest.empty();
  }

  std::string describe() const {
    const TuningOutcome &first = entry.candidates.front(),
                        *best = entry.getWinner();
    if (!best)
      return heading + ": not tuned, since " + first.failure;
    return llvm::formatv(
        "{0}: {1} tried, {2} failed, {3:f1} us (heuristic {4:f1})", heading,
        entry.candidates.size(),
        llvm::count_if(entry.candidates,
                       [](const auto &each) { return !each.isTimed(); }),
        best->microseconds, first.microseconds);
  }

  void store() {
    file.entries[key] = entry;
    save();
  }

  Candidate getBest() const {
    return *llvm::min_element(tried,
                              [&](const Candidate &a, const Candidate &b) {
                                return getTime(a) < getTime(b);
                              });
  }

  bool search(kernel::FusionOp fusion) {
    if (!runRound(tried))
      return false;
    std::vector<Candidate> bases;
    for (const Candidate &algorithm : tried)
      if (getTime(algorithm) <= kPromising * getTime(getBest()))
        bases.push_back(algorithm);
    for (int round = 0; round < kMaxRounds && !isHopeless; ++round) {
      double before = getTime(getBest());
      std::vector<Candidate> next;
      for (const Candidate &base : bases)
        llvm::append_range(next, getNeighbours(fusion, target, base));
      if (!runRound(next))
        return false;
      llvm::append_range(tried, next);
      if (getTime(getBest()) * kLeastGain > before)
        break;
      bases = {getBest()};
    }
    return true;
  }

  bool tune(kernel::FusionOp fusion) {
    key = getTuningKey(fusion, target);
    auto stored = file.entries.find(key);
    entry = stored == file.entries.end() ? TuningEntry() : stored->second;
    tried = getAlgorithms(fusion, target);
    if (entry.isComplete || tried.empty()) {
      say(heading + (tried.empty() ? ": has no schedule" : ": tuned already"));
      return true;
    }
    if (mustStop())
      return false;
    std::string types;
    llvm::raw_string_ostream(types) << FunctionType::get(
        fusion.getContext(), fusion.getOperandTypes(), fusion.getResultTypes());
    // Times for other sizes of the bucket do not compare with these.
    if (entry.types != types)
      entry = {fusion.getLabel().value_or("fusion").str(), types};
    source = isolate(fusion);
    scratch.reset();
    scratch = std::make_unique<Scratch>(device, fusion);
    hasBaseline = isHopeless = hasZeroIndices = false;
    entry.isComplete = search(fusion);
    if (entry.candidates.empty())
      return false;
    store();
    if (isLost)
      throw std::runtime_error("the device was lost in " +
                               entry.candidates.back().schedule +
                               "; tuning again will pass over that schedule");
    if (entry.isComplete)
      say(describe() +
          (entry.getWinner() ? ": " + entry.getWinner()->schedule : ""));
    return entry.isComplete;
  }

  const TuneOptions &options;
  runtime::Device device;
  TargetInfo target;
  std::chrono::steady_clock::time_point start =
      std::chrono::steady_clock::now();
  TuningFile file;
  bool isStopped = false, isLost = false;

  // These belong to the fusion at hand.

  std::string heading, source;
  TuningKey key;
  TuningEntry entry;
  std::vector<Candidate> tried;
  std::unique_ptr<Scratch> scratch;
  /// Without the heuristic's results, nothing can be judged.
  bool hasBaseline = false, isHopeless = false;
  bool hasZeroIndices = false;
};
} // namespace

llvm::Expected<bool> tuff::tuneFusions(ModuleOp module, StringRef precision,
                                       const TuneOptions &options) {
  llvm::Expected<TargetInfo> target =
      TargetInfo::fromJson(tuff_device_get_info(options.device)->description);
  if (!target)
    return target.takeError();
  std::set<TuningKey> keys;
  SmallVector<kernel::FusionOp> fusions;
  module.walk([&](kernel::FusionOp fusion) {
    setPrecision(fusion, precision);
    if (isTunable(fusion) && keys.insert(getTuningKey(fusion, *target)).second)
      fusions.push_back(fusion);
  });
  try {
    return Tuner(options, *target).tuneAll(fusions);
  } catch (const std::runtime_error &error) {
    return llvm::createStringError(error.what());
  }
}
