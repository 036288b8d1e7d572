//===- Signature.cpp - The types of a function ----------------------------===//

#include "Signature.h"

#include "Failure.h"
#include "TensorType.h"

#include <set>

namespace tuff::impl {

static_assert(format::kMaxRank == TUFF_MAX_RANK);
// The two enumerations list the same types in the same order.
static_assert(static_cast<int>(format::ElementType::Bool) == TUFF_ELEMENT_BOOL);

int64_t Symbols::evaluate(const format::ExprT &expr, const char *what) const {
  std::optional<int64_t> value = format::evaluate(expr, values);
  if (!value)
    fail(TUFF_ERROR_INVALID_ARGUMENT, "with these input shapes, ", what,
         " overflows or divides by zero");
  return *value;
}

uint64_t Symbols::evaluateSize(const format::ExprT &expr,
                               const char *what) const {
  int64_t value = evaluate(expr, what);
  if (value < 0)
    fail(TUFF_ERROR_INVALID_ARGUMENT, "with these input shapes, ", what, " is ",
         value);
  return value;
}

bool Symbols::satisfy(
    std::span<const std::unique_ptr<format::ExprT>> conditions) const {
  return std::ranges::all_of(conditions, [&](const auto &condition) {
    return evaluate(*condition, "a condition") >= 0;
  });
}

static tuff_tensor_type getDeclaredType(const format::TensorTypeT &table) {
  tuff_tensor_type type{static_cast<tuff_element_type>(table.element)};
  for (const auto &extent : table.extents)
    type.extents[type.rank++] =
        format::evaluate(*extent, {}).value_or(TUFF_DYNAMIC_EXTENT);
  return type;
}

Signature::Signature(const format::FunctionT &function) : function(function) {
  for (const auto &table : function.arguments)
    inputs.push_back(getDeclaredType(*table));
  for (const auto &table : function.results)
    outputs.push_back(getDeclaredType(*table));
  info = {function.name.c_str(), inputs.size(), inputs.data(), outputs.size(),
          outputs.data()};

  // Going backward leaves each symbol with its first axis.
  sources.resize(function.symbol_count);
  for (size_t input = inputs.size(); input-- > 0;)
    for (size_t axis = inputs[input].rank; axis-- > 0;)
      if (auto symbol =
              format::getLoneSymbol(*function.arguments[input]->extents[axis]))
        sources[*symbol] = {input, axis};
}

std::string Signature::explain(const format::ExprT &expr,
                               std::span<const tuff_tensor_type> types) const {
  std::set<std::pair<size_t, size_t>> axes;
  for (const format::Step &step : expr.steps)
    if (step.opcode() == format::Opcode::Symbol)
      axes.insert(sources[step.operand()]);
  std::string text;
  for (auto [input, axis] : axes)
    appendItem(text,
               concat("input ", input, " is ", toString(types[input]),
                      ", whose axis ", axis, " is ",
                      types[input].extents[axis]),
               ", and ");
  return text;
}

Symbols Signature::solve(std::span<const tuff_tensor_type> types) const {
  Symbols symbols;
  for (auto [input, axis] : sources) {
    symbols.values.push_back(types[input].extents[axis]);
    if (symbols.values.back() > format::kMaxExtent)
      fail(TUFF_ERROR_UNSUPPORTED, nameInput(input), " is ",
           toString(types[input]), ", but its axis ", axis,
           " is dynamic, and so may be at most ", format::kMaxExtent);
  }

  for (size_t input = 0; input < inputs.size(); ++input) {
    for (size_t axis = 0; axis < inputs[input].rank; ++axis) {
      const format::ExprT &extent = *function.arguments[input]->extents[axis];
      int64_t expected = symbols.evaluate(extent, "an input's extent");
      if (types[input].extents[axis] != expected)
        fail(TUFF_ERROR_INVALID_ARGUMENT, nameInput(input), " is ",
             toString(types[input]), ", but its axis ", axis, " must be ",
             expected, " since ", explain(extent, types));
    }
  }

  for (const auto &requirement : function.requirements) {
    int64_t value = symbols.evaluate(*requirement->value, "a requirement");
    if (requirement->is_equality ? value != 0 : value < 0)
      fail(TUFF_ERROR_INVALID_ARGUMENT, requirement->message,
           " (in this call of '", function.name, "', ",
           explain(*requirement->value, types), ")");
  }
  return symbols;
}

std::optional<size_t> Signature::getDonor(size_t index) const {
  for (const format::Donation &donation : function.donations)
    if (donation.result() == index)
      return donation.argument();
  return std::nullopt;
}

tuff_tensor_type Signature::getOutputType(size_t index,
                                          const Symbols &symbols) const {
  tuff_tensor_type type = outputs[index];
  for (size_t axis = 0; axis < type.rank; ++axis)
    type.extents[axis] = static_cast<int64_t>(symbols.evaluateSize(
        *function.results[index]->extents[axis], "an output's extent"));
  return type;
}

std::string Signature::nameInput(size_t index) const {
  return concat("input ", index, " of '", function.name, "'");
}

std::string Signature::nameOutput(size_t index) const {
  return concat("output ", index, " of '", function.name, "'");
}

} // namespace tuff::impl
