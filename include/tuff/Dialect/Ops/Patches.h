//===- Patches.h - Images as columns of patches ---------------------------===//
//
// Declares the ops that Patches.td defines and documents.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPS_PATCHES_H
#define TUFF_DIALECT_OPS_PATCHES_H

#include "tuff/Dialect/OpBase.h"

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Patches.h.inc"

#endif // TUFF_DIALECT_OPS_PATCHES_H
