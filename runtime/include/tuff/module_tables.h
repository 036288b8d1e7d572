//===- module_tables.h - What the tables of a module mean -------*- C++ -*-===//
//
// Evaluates the expressions of module_format.fbs.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_MODULE_TABLES_H
#define TUFF_MODULE_TABLES_H

#include "tuff/module_format_generated.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace tuff::format {

/// The data section, its constants and all bindings start at multiples of this
/// many bytes, the coarsest alignment that a Vulkan device may ask for.
inline constexpr uint64_t kAlignment = 256;
inline constexpr size_t kMaxRank = 8;
/// The largest extent that a symbol can take, and the largest limit.
inline constexpr int64_t kMaxExtent = INT32_MAX;
/// Stands for one of a plan's values that overflows. That is an error only if
/// a launch that runs needs it.
inline constexpr int64_t kUndefined = INT64_MIN;

/// Rounds up to a multiple of kAlignment.
inline uint64_t align(uint64_t size) {
  return (size + kAlignment - 1) / kAlignment * kAlignment;
}

/// Returns `left opcode right`, or nothing on overflow or division by zero.
/// Division rounds down: -7 by 2 gives -4, and a modulo of 1.
inline std::optional<int64_t> apply(Opcode opcode, int64_t left,
                                    int64_t right) {
  int64_t result = 0;
  auto unless = [&](bool overflow) {
    return overflow ? std::nullopt : std::optional(result);
  };
  switch (opcode) {
  case Opcode::Add:
    return unless(__builtin_add_overflow(left, right, &result));
  case Opcode::Subtract:
    return unless(__builtin_sub_overflow(left, right, &result));
  case Opcode::Multiply:
    return unless(__builtin_mul_overflow(left, right, &result));
  case Opcode::Divide:
  case Opcode::FloorDivide:
  case Opcode::Modulo: {
    if (right == 0 || (left == INT64_MIN && right == -1))
      return std::nullopt;
    if (opcode == Opcode::Divide)
      return left / right;
    int64_t remainder = left % right;
    bool roundedUp = remainder != 0 && (remainder < 0) != (right < 0);
    if (opcode == Opcode::Modulo)
      return roundedUp ? remainder + right : remainder;
    return left / right - (roundedUp ? 1 : 0);
  }
  case Opcode::Min:
    return std::min(left, right);
  case Opcode::Max:
    return std::max(left, right);
  case Opcode::Less:
    return left < right;
  default:
    return std::nullopt;
  }
}

/// Returns the value of a well-formed expression. There is none if it
/// overflows, divides by zero, or uses a symbol that `symbols` lacks.
inline std::optional<int64_t> evaluate(const ExprT &expr,
                                       std::span<const int64_t> symbols) {
  // The top of the stack is held apart, so a lone step allocates nothing.
  std::optional<int64_t> top;
  std::vector<int64_t> below;
  for (const Step &step : expr.steps) {
    if (step.opcode() > Opcode::Symbol) {
      top = apply(step.opcode(), below.back(), top.value_or(0));
      below.pop_back();
      if (!top)
        return std::nullopt;
      continue;
    }
    if (top)
      below.push_back(*top);
    top = step.operand();
    if (step.opcode() == Opcode::Constant)
      continue;
    auto symbol = static_cast<uint64_t>(step.operand());
    if (symbol >= symbols.size() || symbols[symbol] == kUndefined)
      return std::nullopt;
    top = symbols[symbol];
  }
  return top;
}

/// Returns the symbol's number, if `expr` is one symbol alone.
inline std::optional<size_t> getLoneSymbol(const ExprT &expr) {
  if (expr.steps.size() != 1 || expr.steps[0].opcode() != Opcode::Symbol)
    return std::nullopt;
  return expr.steps[0].operand();
}

inline uint32_t countDescriptors(const KernelT &kernel) {
  return kernel.binding_scheme == BindingScheme::Descriptors
             ? kernel.binding_count
             : 0;
}

/// In bytes, addresses included.
inline uint64_t getPushConstantSize(const KernelT &kernel) {
  uint64_t words = kernel.push_constant_count;
  uint64_t addresses = kernel.binding_count - countDescriptors(kernel);
  return addresses ? (words + words % 2) * 4 + addresses * 8 : words * 4;
}

} // namespace tuff::format

#endif // TUFF_MODULE_TABLES_H
