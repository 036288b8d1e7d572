//===- Json.h - JSON from outside -----------------------------------------===//

#ifndef TUFF_FILES_JSON_H
#define TUFF_FILES_JSON_H

#include "llvm/Support/JSON.h"

namespace tuff {

/// Parses text that may open with a byte-order mark. LLVM's parser recurses, so
/// this refuses nesting deeper than any of our formats has.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef text);

} // namespace tuff

#endif // TUFF_FILES_JSON_H
