//===- module_tables.h - What the tables of a module mean -------*- C++ -*-===//
//
// Evaluates the expressions of module_format.fbs, and checks the rules that the
// schema cannot state: every index refers to something, and every expression is
// well formed. What depends on the extents of a call is checked by the call.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_MODULE_TABLES_H
#define TUFF_MODULE_TABLES_H

#include "tuff/module_format_generated.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace tuff::format {

/// The data section, its constants and all bindings start at multiples of this
/// many bytes, the coarsest alignment that a Vulkan device may ask for.
inline constexpr uint64_t kAlignment = 256;
inline constexpr size_t kMaxRank = 8;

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
  case Opcode::FloorDivide:
  case Opcode::Modulo: {
    if (right == 0 || (left == INT64_MIN && right == -1))
      return std::nullopt;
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
  default:
    return std::nullopt;
  }
}

/// Returns the value of a well-formed expression. There is none if it
/// overflows, divides by zero, or uses a symbol that `symbols` lacks.
inline std::optional<int64_t> evaluate(const ExprT &expr,
                                       std::span<const int64_t> symbols) {
  std::vector<int64_t> stack;
  for (const Step &step : expr.steps) {
    if (step.opcode() == Opcode::Constant) {
      stack.push_back(step.operand());
    } else if (step.opcode() == Opcode::Symbol) {
      if (static_cast<uint64_t>(step.operand()) >= symbols.size())
        return std::nullopt;
      stack.push_back(symbols[step.operand()]);
    } else {
      int64_t right = stack.back();
      stack.pop_back();
      std::optional<int64_t> result = apply(step.opcode(), stack.back(), right);
      if (!result)
        return std::nullopt;
      stack.back() = *result;
    }
  }
  return stack.back();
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
  return uint64_t{kernel.push_constant_count} * 4 +
         uint64_t{kernel.binding_count - countDescriptors(kernel)} * 8;
}

namespace detail {

/// Walks the tables, and keeps the first broken rule.
class TableChecker {
public:
  TableChecker(const ModuleT &module, uint64_t dataSize) : module(module) {
    for (const auto &constant : module.constants) {
      require(constant->offset <= dataSize &&
                  constant->size <= dataSize - constant->offset,
              "a constant lies outside the data section");
      require(constant->offset % kAlignment == 0, "a constant is misaligned");
    }
    std::set<std::string> names;
    for (const auto &next : module.functions) {
      function = next.get();
      require(names.insert(function->name).second, "the name is used twice");
      checkFunction();
    }
    function = nullptr;
    require(!module.targets.empty(), "it has no target");
    for (const auto &target : module.targets)
      checkTarget(*target);
  }

  std::optional<std::string> defect;

private:
  bool require(bool holds, const char *rule) {
    if (!holds && !defect)
      defect =
          (function ? "in function '" + function->name + "', " : "") + rule;
    return holds;
  }

  bool checkExpr(const ExprT &expr) {
    size_t depth = 0;
    for (const Step &step : expr.steps) {
      bool isSymbol = step.opcode() == Opcode::Symbol;
      if (isSymbol && !require(static_cast<uint64_t>(step.operand()) <
                                   function->symbol_count,
                               "an expression uses an unknown symbol"))
        return false;
      if (isSymbol || step.opcode() == Opcode::Constant)
        ++depth;
      else if (require(step.opcode() <= Opcode::Max,
                       "an expression has an unknown opcode") &&
               require(depth >= 2, "an expression lacks an operand"))
        --depth;
      else
        return false;
    }
    return require(depth == 1, "an expression does not give one value");
  }

  void checkType(const TensorTypeT &type) {
    require(type.element <= ElementType::Bool, "an element type is unknown");
    require(type.extents.size() <= kMaxRank, "a tensor's rank is above 8");
    for (const auto &extent : type.extents)
      if (checkExpr(*extent))
        require(evaluate(*extent, {}).value_or(0) >= 0,
                "an extent is negative");
  }

  void checkFunction() {
    std::set<size_t> defined;
    for (const auto &type : function->arguments) {
      checkType(*type);
      for (const auto &extent : type->extents)
        if (auto symbol = getLoneSymbol(*extent))
          defined.insert(*symbol);
    }
    require(defined.size() == function->symbol_count,
            "no argument gives a symbol its value");
    for (const auto &type : function->results)
      checkType(*type);
    if (function->flops)
      checkExpr(*function->flops);
  }

  void checkTarget(const TargetT &target) {
    for (const auto &kernel : target.kernels) {
      require(kernel->spirv.size() > 5 && kernel->spirv[0] == 0x07230203,
              "a kernel is not SPIR-V");
      require(kernel->binding_scheme <= BindingScheme::Addresses,
              "a kernel has an unknown binding scheme");
      require(kernel->binding_scheme == BindingScheme::Descriptors ||
                  std::ranges::count(kernel->features, "device_addresses") > 0,
              "a kernel takes addresses without the feature");
      require(kernel->workgroup_size > 0, "a kernel has an empty workgroup");
      uint32_t lanes = kernel->subgroup_size;
      require(lanes == 0 || ((lanes & (lanes - 1)) == 0 &&
                             kernel->workgroup_size % lanes == 0),
              "a kernel's workgroup is not made of whole subgroups");
    }
    if (!require(target.plans.size() == module.functions.size(),
                 "a target does not have one plan for each function"))
      return;
    for (size_t i = 0; i < target.plans.size(); ++i) {
      function = module.functions[i].get();
      checkExpr(*target.plans[i]->arena_size);
      for (const auto &launch : target.plans[i]->launches) {
        require(!launch->variants.empty(), "a launch has no variant");
        for (const auto &variant : launch->variants)
          checkVariant(*variant, target);
      }
    }
    function = nullptr;
  }

  void checkVariant(const VariantT &variant, const TargetT &target) {
    if (!require(variant.kernel < target.kernels.size(),
                 "a launch names an unknown kernel"))
      return;
    const KernelT &kernel = *target.kernels[variant.kernel];
    require(variant.grid.size() == 3, "a grid does not have three axes");
    require(variant.push_constants.size() == kernel.push_constant_count,
            "a launch and its kernel differ in their push constants");
    require(variant.bindings.size() == kernel.binding_count,
            "a launch and its kernel differ in their bindings");
    for (const auto &guard : variant.guards) {
      checkExpr(*guard->value);
      require(guard->divisor > 0, "a guard's divisor is not positive");
    }
    for (const auto &count : variant.grid)
      checkExpr(*count);
    for (const auto &constant : variant.push_constants)
      checkExpr(*constant);
    for (const auto &binding : variant.bindings) {
      require(refersToBuffer(*binding), "a binding names an unknown buffer");
      checkExpr(*binding->offset);
      checkExpr(*binding->size);
    }
  }

  bool refersToBuffer(const BindingT &binding) const {
    switch (binding.space) {
    case Space::Argument:
      return binding.index < function->arguments.size();
    case Space::Result:
      return binding.index < function->results.size();
    case Space::Constant:
      return binding.index < module.constants.size();
    case Space::Arena:
    case Space::Status:
      return true;
    }
    return false;
  }

  const ModuleT &module;
  /// The function whose symbols and buffers are in scope.
  const FunctionT *function = nullptr;
};

} // namespace detail

/// Describes the first rule that `module` breaks, if there is one. Its required
/// fields must be present, as FlatBuffers' verifier ensures.
inline std::optional<std::string> findTableDefect(const ModuleT &module,
                                                  uint64_t dataSize) {
  return detail::TableChecker(module, dataSize).defect;
}

} // namespace tuff::format

#endif // TUFF_MODULE_TABLES_H
