//===- Text.cpp - Text as people save it ----------------------------------===//

#include "tuff/Files/Text.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

static void unifyLineEnds(std::string &text) {
  size_t kept = 0;
  char previous = 0;
  for (char c : text) {
    if (c != '\n' || previous != '\r')
      text[kept++] = c == '\r' ? '\n' : c;
    previous = c;
  }
  text.resize(kept);
}

std::optional<std::string> tuff::decodeText(StringRef bytes) {
  std::string text;
  if (hasUTF16ByteOrderMark({bytes.data(), bytes.size()})) {
    // The converter needs its units aligned.
    std::vector<char> units(bytes.begin(), bytes.end());
    if (!convertUTF16ToUTF8String(units, text) || text.find('\0') != text.npos)
      return std::nullopt;
  } else if (bytes.contains('\0')) {
    return std::nullopt;
  } else {
    bytes.consume_front("\xEF\xBB\xBF");
    text = bytes;
  }
  unifyLineEnds(text);
  return text;
}
