//===- NarrowElements.h - Elements of 8 and 16 bits, packed in words ------===//
//
// Kernels read narrow elements as parts of 32-bit words, so that no device
// needs narrow types. Only f16 conversion uses them where they exist.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_TARGET_NARROWELEMENTS_H
#define TUFF_LIB_TARGET_NARROWELEMENTS_H

#include "WordBuilder.h"

#include "tuff/Target/Serialize.h"
#include "tuff/Target/TargetInfo.h"

namespace tuff {

class NarrowElements {
public:
  NarrowElements(WordBuilder &builder, const TargetInfo &target,
                 KernelNeeds &needs)
      : builder(builder), target(target), needs(needs) {}

  /// The first `count` elements in `word`, from its low end, as scalars.
  Values unpack(mlir::Value word, mlir::Type element, int64_t count);
  /// A word with `values` at its low end, and zeros above them.
  mlir::Value pack(mlir::ValueRange values, mlir::Type element);
  /// The same for a matrix operand, in which a tie of bf16 goes away from zero.
  mlir::Value packOperand(mlir::ValueRange values, mlir::Type element);
  /// The nearest f16 or bf16, as an f32.
  mlir::Value round(mlir::Value value, mlir::Type precision,
                    llvm::function_ref<mlir::Value()> getHiddenZero);

private:
  /// Null unless all `values` came from unpack(), with their bits in reach.
  mlir::Value repack(mlir::ValueRange values, mlir::Type element);
  Values decode(mlir::Value word, mlir::Type element, int64_t count);
  /// The bits of one element, by integer arithmetic.
  mlir::Value encode(mlir::Value value, mlir::Type element);
  mlir::Value encodeHalf(mlir::Value bits);
  mlir::Value encodeBFloat(mlir::Value bits);
  /// A word with the nearest bf16 as its upper half. It takes half the
  /// instructions of encodeBFloat(), but drops the payload of a NaN.
  mlir::Value roundBFloat(mlir::Value value);
  /// Whether `value` is known to be a bf16, through so many selects.
  bool isBFloat(mlir::Value value, int depth = 4) const;
  /// Whether the target converts f16 itself; if so, the kernel will need that.
  bool useNativeHalves();

  WordBuilder &builder;
  const TargetInfo &target;
  KernelNeeds &needs;

  struct Origin {
    mlir::Value word;
    int64_t lane;
    mlir::Type element;
  };
  llvm::DenseMap<mlir::Value, Origin> origins;
};

} // namespace tuff

#endif // TUFF_LIB_TARGET_NARROWELEMENTS_H
