//===- Read.h - Whole files, within a limit -------------------------------===//

#ifndef TUFF_FILES_READ_H
#define TUFF_FILES_READ_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tuff {

/// The most bytes to accept. A pipe's length is known only once it has been
/// read, so it has a limit of its own, which ends one that is endless.
struct SizeLimits {
  uint64_t file = UINT64_MAX;
  uint64_t pipe = uint64_t{1} << 30;
};

/// The bytes of memory that this machine has.
uint64_t getHostMemory();

/// Copies a file, a pipe or a device: a mapping would raise SIGBUS if the file
/// shrank. A zero follows the bytes. An error gives the cause, without a name.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(llvm::StringRef path, SizeLimits limits = {});

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readStandardInput(SizeLimits limits = {});

} // namespace tuff

#endif // TUFF_FILES_READ_H
