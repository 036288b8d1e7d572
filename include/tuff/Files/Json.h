//===- Json.h - JSON from outside -----------------------------------------===//

#ifndef TUFF_FILES_JSON_H
#define TUFF_FILES_JSON_H

#include "tuff/Files/Read.h"
#include "llvm/Support/JSON.h"

namespace tuff {

constexpr SizeLimits kJsonLimits = {.file = uint64_t{128} << 20};

/// Refuses text that LLVM's parser could not take: it recurses, and gives each
/// object 4 kB.
llvm::Error checkJsonLimits(llvm::StringRef text);

/// Parses UTF-8, with or without a byte-order mark, or UTF-16 with one.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef text);

} // namespace tuff

#endif // TUFF_FILES_JSON_H
