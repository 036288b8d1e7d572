//===- Batch.cpp - Many elementwise computations in one launch ------------===//
//
// An optimiser step updates many small tensors, each in less time than a launch
// takes. Here every such member has a range of the workgroups, and runs in it
// as under the loop schedule.
//
//===----------------------------------------------------------------------===//

#include "Emitters/Loop.h"

#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace tuff;

/// The numbers of the results that one thread computes together.
using Member = SmallVector<size_t>;

/// Results are one member if they have one shape, and share a value as large.
static SmallVector<Member> findMembers(kernel::FusionOp fusion) {
  llvm::EquivalenceClasses<Value> linked;
  for (Operation &op : fusion.getBody().front().without_terminator())
    for (Value operand : op.getOperands())
      if (getVolume(operand) == getVolume(op.getResult(0)) &&
          getVolume(operand) != 1)
        linked.unionSets(operand, op.getResult(0));
  SmallVector<Member> members;
  OperandRange roots = fusion.getRoots();
  for (auto [number, root] : llvm::enumerate(roots)) {
    Member *member = llvm::find_if(members, [&](const Member &known) {
      Value other = roots[known.front()];
      return getExtents(other) == getExtents(root) &&
             (getVolume(root) == 1 || linked.isEquivalent(other, root));
    });
    (member == members.end() ? members.emplace_back() : *member)
        .push_back(number);
  }
  return members;
}

static bool hasStaticResults(kernel::FusionOp fusion) {
  return llvm::all_of(fusion.getResults(), [](Value result) {
    return isStatic(getExtents(result));
  });
}

bool tuff::isBatch(kernel::FusionOp fusion) {
  return fusion.getNumResults() > 1 && hasStaticResults(fusion) &&
         findMembers(fusion).size() > 1;
}

namespace {
struct BatchEmitter final : Emitter {
  FailureOr<Scalars> emit(const LaunchSite &site) const override {
    Extent total = 0;
    for (const LoopTiling &tiling : tilings)
      total += tiling.getLaunchSize().workgroupCount;
    Launch launch(site, "batch", {tilings.front().workgroupSize, total});
    Scalars buffers = launch.addFusionResults();
    OperandRange roots = kernel::FusionOp(site.fusion).getRoots();

    Extent first = 0;
    for (auto [member, tiling] : llvm::zip_equal(members, tilings)) {
      Scalars ownRoots, ownBuffers;
      for (size_t number : member) {
        ownRoots.push_back(roots[number]);
        ownBuffers.push_back(buffers[number]);
      }
      tiling.forEachTile(
          launch.builder,
          [&](ArrayRef<Index> indices, ArrayRef<Guard> guards) {
            launch.writeRoots(ownRoots, ownBuffers, indices, guards);
          },
          first);
      first += tiling.getLaunchSize().workgroupCount;
    }
    return launch.finish();
  }

  SmallVector<Member> members;
  SmallVector<LoopTiling, 0> tilings;
};
} // namespace

std::unique_ptr<Emitter> tuff::createBatchEmitter(kernel::FusionOp fusion,
                                                  const TargetInfo &target,
                                                  Parameters &parameters) {
  if (!parameters.require(!getAnchor(fusion) && hasStaticResults(fusion),
                          "elementwise ops with results of static shape"))
    return nullptr;
  auto emitter = std::make_unique<BatchEmitter>();
  emitter->members = findMembers(fusion);
  Shape widths;
  for (const Member &member : emitter->members) {
    int64_t &width = widths.emplace_back(8);
    for (size_t number : member)
      width = std::min(width, kernel::getMaxVectorWidth(cast<ShapedType>(
                                  fusion.getResult(number).getType())));
  }
  widths = parameters.chooseList("tile", widths, 1, 256);
  int64_t workgroupSize =
      parameters.choosePowerOfTwo("workgroup", 128, 1, target.maxWorkgroupSize);
  for (auto [member, width] : llvm::zip_equal(emitter->members, widths))
    emitter->tilings.push_back(
        {getExtents(fusion.getResult(member.front())), {width}, workgroupSize});
  return emitter;
}
