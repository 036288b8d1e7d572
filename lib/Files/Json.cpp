//===- Json.cpp - JSON from outside ---------------------------------------===//

#include "tuff/Files/Json.h"

#include "tuff/Files/Text.h"

using namespace llvm;

Error tuff::checkJsonLimits(StringRef text) {
  constexpr int64_t kMaxNesting = 16, kMaxObjects = 250'000,
                    kMaxValues = 2'000'000;
  int64_t depth = 0, objects = 0, values = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i)
        i += text[i] == '\\';
      continue;
    }
    bool opens = text[i] == '[' || text[i] == '{';
    depth += opens - (text[i] == ']' || text[i] == '}');
    objects += text[i] == '{';
    values += opens || text[i] == ',';
    if (depth > kMaxNesting)
      return createStringError("brackets nest more than " + Twine(kMaxNesting) +
                               " deep");
    if (objects > kMaxObjects || values > kMaxValues)
      return createStringError("JSON may have at most " + Twine(kMaxObjects) +
                               " objects and " + Twine(kMaxValues) + " values");
  }
  return Error::success();
}

Expected<json::Value> tuff::parseJson(StringRef text) {
  std::optional<std::string> decoded = decodeText(text);
  if (!decoded)
    return createStringError("expected JSON, but got binary data");
  if (Error error = checkJsonLimits(*decoded))
    return error;
  return json::parse(*decoded);
}
