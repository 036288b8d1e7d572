//===- EmitKernels.cpp - Replaces fusions by launches ---------------------===//
//
// Runs the emitter of each distinct fusion on a copy outside the program, so
// that threads can share the work. Equal fusions launch the same kernels.
//
//===----------------------------------------------------------------------===//

#include "Variants.h"

#include "tuff/Dialect/Dialect.h"
#include "tuff/Dialect/Ops/Shape.h"
#include "tuff/Passes.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Threading.h"

#include <deque>

namespace tuff {
#define GEN_PASS_DEF_EMITKERNELSPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

/// Numbers kernels of one name as the symbol table would, but finds the first
/// free number by bisection: it tries them all.
static std::string getFreeName(StringRef name, const SymbolTable &symbols) {
  auto getName = [&](int number) {
    return number < 0 ? name.str() : (name + "_" + Twine(number)).str();
  };
  auto isTaken = [&](int number) {
    return symbols.lookup(getName(number)) != nullptr;
  };
  int end = 1;
  while (isTaken(end))
    end *= 2;
  auto numbers = llvm::seq_inclusive(-1, end);
  return getName(*llvm::partition_point(numbers, isTaken));
}

namespace {
/// The kernels and launches that stand for a fusion, and for those equal to it.
class Replacement {
public:
  explicit Replacement(kernel::FusionOp fusion)
      : original(fusion), copy(cloneInto(launches, fusion)) {}

  /// Touches nothing of the program.
  LogicalResult emit(const TargetInfo &target) {
    FailureOr<Scalars> emitted = emitVariants({copy, target, kernels});
    results = emitted.value_or(Scalars());
    copy.erase();
    return emitted;
  }

  /// Moves the kernels into the program, and has the launches name them.
  void install(SymbolTable &symbols) {
    SmallVector<StringAttr> names;
    for (OwningOpRef<Operation *> &kernel : kernels) {
      SymbolTable::setSymbolName(
          *kernel, getFreeName(SymbolTable::getSymbolName(*kernel), symbols));
      names.push_back(symbols.insert(kernel.release()));
    }
    for (auto launch : launches.getOps<kernel::DispatchOp>())
      launch.setKernel(names[std::stoul(launch.getKernel().str())]);
  }

  /// Adds the launches before `fusion`, and gives its users their results.
  void replace(kernel::FusionOp fusion) {
    OpBuilder builder(fusion);
    IRMapping mapping;
    mapping.map(launches.getArguments(), fusion.getInputs());
    for (Operation &launch : launches)
      builder.clone(launch, mapping)->setLoc(fusion.getLoc());
    fusion.replaceAllUsesWith(llvm::map_to_vector(
        results, [&](Value result) { return mapping.lookup(result); }));
  }

  kernel::FusionOp original;

private:
  Block launches;
  kernel::FusionOp copy;
  Kernels kernels;
  Scalars results;
};
} // namespace

static size_t hashFusion(kernel::FusionOp fusion) {
  llvm::hash_code hash =
      llvm::hash_combine_range(fusion.getInputs().getTypes());
  fusion.walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  return hash;
}

static bool isEquivalent(kernel::FusionOp a, kernel::FusionOp b) {
  return a.getScheduleAttr() == b.getScheduleAttr() &&
         a.getPrecisionAttr() == b.getPrecisionAttr() &&
         OperationEquivalence::isRegionEquivalentTo(
             &a.getBody(), &b.getBody(), OperationEquivalence::IgnoreLocations);
}

/// Buffers are flat, so a launch can write its result in any shape.
static void absorbReshape(ReshapeOp reshape) {
  Value source = reshape->getOperand(0);
  if (!source.getDefiningOp<kernel::DispatchOp>() || !source.hasOneUse())
    return;
  source.setType(reshape.getType());
  reshape.replaceAllUsesWith(source);
  reshape.erase();
}

namespace {
struct EmitKernels final : tuff::impl::EmitKernelsPassBase<EmitKernels> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    addKernelDialects(registry);
  }

  void runOnOperation() override {
    FailureOr<TargetInfo> info = loadTarget(target, getOperation().getLoc());
    if (failed(info))
      return signalPassFailure();

    std::deque<Replacement> replacements;
    std::map<size_t, SmallVector<Replacement *, 1>> byHash;
    SmallVector<std::pair<kernel::FusionOp, Replacement *>> fusions;
    getOperation().walk([&](kernel::FusionOp fusion) {
      SmallVector<Replacement *, 1> &similar = byHash[hashFusion(fusion)];
      Replacement **equal = llvm::find_if(similar, [&](Replacement *other) {
        return isEquivalent(other->original, fusion);
      });
      if (equal == similar.end())
        equal = &similar.emplace_back(&replacements.emplace_back(fusion));
      fusions.emplace_back(fusion, *equal);
    });
    if (failed(failableParallelForEach(
            &getContext(), replacements,
            [&](Replacement &each) { return each.emit(*info); })))
      return signalPassFailure();

    SymbolTable symbols(getOperation());
    for (Replacement &replacement : replacements)
      replacement.install(symbols);
    for (auto [fusion, replacement] : fusions) {
      replacement->replace(fusion);
      fusion.erase();
    }
    getOperation().walk(absorbReshape);
  }
};
} // namespace
