//===- Source.h - Source text as people save it ---------------------------===//
//
// The one place where the bytes of a .mlir file become text for MLIR's parser.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_COMPILER_SOURCE_H
#define TUFF_COMPILER_SOURCE_H

#include "tuff/Files/Read.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>

namespace tuff {

constexpr SizeLimits kSourceLimits = {.file = uint64_t{4} << 30};

/// Returns `file` as UTF-8 with no byte-order mark and with LF line ends.
/// Fails, with a message that opens with the file's name, if it is not text,
/// is too long, or nests deeply enough to overflow the parser's stack.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
prepareSource(llvm::MemoryBufferRef file);

} // namespace tuff

#endif // TUFF_COMPILER_SOURCE_H
