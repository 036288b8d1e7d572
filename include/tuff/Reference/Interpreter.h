//===- Interpreter.h - The reference interpreter --------------------------===//
//
// Runs a function of tuff ops on the host with plain loops. Each op computes in
// f64 and rounds its result once, to the result's type. It is the oracle that
// devices are checked against, so it shares no index code with the emitters.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_REFERENCE_INTERPRETER_H
#define TUFF_REFERENCE_INTERPRETER_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tuff/Reference/HostTensor.h"

namespace tuff {

/// Returns the results of the verified `function` on `arguments`. Emits a
/// located error if the arguments do not match it, or if it holds an op or a
/// type that the interpreter cannot run, or a tensor too large for memory.
mlir::FailureOr<llvm::SmallVector<HostTensor>>
interpret(mlir::FunctionOpInterface function,
          llvm::ArrayRef<HostTensor> arguments);

} // namespace tuff

#endif // TUFF_REFERENCE_INTERPRETER_H
