//===- Extent.cpp - The normal form of extents ----------------------------===//
//
// Collects like terms, orders them, and works out bounds and estimates.
//
//===----------------------------------------------------------------------===//

#include "tuff/Index/Extent.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <algorithm>
#include <numeric>

using namespace tuff;
using Kind = ExtentAtom::Kind;
using llvm::divideFloorSigned;

/// What heuristics take a symbol to be when nothing bounds it.
static constexpr int64_t kLikelySymbolValue = 128;
static constexpr int64_t kLimit = int64_t{1} << 62;

namespace {
struct Summary {
  int64_t min, max, estimate;
};
} // namespace

struct Extent::Polynomial {
  std::vector<ExtentTerm> terms;
  /// Of the terms and the offset together.
  Summary summary;
};

static int64_t saturate(__int128 value) {
  return static_cast<int64_t>(std::clamp<__int128>(value, -kLimit, kLimit));
}

/// Summarizes a function that is monotonic in each operand.
template <typename Function>
static Summary combine(Summary a, Summary b, Function function) {
  auto [low, high] =
      std::minmax({function(a.min, b.min), function(a.min, b.max),
                   function(a.max, b.min), function(a.max, b.max)});
  return {low, high, function(a.estimate, b.estimate)};
}

static Summary summarize(const ExtentAtom &atom) {
  if (atom.kind == Kind::Symbol)
    return {0, kMaxSymbolValue, kLikelySymbolValue};
  Summary a{atom.lhs.min(), atom.lhs.max(), atom.lhs.estimate()},
      b{atom.rhs.min(), atom.rhs.max(), atom.rhs.estimate()};
  auto divisor = [](int64_t value) { return std::max<int64_t>(value, 1); };
  switch (atom.kind) {
  case Kind::FloorDiv:
    return combine(a, b, [&](int64_t x, int64_t y) {
      return divideFloorSigned(x, divisor(y));
    });
  case Kind::Mod:
    return {0, std::min(a.min >= 0 ? a.max : kLimit, divisor(b.max) - 1),
            llvm::mod(a.estimate, divisor(b.estimate))};
  case Kind::Min:
    return combine(a, b, [](int64_t x, int64_t y) { return std::min(x, y); });
  default:
    return combine(a, b, [](int64_t x, int64_t y) { return std::max(x, y); });
  }
}

static Summary summarize(llvm::ArrayRef<ExtentTerm> terms, int64_t offset) {
  __int128 low = offset, high = offset, estimate = offset;
  for (const ExtentTerm &term : terms) {
    Summary product{term.factor, term.factor, term.factor};
    for (const ExtentAtom &atom : term.atoms)
      product = combine(product, summarize(atom), [](int64_t x, int64_t y) {
        return saturate(static_cast<__int128>(x) * y);
      });
    // A bound that has saturated must not cancel against another term's.
    auto widen = [](int64_t bound) -> __int128 {
      return std::abs(bound) == kLimit
                 ? static_cast<__int128>(bound) * INT32_MAX
                 : bound;
    };
    low += widen(product.min);
    high += widen(product.max);
    estimate += product.estimate;
  }
  return {saturate(low), saturate(high), saturate(estimate)};
}

static std::strong_ordering compareAtoms(const ExtentAtom &a,
                                         const ExtentAtom &b) {
  if (auto order = std::tie(a.kind, a.name) <=> std::tie(b.kind, b.name);
      order != 0)
    return order;
  auto order = Extent::compare(a.lhs, b.lhs);
  return order != 0 ? order : Extent::compare(a.rhs, b.rhs);
}

static std::strong_ordering compareProducts(const ExtentTerm &a,
                                            const ExtentTerm &b) {
  return std::lexicographical_compare_three_way(a.atoms.begin(), a.atoms.end(),
                                                b.atoms.begin(), b.atoms.end(),
                                                compareAtoms);
}

std::strong_ordering Extent::compare(const Extent &lhs, const Extent &rhs) {
  if (lhs.constant != rhs.constant || lhs.polynomial == rhs.polynomial)
    return lhs.constant <=> rhs.constant;
  return std::lexicographical_compare_three_way(
      lhs.terms().begin(), lhs.terms().end(), rhs.terms().begin(),
      rhs.terms().end(), [](const ExtentTerm &a, const ExtentTerm &b) {
        return a.factor != b.factor ? a.factor <=> b.factor
                                    : compareProducts(a, b);
      });
}

Extent Extent::sum(std::vector<ExtentTerm> terms, int64_t offset) {
  for (ExtentTerm &term : terms)
    std::ranges::sort(term.atoms, [](const auto &a, const auto &b) {
      return compareAtoms(a, b) < 0;
    });
  std::ranges::sort(terms, [](const auto &a, const auto &b) {
    return compareProducts(a, b) < 0;
  });
  std::vector<ExtentTerm> collected;
  for (ExtentTerm &term : terms) {
    if (term.atoms.empty())
      offset = saturate(static_cast<__int128>(offset) + term.factor);
    else if (!collected.empty() && collected.back().atoms == term.atoms)
      collected.back().factor = saturate(
          static_cast<__int128>(collected.back().factor) + term.factor);
    else
      collected.push_back(std::move(term));
  }
  std::erase_if(collected, [](const auto &term) { return term.factor == 0; });

  Summary summary = summarize(collected, offset);
  if (summary.min == summary.max && std::abs(summary.min) != kLimit)
    return summary.min;
  Extent result(offset);
  if (!collected.empty())
    result.polynomial = std::make_shared<const Polynomial>(
        Polynomial{std::move(collected), summary});
  return result;
}

Extent ExtentAtom::toExtent() const { return Extent::sum({{1, {*this}}}, 0); }

Extent Extent::symbol(llvm::StringRef name) {
  return ExtentAtom{Kind::Symbol, name.str()}.toExtent();
}

int64_t Extent::getStatic() const {
  if (!isStatic())
    llvm::reportFatalInternalError("the extent " + llvm::Twine(str()) +
                                   " was taken to be static");
  return constant;
}

llvm::StringRef Extent::getSymbolName() const {
  if (constant != 0 || terms().size() != 1 || terms()[0].factor != 1 ||
      terms()[0].atoms.size() != 1)
    return "";
  return terms()[0].atoms[0].name;
}

llvm::ArrayRef<ExtentTerm> Extent::terms() const {
  return polynomial ? llvm::ArrayRef(polynomial->terms)
                    : llvm::ArrayRef<ExtentTerm>();
}

int64_t Extent::min() const {
  if (polynomial)
    return polynomial->summary.min;
  return isUnknown() ? -kLimit : constant;
}

int64_t Extent::max() const {
  if (polynomial)
    return polynomial->summary.max;
  return isUnknown() ? kLimit : constant;
}

int64_t Extent::estimate() const {
  if (polynomial)
    return polynomial->summary.estimate;
  return isUnknown() ? kLikelySymbolValue : constant;
}

int64_t Extent::getKnownDivisor() const {
  if (isUnknown())
    return 1;
  int64_t divisor = std::abs(constant);
  for (const ExtentTerm &term : terms())
    divisor = std::gcd(divisor, term.factor);
  return divisor;
}

void Extent::forEachSymbol(
    llvm::function_ref<void(llvm::StringRef)> visit) const {
  for (const ExtentTerm &term : terms()) {
    for (const ExtentAtom &atom : term.atoms) {
      if (atom.kind == Kind::Symbol)
        visit(atom.name);
      atom.lhs.forEachSymbol(visit);
      atom.rhs.forEachSymbol(visit);
    }
  }
}

static std::string formatOperand(const Extent &operand) {
  bool isPlain = !operand.getSymbolName().empty() ||
                 (operand.isStatic() && operand.min() >= 0);
  return isPlain ? operand.str() : "(" + operand.str() + ")";
}

static std::string formatAtom(const ExtentAtom &atom, bool isAlone) {
  if (atom.kind == Kind::Symbol)
    return atom.name;
  if (atom.kind == Kind::Min || atom.kind == Kind::Max)
    return (atom.kind == Kind::Min ? "min(" : "max(") + atom.lhs.str() + ", " +
           atom.rhs.str() + ")";
  std::string text = formatOperand(atom.lhs) +
                     (atom.kind == Kind::Mod ? " mod " : " floordiv ") +
                     formatOperand(atom.rhs);
  return isAlone ? text : "(" + text + ")";
}

std::string Extent::str() const {
  if (!polynomial)
    return isUnknown() ? "?" : std::to_string(constant);
  std::string text;
  for (const auto &[factor, atoms] : terms()) {
    bool isFirst = text.empty();
    if (!isFirst)
      text += factor < 0 ? " - " : " + ";
    int64_t shown = isFirst ? factor : std::abs(factor);
    if (shown != 1)
      text += std::to_string(shown) + " * ";
    for (auto [place, atom] : llvm::enumerate(atoms))
      text += (place ? " * " : "") +
              formatAtom(atom, shown == 1 && atoms.size() == 1);
  }
  if (constant != 0)
    text += (constant < 0 ? " - " : " + ") + std::to_string(std::abs(constant));
  return text;
}

llvm::hash_code tuff::hash_value(const Extent &extent) {
  llvm::hash_code hash = llvm::hash_value(extent.offset());
  for (const ExtentTerm &term : extent.terms())
    for (const ExtentAtom &atom : term.atoms)
      hash = llvm::hash_combine(hash, term.factor, atom.kind, atom.name,
                                atom.lhs, atom.rhs);
  return hash;
}

llvm::raw_ostream &tuff::operator<<(llvm::raw_ostream &stream,
                                    const Extent &extent) {
  return stream << extent.str();
}
