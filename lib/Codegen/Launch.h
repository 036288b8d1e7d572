//===- Launch.h - One kernel in the making --------------------------------===//
//
// Ties together what an emitter needs to write a kernel for a fusion, and adds
// the finished kernel and its dispatch to the fusion's site.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_LAUNCH_H
#define TUFF_LIB_CODEGEN_LAUNCH_H

#include "Elemental.h"

#include "tuff/Target/TargetInfo.h"

namespace tuff {

using Kernels = llvm::SmallVector<mlir::OwningOpRef<mlir::Operation *>, 1>;

/// A fusion's launches go before it, and its kernels into `kernels`. Several of
/// those may have one name, so a launch names its kernel by position for now.
struct LaunchSite {
  kernel::FusionOp fusion;
  const TargetInfo &target;
  Kernels &kernels;
};

struct LaunchSize {
  int64_t workgroupSize;
  Extent workgroupCount;
  bool usesSubgroups = false;
};

class Launch {
public:
  /// `role` ends the kernel's name, as in `conv_transpose2d_phases`.
  Launch(const LaunchSite &site, llvm::StringRef role, const LaunchSize &size);

  /// Adds the fusion's results to the launch, and returns their buffers.
  Scalars addFusionResults();

  /// Computes `root`, a result of the fusion, at `indices`, and writes each
  /// element whose guard holds to `buffer`. Without `isOwner`, other threads
  /// have the same indices, and their guards fail.
  void writeRoot(mlir::Value root, mlir::Value buffer,
                 llvm::ArrayRef<Index> indices, llvm::ArrayRef<Guard> guards,
                 bool isOwner = true);

  /// writeRoot() for several results of one shape, which reads all that they
  /// need first.
  void writeRoots(mlir::ValueRange roots, llvm::ArrayRef<mlir::Value> buffers,
                  llvm::ArrayRef<Index> indices, llvm::ArrayRef<Guard> guards);
  /// The same for all of the fusion's results.
  void writeRoots(llvm::ArrayRef<mlir::Value> buffers,
                  llvm::ArrayRef<Index> indices, llvm::ArrayRef<Guard> guards);

  /// Starts the loads that `body` makes, for later code to find done. All else
  /// that it computes is forgotten, so it may define values as it likes.
  void lookAhead(llvm::function_ref<void(Elemental &)> body);

  /// Returns the tensors that the launch writes, or fails with an error if the
  /// kernel is beyond the target's limits.
  mlir::FailureOr<Scalars> finish();

  KernelBuilder builder;
  TensorAccess access;
  Elemental elemental;

private:
  LaunchSite site;
};

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_LAUNCH_H
