//===- WordBuilder.h - Short forms of spirv ops on words ------------------===//
//
// What the lowerings of memory and of narrow types both write.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_TARGET_WORDBUILDER_H
#define TUFF_LIB_TARGET_WORDBUILDER_H

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace tuff {

using Values = llvm::SmallVector<mlir::Value>;

class WordBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  mlir::Value integer(int64_t value) {
    return mlir::spirv::ConstantOp::create(
        *this, getI32Type(), getI32IntegerAttr(static_cast<int32_t>(value)));
  }

  template <typename Op>
  mlir::Value apply(mlir::Value lhs, mlir::Value rhs) {
    return Op::create(*this, lhs, rhs);
  }
  template <typename Op>
  mlir::Value apply(mlir::Value lhs, int64_t rhs) {
    return apply<Op>(lhs, integer(rhs));
  }

  mlir::Value select(mlir::Value condition, mlir::Value a, mlir::Value b) {
    return mlir::spirv::SelectOp::create(*this, condition, a, b);
  }
  mlir::Value bitcast(mlir::Value value, mlir::Type type) {
    return mlir::spirv::BitcastOp::create(*this, type, value);
  }

  /// The lanes of a vector, or a scalar alone.
  Values split(mlir::Value vector) {
    auto type = mlir::dyn_cast<mlir::VectorType>(vector.getType());
    if (!type)
      return {vector};
    Values scalars;
    for (int32_t lane = 0; lane < type.getNumElements(); ++lane)
      scalars.push_back(mlir::spirv::CompositeExtractOp::create(
          *this, vector, llvm::ArrayRef(lane)));
    return scalars;
  }

  mlir::Value join(mlir::ValueRange scalars) {
    if (scalars.size() == 1)
      return scalars.front();
    return mlir::spirv::CompositeConstructOp::create(
        *this,
        mlir::VectorType::get(static_cast<int64_t>(scalars.size()),
                              scalars.front().getType()),
        scalars);
  }
};

} // namespace tuff

#endif // TUFF_LIB_TARGET_WORDBUILDER_H
