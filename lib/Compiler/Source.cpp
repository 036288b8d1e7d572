//===- Source.cpp - Source text as people save it -------------------------===//
//
// Decodes a file, and bounds its nesting and its length.
//
//===----------------------------------------------------------------------===//

#include "tuff/Compiler/Source.h"

#include "tuff/Files/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <optional>

using namespace llvm;

namespace tuff {
namespace {

constexpr int kMaxNesting = 200;
constexpr int kMaxOps = 1 << 20;

/// Whether `text`, which follows a '%', is a name that is given a value.
bool isDefinition(StringRef text) {
  return text
      .drop_while(
          [](char c) { return isAlnum(c) || StringRef("_$.-:").contains(c); })
      .ltrim()
      .starts_with("=");
}

struct Excess {
  size_t position;
  std::string message;
};

/// Finds where `text` first passes a limit, before the parser spends memory or
/// stack on it.
std::optional<Excess> findExcess(StringRef text) {
  int depth = 0, ops = 0;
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
        return Excess{i,
                      formatv("brackets nest more than {0} deep", kMaxNesting)};
    } else if (text[i] == '%') {
      if (isDefinition(rest.drop_front()) && ++ops > kMaxOps)
        return Excess{i,
                      formatv("a program may have at most {0} ops", kMaxOps)};
    } else if (StringRef(")]}>").contains(text[i])) {
      depth = std::max(depth - 1, 0);
    }
  }
  return std::nullopt;
}

} // namespace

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
  return MemoryBuffer::getMemBufferCopy(*text, name);
}

} // namespace tuff
