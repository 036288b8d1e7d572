//===- Storage.h - Where the plan keeps each tensor -----------------------===//
//
// The memory plan leaves a table of buffers on the function, and on each op
// that writes tensors, their positions in it. A `tuff.reshape` is another name
// for its operand unless it has been given a buffer, which makes it a copy.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_PLAN_STORAGE_H
#define TUFF_LIB_PLAN_STORAGE_H

#include "tuff/Kernel/Ops.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tuff::plan {

/// On a function: its table of buffers.
constexpr llvm::StringLiteral kStorageAttr = "tuff_kernel.storage";
/// On an op: a buffer for each result. A loop has three more for each, as
/// LoopBuffers says.
constexpr llvm::StringLiteral kBuffersAttr = "tuff_kernel.buffers";
/// On a transfer: what `barrier` is to a launch.
constexpr llvm::StringLiteral kBarrierAttr = "tuff_kernel.barrier";

constexpr int64_t kNoBuffer = -1;

/// One entry of the table. The arguments come first, and then the results.
struct Storage {
  /// A loop points its Carried and Yielded buffers at other memory, anew for
  /// each iteration.
  enum class Kind : uint8_t { Argument, Result, Arena, Carried, Yielded };

  Kind kind;
  /// The argument or carried value whose bytes this buffer may take over.
  int64_t overwrites = kNoBuffer;

  /// The rest is for the arena.
  Extent size = 0;
  /// The stages of launches between which it is in use.
  int64_t first = 0, last = 0;
  /// Left out if the runtime is to place it.
  std::optional<int64_t> offset = std::nullopt;
  /// It is needed only if each of these is at least 0.
  Extents conditions = {};
};

/// The buffers of a loop, each list with one for each carried value.
struct LoopBuffers {
  explicit LoopBuffers(mlir::Operation *loop);

  llvm::ArrayRef<int64_t> results, carried, yielded;
  /// Iterations write to the result and the spare by turns. There is none if
  /// the new value can overwrite the old.
  llvm::ArrayRef<int64_t> spares;
};

void writeStorage(mlir::FunctionOpInterface function,
                  llvm::ArrayRef<Storage> table);

/// The plan that is on a function.
class StorageMap {
public:
  static mlir::FailureOr<StorageMap> read(mlir::FunctionOpInterface function);

  /// Gives kNoBuffer for a constant.
  int64_t getBuffer(mlir::Value tensor) const;
  /// The value that `tensor` is another name for, or itself.
  mlir::Value getSource(mlir::Value tensor) const;
  /// Gives one number to the buffers that take over each other's bytes.
  int64_t getMemory(mlir::Value tensor) const;

  std::vector<Storage> table;

private:
  mlir::LogicalResult addBuffers(mlir::Operation *op);

  llvm::DenseMap<mlir::Value, int64_t> buffers;
  llvm::DenseMap<mlir::Value, mlir::Value> sources;
};

inline bool isTensor(mlir::Value value) {
  return mlir::isa<mlir::RankedTensorType>(value.getType());
}
Extent getByteSize(mlir::Value tensor);

bool isCopy(mlir::Operation *op);
/// Whether the result of `op` is in the buffer of its operands.
bool isAlias(mlir::Operation *op);
/// Whether the results of `op` need buffers.
bool isWriter(mlir::Operation *op);

struct Donation {
  unsigned argument, result;
};

/// Pairs each donated argument with the first free result of its type.
llvm::SmallVector<Donation> getDonations(mlir::FunctionOpInterface function);

} // namespace tuff::plan

#endif // TUFF_LIB_PLAN_STORAGE_H
