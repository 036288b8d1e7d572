//===- SourceLimits.h - What MLIR's parser can take -----------------------===//
//
// The parser recurses without a bound, and takes quadratic time over a long
// word. So the text is measured before the parser sees it.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_COMPILER_SOURCELIMITS_H
#define TUFF_LIB_COMPILER_SOURCELIMITS_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace tuff {

struct Excess {
  size_t position;
  std::string message;
};

/// Finds where `text` first passes a limit.
std::optional<Excess> findExcess(llvm::StringRef text);

} // namespace tuff

#endif // TUFF_LIB_COMPILER_SOURCELIMITS_H
