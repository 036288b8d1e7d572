//===- Signature.cpp - The types of a function ----------------------------===//

#include "Signature.h"

#include "Failure.h"
#include "TensorType.h"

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
}

Symbols Signature::solve(std::span<const tuff_tensor_type> types) const {
  auto forEachDynamicExtent = [&](auto visit) {
    for (size_t input = 0; input < inputs.size(); ++input)
      for (size_t axis = 0; axis < inputs[input].rank; ++axis)
        if (inputs[input].extents[axis] == TUFF_DYNAMIC_EXTENT)
          visit(input, axis, *function.arguments[input]->extents[axis]);
  };

  Symbols symbols{std::vector<int64_t>(function.symbol_count)};
  std::vector<std::optional<size_t>> sources(function.symbol_count);
  forEachDynamicExtent([&](size_t input, size_t axis, const auto &extent) {
    auto symbol = format::getLoneSymbol(extent);
    if (symbol && !sources[*symbol]) {
      sources[*symbol] = input;
      symbols.values[*symbol] = types[input].extents[axis];
    }
  });

  forEachDynamicExtent([&](size_t input, size_t axis, const auto &extent) {
    int64_t expected = symbols.evaluate(extent, "an input's extent");
    if (types[input].extents[axis] == expected)
      return;
    std::set<size_t> others;
    for (const format::Step &step : extent.steps)
      if (step.opcode() == format::Opcode::Symbol)
        others.insert(sources[step.operand()].value_or(input));
    std::string causes;
    for (size_t other : others)
      appendItem(causes,
                 concat("input ", other, " is ", toString(types[other])));
    fail(TUFF_ERROR_INVALID_ARGUMENT, nameInput(input), " is ",
         toString(types[input]), ", but its axis ", axis, " must be ", expected,
         " since ", causes);
  });
  return symbols;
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
