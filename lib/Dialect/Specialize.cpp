//===- Specialize.cpp - A function for arguments of given shapes ----------===//

#include "tuff/Dialect/Binding.h"

#include "mlir/IR/TypeUtilities.h"
#include "tuff/Dialect/Requirements.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace tuff;

namespace {
/// The values that a call gives the symbols.
class Call {
public:
  Call(FunctionOpInterface function, TypeRange types)
      : function(function), types(types) {}

  LogicalResult bind();
  LogicalResult check() const;

  std::optional<Extent> operator()(StringRef name) const {
    auto found = sources.find(name);
    if (found == sources.end())
      return std::nullopt;
    return found->second.value;
  }

private:
  /// Says where the symbols of `extent` come from.
  std::string explain(const Extent &extent) const;

  struct Source {
    size_t argument, axis;
    Extent value;
  };

  FunctionOpInterface function;
  TypeRange types;
  llvm::StringMap<Source> sources;
};
} // namespace

LogicalResult Call::bind() {
  for (auto [number, parameter, given] :
       llvm::enumerate(function.getArguments(), types)) {
    auto type = dyn_cast<RankedTensorType>(parameter.getType());
    auto actual = cast<RankedTensorType>(given);
    if (!type || type.getElementType() != actual.getElementType() ||
        failed(verifyCompatibleShape(type, actual)))
      return emitError(parameter.getLoc())
             << "argument " << number << " has type " << parameter.getType()
             << ", but got " << given;
    for (auto [axis, extent, value] :
         llvm::enumerate(getExtents(type), actual.getShape()))
      if (!extent.getSymbolName().empty())
        sources.try_emplace(extent.getSymbolName(), number, axis, value);
  }
  return success();
}

std::string Call::explain(const Extent &extent) const {
  llvm::SmallSetVector<StringRef, 4> names;
  extent.forEachSymbol([&](StringRef name) { names.insert(name); });
  std::string text;
  llvm::raw_string_ostream stream(text);
  for (StringRef name : names)
    if (auto found = sources.find(name); found != sources.end())
      stream << "; " << name << " is " << found->second.value << ", from axis "
             << found->second.axis << " of argument " << found->second.argument;
  return text;
}

LogicalResult Call::check() const {
  for (auto [number, parameter, given] :
       llvm::enumerate(FunctionOpInterface(function).getArguments(), types))
    for (auto [axis, extent, value] :
         llvm::enumerate(getExtents(parameter), getExtents(given)))
      if (substituteSymbols(extent, *this) != value)
        return emitError(parameter.getLoc())
               << "axis " << axis << " of argument " << number << " must be "
               << extent << ", but is " << value << explain(extent);

  for (RequirementAttr requirement : getRequirements(function)) {
    Extent value = substituteSymbols(requirement.getValue(), *this);
    if (requirement.getIsEquality() ? value != 0 : !isKnownAtMost(0, value))
      return emitError(requirement.getLoc())
             << requirement.getMessage() << explain(requirement.getValue());
  }
  return success();
}

FailureOr<OwningOpRef<Operation *>>
tuff::specialize(FunctionOpInterface function, TypeRange types) {
  OwningOpRef<Operation *> copy = function->clone();
  auto bound = cast<FunctionOpInterface>(*copy);
  Call call(bound, types);
  if (failed(bindExtents(bound)) || failed(call.bind()) || failed(call.check()))
    return failure();
  bound->removeAttr(RequirementAttr::kAttrName);
  if (hasDynamicExtents(bound))
    substituteSymbols(bound, call);
  return copy;
}
