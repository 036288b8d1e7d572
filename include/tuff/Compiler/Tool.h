//===- Tool.h - What every command does -----------------------------------===//
//
// Gives the commands one way to read options and files, to report a failure and
// to end: with status 0, 1 for bad input, or 2 for bad usage.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_COMPILER_TOOL_H
#define TUFF_COMPILER_TOOL_H

#include "tuff/Files/Read.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <stdexcept>

namespace tuff {

/// Ends a command with a message and status 1.
class ToolError : public std::runtime_error {
public:
  explicit ToolError(const llvm::Twine &message)
      : std::runtime_error(message.str()) {}
};

/// Ends a command with a message and status 2.
class UsageError : public ToolError {
public:
  using ToolError::ToolError;
};

/// Ends a command with status 1, once the cause has been printed.
class ReportedError : public std::exception {};

/// Parses the command line into the llvm::cl options, calls `body`, and returns
/// the exit status. A closed pipe, a full disk and a failed allocation all end
/// in a message and status 1.
int runTool(int argc, char **argv, llvm::StringRef overview,
            llvm::function_ref<void()> body);

/// Reads a whole file, or standard input for "-". The buffer's identifier names
/// it in messages.
std::unique_ptr<llvm::MemoryBuffer> readInputFile(llvm::StringRef path,
                                                  SizeLimits limits = {});

/// The same for a source or a module.
std::unique_ptr<llvm::MemoryBuffer> readProgramFile(llvm::StringRef path);

} // namespace tuff

#endif // TUFF_COMPILER_TOOL_H
