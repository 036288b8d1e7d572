//===- Loop.h - Kernels whose threads work alone --------------------------===//
//
// Each thread computes one small tile of the result. Other schedules use this
// for their simpler launches.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_LOOP_H
#define TUFF_LIB_CODEGEN_EMITTERS_LOOP_H

#include "Emitters/Emitter.h"

namespace tuff {

struct LoopTiling {
  /// Tiles the results of a fusion that holds a fold.
  static LoopTiling choose(kernel::FusionOp fusion,
                           llvm::ArrayRef<int64_t> preferredTile,
                           const TargetInfo &target, Parameters &parameters);

  LaunchSize getLaunchSize() const;

  /// Calls `body` with the indices of this thread's tile, and with whether
  /// each lies inside the shape. Workgroups before the first have no tiles.
  void forEachTile(
      KernelBuilder &builder,
      llvm::function_ref<void(llvm::ArrayRef<Index>, llvm::ArrayRef<Guard>)>
          body,
      const Extent &firstWorkgroup = 0) const;

  /// Emits the fusion as one launch. With a `fold`, that stands in for the
  /// anchor's own.
  mlir::FailureOr<Scalars> emitFusion(const LaunchSite &site,
                                      llvm::StringRef role,
                                      const Fold *fold = nullptr) const;

  Extents shape;
  /// One extent for each axis; or a single one, for a run of elements in
  /// row-major order that may cross rows.
  Shape tile;
  int64_t workgroupSize;
  int64_t unroll = 1;
  /// If not empty, consecutive threads take the tiles of a block of this shape,
  /// instead of the tiles of a row.
  Shape patch;
};

/// An emitter that calls emitFusion().
std::unique_ptr<Emitter> createTiledEmitter(LoopTiling tiling,
                                            llvm::StringRef role);

/// How many consecutive elements a thread of an elementwise fusion should take.
int64_t getElementwiseWidth(kernel::FusionOp fusion);

/// The axis of an elementwise fusion's result along which a large input is
/// contiguous, if that is not the innermost.
std::optional<size_t> findTransposedAxis(kernel::FusionOp fusion);

/// Whether an elementwise fusion is several that have little in common.
bool isBatch(kernel::FusionOp fusion);

/// The tile that suits a fold over windows, for the results of `fusion`.
Shape getWindowTile(kernel::FusionOp fusion, const Fold &fold,
                    const TargetInfo &target);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_LOOP_H
