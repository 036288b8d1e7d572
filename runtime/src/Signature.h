//===- Signature.h - The types of a function ------------------------------===//
//
// Relates the types that a function declares to those of a call, through the
// symbols that stand for dynamic extents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_SIGNATURE_H
#define TUFF_RUNTIME_SRC_SIGNATURE_H

#include "tuff/module_tables.h"
#include "tuff/runtime.h"

namespace tuff::impl {

/// The values of a function's symbols in one call.
struct Symbols {
  /// Returns the value of `expr`, or fails naming it as `what`.
  int64_t evaluate(const format::ExprT &expr, const char *what) const;
  /// Does the same for a value that may not be negative.
  uint64_t evaluateSize(const format::ExprT &expr, const char *what) const;

  /// Whether each of `conditions` is at least 0.
  bool
  satisfy(std::span<const std::unique_ptr<format::ExprT>> conditions) const;

  bool operator==(const Symbols &) const = default;

  std::vector<int64_t> values;
};

class Signature {
public:
  explicit Signature(const format::FunctionT &function);
  /// `info` points into the object.
  Signature(const Signature &) = delete;
  Signature &operator=(const Signature &) = delete;

  /// Takes the symbols from the types of a call's inputs, each of which matches
  /// its declared type. Fails if their dynamic extents disagree, or break one
  /// of the function's requirements.
  Symbols solve(std::span<const tuff_tensor_type> types) const;
  tuff_tensor_type getOutputType(size_t index, const Symbols &symbols) const;

  /// Returns the input whose buffer output `index` may share, if there is one.
  std::optional<size_t> getDonor(size_t index) const;

  /// Returns "input 0 of 'main'" and the like.
  std::string nameInput(size_t index) const;
  std::string nameOutput(size_t index) const;

  const format::FunctionT &function;
  tuff_function_info info{};

private:
  /// Says where the symbols of `expr` have their values from.
  std::string explain(const format::ExprT &expr,
                      std::span<const tuff_tensor_type> types) const;

  /// For each symbol, the input and axis that give its value.
  std::vector<std::pair<size_t, size_t>> sources;
  std::vector<tuff_tensor_type> inputs;
  std::vector<tuff_tensor_type> outputs;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_SIGNATURE_H
