//===- Program.h - The compiler, for the commands -------------------------===//
//
// Wraps tuff-c/compiler.h so that handles are owned and failures are thrown,
// and defines the compiler's flags, which tuff-compile and tuff-run share.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TOOLS_COMMON_PROGRAM_H
#define TUFF_TOOLS_COMMON_PROGRAM_H

#include "tuff-c/compiler.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <memory>
#include <string>

namespace tuff::tools {

/// Holds the options that a command's --help shows.
llvm::cl::OptionCategory &getToolCategory();

/// Whether the command line has a --target, and whether it has any of the
/// compiler's flags.
bool hasTargetFlag();
bool hasCompilerFlags();
/// The value of --tuning, or "".
const std::string &getTuningFlag();
/// Whether it has --grad, --vjp or --with-results.
bool hasDerivativeFlags();

/// Releases `error`, and ends the command with it unless it is null.
void check(tuff_compiler_error *error);

using Bytes = std::shared_ptr<tuff_bytes>;
Bytes own(tuff_bytes *bytes);
llvm::StringRef getText(const Bytes &bytes);

class Program {
public:
  /// Also adds the functions that --grad and --vjp ask for.
  explicit Program(llvm::MemoryBufferRef source);

  const tuff_program *get() const { return handle.get(); }
  /// The name of the last function that was added, or "".
  const std::string &getDerivative() const { return derivative; }
  const tuff_program_function &getFunction(const std::string &name) const;

  /// Compiles as the flags say, for `defaultTargets` if they name no target.
  /// `describeDevice` is called only if "native" is among the targets.
  Bytes compile(llvm::ArrayRef<std::string> defaultTargets,
                llvm::function_ref<std::string()> describeDevice) const;

  /// Tunes into the file at `path` for `budget` seconds, or with 0 to the end,
  /// and shows progress on standard error. compile() then uses that file.
  void tune(tuff_device *device, const std::string &path, double budget);

private:
  void addDerivative(const std::string &flag, const std::string &value,
                     decltype(tuff_program_add_grad) add);

  std::shared_ptr<tuff_program> handle;
  std::string derivative;
  std::string tuning = getTuningFlag();
};

} // namespace tuff::tools

#endif // TUFF_TOOLS_COMMON_PROGRAM_H
