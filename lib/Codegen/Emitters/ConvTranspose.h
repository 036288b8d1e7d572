//===- ConvTranspose.h - The algorithms of transposed convolution ---------===//
//
// What the direct, col2im and phases schedules share.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_CONVTRANSPOSE_H
#define TUFF_LIB_CODEGEN_EMITTERS_CONVTRANSPOSE_H

#include "Emitters/Emitter.h"
#include "Folds/Convolution.h"

namespace tuff {

/// The convolution that `fusion` is built around. Fails, having told
/// `parameters` why, unless there is one and the results have its shape.
std::optional<TransposedConvolution> getConvolution(kernel::FusionOp fusion,
                                                    Parameters &parameters);

/// The name of the schedule that should be fastest.
llvm::StringRef chooseAlgorithm(const TransposedConvolution &conv,
                                const TargetInfo &target, Cases &cases);

/// Whether the phases along `axis` can be columns of one product: every output
/// element has equally many taps, at the same inputs as its neighbours.
bool canShareInputs(const WindowAxis &axis);

/// How many inputs, real or past the edge, the phases that share them read.
Extent getSharedExtent(const WindowAxis &axis, const Extent &outputExtent);

/// 1 for each spatial axis whose phases had better share their inputs, else 0.
Shape chooseSharedAxes(const TransposedConvolution &conv);

/// A scratch tensor of `shape` for sums, or null if that would be too large.
mlir::RankedTensorType getScratchType(const TransposedConvolution &conv,
                                      llvm::ArrayRef<Extent> shape);

/// What col2im leaves in scratch: each input position's product with each tap.
Extents getColumnsShape(const TransposedConvolution &conv);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_CONVTRANSPOSE_H
