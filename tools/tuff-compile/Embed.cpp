//===- Embed.cpp - A module as C source -----------------------------------===//

#include "Embed.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

bool tuff::tools::isIdentifier(StringRef name) {
  return !name.empty() && !isDigit(name.front()) &&
         all_of(name, [](char each) { return isAlnum(each) || each == '_'; });
}

std::string tuff::tools::embed(StringRef module, StringRef name) {
  std::string text;
  raw_string_ostream os(text);
  // Words cost a C compiler far less than bytes. Tuff is little-endian.
  os << "/* Written by tuff-compile. */\n#include <stddef.h>\n#include "
        "<stdint.h>\n\n"
     << "static const uint64_t " << name << "_words[] = {";
  for (size_t offset = 0; offset < module.size(); offset += 8) {
    uint64_t word = 0;
    copy(module.substr(offset, 8), reinterpret_cast<char *>(&word));
    os << (offset % 32 == 0 ? "\n" : "") << word << "u,";
  }
  os << "\n};\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
     << "extern const void *const " << name << "_data;\n"
     << "extern const size_t " << name << "_size;\n"
     << "const void *const " << name << "_data = " << name << "_words;\n"
     << "const size_t " << name << "_size = " << module.size() << ";\n"
     << "#ifdef __cplusplus\n}\n#endif\n";
  return text;
}
