//===- Text.h - Text as people save it ------------------------------------===//

#ifndef TUFF_FILES_TEXT_H
#define TUFF_FILES_TEXT_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace tuff {

/// Takes UTF-8, with or without a byte-order mark, or UTF-16 with one. Gives
/// UTF-8 whose lines end in LF, or nothing for binary data.
std::optional<std::string> decodeText(llvm::StringRef bytes);

} // namespace tuff

#endif // TUFF_FILES_TEXT_H
