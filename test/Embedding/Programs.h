//===- Programs.h - The functions of programs.mlir ------------------------===//

#ifndef TUFF_TEST_EMBEDDING_PROGRAMS_H
#define TUFF_TEST_EMBEDDING_PROGRAMS_H

#include "../Runtime/Fixture.h"
#include "programs.h"

#include <filesystem>

namespace tuff::test {

inline runtime::Module loadPrograms(const runtime::Device &device) {
  return {device, programs_data, programs_size};
}

/// Binds a function from one vector.
inline runtime::Call bindCall(const runtime::Module &module,
                              const char *function,
                              const runtime::Buffer &input,
                              const runtime::Buffer &output) {
  runtime::Call call(module, function);
  call.bindInput(0, input, intsType(static_cast<int64_t>(input.size() / 4)));
  call.bindOutput(0, output);
  return call;
}

inline void collectLog(tuff_log_level level, const char *text, void *log) {
  *static_cast<std::string *>(log) +=
      (level == TUFF_LOG_WARNING ? "warning: " : "") + std::string(text) + "\n";
}

/// A name for a folder, which is removed at the end.
struct Folder {
  ~Folder() { std::filesystem::remove_all(path); }
  std::filesystem::path path =
      testing::TempDir() + "tuff é " + std::to_string(getpid());
};

class WithPrograms : public OnDevice {
protected:
  runtime::Module module = loadPrograms(device);
};

} // namespace tuff::test

#endif // TUFF_TEST_EMBEDDING_PROGRAMS_H
