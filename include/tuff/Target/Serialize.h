//===- Serialize.h - Kernels as SPIR-V binaries ---------------------------===//
//
// The face of the spirv dialect to the rest of the compiler, which need not
// include its headers.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TARGET_SERIALIZE_H
#define TUFF_TARGET_SERIALIZE_H

#include "tuff/Target/TargetInfo.h"

#include "mlir/IR/Operation.h"
#include "mlir/IR/OwningOpRef.h"

#include <set>
#include <string>
#include <vector>

namespace tuff {

/// What a kernel asks of the device and of its launch. It is kept as an
/// attribute of the kernel's spirv.module.
struct KernelNeeds {
  static mlir::FailureOr<KernelNeeds> readFrom(mlir::Operation *module);
  void attachTo(mlir::Operation *module) const;

  int64_t bindingCount = 0;
  /// In 32-bit words.
  int64_t pushConstantCount = 0;
  int64_t workgroupSize = 0;
  int64_t workgroupMemory = 0;
  /// 0 if any will do.
  int64_t subgroupSize = 0;
  /// The operations of one workgroup's products, or -1 if they vary by launch.
  int64_t workgroupFlops = 0;
  /// Whether a launch binds one buffer to both an input and a result. Only the
  /// conversion needs this, so it is not kept.
  bool isAliased = false;
  /// Named as in a device description.
  std::set<std::string> features;

  /// Whether buffers come as addresses in push constants, not as descriptors.
  bool takesAddresses() const { return features.contains("device_addresses"); }
};

/// Moves the kernel of a gpu.module into a new spirv.module, or reports why not
/// and returns null. The spirv dialect must be loaded.
mlir::OwningOpRef<mlir::Operation *> convertKernel(mlir::Operation *module,
                                                   const TargetInfo &target);

/// Serializes a spirv.module, and has SPIRV-Tools validate it for Vulkan 1.2.
mlir::FailureOr<std::vector<uint32_t>> serializeKernel(mlir::Operation *module);

struct KernelBinary {
  KernelNeeds needs;
  std::vector<uint32_t> words;
};

/// Serializes each of `modules`, and first converts those of the gpu dialect,
/// which it leaves empty. Finishing one kernel at a time keeps it in the cache.
mlir::FailureOr<std::vector<KernelBinary>>
finishKernels(llvm::ArrayRef<mlir::Operation *> modules,
              const TargetInfo &target);

void addSpirvDialect(mlir::DialectRegistry &registry);

} // namespace tuff

#endif // TUFF_TARGET_SERIALIZE_H
