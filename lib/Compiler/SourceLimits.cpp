//===- SourceLimits.cpp - What MLIR's parser can take ---------------------===//

#include "SourceLimits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tuff {
namespace {

constexpr int64_t kMaxNesting = 200;
constexpr int64_t kMaxOps = 1 << 20;
/// Of a name, a number, a shape or an affine expression.
constexpr int64_t kMaxLength = 4096;
constexpr int64_t kMaxAliasUses = 1 << 16;

bool isInWord(char c) { return isAlnum(c) || c == '_' || c == '$' || c == '.'; }

/// What an alias comes to, once those within it are written out.
struct Expansion {
  int64_t depth = 0, uses = 0;
};

class Scanner {
public:
  explicit Scanner(StringRef text) : text(text), rest(text) {}

  std::optional<Excess> scan() {
    while (!rest.empty() && !excess) {
      start = text.size() - rest.size();
      scanToken();
      if (affine)
        limit(static_cast<int64_t>(start - affine->start), kMaxLength,
              "an affine expression may have at most {0} characters");
    }
    return excess;
  }

private:
  void limit(int64_t value, int64_t most, const char *message) {
    if (value > most && !excess)
      excess = {start, formatv(message, most)};
  }

  void scanToken() {
    char first = rest.front();
    if (rest.starts_with("//"))
      rest = rest.substr(rest.find('\n'));
    else if (rest.consume_front("->") ||
             (affine && (consumePair('>') || consumePair('<'))))
      return;
    else if (first == '"')
      skipString();
    else if (first == '%' || first == '#' || first == '!')
      scanName();
    else if (isInWord(first))
      scanWord();
    else
      scanBracket();
  }

  /// The comparisons of an affine set are two tokens each.
  bool consumePair(char first) {
    if (!rest.starts_with(first) || !rest.drop_front().ltrim().starts_with("="))
      return false;
    rest = rest.drop_front();
    return true;
  }

  void skipString() {
    size_t end = 1;
    for (; end < rest.size() && rest[end] != '"' && rest[end] != '\n'; ++end)
      end += rest[end] == '\\';
    rest = rest.substr(end + 1);
  }

  void scanWord() {
    StringRef word = rest.take_while(isInWord);
    rest = rest.drop_front(word.size());
    limit(std::ssize(word), kMaxLength,
          "a word, a number or a shape may have at most {0} characters");
    if (!affine && (word == "affine_map" || word == "affine_set"))
      affine = {start, depth};
  }

  void scanBracket() {
    char c = rest.front();
    rest = rest.drop_front();
    if (StringRef("([{<").contains(c)) {
      limit(++depth, kMaxNesting, "brackets nest more than {0} deep");
      alias.depth = std::max(alias.depth, depth);
    } else if (StringRef(")]}>").contains(c)) {
      depth = std::max<int64_t>(depth - 1, 0);
      if (affine && depth <= affine->depth)
        affine.reset();
    }
  }

  void scanName() {
    bool isValue = rest.starts_with("%");
    size_t length = rest.find_if_not(
        [&](char c) {
          return isInWord(c) || c == '-' || (isValue && c == ':');
        },
        1);
    StringRef name = rest.take_front(length);
    rest = rest.drop_front(name.size());
    skipBlanks();
    bool isDefinition = rest.starts_with("=");
    // An alias ends, at the latest, at the next one or at an op's value.
    if (isValue || (isDefinition && depth == 0)) {
      if (!aliasName.empty())
        aliases[aliasName] = alias;
      aliasName = isValue ? "" : name;
      alias = {};
      ops += isValue && isDefinition;
      limit(ops, kMaxOps, "a program may have at most {0} ops");
    } else if (!aliasName.empty() && aliases.contains(name)) {
      Expansion inner = aliases[name];
      alias.depth = std::max(alias.depth, depth + inner.depth);
      alias.uses += inner.uses + 1;
      limit(alias.depth, kMaxNesting, "aliases nest more than {0} deep");
      limit(alias.uses, kMaxAliasUses,
            "an alias may stand for at most {0} others");
    }
  }

  void skipBlanks() {
    for (rest = rest.ltrim(); rest.starts_with("//"); rest = rest.ltrim())
      rest = rest.substr(rest.find('\n'));
  }

  struct Affine {
    size_t start;
    int64_t depth;
  };

  StringRef text, rest;
  /// The position of the present token.
  size_t start = 0;
  int64_t depth = 0, ops = 0;
  std::optional<Affine> affine;
  StringMap<Expansion> aliases;
  /// The alias that is being defined, if it has a name.
  StringRef aliasName;
  Expansion alias;
  std::optional<Excess> excess;
};

} // namespace

std::optional<Excess> findExcess(StringRef text) {
  return Scanner(text).scan();
}

} // namespace tuff
