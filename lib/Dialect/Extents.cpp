//===- Extents.cpp - The extents of tensor types --------------------------===//
//
// Also holds the syntax of extents.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Extents.h"

using namespace mlir;
using namespace tuff;

SmallVector<int64_t> Sizes::getStatic() const {
  return llvm::map_to_vector(*this, std::mem_fn(&Extent::getStatic));
}

Sizes tuff::getExtents(Type tensor) {
  auto type = cast<RankedTensorType>(tensor);
  Sizes extents = type.getShape();
  if (auto named = dyn_cast_if_present<ExtentsAttr>(type.getEncoding())) {
    ArrayRef<Extent> values = named.getValues();
    for (Extent &extent : extents)
      if (extent.isUnknown() && !values.empty())
        extent = values.consume_front();
  }
  return extents;
}

RankedTensorType tuff::makeTensorType(const Sizes &extents, Type element) {
  SmallVector<int64_t> shape;
  Extents dynamic;
  for (const Extent &extent : extents) {
    shape.push_back(extent.getStaticOrDynamic());
    if (!extent.isStatic())
      dynamic.push_back(extent);
  }
  if (dynamic.empty() || llvm::is_contained(dynamic, Extent::unknown()))
    return RankedTensorType::get(shape, element);
  return RankedTensorType::get(shape, element,
                               ExtentsAttr::get(element.getContext(), dynamic));
}

RankedTensorType tuff::withExtents(Type tensor, const Sizes &extents) {
  return makeTensorType(extents, cast<ShapedType>(tensor).getElementType());
}

namespace {
class ExtentParser {
public:
  explicit ExtentParser(AsmParser &parser) : parser(parser) {}

  FailureOr<Extent> parseSum() {
    FailureOr<Extent> total = parseProduct();
    while (succeeded(total)) {
      bool isPlus = succeeded(parser.parseOptionalPlus());
      if (!isPlus && failed(parser.parseOptionalMinus()))
        break;
      FailureOr<Extent> next = parseProduct();
      if (failed(next))
        return failure();
      total = isPlus ? *total + *next : *total - *next;
      if (total->terms().size() > kMaxTerms)
        return refuseTerms(parser.getCurrentLocation());
    }
    return total;
  }

private:
  static constexpr int kMaxDepth = 64, kMaxFactors = 64, kMaxDivisions = 1024;
  static constexpr size_t kMaxTerms = 4096;

  LogicalResult refuseTerms(SMLoc loc) {
    return parser.emitError(loc, "expects an extent of at most ")
           << kMaxTerms << " terms";
  }

  FailureOr<Extent> parseProduct() {
    FailureOr<Extent> total = parseFactor();
    int factors = 1;
    while (succeeded(total)) {
      StringRef word;
      if (failed(parser.parseOptionalStar()) &&
          failed(parser.parseOptionalKeyword(&word,
                                             {"floordiv", "ceildiv", "mod"})))
        break;
      SMLoc loc = parser.getCurrentLocation();
      FailureOr<Extent> next = parseFactor();
      if (failed(next))
        return failure();
      if (!word.empty() && next->max() <= 0)
        return parser.emitError(loc, "expects a positive divisor, but got ")
               << next->str();
      if (total->terms().size() * next->terms().size() > kMaxTerms)
        return refuseTerms(loc);
      divisions += !word.empty();
      if (++factors > kMaxFactors || divisions > kMaxDivisions)
        return parser.emitError(loc, "expects an extent of at most ")
               << kMaxDivisions << " divisions, and " << kMaxFactors
               << " factors in a product";
      if (word.empty())
        total = *total * *next;
      else if (word == "mod")
        total = mod(*total, *next);
      else
        total = word == "ceildiv" ? ceilDiv(*total, *next)
                                  : floorDiv(*total, *next);
    }
    return total;
  }

  FailureOr<Extent> parseFactor() {
    if (depth == kMaxDepth)
      return parser.emitError(parser.getCurrentLocation(),
                              "expects an extent nested at most ")
             << kMaxDepth << " deep";
    ++depth;
    FailureOr<Extent> factor = parseNested();
    --depth;
    return factor;
  }

  FailureOr<Extent> parseNested() {
    if (succeeded(parser.parseOptionalMinus())) {
      FailureOr<Extent> value = parseFactor();
      return failed(value) ? value : FailureOr<Extent>(-*value);
    }
    if (succeeded(parser.parseOptionalLParen())) {
      FailureOr<Extent> value = parseSum();
      if (failed(value) || parser.parseRParen())
        return failure();
      return value;
    }
    SMLoc loc = parser.getCurrentLocation();
    StringRef name;
    if (failed(parser.parseOptionalKeyword(&name))) {
      APInt number;
      if (parser.parseInteger(number))
        return failure();
      // 2^63 may follow a minus sign.
      if (number.ugt(uint64_t{1} << 63))
        return parser.emitError(loc, "integer value too large");
      return Extent(static_cast<int64_t>(number.getLimitedValue(INT64_MAX)));
    }
    if (name == "true" || name == "false")
      return parser.emitError(loc, "expects an integer, but got '")
             << name << "'";
    if ((name != "min" && name != "max") ||
        failed(parser.parseOptionalLParen()))
      return Extent::symbol(name);
    FailureOr<Extent> lhs = parseSum();
    if (failed(lhs) || parser.parseComma())
      return failure();
    FailureOr<Extent> rhs = parseSum();
    if (failed(rhs) || parser.parseRParen())
      return failure();
    return name == "min" ? min(*lhs, *rhs) : max(*lhs, *rhs);
  }

  AsmParser &parser;
  int depth = 0, divisions = 0;
};
} // namespace

FailureOr<Extent> tuff::parseExtent(AsmParser &parser) {
  return ExtentParser(parser).parseSum();
}

static ExtentsAttr parseList(AsmParser &parser,
                             AsmParser::Delimiter delimiter) {
  Extents values;
  if (parser.parseCommaSeparatedList(delimiter, [&]() -> ParseResult {
        FailureOr<Extent> value = parseExtent(parser);
        if (succeeded(value))
          values.push_back(*value);
        return failure(failed(value));
      }))
    return {};
  return ExtentsAttr::get(parser.getContext(), values);
}

ParseResult tuff::parseExtentList(AsmParser &parser, ExtentsAttr &list) {
  list = parseList(parser, AsmParser::Delimiter::Square);
  return failure(!list);
}

void tuff::printExtentList(AsmPrinter &printer, Operation *, ExtentsAttr list) {
  printer << '[';
  llvm::interleaveComma(list.getValues(), printer.getStream());
  printer << ']';
}

Attribute ExtentsAttr::parse(AsmParser &parser, Type) {
  return parseList(parser, AsmParser::Delimiter::LessGreater);
}

void ExtentsAttr::print(AsmPrinter &printer) const {
  printer << '<';
  llvm::interleaveComma(getValues(), printer.getStream());
  printer << '>';
}
