//===- ControlBuilder.cpp - Builds loops, branches and scalars ------------===//
//
// Ops are made by name, and their dialects are loaded on demand.
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Control.h"

#include "tuff/Dialect/Extents.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace tuff;

static Operation *build(OpBuilder &builder, Location loc, StringRef name,
                        ValueRange operands, TypeRange types,
                        ArrayRef<NamedAttribute> attributes = {},
                        MutableArrayRef<std::unique_ptr<Region>> regions = {}) {
  builder.getContext()->getOrLoadDialect(name.split('.').first);
  return builder.create(loc, builder.getStringAttr(name), operands, types,
                        attributes, {}, regions);
}

static Value buildConstant(OpBuilder &builder, Location loc, Type type,
                           int64_t value) {
  return build(
             builder, loc, "arith.constant", {}, type,
             builder.getNamedAttr("value", builder.getIntegerAttr(type, value)))
      ->getResult(0);
}

Loop tuff::buildLoop(OpBuilder &builder, Location loc, Value lower, Value upper,
                     Value step, ValueRange inits,
                     function_ref<Yields(Value, ValueRange)> body) {
  SmallVector<Value> operands = {lower, upper, step};
  llvm::append_range(operands, inits);
  auto region = std::make_unique<Region>();
  Loop loop{
      build(builder, loc, "scf.for", operands, inits.getTypes(), {}, region)};
  OpBuilder::InsertionGuard guard(builder);
  Block *block = builder.createBlock(&loop.op->getRegion(0));
  block->addArgument(lower.getType(), loc);
  for (Value init : inits)
    block->addArgument(init.getType(), loc);
  Yields yields = body(loop.getCounter(), loop.getCarried());
  builder.setInsertionPointToEnd(block);
  build(builder, loc, "scf.yield", yields, {});
  return loop;
}

Branch tuff::buildBranch(OpBuilder &builder, Location loc, Value condition,
                         function_ref<Yields()> thenBody,
                         function_ref<Yields()> elseBody) {
  auto buildIf = [&](TypeRange types) {
    std::array regions = {std::make_unique<Region>(),
                          std::make_unique<Region>()};
    return build(builder, loc, "scf.if", condition, types, {}, regions);
  };
  // The bodies are built in place, where they can find their function.
  Operation *draft = buildIf({});
  for (auto [region, body] :
       llvm::zip_equal(draft->getRegions(), std::array{thenBody, elseBody})) {
    OpBuilder::InsertionGuard guard(builder);
    Block *block = builder.createBlock(&region);
    Yields yields = body();
    builder.setInsertionPointToEnd(block);
    build(builder, loc, "scf.yield", yields, {});
  }
  Operation *op = buildIf(Branch{draft}.getThen().back().getOperandTypes());
  for (auto [region, built] :
       llvm::zip_equal(op->getRegions(), draft->getRegions()))
    region.takeBody(built);
  draft->erase();
  return {op};
}

Value tuff::buildScalarOp(OpBuilder &builder, Location loc, StringRef name,
                          Value lhs, Value rhs) {
  return build(builder, loc, name, {lhs, rhs}, lhs.getType())->getResult(0);
}

Value tuff::buildScalarCast(OpBuilder &builder, Location loc, Value scalar,
                            Type type) {
  Type from = scalar.getType();
  if (from == type)
    return scalar;
  StringRef name = "arith.index_cast";
  if (!from.isIndex() && !type.isIndex())
    name = getScalarWidth(from) < getScalarWidth(type) ? "arith.extsi"
                                                       : "arith.trunci";
  return build(builder, loc, name, scalar, type)->getResult(0);
}

static Value buildSymbol(OpBuilder &builder, Location loc, StringRef name) {
  Operation *parent = builder.getInsertionBlock()->getParentOp();
  auto function = dyn_cast<FunctionOpInterface>(parent);
  if (!function)
    function = parent->getParentOfType<FunctionOpInterface>();
  for (Value argument : function.getArguments()) {
    if (!isa<RankedTensorType>(argument.getType()))
      continue;
    for (auto [axis, extent] : llvm::enumerate(getExtents(argument)))
      if (extent.getSymbolName() == name)
        return build(builder, loc, "tensor.dim",
                     {argument,
                      buildIndex(builder, loc, static_cast<int64_t>(axis))},
                     builder.getIndexType())
            ->getResult(0);
  }
  llvm::report_fatal_error("no argument has the extent '" + name + "'");
}

static Value buildAtom(OpBuilder &builder, Location loc,
                       const ExtentAtom &atom) {
  using enum ExtentAtom::Kind;
  if (atom.kind == Symbol)
    return buildSymbol(builder, loc, atom.name);
  bool divides = atom.kind == FloorDiv || atom.kind == Mod;
  Value lhs = buildIndex(builder, loc, atom.lhs);
  Value rhs = buildIndex(builder, loc, divides ? max(atom.rhs, 1) : atom.rhs);
  if (!divides)
    return buildScalarOp(builder, loc,
                         atom.kind == Min ? "arith.minsi" : "arith.maxsi", lhs,
                         rhs);
  Value quotient = buildScalarOp(builder, loc, "arith.floordivsi", lhs, rhs);
  if (atom.kind == FloorDiv)
    return quotient;
  return buildScalarOp(
      builder, loc, "arith.subi", lhs,
      buildScalarOp(builder, loc, "arith.muli", quotient, rhs));
}

Value tuff::buildIndex(OpBuilder &builder, Location loc, const Extent &value) {
  auto combine = [&](StringRef name, Value lhs, Value rhs) {
    return lhs ? buildScalarOp(builder, loc, name, lhs, rhs) : rhs;
  };
  Value sum;
  if (value.offset() != 0 || value.isStatic())
    sum = buildConstant(builder, loc, builder.getIndexType(), value.offset());
  for (const ExtentTerm &term : value.terms()) {
    Value product;
    if (term.factor != 1)
      product = buildIndex(builder, loc, term.factor);
    for (const ExtentAtom &atom : term.atoms)
      product = combine("arith.muli", product, buildAtom(builder, loc, atom));
    sum = combine("arith.addi", sum, product);
  }
  return sum;
}

Value tuff::buildScalarTensor(OpBuilder &builder, Location loc, Value scalar,
                              Type element) {
  return build(builder, loc, "tensor.from_elements",
               buildScalarCast(builder, loc, scalar, element),
               RankedTensorType::get({}, element))
      ->getResult(0);
}

Value tuff::buildTripCount(OpBuilder &builder, Loop loop) {
  Location loc = loop.op->getLoc();
  Value end = buildScalarOp(builder, loc, "arith.maxsi", loop.getUpper(),
                            loop.getLower());
  Value span = buildScalarOp(builder, loc, "arith.subi", end, loop.getLower());
  return buildScalarOp(builder, loc, "arith.ceildivsi", span, loop.getStep());
}

void tuff::rebaseDims(Operation *function) {
  function->walk([](Operation *op) {
    if (getScalarKind(op) != ScalarKind::Dim &&
        getScalarKind(op) != ScalarKind::Extract)
      return;
    std::optional<Extent> extent = getScalarExtent(op->getResult(0));
    if (!extent)
      return;
    OpBuilder builder(op);
    Value scalar = op->getResult(0);
    scalar.replaceAllUsesWith(buildScalarCast(
        builder, op->getLoc(), buildIndex(builder, op->getLoc(), *extent),
        scalar.getType()));
    op->erase();
  });
}
