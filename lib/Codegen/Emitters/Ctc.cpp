//===- Ctc.cpp - The CTC recursion as one kernel --------------------------===//
//
// One workgroup walks a sample through time. Each thread keeps a run of states
// in registers, and needs only the last two of the thread before it, which it
// gets through workgroup memory.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Emitter.h"

#include "Math/Functions.h"
#include "tuff/Dialect/Ops/Loss.h"

using namespace mlir;
using namespace tuff;
using llvm::divideCeilSigned;

/// The op has fewer.
static constexpr int64_t kMaxStates = 8192;

/// Returns the log of the sum of the three exponentials.
static Value addLogarithms(const ScalarMath &math, Value a, Value b, Value c) {
  scalar::Real most(math, math.maximum(math.maximum(a, b), c));
  auto share = [&](Value term) {
    return scalar::exp(scalar::Real(math, term) - most);
  };
  scalar::Real total = most + scalar::log(share(a) + share(b) + share(c));
  return scalar::select(scalar::isFinite(most), total, most).value;
}

namespace {
class CtcEmitter final : public Emitter {
public:
  CtcEmitter(CtcAlphaOp op, const TargetInfo &target, Parameters &parameters)
      : op(op), shape(getExtents(op.getResult())) {
    int64_t states =
        parameters.getBound(shape[2], {128, 512, 2048}).value_or(kMaxStates);
    int64_t most = std::min<int64_t>(target.maxWorkgroupSize, 256);
    int64_t least = std::max<int64_t>(2, divideCeilSigned(states, most));
    // A pinned number serves those variants for which it is enough.
    run =
        std::max(least, parameters.choose("states", least,
                                          shape[2].isStatic() ? least : 2, 64));
    threads = divideCeilSigned(states, run);
  }

  FailureOr<Scalars> emit(const LaunchSite &site) const override {
    Launch launch(site, "ctc", {threads, shape[0]});
    KernelBuilder &b = launch.builder;
    Elemental &e = launch.elemental;
    Value result = launch.addFusionResults().front();
    Value emissions = op->getOperand(0), skips = op->getOperand(1);
    Type type = kernel::getScalarType(emissions.getType());
    Value never = b.real(-scalar::kInfinity, type);
    Value shared = b.allocateShared(type, 2 * threads * 2);
    IndexExpr sample = b.getWorkgroupId(), thread = b.getThreadId();

    // The loop carries each state's sum over the paths that lead to it.
    Scalars maySkip, start;
    for (int64_t i = 0; i < run; ++i) {
      IndexExpr state = thread * run + i;
      maySkip.push_back(e.emit(skips, Index{sample, state}));
      start.push_back(b.select(Guard::below(state, 2), b.zero(type), never));
    }
    b.loop(e.constant(shape[1]), start, [&](IndexExpr step, Scalars alpha) {
      SmallVector<ElementWrite> writes;
      for (int64_t i = 0; i < run; ++i) {
        Index index = {sample, step, thread * run + i};
        alpha[i] = b.apply(ScalarOp::AddF, alpha[i], e.emit(emissions, index));
        writes.push_back({flatten(b.getIndexContext(), index, shape), alpha[i],
                          isInside(index, shape)});
      }
      launch.access.write(result, writes);

      // The barrier separates this step's writes from its reads. Steps use the
      // two halves in turn, so the next barrier separates those reads from the
      // next writes to this half.
      IndexExpr half = mod(step, 2) * threads;
      b.store(shared, b.emit(half + thread), ArrayRef(alpha).take_back(2));
      b.barrier();
      Scalars known = b.load(shared, b.emit(half + max(thread - 1, 0)), 2);
      for (Value &value : known)
        value = b.select(Guard::nonNegative(thread - 1), value, never);
      known.append(alpha);

      Scalars next;
      for (int64_t i = 0; i < run; ++i)
        next.push_back(addLogarithms(
            e.math, known[i + 2], known[i + 1],
            b.apply(ScalarOp::Select, maySkip[i], known[i], never)));
      return next;
    });
    return launch.finish();
  }

private:
  Operation *op;
  Extents shape;
  /// The states of one thread.
  int64_t run;
  int64_t threads;
};
} // namespace

bool tuff::isCtcRecursion(Operation *op) { return isa<CtcAlphaOp>(op); }

std::unique_ptr<Emitter> tuff::createCtcEmitter(kernel::FusionOp fusion,
                                                const TargetInfo &target,
                                                Parameters &parameters) {
  return std::make_unique<CtcEmitter>(cast<CtcAlphaOp>(getAnchor(fusion)),
                                      target, parameters);
}
