//===- Weights.cpp - Constants that are kept in files ---------------------===//

#include "tuff/Dialect/Ops/Weights.h"

#include "Syntax.h"

#include "llvm/Support/Path.h"

using namespace mlir;
using namespace tuff;

FailureOr<TensorTypes> WeightOp::computeResultTypes() {
  namespace path = llvm::sys::path;
  if (!getType().hasStaticShape())
    return emitOpError() << "expects a static shape, but got " << getType();
  StringRef file = getFile();
  if (file.empty() || path::has_root_path(file) || file.contains('\0') ||
      std::find(path::begin(file), path::end(file), "..") != path::end(file))
    return emitOpError()
           << "expects a file in the source's folder or below it, but got "
           << getFileAttr();
  return TensorTypes{getType()};
}

#define GET_OP_CLASSES
#include "tuff/Dialect/Ops/Weights.cpp.inc"

namespace tuff {
void registerWeightsOps(TuffDialect &dialect) {
  dialect.addOperations<WeightOp>();
}
} // namespace tuff
