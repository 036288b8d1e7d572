//===- ScanRule.h - What a scan accumulates -------------------------------===//
//
// A state sums up any set of a line's elements. It is a sum, a product, or an
// extreme with its position: one scalar for each result of the op.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_SCAN_SCANRULE_H
#define TUFF_LIB_CODEGEN_EMITTERS_SCAN_SCANRULE_H

#include "Emitters/Lines.h"

namespace tuff {

class ScanRule {
public:
  /// Empty unless `op` is a scan.
  static std::optional<ScanRule> get(mlir::Operation *op);

  /// The state of no elements.
  Scalars getIdentity(Elemental &e) const;
  /// The state of the one element at `position` of `line`.
  Scalars read(Elemental &e, IndexExpr line, IndexExpr position) const;
  /// Joins the states of two sets, to the same effect in either order.
  Scalars merge(Elemental &e, const Scalars &a, const Scalars &b) const;
  /// Like merge(), but cheaper: `later` is the state of elements that all
  /// follow those of `earlier`, and there is at least one.
  Scalars append(Elemental &e, const Scalars &earlier,
                 const Scalars &later) const;

  /// A state goes from launch to launch as its last scalar, to need one buffer.
  /// This gives the rest back, by reading an extreme at its position.
  Scalars restore(Elemental &e, IndexExpr line, mlir::Value saved) const;

  /// The workgroup memory that a state takes.
  int64_t getStateBytes() const;

  mlir::Value input;
  Lines lines;

private:
  enum class Kind : uint8_t { Sum, Product, Maximum, Minimum };

  ScanRule(mlir::Value input, int64_t axis, Kind kind)
      : input(input), lines(getExtents(input), axis), kind(kind),
        element(getElementType(input)) {}

  bool isExtreme() const {
    return kind == Kind::Maximum || kind == Kind::Minimum;
  }
  /// Whether the value `later` takes the place of the extreme `earlier`.
  mlir::Value displaces(Elemental &e, mlir::Value earlier,
                        mlir::Value later) const;

  Kind kind;
  mlir::Type element;
};

/// `ifTrue` where the i1 `condition` holds, and else `ifFalse`. A condition
/// that compares the two needs chooseState() instead.
Scalars selectState(KernelBuilder &builder, mlir::Value condition,
                    const Scalars &ifTrue, const Scalars &ifFalse);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_SCAN_SCANRULE_H
