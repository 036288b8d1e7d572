//===- Dialect.h - The tuff dialect ---------------------------------------===//
//
// Declares TuffDialect. Ops are declared by family in tuff/Dialect/Ops/.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_DIALECT_H
#define TUFF_DIALECT_DIALECT_H

#include "mlir/IR/Dialect.h"

#include "tuff/Dialect/Dialect.h.inc"

#endif // TUFF_DIALECT_DIALECT_H
