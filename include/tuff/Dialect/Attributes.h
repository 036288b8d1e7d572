//===- Attributes.h - Attributes of the tuff dialect ----------------------===//

#ifndef TUFF_DIALECT_ATTRIBUTES_H
#define TUFF_DIALECT_ATTRIBUTES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"
#include "tuff/Index/Extent.h"

#define GET_ATTRDEF_CLASSES
#include "tuff/Dialect/Attributes.h.inc"

#endif // TUFF_DIALECT_ATTRIBUTES_H
