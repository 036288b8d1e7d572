//===- Zip.h - Zip archives in memory -------------------------------------===//

#ifndef TUFF_TOOLS_RUN_ZIP_H
#define TUFF_TOOLS_RUN_ZIP_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace tuff::tools {

// These throw a ToolError that reads on from the file's name.

struct ZipEntry {
  std::string name;
  /// Where the archive's directory describes it.
  uint64_t offset = 0, number = 0;
};

bool looksLikeZip(llvm::StringRef file);

std::vector<ZipEntry> listZip(llvm::StringRef file);

/// Gives no more than the first `limit` bytes.
std::string extractZipEntry(llvm::StringRef file, const ZipEntry &entry,
                            uint64_t limit);

} // namespace tuff::tools

#endif // TUFF_TOOLS_RUN_ZIP_H
