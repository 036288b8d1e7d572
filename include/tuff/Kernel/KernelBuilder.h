//===- KernelBuilder.h - Writes the body of one kernel --------------------===//
//
// The only way that emitters create gpu, scf, arith and math ops, which keeps
// those headers out of them. Kernels compute on f32, f64, i32, i64 and i1
// scalars, and address memory with index expressions. The builder reuses any
// equal value that is still in scope, and computes each index outside every
// loop that it does not depend on.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_KERNEL_KERNELBUILDER_H
#define TUFF_KERNEL_KERNELBUILDER_H

#include "tuff/Index/IndexMap.h"

#include "mlir/IR/Builders.h"

#include <map>

namespace tuff {

using Scalars = llvm::SmallVector<mlir::Value>;

/// The operands of an op have one type, f32 or f64, or else i32 or i64, unless
/// noted. No arithmetic is contracted or reassociated: only Fma may round once.
enum class ScalarOp : uint8_t {
  AddF,
  SubF,
  MulF,
  DivF,
  NegF,
  AbsF,
  Fma,
  Floor,
  RoundEven,
  Sqrt,
  InverseSqrt,
  /// May give either operand if one is NaN.
  MaxF,
  /// For f32 alone.
  Exp2,
  RoundToHalf,
  RoundToBFloat,
  /// False if an operand is NaN.
  LessF,
  LessEqualF,
  EqualF,
  /// True if an operand is NaN.
  UnequalF,
  AddI,
  SubI,
  MulI,
  MinS,
  MaxS,
  MinU,
  MaxU,
  LessS,
  LessU,
  /// For i32 alone. LeadingZeros gives 32 for 0.
  MulHighU,
  DivU,
  RemU,
  LeadingZeros,
  /// For i1 too.
  And,
  Or,
  Xor,
  EqualI,
  /// The amount is an i32 or i64 below the width.
  ShiftLeft,
  ShiftRightU,
  ShiftRightS,
  /// An i1, and two values of any one type.
  Select,
  /// Between i32 and floats. FloatToInt and FloatToUnsigned take either float,
  /// which must be in range.
  FloatToInt,
  FloatToUnsigned,
  IntToFloat,
  UnsignedToFloat,
  IntToDouble,
  UnsignedToDouble,
  /// Between f32 and f64.
  ExtendF,
  TruncateF,
  /// From i32 to i64. Join takes the low word, then the high one.
  ExtendS,
  ExtendU,
  Join,
  /// From i64 to i32.
  LowWord,
  HighWord,
  /// Reads a float as the integer of its width, or the reverse.
  Bitcast,
};

struct LaunchShape {
  int64_t workgroupSize;
  Extent workgroupCount;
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

  /// Tells the runtime the useful work of the whole launch.
  void noteFlops(const Extent &flops);

  const LaunchShape &getShape() const { return shape; }
  Extents getGrid() const;
  /// What the kernel takes as i32 arguments, after its buffers.
  llvm::ArrayRef<Extent> getPushConstants() const { return pushConstants; }
  /// What must stay below 2^31 for the kernel's index arithmetic to be right.
  Extents getLimits() const;
  IndexContext &getIndexContext() { return indexContext; }

  /// In a kernel that shuffles, each subgroup has consecutive thread ids.
  IndexExpr getThreadId() const { return threadId; }
  IndexExpr getWorkgroupId() const { return workgroupId; }

  // Scalars.

  mlir::Value real(float value);
  /// Takes the low 32 bits.
  mlir::Value integer(int64_t value);
  mlir::Value boolean(bool value);
  /// A constant of any scalar type.
  mlir::Value real(double value, mlir::Type type);
  mlir::Value integer(int64_t value, mlir::Type type);
  mlir::Value zero(mlir::Type type);
  mlir::Builder getTypes() const { return builder; }
  mlir::Value apply(ScalarOp op, mlir::Value a, mlir::Value b = {},
                    mlir::Value c = {});
  /// Whether `value` may be used at the current position.
  bool isInScope(mlir::Value value) const;

  // Index expressions and guards.

  /// The low 32 bits of `expr`.
  mlir::Value emit(IndexExpr expr);
  mlir::Value emit(const Extent &extent);
  /// All 64 bits of `expr`.
  mlir::Value emitWide(IndexExpr expr);
  /// The i32 `value`, which must lie in [min, max], as an index expression.
  IndexExpr bindVariable(mlir::Value value, const Extent &min,
                         const Extent &max);
  mlir::Value emit(const Guard &guard);
  mlir::Value select(const Guard &guard, mlir::Value ifTrue,
                     mlir::Value ifFalse);
  /// Whether an expression needed more than 32 bits, which voids the kernel.
  bool hasOverflowed() const { return overflowed; }
  /// Adds `bound` to the limits, unless it cannot reach 2^31.
  void limit(const Extent &bound);

  // Control flow.

  using LoopBody = llvm::function_ref<Scalars(IndexExpr, Scalars)>;
  /// Runs `body` for each counter in [0, count), handing `state` along.
  Scalars loop(IndexExpr count, Scalars state, LoopBody body);
  /// A loop with a long body, which the driver is kept from unrolling.
  Scalars rolledLoop(IndexExpr count, Scalars state, LoopBody body);
  void when(const Guard &guard, llvm::function_ref<void()> body);
  void when(mlir::Value condition, llvm::function_ref<void()> body);
  /// Runs one of two bodies, which give values of the same types.
  Scalars branch(mlir::Value condition, llvm::function_ref<Scalars()> ifTrue,
                 llvm::function_ref<Scalars()> ifFalse);
  /// Runs `body` where `value` lies in [min, max], giving it a variable that
  /// equals `value` and is known to have that range.
  void whenInRange(IndexExpr value, const Extent &min, const Extent &max,
                   llvm::function_ref<void(IndexExpr)> body);
  /// Differs between the bodies of whenInRange(), which other threads run.
  int64_t getParty() const { return party; }

  // Memory and cooperation.

  /// Adds a buffer at `position` among the kernel's arguments.
  mlir::Value insertBuffer(unsigned position, mlir::ShapedType tensor);
  /// Holds scalars, which may be accessed at several widths.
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

  // Cooperative matrices. All threads of a subgroup must take part.

  /// A word of narrow `element`s, for a matrix operand.
  mlir::Value pack(llvm::ArrayRef<mlir::Value> values, mlir::Type element);
  /// `position` and `stride` count vectors of `width` words of `memory`.
  mlir::Value loadMatrix(mlir::Type type, mlir::Value memory,
                         IndexExpr position, int64_t stride, int64_t width,
                         bool isColumnMajor);
  void storeMatrix(mlir::Value matrix, mlir::Value memory, IndexExpr position,
                   int64_t stride, int64_t width);
  mlir::Value fillMatrix(mlir::Type type, double value);
  mlir::Value multiplyMatrices(mlir::Value left, mlir::Value right,
                               mlir::Value sums);
  /// Runs `body` for each slot in which this thread has an element of `like`.
  /// It sees and changes a matrix in `state` as the element in that slot.
  /// Matrices of one type have the same row and column in a slot.
  Scalars
  forEachSlot(mlir::Value like, const Scalars &state,
              llvm::function_ref<void(mlir::Value slot, Scalars &)> body);
  mlir::Value getElement(mlir::Value matrix, mlir::Value slot);
  mlir::Value holdsInSubgroup(mlir::Value condition);
  /// Orders the subgroup's accesses to shared memory.
  void subgroupBarrier();

  /// Makes the call fail if `condition` holds. The kernel runs on, and gains a
  /// status buffer after its others.
  void failIf(mlir::Value condition);
  bool canFail() const { return status != nullptr; }

private:
  mlir::Value insertArgument(unsigned position, mlir::Type type);
  mlir::Value constant(mlir::TypedAttr value);
  Scalars emitLoop(IndexExpr count, Scalars state, LoopBody body,
                   bool isRolled);
  mlir::Value create(ScalarOp op, mlir::Value a, mlir::Value b, mlir::Value c);
  /// Null unless `op` is one that is computed on the two words of an i64.
  mlir::Value applyToWords(ScalarOp op, mlir::Value a, mlir::Value b,
                           mlir::Value c);
  mlir::Value shiftWords(ScalarOp op, mlir::Value value, mlir::Value amount);
  /// Writes the status for the failures of the innermost scope.
  void reportFailures();
  /// Like apply(), but placed as far out as the operands allow.
  mlir::Value applyHoisted(ScalarOp op, mlir::Value a, mlir::Value b);
  /// How many loops and conditions surround the definition of `value`.
  size_t getDepth(mlir::Value value) const;
  void enter(mlir::Block *block, llvm::function_ref<void()> body);

  mlir::Value emitSum(IndexExpr sum);
  mlir::Value emitDivision(IndexExpr division);
  mlir::Value estimateQuotient(IndexExpr dividend, int64_t divisor);
  mlir::Value emitSigned(IndexExpr expr);
  /// Rounds down, by a divisor that is not static.
  mlir::Value divide(mlir::Value dividend, bool mayBeNegative,
                     IndexExpr divisor);

  /// Whether values that the kernel could compute may still be pushed.
  bool hasRoomToPush() const;
  mlir::Value push(const Extent &extent);
  mlir::Value emitAtom(const ExtentAtom &atom);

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
  int64_t party = 0, partyCount = 0;
  int64_t sharedBytes = 0;
  unsigned bufferCount = 0;
  Extents pushConstants;
  std::map<Extent, mlir::Value, ExtentOrder> pushed;
  /// The largest offset that has been limited, by the rest of the extent.
  std::map<Extent, int64_t, ExtentOrder> limits;
  mlir::Value status;
  /// For each open block, whether a check in it has failed.
  llvm::DenseMap<mlir::Block *, mlir::Value> failures;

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
