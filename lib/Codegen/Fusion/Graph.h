//===- Graph.h - The ops to be grouped into kernels -----------------------===//
//
// Numbers a run of primitives and their values, and notes once what the
// partitioner asks about each. Sizes are estimates; legality rests on extents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_FUSION_GRAPH_H
#define TUFF_LIB_CODEGEN_FUSION_GRAPH_H

#include "tuff/Dialect/Extents.h"
#include "tuff/Target/TargetInfo.h"

#include "mlir/IR/Operation.h"

#include <vector>

namespace tuff::fusion {

/// Both count in program order.
using NodeId = int32_t;
using TensorId = int32_t;
constexpr int32_t kNone = -1;

/// The op of the user's program that a primitive comes from.
struct Origin {
  mlir::StringAttr label;
  mlir::Location loc;
  /// Whether the backward pass computes it again, so as not to keep it.
  bool isRecomputed;
};

enum class Kind : uint8_t {
  /// In no kernel: a table of constants, or control flow.
  Outside,
  /// Takes no operands.
  Generator,
  Pointwise,
  /// Moves elements, or reads them at indices of its own.
  View,
  // The rest are anchors, around which a schedule is built.
  Reduction,
  Pooling,
  Product,
  /// Has a schedule of its own, and takes no epilogue.
  Claimed,
};

struct Node {
  /// Describes `op` while it is still in its fusion: a product follows its
  /// operands back as far as it can.
  static Node get(mlir::Operation *op, const Origin &origin,
                  const TargetInfo &target);

  bool isAnchor() const { return kind >= Kind::Reduction; }

  mlir::Operation *op;
  /// Null for an op that stays as it is.
  const Origin *origin = nullptr;
  /// The schedule that the user wants for the kernel that holds it.
  mlir::Attribute schedule;
  /// Whether its results are those of its origin.
  bool isLast = false;
  Kind kind = Kind::Outside;
  /// For control flow, with all that its regions capture.
  llvm::SmallVector<TensorId, 3> operands;
  llvm::SmallVector<TensorId, 1> results;
  /// Roughly, the instructions for one element. Anchors count none.
  double cost = 0;
  /// For a fold, how many elements of an operand its threads load in all.
  double loads = 0;
  /// The buffers that it takes beside its operands, if it has several launches.
  int64_t scratch = 0;
  /// Whether it fails the call on an index out of range.
  bool isChecked = false;
  /// Whether it changes the innermost axis.
  bool isTransposing = false;
  /// Whether it is a convolution or pooling that stores its channels last, or
  /// one of the permutes that say so. They are never parted.
  bool isTurned = false;
};

struct Tensor {
  double getBytes() const { return elements * elementSize; }

  mlir::Value value;
  NodeId node = kNone;
  Extent volume;
  double elements = 0, elementSize = 0;
  /// How many live nodes use it.
  int64_t users = 0;
  /// Whether an op that is in no kernel needs it in memory.
  bool isKept = false;
  /// Whether it takes a binding of the kernels that read it from memory.
  bool needsBuffer = true;
  bool isHuge = false;
  bool isDonated = false;
};

/// Nodes that run together, or one that stays outside.
struct Group {
  /// In order. A node that is recomputed is in several groups.
  llvm::SmallVector<NodeId> nodes;
  /// What goes to memory, in order.
  llvm::SmallVector<TensorId> results;
  bool isOutside = false;
};

class Graph {
public:
  /// The ops follow one another in a block. This numbers their values.
  Graph(std::vector<Node> ops, const TargetInfo &target);

  bool isUsed(TensorId id) const {
    return tensors[id].users > 0 || tensors[id].isKept;
  }
  const Tensor &getResult(const Node &node) const {
    return tensors[node.results.front()];
  }
  /// What the nodes of `group` use but do not compute, in order.
  llvm::SmallVector<TensorId> getInputs(const Group &group) const;

  const TargetInfo &target;
  std::vector<Node> nodes;
  std::vector<Tensor> tensors;

private:
  TensorId getId(mlir::Value value);
  void link(NodeId id);
  void countUsers();
  void findTurns(Node &anchor);

  llvm::DenseMap<mlir::Value, TensorId> ids;
};

/// Whether a tensor of `type` is known to be too large to bind.
bool isHuge(mlir::ShapedType type, const TargetInfo &target);

} // namespace tuff::fusion

#endif // TUFF_LIB_CODEGEN_FUSION_GRAPH_H
