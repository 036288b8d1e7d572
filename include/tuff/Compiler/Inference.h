//===- Inference.h - Answers for a front end that traces ------------------===//
//
// A tracer asks for the result types of one op after another. These questions
// share a context, which would otherwise cost far more than the answer.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_COMPILER_INFERENCE_H
#define TUFF_COMPILER_INFERENCE_H

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/Error.h"

namespace tuff {

class Inference {
public:
  Inference();

  /// Returns a line for each result of the first function of `source`, whose
  /// types are hints: the element type and each extent, with `;` between them.
  llvm::Expected<std::string> getResultTypes(llvm::StringRef source);

  /// Returns the normal form of an extent.
  llvm::Expected<std::string> simplifyExtent(llvm::StringRef text);

private:
  /// Returns what `work` writes, or its first diagnostic if it fails.
  llvm::Expected<std::string>
  answer(llvm::function_ref<mlir::LogicalResult(llvm::raw_ostream &)> work);

  mlir::MLIRContext context;
};

} // namespace tuff

#endif // TUFF_COMPILER_INFERENCE_H
