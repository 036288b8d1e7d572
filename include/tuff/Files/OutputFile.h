//===- OutputFile.h - Files written whole or not at all -------------------===//

#ifndef TUFF_FILES_OUTPUTFILE_H
#define TUFF_FILES_OUTPUTFILE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace tuff {

/// Whether `path` is "-", or another name for standard output.
bool isStandardOutput(llvm::StringRef path);

/// A regular file is written beside its place, and renamed there by commit();
/// without that, an older file stays as it was. A symbolic link keeps pointing
/// at its file. A pipe, a device and standard output are written directly.
/// A failure is thrown as std::runtime_error.
class OutputFile {
public:
  /// Writes `pieces`, one after another. Handlers of signals remove a file that
  /// is left over.
  OutputFile(llvm::StringRef path, llvm::ArrayRef<llvm::StringRef> pieces,
             bool handleSignals = true);
  ~OutputFile();
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;

  void commit();

private:
  void open();
  void openBeside(unsigned mode);
  void write(llvm::StringRef bytes);
  void discard();
  /// Discards the file and throws what errno says.
  [[noreturn]] void fail();

  std::string path;
  /// Both are empty if the file is written directly.
  std::string temporary, destination;
  int descriptor = -1;
  bool handleSignals;
};

/// For a library, which must leave the handlers of signals to its host: an
/// interrupt waits until the file is in place.
llvm::Error writeWhole(llvm::StringRef path, llvm::StringRef bytes);

} // namespace tuff

#endif // TUFF_FILES_OUTPUTFILE_H
