//===- Requirements.h - What ops require of extents -----------------------===//
//
// A shape rule cannot always tell whether a `?` will do. It then passes, and
// states the condition, which --tuff-bind-extents solves or leaves to each
// call.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_REQUIREMENTS_H
#define TUFF_DIALECT_REQUIREMENTS_H

#include "tuff/Dialect/Extents.h"

namespace tuff {

struct Condition {
  enum class Kind : uint8_t { Equal, AtMost, Static };

  /// Returns what a call checks for this condition, which is not Static. Its
  /// message starts with `subject`.
  RequirementAttr toRequirement(mlir::Location loc,
                                const llvm::Twine &subject) const;

  Kind kind;
  Extent lhs, rhs;
  /// What is expected, as in "an even extent along axis 1".
  std::string rule;
};

/// While it lives, collects the conditions that this thread's shape rules can
/// neither prove nor refute.
class ConditionRecorder {
public:
  ConditionRecorder();
  ConditionRecorder(const ConditionRecorder &) = delete;
  ConditionRecorder &operator=(const ConditionRecorder &) = delete;
  ~ConditionRecorder();

  std::vector<Condition> conditions;

private:
  ConditionRecorder *outer;
};

/// Each of these is false if its condition fails at every launch. Otherwise the
/// op that asks requires the condition from then on.
bool mayEqual(const Extent &lhs, const Extent &rhs);
bool mayMatch(const Sizes &lhs, const Sizes &rhs);
bool mayBeAtMost(const Extent &lhs, const Extent &rhs, const llvm::Twine &rule);
bool mayDivide(const Extent &divisor, const Extent &value,
               const llvm::Twine &rule);

/// Says that the op can be compiled only if `axis` of `tensor`, which is called
/// `name`, is static.
void requireStatic(mlir::Type tensor, int64_t axis, llvm::StringRef name);

/// Emits the error for a Static condition of `op` that does not hold.
mlir::LogicalResult refuseDynamic(mlir::Operation *op,
                                  const Condition &condition);

llvm::SmallVector<RequirementAttr> getRequirements(mlir::Operation *function);

/// Adds `requirement` to those of `function`, unless they imply it.
void addRequirement(mlir::Operation *function, RequirementAttr requirement);

/// Gives the value of a symbol, or nothing to keep it.
using SymbolValues = llvm::function_ref<std::optional<Extent>(llvm::StringRef)>;

Extent substituteSymbols(const Extent &extent, SymbolValues values);

/// Rewrites the types and the attributes of `root` and of all that it holds.
void substituteSymbols(mlir::Operation *root, SymbolValues values);

} // namespace tuff

#endif // TUFF_DIALECT_REQUIREMENTS_H
