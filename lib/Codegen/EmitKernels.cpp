//===- EmitKernels.cpp - Replaces fusions by launches ---------------------===//
//
// Runs each fusion's emitter. A fusion that equals an earlier one launches
// that one's kernels, so they are compiled once.
//
//===----------------------------------------------------------------------===//

#include "Variants.h"

#include "tuff/Dialect/Dialect.h"
#include "tuff/Dialect/Ops/Shape.h"
#include "tuff/Passes.h"

#include "mlir/IR/IRMapping.h"

namespace tuff {
#define GEN_PASS_DEF_EMITKERNELSPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

namespace {
/// A fusion, with what was put in its place.
struct Emitted {
  kernel::FusionOp fusion;
  SmallVector<Operation *> launches;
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
         OperationEquivalence::isRegionEquivalentTo(
             &a.getBody(), &b.getBody(), OperationEquivalence::IgnoreLocations);
}

static Scalars relaunch(Emitted &earlier, kernel::FusionOp fusion) {
  OpBuilder builder(fusion);
  IRMapping mapping;
  mapping.map(earlier.fusion.getInputs(), fusion.getInputs());
  for (Operation *launch : earlier.launches)
    builder.clone(*launch, mapping)->setLoc(fusion.getLoc());
  return llvm::map_to_vector<6>(
      earlier.results, [&](Value result) { return mapping.lookup(result); });
}

static FailureOr<Emitted> emitFusion(const LaunchSite &site) {
  Operation *before = site.fusion->getPrevNode();
  FailureOr<Scalars> results = emitVariants(site);
  if (failed(results))
    return failure();
  Emitted emitted{site.fusion, {}, *results};
  for (Operation *op = site.fusion->getPrevNode(); op != before;
       op = op->getPrevNode())
    emitted.launches.insert(emitted.launches.begin(), op);
  return emitted;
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
    SymbolTable symbols(getOperation());
    SmallVector<kernel::FusionOp> fusions;
    getOperation().walk(
        [&](kernel::FusionOp fusion) { fusions.push_back(fusion); });

    std::map<size_t, SmallVector<Emitted, 1>> byHash;
    for (kernel::FusionOp fusion : fusions) {
      SmallVector<Emitted, 1> &similar = byHash[hashFusion(fusion)];
      Emitted *earlier = llvm::find_if(similar, [&](Emitted &other) {
        return isEquivalent(other.fusion, fusion);
      });
      if (earlier != similar.end()) {
        fusion.replaceAllUsesWith(relaunch(*earlier, fusion));
        continue;
      }
      FailureOr<Emitted> emitted = emitFusion({fusion, *info, symbols});
      if (failed(emitted))
        return signalPassFailure();
      fusion.replaceAllUsesWith(emitted->results);
      similar.push_back(std::move(*emitted));
    }
    for (kernel::FusionOp fusion : fusions)
      fusion.erase();
    getOperation().walk(absorbReshape);
  }
};
} // namespace
