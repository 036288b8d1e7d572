//===- Json.cpp - JSON from outside ---------------------------------------===//

#include "tuff/Files/Json.h"

using namespace llvm;

Expected<json::Value> tuff::parseJson(StringRef text) {
  constexpr int kMaxNesting = 16;
  text.consume_front("\xEF\xBB\xBF");
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i)
        i += text[i] == '\\';
    } else if (text[i] == '[' || text[i] == '{') {
      if (++depth > kMaxNesting)
        return createStringError("brackets nest more than " +
                                 Twine(kMaxNesting) + " deep");
    } else if (text[i] == ']' || text[i] == '}') {
      --depth;
    }
  }
  return json::parse(text);
}
