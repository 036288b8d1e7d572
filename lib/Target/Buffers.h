//===- Buffers.h - A kernel's memory as SPIR-V variables ------------------===//
//
// Vulkan cannot cast pointers, so a buffer is declared once for each type that
// reaches it, all on one binding. A kernel with a buffer too large to bind
// takes the addresses of all its buffers in push constants instead.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_TARGET_BUFFERS_H
#define TUFF_LIB_TARGET_BUFFERS_H

#include "WordBuilder.h"

#include "tuff/Target/Serialize.h"

namespace tuff {

class Buffers {
public:
  /// The kernel's first `needs.bindingCount` arguments are buffers, the next
  /// are its push constants, and the others workgroup memory.
  Buffers(WordBuilder &builder, mlir::spirv::ModuleOp module,
          const KernelNeeds &needs)
      : builder(builder), module(module), needs(needs) {}

  bool isShared(mlir::Value memory) const;

  mlir::Value readPushConstant(int64_t number);

  /// These see `memory` as an array of vectors of `width` times `element`. A
  /// position is an i32, or the two words of an i64.
  Values read(mlir::Value memory, mlir::Value position, mlir::Type element,
              int64_t width);
  void write(mlir::Value memory, mlir::Value position, mlir::ValueRange values);
  /// Points into a buffer.
  mlir::Value getPointer(mlir::Value buffer, mlir::Value position,
                         mlir::Type element, int64_t width);
  /// One pointer to the whole vector, or one to each of its lanes.
  Values getPointers(mlir::Value memory, mlir::Value position,
                     mlir::Type element, int64_t width);
  /// A zero that the driver cannot know for one.
  mlir::Value getHiddenZero();

private:
  /// The push constants: the words, if any, and then the addresses, if any.
  mlir::Value getPushBlock();
  mlir::Value getAddress(mlir::Value buffer, mlir::Value position,
                         mlir::Type item, int64_t size);
  mlir::spirv::GlobalVariableOp declare(mlir::Type type,
                                        mlir::spirv::StorageClass storage,
                                        const llvm::Twine &name);

  WordBuilder &builder;
  mlir::spirv::ModuleOp module;
  const KernelNeeds &needs;
  llvm::DenseMap<std::pair<mlir::Value, mlir::Type>,
                 mlir::spirv::GlobalVariableOp>
      variables;
  mlir::Value hiddenZero;
};

} // namespace tuff

#endif // TUFF_LIB_TARGET_BUFFERS_H
