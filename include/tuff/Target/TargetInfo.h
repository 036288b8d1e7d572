//===- TargetInfo.h - What a device offers to kernels ---------------------===//
//
// The limits and features that code generation may rely on.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_TARGET_TARGETINFO_H
#define TUFF_TARGET_TARGETINFO_H

#include "mlir/IR/Location.h"
#include "mlir/IR/Types.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace tuff {

/// A subgroup multiplies `rows` x `depth` by `depth` x `columns` at once.
struct MatrixShape {
  int64_t rows, columns, depth;
};

/// The name of a device's feature, such as "matrix_f16_16x16x16".
std::string getMatrixFeature(mlir::Type operand, const MatrixShape &shape);

/// The defaults are the `portable` target: what Vulkan 1.2 guarantees.
struct TargetInfo {
  std::string name = "portable";
  std::string driver;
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
  /// Whether f64 arithmetic can be told to round to even.
  bool roundsEven64 = false;
  bool hasDeviceAddresses = false;
  /// Whether f64 arithmetic can be told to keep NaN, infinities and -0.
  bool preservesSpecials64 = false;
  /// Whether f32 arithmetic can be told to keep NaN, infinities and -0.
  bool preservesSpecials = false;
  /// The largest cooperative matrices, by the name of their operands' type.
  std::map<std::string, MatrixShape> matrices;

  std::optional<MatrixShape> getMatrixShape(mlir::Type operand) const;

  /// Reads a device description, as `tuff-run --describe-device` prints it.
  static llvm::Expected<TargetInfo> fromJson(llvm::StringRef text);

  /// Takes "portable", the path of a device description, or its JSON text.
  static llvm::Expected<TargetInfo> fromOption(llvm::StringRef option);
};

/// TargetInfo::fromOption() for passes: a failure is reported at `loc`.
mlir::FailureOr<TargetInfo> loadTarget(llvm::StringRef option,
                                       mlir::Location loc);

/// Checks the name of a precision for f32 products. Gives "" for "highest".
llvm::Expected<llvm::StringRef> parsePrecision(llvm::StringRef name);
/// The same for passes.
mlir::FailureOr<llvm::StringRef> loadPrecision(llvm::StringRef name,
                                               mlir::Location loc);

} // namespace tuff

#endif // TUFF_TARGET_TARGETINFO_H
