//===- Source.cpp - Source text as people save it -------------------------===//
//
// Decodes a file, and refuses one that passes a limit.
//
//===----------------------------------------------------------------------===//

#include "tuff/Compiler/Source.h"

#include "SourceLimits.h"
#include "tuff/Files/Text.h"

#include <optional>

using namespace llvm;

namespace tuff {

Expected<std::unique_ptr<MemoryBuffer>> prepareSource(MemoryBufferRef file) {
  StringRef name = file.getBufferIdentifier();
  if (file.getBufferSize() > kSourceLimits.file)
    return createStringError(name + ": error: a source may have at most " +
                             Twine(kSourceLimits.file >> 20) + " MiB");
  std::optional<std::string> text = decodeText(file.getBuffer());
  if (!text)
    return createStringError(
        name + ": error: expected MLIR text, but got binary data");

  if (std::optional<Excess> excess = findExcess(*text)) {
    StringRef before = StringRef(*text).take_front(excess->position);
    size_t line = before.count('\n') + 1;
    size_t column = before.size() - (before.rfind('\n') + 1) + 1;
    return createStringError(name + ":" + Twine(line) + ":" + Twine(column) +
                             ": error: " + excess->message);
  }
  std::unique_ptr<MemoryBuffer> copy =
      MemoryBuffer::getMemBufferCopy(*text, name);
  if (!copy)
    throw std::bad_alloc();
  return copy;
}

} // namespace tuff
