//===- Attributes.cpp - Attributes of the tuff dialect --------------------===//

#include "tuff/Dialect/Attributes.h"

#include "Syntax.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "tuff/Dialect/Dialect.h"
#include "tuff/Dialect/Extents.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tuff;

namespace tuff {
static llvm::hash_code hash_value(const Extents &extents) {
  return llvm::hash_combine_range(extents);
}
} // namespace tuff

#define GET_ATTRDEF_CLASSES
#include "tuff/Dialect/Attributes.cpp.inc"

void TuffDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "tuff/Dialect/Attributes.cpp.inc"
      >();
}

Attribute ScheduleAttr::parse(AsmParser &parser, Type) {
  StringRef algorithm;
  if (parser.parseLess() || parser.parseKeyword(&algorithm))
    return {};

  NamedAttrList parameters;
  while (succeeded(parser.parseOptionalComma())) {
    SMLoc loc = parser.getCurrentLocation();
    StringRef key;
    if (parser.parseKeyword(&key) || parser.parseEqual())
      return {};
    if (parameters.get(key)) {
      parser.emitError(loc, "schedule repeats the parameter '") << key << "'";
      return {};
    }
    FailureOr<Attribute> values = parseIntegers(parser, /*listLength=*/1);
    if (failed(values))
      return {};
    parameters.append(key, *values);
  }
  if (parser.parseGreater())
    return {};

  MLIRContext *context = parser.getContext();
  return get(context, StringAttr::get(context, algorithm),
             parameters.getDictionary(context));
}

void ScheduleAttr::print(AsmPrinter &printer) const {
  printer << '<' << getName().strref();
  for (NamedAttribute parameter : getParameters()) {
    ArrayRef<int64_t> values = cast<DenseI64ArrayAttr>(parameter.getValue());
    printer << ", " << parameter.getName().strref() << " = ";
    if (values.size() == 1)
      printer << values.front();
    else
      printIntegers(printer, values);
  }
  printer << '>';
}

Attribute RequirementAttr::parse(AsmParser &parser, Type) {
  if (parser.parseLess())
    return {};
  FailureOr<Extent> value = parseExtent(parser);
  if (failed(value))
    return {};
  bool isEquality = succeeded(parser.parseOptionalKeyword("eq"));
  SMLoc start = parser.getCurrentLocation();
  int64_t zero = 0;
  std::string message;
  LocationAttr loc;
  if ((!isEquality && parser.parseKeyword("ge")) || parser.parseInteger(zero) ||
      parser.parseComma() || parser.parseString(&message) ||
      parser.parseComma() || parser.parseAttribute(loc) ||
      parser.parseGreater())
    return {};
  if (zero != 0) {
    parser.emitError(start, "expects a comparison with 0, but got ") << zero;
    return {};
  }
  return get(parser.getContext(), *value, isEquality, message, loc);
}

void RequirementAttr::print(AsmPrinter &printer) const {
  printer << '<' << getValue().str() << (getIsEquality() ? " eq" : " ge")
          << " 0, ";
  printer.printString(getMessage());
  printer << ", " << Attribute(getLoc()) << '>';
}
