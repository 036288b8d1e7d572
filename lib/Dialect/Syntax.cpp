//===- Syntax.cpp - The one syntax of tuff ops ----------------------------===//

#include "Syntax.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OwningOpRef.h"
#include "tuff/Dialect/Extents.h"
#include "tuff/Dialect/Scalar.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace mlir;
using namespace tuff;

constexpr StringLiteral kOperandCounts = "operandSegmentSizes";

const Clause *OpSyntax::findClause(StringRef name) const {
  auto found = llvm::find_if(
      clauses, [&](const Clause &clause) { return clause.name == name; });
  return found == clauses.end() ? nullptr : &*found;
}

void tuff::markPresentOperands(OperationState &state, const OpSyntax &syntax,
                               ArrayRef<bool> present) {
  if (!state.name.hasTrait<OpTrait::AttrSizedOperandSegments>())
    return;
  SmallVector<int32_t> counts(present);
  counts.resize(syntax.operands.size());
  state.addAttribute(kOperandCounts,
                     DenseI32ArrayAttr::get(state.getContext(), counts));
}

ArrayRef<int32_t> tuff::getOperandCounts(Operation *op) {
  if (!op->hasTrait<OpTrait::AttrSizedOperandSegments>())
    return {};
  return op->getAttrOfType<DenseI32ArrayAttr>(kOperandCounts);
}

/// Unlike MLIR's own, this does not read `true` and `false` as integers.
static ParseResult parseInteger(AsmParser &parser, int64_t &value) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef word;
  if (succeeded(parser.parseOptionalKeyword(&word)))
    return parser.emitError(loc, "expects an integer, but got '")
           << word << "'";
  return parser.parseInteger(value);
}

/// Parses the rest of a number such as `1e-5`, which began at `start`. MLIR
/// reads it as an integer, a word, and perhaps a sign and another integer.
static FailureOr<Scalar> parseExponent(AsmParser &parser, SMLoc start) {
  StringRef word;
  if (parser.parseKeyword(&word))
    return failure();
  if (word.size() == 1) {
    (void)parser.parseOptionalPlus();
    if (int64_t exponent = 0; parseInteger(parser, exponent))
      return failure();
  }
  StringRef rest(start.getPointer(),
                 parser.getCurrentLocation().getPointer() - start.getPointer());
  StringRef text = rest.take_while(
      [](char c) { return llvm::isAlnum(c) || c == '-' || c == '+'; });
  double value = 0;
  if (text.getAsDouble(value))
    return parser.emitError(start, "expects a number, but got '")
           << text << "'";
  return Scalar(value);
}

static FailureOr<Scalar> parseMagnitude(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  if (StringRef word; succeeded(parser.parseOptionalKeyword(&word))) {
    if (word == "inf" || word == "nan")
      return Scalar(word == "inf" ? HUGE_VAL : std::nan(""));
    return parser.emitError(loc, "expects a number, but got '") << word << "'";
  }
  if (!llvm::isDigit(*loc.getPointer()))
    return parser.emitError(loc, "expects a number");

  APInt integer;
  if (!parser.parseOptionalInteger(integer).has_value()) {
    double real = 0;
    if (parser.parseFloat(real))
      return failure();
    return Scalar(real);
  }
  const char *next = parser.getCurrentLocation().getPointer();
  if (llvm::toLower(*next) == 'e' && llvm::isDigit(next[-1]))
    return parseExponent(parser, loc);
  if (integer.getActiveBits() > 64)
    return parser.emitError(loc, "expects an integer of at most 64 bits");
  return Scalar(integer.getZExtValue());
}

static FailureOr<Scalar> parseScalar(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  if (failed(parser.parseOptionalMinus()))
    return parseMagnitude(parser);
  FailureOr<Scalar> magnitude = parseMagnitude(parser);
  if (failed(magnitude))
    return failure();
  if (!magnitude->isInteger())
    return Scalar(-magnitude->toDouble());
  auto bits = static_cast<uint64_t>(magnitude->toInteger());
  if (bits > uint64_t{1} << 63)
    return parser.emitError(loc, "expects an integer of at most 64 bits");
  return Scalar(static_cast<int64_t>(-bits));
}

static ParseResult parseFloat(AsmParser &parser, double &value) {
  FailureOr<Scalar> scalar = parseScalar(parser);
  if (succeeded(scalar))
    value = scalar->toDouble();
  return LogicalResult(scalar);
}

static ParseResult parseOneExtent(AsmParser &parser, Extent &value) {
  FailureOr<Extent> extent = parseExtent(parser);
  if (succeeded(extent))
    value = *extent;
  return LogicalResult(extent);
}

template <typename T>
static FailureOr<Attribute> parseList(AsmParser &parser, unsigned listLength,
                                      ParseResult (*parse)(AsmParser &, T &)) {
  SmallVector<T> values;
  auto parseEntry = [&] { return parse(parser, values.emplace_back()); };
  if (failed(parser.parseOptionalLSquare())) {
    if (parseEntry())
      return failure();
    values.resize(listLength, values.front());
  } else if (failed(parser.parseOptionalRSquare()) &&
             (parser.parseCommaSeparatedList(parseEntry) ||
              parser.parseRSquare())) {
    return failure();
  }
  if constexpr (std::is_same_v<T, Extent>)
    return ExtentsAttr::get(parser.getContext(), values);
  else
    return mlir::detail::DenseArrayAttrImpl<T>::get(parser.getContext(),
                                                    values);
}

FailureOr<Attribute> tuff::parseIntegers(AsmParser &parser,
                                         unsigned listLength) {
  return parseList(parser, listLength, parseInteger);
}

void tuff::printIntegers(AsmPrinter &printer, ArrayRef<int64_t> values) {
  printer << '[';
  llvm::interleaveComma(values, printer);
  printer << ']';
}

static FailureOr<Attribute> parseValue(AsmParser &parser, const Clause &clause,
                                       unsigned listLength) {
  Builder &builder = parser.getBuilder();
  SMLoc loc = parser.getCurrentLocation();
  switch (clause.kind) {
  case Clause::Kind::Boolean: {
    StringRef word;
    if (parser.parseOptionalKeyword(&word, {"true", "false"}))
      return parser.emitError(loc, "expects true or false for ") << clause.name;
    return builder.getBoolAttr(word == "true");
  }
  case Clause::Kind::Integer: {
    int64_t value = 0;
    if (parseInteger(parser, value))
      return failure();
    return builder.getI64IntegerAttr(value);
  }
  case Clause::Kind::Integers:
    return parseIntegers(parser, listLength);
  case Clause::Kind::Extents:
    return parseList(parser, listLength, parseOneExtent);
  case Clause::Kind::Float: {
    double value = 0;
    if (parseFloat(parser, value))
      return failure();
    return builder.getF64FloatAttr(value);
  }
  case Clause::Kind::Floats:
    return parseList(parser, listLength, parseFloat);
  case Clause::Kind::Scalar: {
    // Booleans serve as elements of i1.
    if (StringRef word;
        succeeded(parser.parseOptionalKeyword(&word, {"true", "false"})))
      return builder.getI64IntegerAttr(word == "true");
    FailureOr<Scalar> value = parseScalar(parser);
    if (failed(value))
      return failure();
    return value->toAttr(parser.getContext());
  }
  case Clause::Kind::String: {
    std::string text;
    if (parser.parseOptionalString(&text))
      return parser.emitError(loc, "expects a quoted string for ")
             << clause.name;
    return builder.getStringAttr(text);
  }
  }
  llvm_unreachable("unknown kind of clause");
}

static SmallVector<StringRef> getNames(ArrayRef<Clause> clauses) {
  return llvm::map_to_vector(
      clauses, [](const Clause &clause) -> StringRef { return clause.name; });
}

static ParseResult parseClauses(AsmParser &parser, NamedAttrList &attributes,
                                const OpSyntax &syntax) {
  ArrayRef<Clause> clauses = syntax.clauses;
  while (true) {
    SMLoc loc = parser.getCurrentLocation();
    StringRef name;
    if (parser.parseOptionalKeyword(&name))
      return success();

    const Clause *clause = syntax.findClause(name);
    if (!clause)
      return parser.emitError(loc, "has no clause '")
             << name << "'; it takes "
             << (clauses.empty() ? "none"
                                 : llvm::join(getNames(clauses), ", "));
    if (attributes.get(name))
      return parser.emitError(loc, "repeats the clause '") << name << "'";

    if (parser.parseEqual())
      return failure();
    FailureOr<Attribute> value = parseValue(parser, *clause, syntax.listLength);
    if (failed(value))
      return failure();
    attributes.append(name, *value);
  }
}

/// Parses the attribute dictionary. A name there with no dialect prefix is a
/// misplaced or misspelt clause, which MLIR would silently ignore.
static ParseResult parseDiscardable(AsmParser &parser,
                                    NamedAttrList &attributes) {
  SMLoc loc = parser.getCurrentLocation();
  NamedAttrList discardable;
  if (parser.parseOptionalAttrDict(discardable))
    return failure();
  for (NamedAttribute attribute : discardable)
    if (!attribute.getName().strref().contains('.'))
      return parser.emitError(loc, "expects a dialect prefix on attribute '")
             << attribute.getName().strref()
             << "'; clauses go before the braces, as 'name = value'";
  attributes.append(discardable);
  return success();
}

static ParseResult
parseOperands(OpAsmParser &parser, OperationState &state,
              const OpSyntax &syntax,
              SmallVectorImpl<OpAsmParser::UnresolvedOperand> &operands) {
  SMLoc start = parser.getCurrentLocation();
  SmallVector<bool> present;
  do {
    SMLoc loc = parser.getCurrentLocation();
    size_t position = present.size();
    if (succeeded(parser.parseOptionalKeyword("none"))) {
      if (position >= syntax.operands.size() ||
          !syntax.operands[position].isOptional)
        return parser.emitError(loc,
                                "takes 'none' only for an optional operand");
      present.push_back(false);
    } else if (position == 0 && *loc.getPointer() != '%') {
      break;
    } else if (parser.parseOperand(operands.emplace_back())) {
      return failure();
    } else {
      present.push_back(true);
    }
  } while (succeeded(parser.parseOptionalComma()));

  if (present.size() > syntax.operands.size() &&
      state.name.hasTrait<OpTrait::AttrSizedOperandSegments>())
    return parser.emitError(start, "expects at most ")
           << syntax.operands.size() << " operands, but got " << present.size();
  markPresentOperands(state, syntax, present);
  return success();
}

ParseResult tuff::parseOp(OpAsmParser &parser, OperationState &state,
                          const OpSyntax &syntax) {
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  if (parseOperands(parser, state, syntax, operands) ||
      parseClauses(parser, state.attributes, syntax) ||
      parseDiscardable(parser, state.attributes) || parser.parseColon())
    return failure();

  SMLoc loc = parser.getCurrentLocation();
  Type type;
  if (parser.parseType(type))
    return failure();
  if (auto function = dyn_cast<FunctionType>(type)) {
    state.addTypes(function.getResults());
    return parser.resolveOperands(operands, function.getInputs(), loc,
                                  state.operands);
  }
  state.addTypes(type);
  return parser.resolveOperands(operands, type, state.operands);
}

static void printClauses(AsmPrinter &printer, Operation *op,
                         ArrayRef<Clause> clauses) {
  // An op made from its name alone holds just the defaults.
  OwningOpRef<Operation *> defaults =
      Operation::create(OperationState(op->getLoc(), op->getName()));
  for (const Clause &clause : clauses) {
    Attribute value = op->getAttr(clause.name);
    if (value == defaults.get()->getAttr(clause.name) || !value)
      continue;
    printer << ' ' << clause.name << " = ";
    if (auto list = dyn_cast<DenseI64ArrayAttr>(value))
      printIntegers(printer, list.asArrayRef());
    else if (auto extents = dyn_cast<ExtentsAttr>(value))
      printExtentList(printer, op, extents);
    else if (auto reals = dyn_cast<DenseF64ArrayAttr>(value))
      printer << '['
              << llvm::join(llvm::map_to_vector(
                                reals.asArrayRef(),
                                [](Scalar real) { return real.str(); }),
                            ", ")
              << ']';
    else if (Scalar::isScalar(value))
      printer << Scalar::fromAttr(value).str();
    else
      printer.printAttributeWithoutType(value);
  }
}

static void printOperands(OpAsmPrinter &printer, Operation *op) {
  ArrayRef<int32_t> counts = getOperandCounts(op);
  StringRef separator = " ";
  for (Value operand : op->getOperands()) {
    while (!counts.empty() && counts.consume_front() == 0)
      printer << std::exchange(separator, ", ") << "none";
    printer << std::exchange(separator, ", ") << operand;
  }
}

void tuff::printOp(OpAsmPrinter &printer, Operation *op,
                   const OpSyntax &syntax) {
  printOperands(printer, op);
  printClauses(printer, op, syntax.clauses);
  SmallVector<StringRef> elided = getNames(syntax.clauses);
  elided.push_back(kOperandCounts);
  printer.printOptionalAttrDict(op->getAttrs(), elided);
  printer << " : ";
  if (op->getNumResults() == 1 &&
      llvm::all_of(op->getOperandTypes(), [&](Type type) {
        return type == op->getResult(0).getType();
      }))
    printer << op->getResult(0).getType();
  else
    printer.printFunctionalType(op);
}
