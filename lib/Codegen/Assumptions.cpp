//===- Assumptions.cpp - What a variant may take for granted --------------===//
//
// Finds the quantities that a fusion's dynamic axes are made of, and how large
// each is when no axis is empty.
//
//===----------------------------------------------------------------------===//

#include "Assumptions.h"

#include <numeric>
#include <set>

using namespace mlir;
using namespace tuff;
using llvm::divideCeilSigned, llvm::divideFloorSigned;

namespace {
/// An extent as `factor * core + offset`.
struct Linear {
  explicit Linear(const Extent &extent)
      : offset(extent.offset()), factor((extent - offset).getKnownDivisor()),
        core(floorDiv(extent - offset, factor)) {}

  /// The least value of the core for which the extent reaches `size`.
  int64_t getLeastCore(int64_t size) const {
    return divideCeilSigned(size - offset, factor);
  }

  int64_t offset, factor;
  Extent core;
};

/// A core, and what is known of `core + shift`.
struct Quantity {
  Extent core;
  int64_t shift;
  /// Its least value if no axis is empty, and if the results are not.
  int64_t least = 0, needed = 0;
  int64_t multiple = 1;
};
} // namespace

static SmallVector<Extent> getDynamicAxes(kernel::FusionOp fusion) {
  SmallVector<Extent> axes;
  std::set<Extent, ExtentOrder> seen;
  auto add = [&](TypeRange types) {
    for (Type type : types)
      for (const Extent &extent : getExtents(type))
        if (!extent.isStatic() && seen.insert(extent).second)
          axes.push_back(extent);
  };
  add(fusion.getInputs().getTypes());
  for (Operation &op : fusion.getBody().front())
    add(op.getResultTypes());
  return axes;
}

static bool sharesAtom(const Extent &first, const Extent &second) {
  for (const ExtentTerm &term : first.terms())
    for (const ExtentTerm &other : second.terms())
      if (llvm::any_of(term.atoms, [&](const ExtentAtom &atom) {
            return llvm::is_contained(other.atoms, atom);
          }))
        return true;
  return false;
}

/// Parts that are all at least 1 just if `axis` is. It has none if it is a sum
/// that must stay one to meet other axes, as the result of a cat does.
static SmallVector<Linear> getParts(const Extent &axis, ArrayRef<Extent> axes) {
  Linear whole(axis);
  const ExtentTerm &term = axis.terms().front();
  bool isTerm = axis.terms().size() == 1 && term.factor > 0;
  if ((isTerm && term.atoms.size() == 1) ||
      llvm::none_of(axes, [&](const Extent &other) {
        return Linear(other).core != whole.core && sharesAtom(axis, other);
      }))
    return {whole};
  SmallVector<Linear> parts;
  if (isTerm && whole.offset == 0)
    for (const ExtentAtom &atom : term.atoms)
      parts.emplace_back(atom.toExtent());
  if (llvm::any_of(parts,
                   [](const Linear &part) { return part.core.min() < 0; }))
    parts.clear();
  return parts;
}

/// Asks for whole vectors along the innermost axis of each large buffer.
static void askForVectors(kernel::FusionOp fusion,
                          MutableArrayRef<Quantity> quantities) {
  SmallVector<Type> types(fusion.getInputs().getTypes());
  llvm::append_range(types, fusion.getResultTypes());
  int64_t largest = 0;
  for (Type type : types)
    largest = std::max(largest, getVolume(type).estimate());
  for (Type type : types) {
    Extents shape = getExtents(type);
    llvm::erase(shape, 1);
    if (shape.empty() || shape.back().isStatic() ||
        getVolume(type).estimate() < largest / 16)
      continue;
    Linear row(shape.back());
    int64_t width =
        std::min<int64_t>(kernel::getMaxVectorWidth(cast<ShapedType>(type)), 8);
    for (Quantity &quantity : quantities)
      if (quantity.core == row.core &&
          quantity.shift * row.factor == row.offset)
        quantity.multiple =
            std::max(quantity.multiple, width / std::gcd(width, row.factor));
  }
}

static SmallVector<Quantity> getQuantities(kernel::FusionOp fusion) {
  SmallVector<Extent> axes = getDynamicAxes(fusion);
  SmallVector<Quantity> quantities;
  for (const Extent &axis : axes) {
    bool isNeeded = llvm::all_of(fusion.getResultTypes(), [&](Type type) {
      return llvm::is_contained(getExtents(type), axis);
    });
    SmallVector<Linear> parts = getParts(axis, axes);
    for (const Linear &part : parts) {
      Quantity *quantity =
          llvm::find_if(quantities, [&](const Quantity &other) {
            return other.core == part.core;
          });
      if (quantity == quantities.end())
        quantity = &quantities.emplace_back(
            Quantity{part.core, divideFloorSigned(part.offset, part.factor)});
      quantity->least =
          std::max(quantity->least, part.getLeastCore(1) + quantity->shift);
      quantity->needed =
          std::max({quantity->needed, part.core.min() + quantity->shift,
                    part.getLeastCore(isNeeded) + quantity->shift});
      quantity->least = std::max(quantity->least, quantity->needed);
    }
  }
  return quantities;
}

SmallVector<Assumptions, 3> Assumptions::getAll(kernel::FusionOp fusion,
                                                bool mayAlign) {
  SmallVector<Quantity> quantities = getQuantities(fusion);
  if (mayAlign)
    askForVectors(fusion, quantities);

  Assumptions aligned, general, degenerate;
  Extent remainders = 0, shortfall = 0;
  for (const auto &[core, shift, least, needed, multiple] : quantities) {
    aligned.rename(core, shift, least, multiple);
    general.rename(core, shift, least, 1);
    degenerate.rename(core, shift, needed, 1);
    remainders += mod(core + shift, multiple);
    if (least > needed)
      shortfall += max(least - (core + shift), 0);
  }

  SmallVector<Assumptions, 3> all;
  if (remainders != 0) {
    aligned.conditions.push_back(-remainders);
    general.conditions.push_back(remainders - 1);
    all.push_back(std::move(aligned));
  }
  all.push_back(std::move(general));
  if (shortfall != 0) {
    degenerate.conditions.push_back(shortfall - 1);
    degenerate.isDegenerate = true;
    all.push_back(std::move(degenerate));
  }
  return all;
}

void Assumptions::rename(const Extent &core, int64_t shift, int64_t least,
                         int64_t multiple) {
  Extent value = core + shift;
  if (value.min() < least)
    conditions.push_back(value - least);
  Extent name = Extent::symbol("$" + std::to_string(meanings.size()));
  meanings.push_back(floorDiv(value, multiple));
  replacements[core] =
      max(name, divideCeilSigned(least, multiple)) * multiple - shift;
}

Extent Assumptions::apply(const Extent &extent) const {
  if (extent.isStatic())
    return extent;
  Linear whole(extent);
  if (auto found = replacements.find(whole.core); found != replacements.end())
    return found->second * whole.factor + whole.offset;
  return extent.substitute([&](const ExtentAtom &atom) {
    auto found = replacements.find(atom.toExtent());
    return found == replacements.end() ? std::nullopt
                                       : std::optional(found->second);
  });
}

Extent Assumptions::undo(const Extent &extent) const {
  return extent.substitute([&](const ExtentAtom &atom) {
    StringRef name = atom.name;
    size_t number = 0;
    return name.consume_front("$") && !name.getAsInteger(10, number)
               ? std::optional(meanings[number])
               : std::nullopt;
  });
}

void tuff::rewriteExtents(Operation *op,
                          function_ref<Extent(const Extent &)> rewrite) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](ExtentsAttr list) {
    return std::pair(
        ExtentsAttr::get(list.getContext(),
                         llvm::map_to_vector<4>(list.getValues(), rewrite)),
        WalkResult::skip());
  });
  replacer.recursivelyReplaceElementsIn(op, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

void Assumptions::apply(Operation *op) const {
  rewriteExtents(op, [&](const Extent &extent) { return apply(extent); });
}

void Assumptions::undo(Operation *op) const {
  rewriteExtents(op, [&](const Extent &extent) { return undo(extent); });
}
