//===- ExtentSolver.cpp - Solves equations between extents ----------------===//

#include "ExtentSolver.h"

#include "tuff/Dialect/Requirements.h"

using namespace mlir;
using namespace tuff;

void ExtentSolver::addArgumentSymbol(StringRef name, bool isNamedByUser) {
  ranks.try_emplace(name, !isNamedByUser, ranks.size());
}

bool ExtentSolver::hasFreeSymbol(const Extent &extent) const {
  bool found = false;
  extent.forEachSymbol([&](StringRef name) { found |= isFree(name); });
  return found;
}

Extent ExtentSolver::resolve(const Extent &extent) {
  auto getUnsettled = [&](const Extent &value) {
    StringRef found;
    value.forEachSymbol([&](StringRef name) {
      if (auto entry = solutions.find(name); entry != solutions.end())
        found = entry->first();
    });
    return found;
  };
  // Solutions name other solutions, in chains as long as the program.
  SmallVector<Extent *> stack;
  Extent result = extent;
  stack.push_back(&result);
  while (!stack.empty()) {
    StringRef next = getUnsettled(*stack.back());
    if (next.empty()) {
      stack.pop_back();
    } else if (Extent &value = solutions[next]; !getUnsettled(value).empty()) {
      stack.push_back(&value);
    } else {
      *stack.back() = substituteSymbols(*stack.back(), [&](StringRef name) {
        return name == next ? std::optional(value) : std::nullopt;
      });
    }
  }
  return result;
}

bool ExtentSolver::solve(const Extent &zero) {
  bool isOpen = hasFreeSymbol(zero);
  SmallVector<std::string> candidates;
  zero.forEachSymbol([&](StringRef name) {
    if (isFree(name) == isOpen && !llvm::is_contained(candidates, name))
      candidates.push_back(name.str());
  });
  llvm::sort(candidates, [&](StringRef a, StringRef b) {
    return std::pair(ranks.lookup(a), a) > std::pair(ranks.lookup(b), b);
  });

  for (const std::string &symbol : candidates) {
    auto at = [&](int64_t value) {
      return substituteSymbols(zero, [&](StringRef name) {
        return name == symbol ? std::optional<Extent>(value) : std::nullopt;
      });
    };
    Extent rest = -at(0), factor = at(1) + rest;
    if (factor == 0 || factor * Extent::symbol(symbol) - rest != zero)
      continue;
    if (factor.estimate() < 0) {
      factor = -factor;
      rest = -rest;
    }
    bool isExact = factor.isStatic() && rest.isMultipleOf(factor.getStatic());
    bool isDefined = isOpen && !hasFreeSymbol(factor) && !hasFreeSymbol(rest);
    Extent value = floorDiv(rest, factor);
    if ((isExact || isDefined) && value.max() >= 0) {
      solutions[symbol] = value;
      return true;
    }
  }
  return false;
}

void ExtentSolver::equate(const Extent &lhs, const Extent &rhs) {
  Extent zero = resolve(lhs - rhs);
  if (!solve(zero) && hasFreeSymbol(zero))
    pending.push_back(zero);
}

void ExtentSolver::finish() {
  for (size_t known = SIZE_MAX; known != solutions.size();) {
    known = solutions.size();
    for (const Extent &zero : std::exchange(pending, {}))
      equate(zero, 0);
  }
}
