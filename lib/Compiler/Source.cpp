//===- Source.cpp - Source text as people save it -------------------------===//
//
// Decodes a file, unifies its line ends, and bounds its nesting.
//
//===----------------------------------------------------------------------===//

#include "tuff/Compiler/Source.h"

#include "llvm/Support/ConvertUTF.h"

#include <optional>

using namespace llvm;

namespace tuff {
namespace {

constexpr int kMaxNesting = 200;

std::optional<std::string> decode(StringRef bytes) {
  ArrayRef<char> units(bytes.data(), bytes.size());
  std::string text;
  if (!hasUTF16ByteOrderMark(units)) {
    bytes.consume_front("\xEF\xBB\xBF");
    text = bytes;
  } else if (!convertUTF16ToUTF8String(units, text)) {
    return std::nullopt;
  }
  if (StringRef(text).contains('\0'))
    return std::nullopt;
  return text;
}

void unifyLineEnds(std::string &text) {
  size_t kept = 0;
  char previous = 0;
  for (char c : text) {
    if (c != '\n' || previous != '\r')
      text[kept++] = c == '\r' ? '\n' : c;
    previous = c;
  }
  text.resize(kept);
}

/// Returns the position of the first bracket past kMaxNesting, if any.
std::optional<size_t> findDeepBracket(StringRef text) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    StringRef rest = text.drop_front(i);
    if (rest.starts_with("//")) {
      i = std::min(text.find('\n', i), text.size());
    } else if (rest.starts_with("->")) {
      ++i;
    } else if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"' && text[i] != '\n'; ++i)
        i += text[i] == '\\';
    } else if (StringRef("([{<").contains(text[i])) {
      if (++depth > kMaxNesting)
        return i;
    } else if (StringRef(")]}>").contains(text[i])) {
      depth = std::max(depth - 1, 0);
    }
  }
  return std::nullopt;
}

} // namespace

Expected<std::unique_ptr<MemoryBuffer>> prepareSource(MemoryBufferRef file) {
  StringRef name = file.getBufferIdentifier();
  std::optional<std::string> text = decode(file.getBuffer());
  if (!text)
    return createStringError(
        name + ": error: expected MLIR text, but got binary data");
  unifyLineEnds(*text);

  if (std::optional<size_t> position = findDeepBracket(*text)) {
    StringRef before = StringRef(*text).take_front(*position);
    size_t line = before.count('\n') + 1;
    size_t column = before.size() - (before.rfind('\n') + 1) + 1;
    return createStringError(name + ":" + Twine(line) + ":" + Twine(column) +
                             ": error: brackets nest more than " +
                             Twine(kMaxNesting) + " deep");
  }
  return MemoryBuffer::getMemBufferCopy(*text, name);
}

} // namespace tuff
