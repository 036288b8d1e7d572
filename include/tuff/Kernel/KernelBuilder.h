//===- KernelBuilder.h - Writes the body of one kernel --------------------===//
//
// The only way that emitters create gpu, scf, arith and math ops, which keeps
// those headers out of them. Kernels compute on f32, i32 and i1 scalars, and
// address memory with index expressions. The builder reuses any equal value
// that is still in scope, and computes each index outside every loop that it
// does not depend on.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_KERNEL_KERNELBUILDER_H
#define TUFF_KERNEL_KERNELBUILDER_H

#include "tuff/Index/IndexMap.h"

#include "mlir/IR/Builders.h"

#include <array>

namespace tuff {

using Scalars = llvm::SmallVector<mlir::Value>;

/// No arithmetic is contracted or reassociated: only Fma may round once.
enum class ScalarOp : uint8_t {
  AddF,
  SubF,
  MulF,
  DivF,
  NegF,
  AbsF,
  Fma,
  Floor,
  Exp2,
  RoundToHalf,
  /// False if an operand is NaN.
  LessF,
  EqualF,
  /// True if an operand is NaN.
  UnequalF,
  AddI,
  SubI,
  MulI,
  MulHighU,
  DivU,
  RemU,
  MinS,
  MaxS,
  MinU,
  And,
  Or,
  ShiftLeft,
  ShiftRightU,
  ShiftRightS,
  LessS,
  EqualI,
  Select,
  FloatToInt,
  IntToFloat,
  /// Reads an f32 as an i32, or the reverse.
  Bitcast,
};

struct LaunchShape {
  int64_t workgroupSize;
  int64_t workgroupCount;
  /// More workgroups than this are folded into the grid's y axis.
  int64_t maxWorkgroupCountX;
  /// Above 1, the kernel may shuffle within full subgroups of this size.
  int64_t subgroupSize = 1;
};

class KernelBuilder {
public:
  /// Starts a kernel called `name`, in a gpu.module of that name that is not
  /// yet part of the program.
  KernelBuilder(mlir::Location loc, llvm::StringRef name,
                const LaunchShape &shape);

  /// Ends the kernel, and hands over its gpu.module.
  mlir::OwningOpRef<mlir::Operation *> finish();

  const LaunchShape &getShape() const { return shape; }
  std::array<int64_t, 3> getGrid() const;
  IndexContext &getIndexContext() { return indexContext; }

  /// In a kernel that shuffles, each subgroup has consecutive thread ids.
  IndexExpr getThreadId() const { return threadId; }
  IndexExpr getWorkgroupId() const { return workgroupId; }

  // Scalars.

  mlir::Value real(float value);
  /// Takes the low 32 bits.
  mlir::Value integer(int64_t value);
  mlir::Value constant(mlir::TypedAttr value);
  mlir::Value apply(ScalarOp op, mlir::Value a, mlir::Value b = {},
                    mlir::Value c = {});
  /// Whether `value` may be used at the current position.
  bool isInScope(mlir::Value value) const;

  // Index expressions and guards.

  /// The low 32 bits of `expr`.
  mlir::Value emit(IndexExpr expr);
  mlir::Value emit(const Guard &guard);
  mlir::Value select(const Guard &guard, mlir::Value ifTrue,
                     mlir::Value ifFalse);
  /// Whether an expression needed more than 32 bits, which voids the kernel.
  bool hasOverflowed() const { return overflowed; }

  // Control flow.

  using LoopBody = llvm::function_ref<Scalars(IndexExpr, Scalars)>;
  /// Runs `body` for each counter in [0, count), handing `state` along.
  Scalars loop(IndexExpr count, Scalars state, LoopBody body);
  void when(const Guard &guard, llvm::function_ref<void()> body);
  /// Runs `body` where `value` lies in [min, max], giving it a variable that
  /// equals `value` and is known to have that range.
  void whenInRange(IndexExpr value, int64_t min, int64_t max,
                   llvm::function_ref<void(IndexExpr)> body);

  // Memory and cooperation.

  /// Adds a buffer at `position` among the kernel's arguments.
  mlir::Value insertBuffer(unsigned position, mlir::ShapedType tensor);
  mlir::Value allocateShared(mlir::Type element, int64_t count);
  int64_t getSharedBytes() const { return sharedBytes; }
  /// Accesses vector number `position`, of `width` or `values.size()` elements.
  Scalars load(mlir::Value buffer, mlir::Value position, int64_t width);
  void store(mlir::Value buffer, mlir::Value position,
             llvm::ArrayRef<mlir::Value> values);
  /// Orders accesses to shared memory. Every thread must reach it.
  void barrier();
  /// The `value` of the thread whose id differs in the bits of `mask`.
  mlir::Value shuffleXor(mlir::Value value, int64_t mask);

private:
  mlir::Value create(ScalarOp op, mlir::Value a, mlir::Value b, mlir::Value c);
  /// Like apply(), but placed as far out as the operands allow.
  mlir::Value applyHoisted(ScalarOp op, mlir::Value a, mlir::Value b);
  /// How many loops and conditions surround the definition of `value`.
  size_t getDepth(mlir::Value value) const;
  IndexExpr bindVariable(mlir::Value value, int64_t min, int64_t max);
  void enter(mlir::Block *block, llvm::function_ref<void()> body);

  mlir::Value emitSum(IndexExpr sum);
  mlir::Value emitDivision(IndexExpr division);
  mlir::Value estimateQuotient(IndexExpr dividend, int64_t divisor);
  mlir::Value emitSigned(IndexExpr expr);

  mlir::OpBuilder builder;
  mlir::Location loc;
  LaunchShape shape;
  mlir::OwningOpRef<mlir::Operation *> module;
  mlir::Operation *function;
  /// The open blocks, from the function's body inward.
  llvm::SmallVector<mlir::Block *> scopes;

  IndexContext indexContext;
  IndexExpr threadId, workgroupId;
  bool overflowed = false;
  int64_t sharedBytes = 0;

  llvm::DenseMap<mlir::Attribute, mlir::Value> constants;
  llvm::DenseMap<const IndexNode *, mlir::Value> indices;
  llvm::DenseMap<std::tuple<ScalarOp, mlir::Value, mlir::Value, mlir::Value>,
                 mlir::Value>
      applied;
};

/// Adds the dialects that kernels are written in.
void addKernelDialects(mlir::DialectRegistry &registry);

} // namespace tuff

#endif // TUFF_KERNEL_KERNELBUILDER_H
