//===- Embed.h - A module as C source -------------------------------------===//

#ifndef TUFF_TOOLS_TUFF_COMPILE_EMBED_H
#define TUFF_TOOLS_TUFF_COMPILE_EMBED_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tuff::tools {

bool isIdentifier(llvm::StringRef name);

/// Returns source, for C or C++, that defines `<name>_data` and `<name>_size`.
std::string embed(llvm::StringRef module, llvm::StringRef name);

} // namespace tuff::tools

#endif // TUFF_TOOLS_TUFF_COMPILE_EMBED_H
