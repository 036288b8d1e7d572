//===- Attention.h - Flash attention --------------------------------------===//
//
// A workgroup keeps a block of queries, or of keys, in its subgroups' matrices,
// and streams the other side through workgroup memory. The scores never leave
// the chip. docs/contractions.md explains the method.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_EMITTERS_ATTENTION_ATTENTION_H
#define TUFF_LIB_CODEGEN_EMITTERS_ATTENTION_ATTENTION_H

#include "Launch.h"
#include "Tile/MatrixMemory.h"

namespace tuff {

/// The forward op or the backward one. An item is one head of one sample.
struct Attention {
  /// Empty unless the target's matrix units can run `op`.
  static std::optional<Attention> get(mlir::Operation *op,
                                      const TargetInfo &target);

  bool isBackward() const { return gradient != nullptr; }
  /// Whether a score is a positive multiple of its product. That factor then
  /// waits until the exponential.
  bool isPlain() const { return !mask && !bias && !softcap && scale > 0; }
  kernel::MatrixType getType(kernel::MatrixType::Use use) const;
  /// `lines` positions of `tensor`, whose features are padded to whole
  /// matrices.
  TileShape getTileShape(mlir::Value tensor, int64_t lines) const;

  /// An element of a query, key or value, or of a tensor shaped like one.
  MaskedElement read(Elemental &e, mlir::Value tensor, IndexExpr item,
                     IndexExpr position, IndexExpr feature) const;
  Guard isVisible(IndexExpr query, IndexExpr key) const;

  struct Score {
    mlir::Value value;
    /// The derivative of the softcap, or null.
    mlir::Value slope;
  };
  /// The score for the product `dot`, which is -inf if the key is hidden.
  Score getScore(Elemental &e, mlir::Value dot, IndexExpr item, IndexExpr query,
                 IndexExpr key) const;
  /// A level stands for a row's largest score. This is the unit of a level in
  /// powers of two.
  float getLevelUnit() const;
  mlir::Value getLevel(KernelBuilder &builder, mlir::Value score) const;
  /// The base-2 logarithm of a score's weight, relative to `level`.
  mlir::Value getExponent(KernelBuilder &builder, mlir::Value score,
                          mlir::Value level) const;

  /// The type of the fusion's result for the op's result `number`, or null.
  mlir::RankedTensorType getResultType(unsigned number) const;

  mlir::Operation *op;
  /// The last four may be null.
  mlir::Value query, key, value, mask, bias, gradient, output;
  Extent items, queries, keys;
  /// The items that share their keys.
  int64_t group;
  bool isCausal;
  /// How far past its own position a query sees.
  Extent ahead;
  double scale;
  std::optional<double> softcap;
  /// Matrices are square.
  int64_t side, subgroupSize;
};

struct AttentionTiling {
  /// For the kernel that keeps queries: those of a workgroup, those of one
  /// subgroup, and the keys of a step.
  int64_t queries, subgroupQueries, keys;
  /// The items whose queries share a block, and so the loads of their keys.
  int64_t fold = 1;
  /// The workgroups that share the keys of a block.
  int64_t split = 1;
  /// The items whose blocks run together, the longest first.
  int64_t band = 1;
  /// For the kernel that keeps keys: those of a workgroup, and a step's
  /// queries.
  int64_t keptKeys = 0, streamedQueries = 0;
};

/// Forward, gives the result. With a split it gives the partial results in f32,
/// and each part's level and total weight. Backward, gives the query's gradient
/// if that is used, and statistics for the other kernel.
mlir::FailureOr<Scalars> emitQueryKernel(const LaunchSite &site,
                                         const Attention &attention,
                                         const AttentionTiling &tiling);

/// Gives those of the gradients of key and value that are used.
mlir::FailureOr<Scalars> emitKeyKernel(const LaunchSite &site,
                                       const Attention &attention,
                                       const AttentionTiling &tiling,
                                       mlir::Value statistics);

} // namespace tuff

#endif // TUFF_LIB_CODEGEN_EMITTERS_ATTENTION_ATTENTION_H
