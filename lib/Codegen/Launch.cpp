//===- Launch.cpp - One kernel in the making ------------------------------===//
//
// Names a kernel, checks it against the target, and dispatches it.
//
//===----------------------------------------------------------------------===//

#include "Launch.h"

using namespace mlir;
using namespace tuff;

static std::string getKernelName(kernel::FusionOp fusion, StringRef role) {
  return (fusion.getLabel().value_or("fusion") + "_" + role).str();
}

Launch::Launch(const LaunchSite &site, StringRef role, const LaunchSize &size)
    : builder(site.fusion->getLoc(), getKernelName(site.fusion, role),
              {size.workgroupSize, size.workgroupCount,
               site.target.maxWorkgroupCountX,
               size.usesSubgroups ? site.target.subgroupSize : 1}),
      access(builder),
      elemental(site.fusion, builder, access, site.target.preservesSpecials),
      site(site) {}

Scalars Launch::addFusionResults() {
  return llvm::map_to_vector<6>(site.fusion.getResultTypes(), [&](Type type) {
    return access.addResult(cast<ShapedType>(type));
  });
}

void Launch::writeRoot(Value root, Value buffer, ArrayRef<Index> indices,
                       ArrayRef<Guard> guards, bool isOwner) {
  Scalars values = elemental.emit(root, indices);
  SmallVector<ElementWrite> writes;
  for (auto [index, value, guard] : llvm::zip_equal(indices, values, guards))
    writes.push_back(
        {flatten(builder.getIndexContext(), index, getExtents(root)), value,
         guard});
  access.write(buffer, writes, isOwner);
}

void Launch::writeRoots(ValueRange roots, ArrayRef<Value> buffers,
                        ArrayRef<Index> indices, ArrayRef<Guard> guards) {
  // A load after a store could not overlap the others, or share its buffer.
  for (Value root : roots)
    elemental.emit(root, indices);
  for (auto [root, buffer] : llvm::zip_equal(roots, buffers))
    writeRoot(root, buffer, indices, guards);
}

void Launch::writeRoots(ArrayRef<Value> buffers, ArrayRef<Index> indices,
                        ArrayRef<Guard> guards) {
  writeRoots(site.fusion.getRoots(), buffers, indices, guards);
}

void Launch::lookAhead(function_ref<void(Elemental &)> body) {
  Elemental scout(site.fusion, builder, access, site.target.preservesSpecials);
  scout.reportsIndices = false;
  body(scout);
}

FailureOr<Scalars> Launch::finish() {
  const TargetInfo &target = site.target;
  Location loc = site.fusion.getLoc();
  if (builder.hasOverflowed())
    return emitError(
        loc,
        "cannot compile this op: its index arithmetic needs more than 32 bits");
  auto check = [&](StringRef what, int64_t needed, int64_t limit) {
    if (needed > limit)
      emitError(loc) << "the schedule needs " << needed << " " << what
                     << ", but target '" << target.name << "' allows " << limit;
    return needed <= limit;
  };
  auto buffers =
      static_cast<int64_t>(access.getInputs().size() +
                           access.getResultTypes().size() + builder.canFail());
  if (!check("bytes of workgroup memory", builder.getSharedBytes(),
             target.maxWorkgroupMemory) ||
      !check("storage buffers", buffers, target.maxStorageBuffers))
    return failure();

  std::string position = std::to_string(site.kernels.size());
  site.kernels.push_back(builder.finish());
  OpBuilder host(site.fusion);
  auto list = [&](ArrayRef<Extent> extents) {
    return extents.empty() ? nullptr
                           : ExtentsAttr::get(host.getContext(), extents);
  };
  auto dispatch = kernel::DispatchOp::create(
      host, loc, access.getResultTypes(), position, list(builder.getGrid()),
      access.getInputs(), list(builder.getPushConstants()),
      /*conditions=*/nullptr, list(builder.getLimits()));
  if (SmallVector<int64_t> pairs = access.getInPlacePairs(); !pairs.empty())
    dispatch->setAttr(kernel::kInPlaceAttr, host.getDenseI64ArrayAttr(pairs));
  dispatch.setChecked(builder.canFail());
  return Scalars(dispatch.getResults());
}
