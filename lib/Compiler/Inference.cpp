//===- Inference.cpp - Answers for a front end that traces ----------------===//

#include "tuff/Compiler/Inference.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "tuff/Compiler/InferTypes.h"
#include "tuff/Compiler/Pipelines.h"
#include "tuff/Compiler/Source.h"
#include "tuff/Dialect/Extents.h"

using namespace mlir;

namespace tuff {

Inference::Inference() : context(MLIRContext::Threading::DISABLED) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
}

llvm::Expected<std::string>
Inference::answer(function_ref<LogicalResult(raw_ostream &)> work) {
  std::string text, message;
  llvm::raw_string_ostream stream(text);
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &error) {
    if (message.empty())
      message = error.str();
  });
  if (failed(work(stream)))
    return llvm::createStringError(message);
  return text;
}

llvm::Expected<std::string> Inference::getResultTypes(StringRef source) {
  auto file = prepareSource({source, "<source>"});
  if (!file)
    return file.takeError();
  return answer([&](raw_ostream &stream) -> LogicalResult {
    OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(
        (*file)->getBuffer(),
        ParserConfig(&context, /*verifyAfterParse=*/false));
    if (!module || failed(inferTypes(*module)))
      return failure();
    auto functions = module->getOps<FunctionOpInterface>();
    if (functions.empty())
      return module->emitError("expects a function");
    for (Type type : (*functions.begin()).getResultTypes()) {
      auto tensor = dyn_cast<RankedTensorType>(type);
      if (!tensor)
        return module->emitError("expects ranked tensors, but got ") << type;
      stream << tensor.getElementType();
      for (const Extent &extent : getExtents(tensor))
        stream << ';' << (extent.isUnknown() ? "?" : extent.str());
      stream << '\n';
    }
    return success();
  });
}

llvm::Expected<std::string> Inference::simplifyExtent(StringRef text) {
  std::string list = ("#tuff.extents<" + text + ">").str();
  return answer([&](raw_ostream &stream) -> LogicalResult {
    Attribute parsed = parseAttribute(list, &context);
    if (!parsed)
      return failure();
    ArrayRef<Extent> extents = cast<ExtentsAttr>(parsed).getValues();
    if (extents.size() != 1)
      return emitError(UnknownLoc::get(&context), "expects one extent");
    stream << extents.front().str();
    return success();
  });
}

} // namespace tuff
