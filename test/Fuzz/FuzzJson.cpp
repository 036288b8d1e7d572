//===- FuzzJson.cpp - A libFuzzer target for tunings and descriptions -----===//

#include "tuff/Target/TargetInfo.h"
#include "tuff/Tuning/TuningFile.h"

using namespace tuff;

/// What has been read must be written in a form that reads the same.
static void checkTuning(llvm::StringRef text) {
  std::optional<TuningFile> file = expectedToOptional(TuningFile::parse(text));
  if (!file)
    return;
  std::string printed = file->print();
  std::optional<TuningFile> again =
      expectedToOptional(TuningFile::parse(printed));
  if (!again || again->print() != printed)
    std::abort();
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  llvm::StringRef text(reinterpret_cast<const char *>(data), size);
  checkTuning(text);
  consumeError(TargetInfo::fromJson(text).takeError());
  return 0;
}
