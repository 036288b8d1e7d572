//===- Pointwise.h - Rules for functions of one tensor --------------------===//

#ifndef TUFF_LIB_AUTODIFF_RULES_POINTWISE_H
#define TUFF_LIB_AUTODIFF_RULES_POINTWISE_H

#include "Rules.h"

namespace tuff::autodiff {

/// An op's operand, its result and the result's gradient, in at least f32.
struct Unary {
  /// Returns the op's clause called `name`, which is a float.
  double clause(llvm::StringRef name) const {
    return op->getAttrOfType<mlir::FloatAttr>(name).getValueAsDouble();
  }

  mlir::Operation *op;
  Tensor x, y, dy;
};

/// Adds the rule that gives `formula` to the op's one operand. The next op
/// often keeps `y` for its own gradient, so a formula prefers it to `x`.
inline void addUnary(Rules &rules, llvm::StringRef name,
                     Tensor (*formula)(const Unary &)) {
  rules.add(name, [formula](Backward &pass) {
    pass.add(pass.operand(0),
             formula({pass.op(), pass.operand(0).widen(), pass.result().widen(),
                      pass.grad().widen()}));
  });
}

} // namespace tuff::autodiff

#endif // TUFF_LIB_AUTODIFF_RULES_POINTWISE_H
