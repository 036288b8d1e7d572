//===- LoadWeights.cpp - Reads the files that a program names -------------===//
//
// The module's location says where the source is.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Dialect.h"
#include "tuff/Dialect/Ops/Shape.h"
#include "tuff/Dialect/Ops/Weights.h"
#include "tuff/Files/Read.h"
#include "tuff/Files/Safetensors.h"
#include "tuff/Passes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace tuff {
#define GEN_PASS_DEF_LOADWEIGHTSPASS
#include "tuff/Passes.h.inc"
} // namespace tuff

using namespace mlir;
using namespace tuff;

static DenseElementsAttr toAttribute(RankedTensorType type, StringRef bytes) {
  ArrayRef<char> elements(bytes.data(), bytes.size());
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(type, SmallVector<bool>(elements));
  return DenseElementsAttr::getFromRawBuffer(type, elements);
}

/// Replaces the weights that one file holds.
static LogicalResult load(const SmallString<128> &path,
                          ArrayRef<WeightOp> weights) {
  auto refuse = [&](WeightOp weight) {
    return weight.emitOpError() << "cannot be loaded: '" << path << "' ";
  };
  // A pipe might never be written to.
  llvm::sys::fs::file_status status;
  if (!llvm::sys::fs::status(path, status) && llvm::sys::fs::is_other(status))
    return refuse(weights.front()) << "is not a file";
  auto file = readFile(path);
  if (!file)
    return refuse(weights.front())
           << "cannot be read: " << toString(file.takeError());
  llvm::Expected<StoredTensors> tensors =
      parseSafetensors((*file)->getBuffer());
  if (!tensors)
    return refuse(weights.front()) << toString(tensors.takeError());

  for (WeightOp weight : weights) {
    auto found = tensors->find(weight.getKey());
    if (found == tensors->end())
      return refuse(weight) << "has no tensor " << weight.getKeyAttr();
    std::string type;
    llvm::raw_string_ostream(type) << weight.getType();
    if (found->second.getType() != type)
      return refuse(weight) << "has a " << found->second.getType() << " for "
                            << weight.getKeyAttr() << ", not a " << type;
    OpBuilder builder(weight);
    weight.replaceAllUsesWith(
        ConstantOp::create(builder, weight.getLoc(),
                           toAttribute(weight.getType(), found->second.bytes))
            .getResult());
    weight.erase();
  }
  return success();
}

namespace {
struct LoadWeights final : tuff::impl::LoadWeightsPassBase<LoadWeights> {
  void runOnOperation() override {
    llvm::MapVector<StringRef, SmallVector<WeightOp>> files;
    getOperation().walk(
        [&](WeightOp weight) { files[weight.getFile()].push_back(weight); });
    if (files.empty())
      return markAllAnalysesPreserved();
    auto source = dyn_cast<FileLineColLoc>(getOperation().getLoc());
    for (auto &[name, weights] : files) {
      SmallString<128> path;
      if (source)
        path = llvm::sys::path::parent_path(source.getFilename());
      llvm::sys::path::append(path, name);
      if (failed(load(path, weights)))
        return signalPassFailure();
    }
  }
};
} // namespace
