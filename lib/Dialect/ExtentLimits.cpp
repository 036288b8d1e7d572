//===- ExtentLimits.cpp - How intricate a tensor's extents may be ---------===//

#include "ExtentLimits.h"

using namespace mlir;
using namespace tuff;

/// Takes one from `room` for each atom that the extent has, at any depth.
static bool fitsIn(const Extent &extent, int64_t &room) {
  for (const ExtentTerm &term : extent.terms())
    for (const ExtentAtom &atom : term.atoms) {
      --room;
      if (room < 0 || !fitsIn(atom.lhs, room) || !fitsIn(atom.rhs, room))
        return false;
    }
  return true;
}

LogicalResult tuff::checkExtentLengths(Operation *op,
                                       ArrayRef<Extent> extents) {
  constexpr int64_t kMaxLength = 4096;
  constexpr uint64_t kMaxVolumeTerms = 1 << 16;
  uint64_t terms = 1;
  for (const Extent &extent : extents) {
    terms *= extent.terms().size() + 1;
    if (int64_t room = kMaxLength;
        !fitsIn(extent, room) || terms > kMaxVolumeTerms)
      return op->emitOpError()
             << "has dynamic extents that are too intricate: each may have "
             << kMaxLength << " names and operations, and their product "
             << kMaxVolumeTerms << " terms";
  }
  return success();
}
