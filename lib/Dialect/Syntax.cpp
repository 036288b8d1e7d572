//===- Syntax.cpp - The one syntax of tuff ops ----------------------------===//

#include "Syntax.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tuff;

/// Unlike MLIR's own, this does not read `true` and `false` as integers.
static ParseResult parseInteger(AsmParser &parser, int64_t &value) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef word;
  if (succeeded(parser.parseOptionalKeyword(&word)))
    return parser.emitError(loc, "expects an integer, but got '")
           << word << "'";
  return parser.parseInteger(value);
}

FailureOr<Attribute> tuff::parseIntegers(AsmParser &parser,
                                         unsigned listLength) {
  SmallVector<int64_t> values;
  auto parseEntry = [&] { return parseInteger(parser, values.emplace_back()); };
  if (failed(parser.parseOptionalLSquare())) {
    if (parseEntry())
      return failure();
    values.resize(listLength, values.front());
  } else if (failed(parser.parseOptionalRSquare()) &&
             (parser.parseCommaSeparatedList(parseEntry) ||
              parser.parseRSquare())) {
    return failure();
  }
  return parser.getBuilder().getDenseI64ArrayAttr(values);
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
                                ArrayRef<Clause> clauses, unsigned listLength) {
  while (true) {
    SMLoc loc = parser.getCurrentLocation();
    StringRef name;
    if (parser.parseOptionalKeyword(&name))
      return success();

    const Clause *clause = llvm::find_if(
        clauses, [&](const Clause &known) { return known.name == name; });
    if (clause == clauses.end())
      return parser.emitError(loc, "has no clause '")
             << name << "'; it takes "
             << (clauses.empty() ? "none"
                                 : llvm::join(getNames(clauses), ", "));
    if (attributes.get(name))
      return parser.emitError(loc, "repeats the clause '") << name << "'";

    if (parser.parseEqual())
      return failure();
    FailureOr<Attribute> value = parseValue(parser, *clause, listLength);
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

ParseResult tuff::parseOp(OpAsmParser &parser, OperationState &state,
                          ArrayRef<Clause> clauses, unsigned listLength) {
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  if (parser.parseOperandList(operands) ||
      parseClauses(parser, state.attributes, clauses, listLength) ||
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
    else
      printer.printAttributeWithoutType(value);
  }
}

void tuff::printOp(OpAsmPrinter &printer, Operation *op,
                   ArrayRef<Clause> clauses) {
  printer << ' ' << op->getOperands();
  printClauses(printer, op, clauses);
  printer.printOptionalAttrDict(op->getAttrs(), getNames(clauses));
  printer << " : ";
  Type first = op->getResult(0).getType();
  if (op->getNumResults() == 1 &&
      llvm::all_of(op->getOperandTypes(),
                   [&](Type type) { return type == first; }))
    printer << first;
  else
    printer.printFunctionalType(op);
}
