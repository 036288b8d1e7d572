//===- TuningFile.cpp - What the tuner has measured -----------------------===//

#include "tuff/Tuning/TuningFile.h"

#include "tuff/Files/Json.h"
#include "tuff/Files/OutputFile.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace llvm;
using namespace tuff;

static constexpr int64_t kFormat = 1;
static constexpr StringLiteral kOpening = "{\n  \"tuff_tuning\": ";

namespace tuff {
// NOLINTBEGIN(misc-use-internal-linkage): found by their arguments.
static bool fromJSON(const json::Value &value, TuningOutcome &outcome,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("schedule", outcome.schedule) &&
         object.mapOptional("failure", outcome.failure) &&
         (!outcome.isTimed() ||
          object.map("microseconds", outcome.microseconds));
}

static bool fromJSON(const json::Value &value,
                     std::pair<TuningKey, TuningEntry> &item, json::Path path) {
  auto &[key, entry] = item;
  json::ObjectMapper object(value, path);
  return object && object.map("device", key.device) &&
         object.map("driver", key.driver) &&
         object.map("emitters", key.emitters) &&
         object.map("fusion", key.fusion) &&
         object.map("kernel", entry.kernel) &&
         object.map("types", entry.types) &&
         object.map("complete", entry.isComplete) &&
         object.map("candidates", entry.candidates);
}
// NOLINTEND(misc-use-internal-linkage)
} // namespace tuff

const TuningOutcome *TuningEntry::getWinner() const {
  const TuningOutcome *best = nullptr;
  for (const TuningOutcome &outcome : candidates)
    if (outcome.isTimed() &&
        (!best || outcome.microseconds < best->microseconds))
      best = &outcome;
  return best;
}

/// Tells a tuning file that was cut short from one with any other fault.
static bool isCutShort(StringRef text) {
  if (!text.starts_with(kOpening) && !kOpening.starts_with(text))
    return false;
  return !errorToBool(checkJsonLimits(text)) &&
         errorToBool(parseJson(text).takeError());
}

Expected<TuningFile> TuningFile::parse(StringRef text) {
  Expected<json::Value> value = parseJson(text);
  if (!value) {
    std::string cause = toString(value.takeError());
    return createStringError(isCutShort(text)
                                 ? "the tuning file is empty or cut short"
                                 : "not a tuning file: " + cause);
  }
  json::Path::Root root("the tuning file");
  json::ObjectMapper object(*value, root);
  int64_t format = 0;
  if (!object || !object.map("tuff_tuning", format))
    return createStringError("not a tuning file");
  if (format != kFormat)
    return createStringError("tuning format " + Twine(format) +
                             " is unknown; this Tuff reads format " +
                             Twine(kFormat));
  std::vector<std::pair<TuningKey, TuningEntry>> items;
  if (!object.map("entries", items))
    return root.getError();
  return TuningFile{{items.begin(), items.end()}};
}

static Expected<TuningFile> load(StringRef path, bool &isDamaged) {
  Expected<std::unique_ptr<MemoryBuffer>> buffer = readFile(path, kJsonLimits);
  if (!buffer)
    return createFileError(path, buffer.takeError());
  Expected<TuningFile> file = TuningFile::parse((*buffer)->getBuffer());
  if (file)
    return file;
  isDamaged = isCutShort((*buffer)->getBuffer());
  return createFileError(path, file.takeError());
}

Expected<TuningFile> TuningFile::read(StringRef path) {
  bool isDamaged = false;
  return load(path, isDamaged);
}

static json::Value getText(StringRef text) { return json::fixUTF8(text); }

/// A candidate takes one line, so that files diff well.
static void writeOutcome(const TuningOutcome &outcome, raw_ostream &os) {
  os << "{\"schedule\": " << getText(outcome.schedule);
  if (outcome.isTimed())
    os << format(", \"microseconds\": %.3f}", outcome.microseconds);
  else
    os << ", \"failure\": " << getText(outcome.failure) << "}";
}

std::string TuningFile::print() const {
  std::string text;
  raw_string_ostream os(text);
  json::OStream out(os, /*IndentSize=*/2);
  auto writeEntry = [&](const TuningKey &key, const TuningEntry &entry) {
    out.attribute("device", getText(key.device));
    out.attribute("driver", getText(key.driver));
    out.attribute("emitters", key.emitters);
    out.attribute("fusion", key.fusion);
    out.attribute("kernel", getText(entry.kernel));
    out.attribute("types", getText(entry.types));
    out.attribute("complete", entry.isComplete);
    out.attributeArray("candidates", [&] {
      for (const TuningOutcome &outcome : entry.candidates)
        out.rawValue([&](raw_ostream &raw) { writeOutcome(outcome, raw); });
    });
  };
  out.object([&] {
    out.attribute("tuff_tuning", kFormat);
    out.attributeArray("entries", [&] {
      for (const auto &item : entries)
        out.object([&] { writeEntry(item.first, item.second); });
    });
  });
  return text + "\n";
}

void TuningFile::merge(const TuningFile &other) {
  auto getProgress = [](const TuningEntry &entry) {
    return std::pair(entry.isComplete, entry.candidates.size());
  };
  for (const auto &[key, entry] : other.entries)
    if (auto [own, isNew] = entries.try_emplace(key, entry);
        !isNew && getProgress(entry) > getProgress(own->second))
      own->second = entry;
}

const TuningEntry *TuningFile::findNearest(const TuningKey &key) const {
  if (auto exact = entries.find(key); exact != entries.end())
    return &exact->second;
  auto next = entries.lower_bound({key.device, key.fusion, key.emitters, ""});
  if (next == entries.end())
    return nullptr;
  TuningKey found = next->first;
  found.driver = key.driver;
  return found == key ? &next->second : nullptr;
}

Error TuningFile::exchangeWith(StringRef name, std::string &warning) {
  SmallString<256> path;
  if (sys::fs::real_path(name, path)) {
    path = name;
    if (std::error_code error = sys::fs::make_absolute(path))
      return createFileError(name, error);
  } else if (!sys::fs::is_regular_file(path)) {
    return createFileError(name, createStringError("not a regular file"));
  }
  // The file itself is replaced by each writer, so the lock is on its folder.
  int folder = open(sys::path::parent_path(path).str().c_str(),
                    O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0)
    return createFileError(name, errnoAsErrorCode());
  llvm::scope_exit unlock([&] { close(folder); });
  while (flock(folder, LOCK_EX) != 0)
    if (errno != EINTR)
      return createFileError(name, errnoAsErrorCode());

  if (sys::fs::exists(path)) {
    bool isDamaged = false;
    Expected<TuningFile> stored = load(path, isDamaged);
    if (stored) {
      TuningFile before = *stored;
      stored->merge(*this);
      entries = std::move(stored->entries);
      auto isSame = [](const auto &a, const auto &b) {
        return a.first == b.first &&
               a.second.isComplete == b.second.isComplete &&
               a.second.candidates.size() == b.second.candidates.size();
      };
      if (std::ranges::equal(entries, before.entries, isSame))
        return Error::success();
    } else if (!isDamaged) {
      return stored.takeError();
    } else {
      std::string aside = (path + ".damaged").str();
      warning =
          toString(stored.takeError()) + "; it is kept as '" + aside + "'";
      if (std::error_code error = sys::fs::copy_file(path, aside))
        return createFileError(aside, error);
    }
  }
  std::string text = print();
  // What is written must open again.
  if (Error error = checkJsonLimits(text))
    return createFileError(name, std::move(error));
  return writeWhole(path, text);
}
