//===- OpBase.h - What every tuff op is made of ---------------------------===//
//
// Includes what the generated op classes rely on.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_DIALECT_OPBASE_H
#define TUFF_DIALECT_OPBASE_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tuff/Dialect/Dialect.h"
#include "tuff/Dialect/Interfaces.h"

#endif // TUFF_DIALECT_OPBASE_H
