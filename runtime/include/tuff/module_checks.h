//===- module_checks.h - The rules that a module's tables obey ------------===//
//
// Checks what the schema cannot state: every index refers to something, and
// every expression is well formed. What depends on the extents of a call is
// checked by the call.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_MODULE_CHECKS_H
#define TUFF_MODULE_CHECKS_H

#include "tuff/module_tables.h"

#include <set>
#include <string>

namespace tuff::format {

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
      if (isSymbol &&
          !require(static_cast<uint64_t>(step.operand()) < symbolCount,
                   "an expression uses an unknown symbol"))
        return false;
      if (isSymbol || step.opcode() == Opcode::Constant)
        ++depth;
      else if (require(step.opcode() <= Opcode::Less,
                       "an expression has an unknown opcode") &&
               require(depth >= 2, "an expression lacks an operand"))
        --depth;
      else
        return false;
    }
    return require(depth == 1, "an expression does not give one value");
  }

  void checkExprs(const std::vector<std::unique_ptr<ExprT>> &exprs) {
    for (const auto &expr : exprs)
      checkExpr(*expr);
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
    symbolCount = function->symbol_count;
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
    for (const auto &requirement : function->requirements)
      checkExpr(*requirement->value);
    for (const Donation &donation : function->donations)
      require(donation.argument() < function->arguments.size() &&
                  donation.result() < function->results.size(),
              "a donation names an unknown buffer");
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
      plan = target.plans[i].get();
      checkPlan(target);
    }
    function = nullptr;
  }

  void checkPlan(const TargetT &target) {
    symbolCount = function->symbol_count;
    for (const auto &value : plan->values) {
      checkExpr(*value);
      ++symbolCount;
    }
    checkExpr(*plan->arena_size);
    for (const auto &block : plan->blocks) {
      checkExpr(*block->size);
      checkExprs(block->conditions);
      require(block->first <= block->last, "a block ends before it starts");
    }
    require(plan->variable_count <= plan->launches.size() &&
                plan->slot_count <= plan->launches.size(),
            "a plan has variables or slots that nothing sets");
    symbolCount += plan->variable_count;
    for (const auto &launch : plan->launches) {
      checkAction(*launch);
      checkExprs(launch->conditions);
      checkExprs(launch->limits);
      for (const auto &variant : launch->variants)
        checkVariant(*variant, target);
    }
  }

  void checkAction(const LaunchT &launch) {
    using enum Action;
    auto isOneOf = [&](auto... actions) {
      return ((launch.action == actions) || ...);
    };
    require(launch.action <= Jump, "a launch has an unknown action");
    require(!isOneOf(Dispatch) || !launch.variants.empty(),
            "a launch has no variant");
    if (isOneOf(Copy, Read, Point) &&
        require(launch.source != nullptr, "a launch has no source"))
      checkBinding(*launch.source);
    if (isOneOf(Copy, Write) &&
        require(launch.target != nullptr, "a launch has no target"))
      checkBinding(*launch.target);
    if (isOneOf(Write, Assign) &&
        require(launch.value != nullptr, "a launch has no value"))
      checkExpr(*launch.value);
    require(!isOneOf(Read, Assign) || launch.index < plan->variable_count,
            "a launch sets an unknown variable");
    require(!isOneOf(Point) || launch.index < plan->slot_count,
            "a launch sets an unknown slot");
    require(!isOneOf(Jump) || launch.index <= plan->launches.size(),
            "a jump leaves its plan");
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
    checkExprs(variant.grid);
    checkExprs(variant.push_constants);
    for (const auto &binding : variant.bindings)
      checkBinding(*binding);
  }

  void checkBinding(const BindingT &binding) {
    require(refersToBuffer(binding), "a binding names an unknown buffer");
    checkExpr(*binding.offset);
    checkExpr(*binding.size);
  }

  bool refersToBuffer(const BindingT &binding) const {
    switch (binding.space) {
    case Space::Argument:
      return binding.index < function->arguments.size();
    case Space::Result:
      return binding.index < function->results.size();
    case Space::Constant:
      return binding.index < module.constants.size();
    case Space::Block:
      return binding.index < plan->blocks.size();
    case Space::Slot:
      return binding.index < plan->slot_count;
    case Space::Arena:
    case Space::Status:
      return true;
    }
    return false;
  }

  const ModuleT &module;
  /// The function whose symbols and buffers are in scope.
  const FunctionT *function = nullptr;
  const PlanT *plan = nullptr;
  uint64_t symbolCount = 0;
};

} // namespace detail

/// Describes the first rule that `module` breaks, if there is one. Its required
/// fields must be present, as FlatBuffers' verifier ensures.
inline std::optional<std::string> findTableDefect(const ModuleT &module,
                                                  uint64_t dataSize) {
  return detail::TableChecker(module, dataSize).defect;
}

} // namespace tuff::format

#endif // TUFF_MODULE_CHECKS_H
