//===- Storage.h - Buffers as SPIR-V variables ----------------------------===//
//
// Lowers the internal dialect's loads and stores. Vulkan cannot cast pointers,
// so a buffer is declared once for each width that reaches it, all on one
// binding. Types that the target lacks are packed in 32-bit words here.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_TARGET_STORAGE_H
#define TUFF_LIB_TARGET_STORAGE_H

#include "tuff/Kernel/Ops.h"
#include "tuff/Target/TargetInfo.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace tuff {

class Storage {
public:
  /// `function`'s first `bindingCount` arguments are buffers, and the others
  /// workgroup memory.
  Storage(mlir::spirv::ModuleOp module, mlir::Block &function,
          unsigned bindingCount, const TargetInfo &target)
      : module(module), function(function), bindingCount(bindingCount),
        target(target), builder(module.getLoc(), module.getContext()) {}

  /// Replaces every op of the internal dialect.
  mlir::LogicalResult lower();

  /// Whether the kernel now holds values of type f16.
  bool usesFloat16() const { return hasHalves; }

private:
  using Values = llvm::SmallVector<mlir::Value>;

  void lowerLoad(kernel::LoadOp load);
  void lowerStore(kernel::StoreOp store);

  /// Points at vector number `position`, with `buffer` seen as vectors of
  /// `width` times `element`.
  mlir::Value getPointer(mlir::Value buffer, mlir::Value position,
                         mlir::Type element, int64_t width);
  Values read(mlir::Value buffer, mlir::Value position, mlir::Type element,
              int64_t width);
  void write(mlir::Value buffer, mlir::Value position, mlir::ValueRange values);

  Values readHalves(mlir::Value buffer, mlir::Value position, int64_t width);
  void writeHalves(mlir::Value buffer, mlir::Value position,
                   mlir::ValueRange values);
  /// The two f16 values in a word, as f32.
  Values unpackHalves(mlir::Value word);
  mlir::Value packHalves(mlir::Value low, mlir::Value high);
  /// The bits of the nearest f16, by integer arithmetic.
  mlir::Value roundToHalfBits(mlir::Value value);

  mlir::Value integer(int64_t value);
  Values split(mlir::Value vector);
  mlir::Value join(mlir::ValueRange scalars);
  template <typename Op>
  mlir::Value apply(mlir::Value lhs, mlir::Value rhs) {
    return Op::create(builder, lhs, rhs);
  }
  template <typename Op>
  mlir::Value apply(mlir::Value lhs, int64_t rhs) {
    return apply<Op>(lhs, integer(rhs));
  }

  mlir::spirv::ModuleOp module;
  mlir::Block &function;
  unsigned bindingCount;
  const TargetInfo &target;
  mlir::ImplicitLocOpBuilder builder;
  llvm::DenseMap<std::pair<mlir::Value, mlir::Type>,
                 mlir::spirv::GlobalVariableOp>
      variables;
  bool hasHalves = false;
};

} // namespace tuff

#endif // TUFF_LIB_TARGET_STORAGE_H
