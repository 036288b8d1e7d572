//===- Cost.h - What a grouping costs in time -----------------------------===//
//
// Follows how a kernel reads each of its values, from its results back to its
// inputs, and prices that for a device of the target's size. Times are in
// nanoseconds.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_CODEGEN_FUSION_COST_H
#define TUFF_LIB_CODEGEN_FUSION_COST_H

#include "Fusion/Graph.h"

namespace tuff::fusion {

/// A launch, and the barrier before it.
constexpr double kLaunchTime = 3000;
/// These bound the size of a kernel, and the depth of the emitter's recursion.
constexpr size_t kMaxOps = 256;
constexpr size_t kMaxPaths = 32;
/// The most instructions for one element before or after an anchor. Its threads
/// take dozens of elements each, and every one has its own code.
constexpr double kMaxUnrolledCost = 400;

/// Whether a kernel computes every element of a value. If not, it may miss an
/// index that is out of range.
enum class Coverage : uint8_t {
  /// A later op of the program skips some.
  Partial,
  /// Only the value's own origin does.
  Intended,
  Full,
};

/// How one kernel reads one value.
struct Access {
  /// One function from threads to the value's indices.
  struct Path {
    /// 0 is the index of the element that the thread writes or reduces.
    uint64_t id;
    /// How many elements all threads together compute along it.
    double count;
    bool isBroadcast = false;
  };

  /// Each element once, in order.
  static Access whole(const Tensor &tensor) {
    return {.paths = {{0, tensor.elements}}, .coverage = Coverage::Full};
  }
  void add(const Access &other);
  double getCount() const;
  bool isWhole() const {
    return paths.size() == 1 && paths[0].id == 0 && !paths[0].isBroadcast;
  }

  llvm::SmallVector<Path, 1> paths;
  Coverage coverage = Coverage::Partial;
  /// The anchor whose loads lead here, or Pointwise.
  Kind reader = Kind::Pointwise;
  /// The instructions that this reader can still afford for each load.
  double budget = 1e9;
  /// Whether neighbouring threads would like another axis to be innermost.
  bool isStrided = false;
  /// Whether they lie along the channels, which the next permute has innermost.
  bool isTurned = false;
};

/// How a kernel that reads `node` by `access` reads its operand `number`.
Access getOperandAccess(const Graph &graph, const Node &node, size_t number,
                        const Access &access);

/// Why a kernel cannot compute `node` for `access`, or "".
llvm::StringRef checkAccess(const Node &node, const Access &access);

class CostModel {
public:
  explicit CostModel(const TargetInfo &target);

  double getMoveTime(double bytes) const { return bytes / bandwidth; }
  /// A kernel `isRigid` if it cannot turn its threads to suit a strided read.
  double getReadTime(const Tensor &tensor, const Access &access,
                     bool isRigid) const;
  double getComputeTime(double instructions, const Access &access) const;

  /// The most buffers that a kernel should bind.
  int64_t getBufferLimit(bool hasHugeTensor) const;

private:
  const TargetInfo &target;
  double bandwidth, instructionRate;
};

} // namespace tuff::fusion

#endif // TUFF_LIB_CODEGEN_FUSION_COST_H
