//===- TargetInfo.h - What a device offers to kernels ---------------------===//
//
// The limits and features that code generation may rely on.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TARGET_TARGETINFO_H
#define TUFF_TARGET_TARGETINFO_H

#include "mlir/IR/Location.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>

namespace tuff {

/// The defaults are the `portable` target: what Vulkan 1.2 guarantees.
struct TargetInfo {
  std::string name = "portable";
  /// Invocations in a workgroup that lies along x.
  int64_t maxWorkgroupSize = 128;
  int64_t maxWorkgroupCountX = 65535;
  int64_t maxWorkgroupMemory = 16384;
  int64_t maxStorageBuffers = 4;
  /// A kernel with a larger buffer takes device addresses, if there are any.
  int64_t maxStorageBufferRange = int64_t{1} << 27;
  /// The size of the full subgroups that kernels may shuffle within, or 1.
  int64_t subgroupSize = 1;
  /// How many such subgroups a workgroup may have.
  int64_t maxSubgroups = 0;
  /// How many multiprocessors a launch should fill; a guess if not reported.
  int64_t computeUnits = 32;
  /// Whether f16 can be converted, with rounding to even.
  bool hasFloat16 = false;
  /// Whether single bytes, and single 16-bit words, can be stored.
  bool hasStorage8 = false, hasStorage16 = false;
  bool hasFloat64 = false;
  bool hasDeviceAddresses = false;
  /// Whether f64 arithmetic can be told to keep NaN, infinities and -0.
  bool preservesSpecials64 = false;
  /// Whether f32 arithmetic can be told to keep NaN, infinities and -0.
  bool preservesSpecials = false;

  /// Reads a device description, as `tuff-run --describe-device` prints it.
  static llvm::Expected<TargetInfo> fromJson(llvm::StringRef text);

  /// Takes "portable", the path of a device description, or its JSON text.
  static llvm::Expected<TargetInfo> fromOption(llvm::StringRef option);
};

/// TargetInfo::fromOption() for passes: a failure is reported at `loc`.
mlir::FailureOr<TargetInfo> loadTarget(llvm::StringRef option,
                                       mlir::Location loc);

} // namespace tuff

#endif // TUFF_TARGET_TARGETINFO_H
