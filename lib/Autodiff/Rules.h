//===- Rules.h - What a gradient rule is written against ------------------===//
//
// Each family of ops has one file in Rules/, which defines add<Family>Rules:
//
//   static void softmax(SoftmaxOp op, Backward &pass) {
//     Tensor y = pass.result().widen(), dy = pass.grad().widen();
//     pass.add(op.getInput(), y * (dy - (dy * y).sum(op.getDim(), Keep)));
//   }
//
//   void tuff::autodiff::addActivationRules(Rules &rules) {
//     rules.add(softmax);
//     rules.addConstant({"floor", "sign"});
//   }
//
// A rule runs only if a result has a gradient and an operand wants one. What
// it builds in vain is erased, and forward values that are cheap to compute
// are recomputed rather than kept. The ops that it builds are differentiated
// in turn for second derivatives. An op with no rule is differentiated through
// its decomposition, and is an error if it has none.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_AUTODIFF_RULES_H
#define TUFF_LIB_AUTODIFF_RULES_H

#include "tuff/Dialect/Builder.h"
#include "llvm/ADT/StringMap.h"

#include <functional>

namespace tuff::autodiff {

class Sweep;

/// One op's step of a backward pass.
class Backward {
public:
  Backward(Sweep &sweep, mlir::Operation *op);

  mlir::Operation *op() const { return forward; }
  /// Builds at the end of the backward pass, with the op's location.
  const TensorBuilder &builder() const { return b; }

  /// Returns a handle on an operand or result, which may be an absent operand.
  Tensor operator()(mlir::Value value) const { return b(value); }
  Tensor operand(unsigned index) const { return b(forward->getOperand(index)); }
  Tensor result(unsigned index = 0) const {
    return b(forward->getResult(index));
  }

  /// Returns the gradient of a result, which has the result's type. It is
  /// absent if none reaches that result, which needs an op with several.
  Tensor grad(unsigned index = 0) const;
  Tensor gradOrZeros(unsigned index = 0) const;

  /// Is false for an absent operand, an integer one, and one that does not
  /// depend on what the gradient is taken with respect to.
  bool wants(mlir::Value operand) const;

  /// Adds to the gradient of `operand`, unless it wants none or `gradient` is
  /// absent. `gradient` may have any float type, and any shape that broadcasts
  /// with the operand's: it is summed over the axes along which the operand
  /// broadcasts, and expanded along its own.
  void add(mlir::Value operand, const Tensor &gradient);

  /// Differentiates the op's decomposition, as if it had no rule.
  void decompose();

  /// Fails the pass with an error at the op, which says that it has no
  /// gradient: `pass.refuse() << " with respect to 'mask'"`.
  mlir::InFlightDiagnostic refuse();

private:
  Sweep &sweep;
  mlir::Operation *forward;
  TensorBuilder b;
};

/// The gradient rules, by the names of their ops without "tuff.".
class Rules {
public:
  using Rule = std::function<void(Backward &)>;

  /// Returns the rules of all families.
  static const Rules &get();

  void add(llvm::StringRef name, Rule rule);
  void add(std::initializer_list<llvm::StringRef> names, const Rule &rule) {
    for (llvm::StringRef name : names)
      add(name, rule);
  }
  template <typename OpT>
  void add(void (*rule)(OpT, Backward &)) {
    add(OpT::getOperationName().split('.').second,
        [rule](Backward &pass) { rule(llvm::cast<OpT>(pass.op()), pass); });
  }

  /// Adds ops whose results count as constants: their gradient is zero.
  void addConstant(std::initializer_list<llvm::StringRef> names) {
    add(names, nullptr);
  }

  /// Returns null for an op with no rule, and an empty rule for a constant.
  const Rule *find(mlir::Operation *op) const;

private:
  llvm::StringMap<Rule> rules;
};

#define TUFF_FAMILY(Name) void add##Name##Rules(Rules &rules);
#include "Families.inc"
#undef TUFF_FAMILY

} // namespace tuff::autodiff

#endif // TUFF_LIB_AUTODIFF_RULES_H
