//===- TuningFile.h - What the tuner has measured -------------------------===//
//
// docs/tuning.md describes the format.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TUNING_TUNINGFILE_H
#define TUFF_TUNING_TUNINGFILE_H

#include "llvm/Support/Error.h"

#include <map>
#include <string>
#include <vector>

namespace tuff {

/// Raise it when emitters change so much that old measurements would mislead.
constexpr int64_t kEmitterVersion = 1;

struct TuningKey {
  auto operator<=>(const TuningKey &) const = default;

  std::string device;
  /// A hash of the fusion's ops and of its sizes' buckets.
  std::string fusion;
  int64_t emitters = kEmitterVersion;
  std::string driver;
};

struct TuningOutcome {
  bool isTimed() const { return failure.empty(); }

  std::string schedule;
  double microseconds = 0;
  /// Starts with "compile", "launch" or "mismatch".
  std::string failure;
};

struct TuningEntry {
  /// The fastest candidate that gave the right result, or null.
  const TuningOutcome *getWinner() const;

  /// For readers: the kernel's name, and the types that it was tuned with.
  std::string kernel, types;
  /// Whether the search ended by itself.
  bool isComplete = false;
  /// The heuristic's choice comes first.
  std::vector<TuningOutcome> candidates;
};

struct TuningFile {
  static llvm::Expected<TuningFile> parse(llvm::StringRef text);
  static llvm::Expected<TuningFile> read(llvm::StringRef path);
  std::string print() const;

  /// Merges these entries into the file, which need not exist, and takes in its
  /// others. Processes take turns, and readers see a whole file. One that is
  /// empty or cut short is first set aside, as `warning` then says.
  llvm::Error exchangeWith(llvm::StringRef path, std::string &warning);

  /// Of two entries for a key, keeps the one whose search went further.
  void merge(const TuningFile &other);
  /// Without an entry for the key's driver, takes one for another.
  const TuningEntry *findNearest(const TuningKey &key) const;

  std::map<TuningKey, TuningEntry> entries;
};

} // namespace tuff

#endif // TUFF_TUNING_TUNINGFILE_H
