//===- Views.cpp - Ops that only move elements ----------------------------===//
//
// The index maps of views, and the kernels' side of cat, pad and the gathers.
//
//===----------------------------------------------------------------------===//

#include "Views.h"

#include "Math/Pointwise.h"

#include "tuff/Dialect/Ops/Elementwise.h"
#include "tuff/Dialect/Ops/Indexing.h"
#include "tuff/Dialect/Ops/Shape.h"

#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;
using namespace tuff;

using Emit = function_ref<Scalars(ArrayRef<Index>)>;

bool tuff::isIndexMap(Operation *op) {
  if (auto pad = dyn_cast<PadOp>(op))
    return pad.getMode() != "constant";
  return isa<ReshapeOp, PermuteOp, ExpandOp, SliceOp, UnfoldCopyOp>(op);
}

bool tuff::isView(Operation *op) {
  return isIndexMap(op) ||
         isa<PadOp, CatOp, SliceAssignOp, GatherOp, IndexSelectOp>(op);
}

/// Brings a coordinate from the padding back into [0, extent).
static IndexExpr foldBack(StringRef mode, IndexExpr at, const Extent &extent) {
  if (mode == "circular")
    return mod(at, extent);
  if (mode == "reflect") {
    at = max(at, -at);
    at = min(at, 2 * (extent - 1) - at);
  }
  return min(max(at, 0), extent - 1);
}

/// Axes at either end that keep their extents keep their coordinates. Through a
/// flat offset, one that may lie in a window's padding would carry into others.
static Index reshapeIndex(IndexContext &context, ArrayRef<IndexExpr> index,
                          ArrayRef<Extent> from, ArrayRef<Extent> to) {
  Index source(to.size(), context.constant(0));
  MutableArrayRef<IndexExpr> open = source;
  for (; !from.empty() && !to.empty() && from.back() == to.back();
       from = from.drop_back(), to = to.drop_back())
    open.consume_back() = index.consume_back();
  for (; !from.empty() && !to.empty() && from.front() == to.front();
       from = from.drop_front(), to = to.drop_front())
    open.consume_front() = index.consume_front();
  llvm::copy(unflatten(flatten(context, index, from), to), open.begin());
  return source;
}

Index tuff::mapIndex(IndexContext &context, Operation *op, const Index &index) {
  Extents shape = getExtents(op->getOperand(0));
  Index source = index;
  TypeSwitch<Operation *>(op)
      .Case([&](ReshapeOp) {
        source =
            reshapeIndex(context, index, getExtents(op->getResult(0)), shape);
      })
      .Case([&](ExpandOp) { source = broadcastIndex(index, shape); })
      .Case([&](PermuteOp permute) {
        for (auto [at, axis] : llvm::zip_equal(index, permute.getAxes()))
          source[axis] = at;
      })
      .Case([&](SliceOp slice) {
        for (auto [at, range] : llvm::zip_equal(source, slice.getRanges()))
          at = at * range.step + range.first;
      })
      .Case([&](UnfoldCopyOp unfold) {
        IndexExpr tap = source.pop_back_val();
        source[unfold.getAxis()] =
            source[unfold.getAxis()] * unfold.getStep() + tap;
      })
      .Case([&](PadOp pad) {
        for (auto [at, sides, extent] :
             llvm::zip_equal(source, pad.getPadding(), shape)) {
          at = at - sides.before;
          if (pad.getMode() != "constant" &&
              (sides.before.max() > 0 || sides.after.max() > 0))
            at = foldBack(pad.getMode(), at, extent);
        }
      });
  return source;
}

/// Takes each element from `ifTrue` where its guard holds, else from `ifFalse`.
/// Indices that share a guard share a branch, and so their wide loads. Lanes
/// that differ, or that come one by one, take both sides if that `isCheap`.
static Scalars choose(KernelBuilder &builder, ArrayRef<Index> indices,
                      function_ref<Guard(const Index &)> getGuard, Emit ifTrue,
                      Emit ifFalse, bool isCheap) {
  SmallVector<Guard> guards = llvm::map_to_vector(indices, getGuard);
  if (llvm::all_equal(guards)) {
    if (guards[0].isAlways() || guards[0].isNever())
      return guards[0].isAlways() ? ifTrue(indices) : ifFalse(indices);
    if (indices.size() > 1 || !isCheap)
      return builder.branch(
          builder.emit(guards[0]), [&] { return ifTrue(indices); },
          [&] { return ifFalse(indices); });
  }
  Scalars values;
  if (isCheap) {
    Scalars first = ifTrue(indices), second = ifFalse(indices);
    for (auto [guard, a, b] : llvm::zip_equal(guards, first, second))
      values.push_back(builder.select(guard, a, b));
    return values;
  }
  for (size_t begin = 0, end = 0; begin < indices.size(); begin = end) {
    while (end < indices.size() && guards[end] == guards[begin])
      ++end;
    values.append(choose(builder, indices.slice(begin, end - begin), getGuard,
                         ifTrue, ifFalse, isCheap));
  }
  return values;
}

/// Searches `parts`, which start at `first` along `axis`, by halves.
static Scalars emitCat(Elemental &e, ArrayRef<Value> parts, size_t axis,
                       const Extent &first, ArrayRef<Index> indices) {
  if (parts.size() == 1) {
    SmallVector<Index> shifted(indices);
    for (Index &index : shifted)
      index[axis] = index[axis] - first;
    return e.emit(parts[0], shifted);
  }
  ArrayRef<Value> low = parts.take_front(parts.size() / 2),
                  high = parts.drop_front(low.size());
  Extent middle = first;
  for (Value part : low)
    middle += getExtents(part)[axis];
  return choose(
      e.builder, indices,
      [&](const Index &index) { return Guard::below(index[axis], middle); },
      [&](ArrayRef<Index> some) { return emitCat(e, low, axis, first, some); },
      [&](ArrayRef<Index> some) {
        return emitCat(e, high, axis, middle, some);
      },
      parts.size() == 2);
}

static Scalars emitSliceAssign(Elemental &e, SliceAssignOp op,
                               ArrayRef<Index> indices) {
  auto locate = [&](const Index &index) {
    std::pair<Index, Guard> place;
    for (auto [at, range] : llvm::zip_equal(index, op.getRanges())) {
      IndexExpr distance = range.step > 0 ? at - range.first : range.first - at;
      place.first.push_back(floorDiv(distance, std::abs(range.step)));
      place.second &= Guard::within(place.first.back(), range.count) &
                      Guard::below(mod(distance, std::abs(range.step)), 1);
    }
    place.first = broadcastIndex(place.first, getExtents(op->getOperand(1)));
    return place;
  };
  return choose(
      e.builder, indices,
      [&](const Index &index) { return locate(index).second; },
      [&](ArrayRef<Index> some) {
        return e.emit(op->getOperand(1),
                      llvm::map_to_vector(some, [&](const Index &index) {
                        return locate(index).first;
                      }));
      },
      [&](ArrayRef<Index> some) { return e.emit(op->getOperand(0), some); },
      /*isCheap=*/true);
}

/// With `isWhole`, the index tensor has the result's shape; else it lies along
/// `axis`.
static Scalars emitGather(Elemental &e, Operation *op, size_t axis,
                          bool isWhole, ArrayRef<Index> indices) {
  Value input = op->getOperand(0), table = op->getOperand(1);
  Extents tableShape = getExtents(table);
  SmallVector<Index> places, sources(indices);
  for (const Index &index : indices)
    places.push_back(isWhole ? index : Index(tableShape.size(), index[axis]));
  for (auto [source, place, entry] :
       llvm::zip_equal(sources, places, e.emit(table, places)))
    source[axis] = e.checkIndex(entry, getExtents(input)[axis],
                                isInside(place, tableShape));
  return e.emit(input, sources);
}

Scalars tuff::emitView(Elemental &e, Operation *op, ArrayRef<Index> indices) {
  if (auto cat = dyn_cast<CatOp>(op)) {
    auto parts =
        llvm::filter_to_vector(SmallVector<Value>(op->getOperands()),
                               [](Value part) { return getVolume(part) != 0; });
    return emitCat(e, parts, cat.getAxis(), 0, indices);
  }
  if (auto assign = dyn_cast<SliceAssignOp>(op))
    return emitSliceAssign(e, assign, indices);
  if (auto gather = dyn_cast<GatherOp>(op))
    return emitGather(e, op, gather.getAxis(), /*isWhole=*/true, indices);
  if (auto select = dyn_cast<IndexSelectOp>(op))
    return emitGather(e, op, select.getAxis(), /*isWhole=*/false, indices);

  Value input = op->getOperand(0);
  SmallVector<Index> sources =
      llvm::map_to_vector(indices, [&](const Index &index) {
        return mapIndex(e.builder.getIndexContext(), op, index);
      });
  Scalars values = e.emit(input, sources);
  if (!isIndexMap(op)) {
    Value filler = e.emitConstant(
        cast<PadOp>(op).getValue().toElement(getElementType(input)));
    for (auto [value, source] : llvm::zip_equal(values, sources))
      value =
          e.builder.select(isInside(source, getExtents(input)), value, filler);
  }
  return values;
}

namespace {
/// Follows an index up to the inputs, to see which of its coordinates moves
/// each by one element.
class ContiguitySearch {
public:
  /// A small operand that is broadcast stays in the cache, however it is read.
  ContiguitySearch(Value tensor, std::optional<size_t> expected,
                   bool skipsSmall)
      : expected(expected),
        largest(skipsSmall ? getVolume(tensor).estimate() / 4 : 0) {
    // Over two values, a coordinate survives every division by a static
    // extent. A dynamic one may be 1, and cancels only against the true range.
    for (const Extent &extent : getExtents(tensor))
      coordinates.push_back(context.variable(0, extent.isStatic()
                                                    ? Extent(extent.min() > 1)
                                                    : max(extent, 1) - 1));
    visit(tensor, coordinates);
  }

  std::optional<size_t> axis;
  int64_t alignment = 0;

private:
  void visit(Value tensor, const Index &index) {
    Extents shape = getExtents(tensor);
    if (getVolume(shape) == 0 || !seen.insert(tensor).second)
      return;
    Operation *op = tensor.getDefiningOp();
    if (!op)
      return note(flatten(context, index, shape), getVolume(shape).estimate());
    if (isIndexMap(op))
      return visit(op->getOperand(0), mapIndex(context, op, index));
    if (getScalarRule(op))
      for (OpOperand &operand : op->getOpOperands())
        visit(operand.get(), getOperandIndex(context, operand, index));
  }

  void note(IndexExpr offset, int64_t volume) {
    for (const auto &[factor, atom] : offset.terms()) {
      size_t found = llvm::find(coordinates, atom) - coordinates.begin();
      if ((factor == 1 || factor == -1) && found < coordinates.size() &&
          found != expected && volume > largest) {
        axis = found;
        largest = volume;
        IndexExpr rest = offset - atom * factor;
        alignment = std::gcd(rest.offset().getKnownDivisor(),
                             factor == 1 ? kernel::kVectorBytes : 1);
        for (const IndexTerm &term : rest.terms())
          alignment = std::gcd(alignment, term.factor.getKnownDivisor());
      }
    }
  }

  std::optional<size_t> expected;
  IndexContext context;
  Index coordinates;
  DenseSet<Value> seen;
  int64_t largest;
};
} // namespace

std::optional<size_t> tuff::findContiguousAxis(Value tensor,
                                               std::optional<size_t> expected) {
  return ContiguitySearch(tensor, expected, expected.has_value()).axis;
}

/// The axis that was last before any permutes.
static size_t findInnermostAxis(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (auto permute = dyn_cast_if_present<PermuteOp>(op)) {
    SmallVector<int64_t> axes = permute.getAxes();
    return llvm::find(axes, findInnermostAxis(op->getOperand(0))) -
           axes.begin();
  }
  return isa_and_present<CastOp>(op) ? findInnermostAxis(op->getOperand(0))
                                     : getExtents(tensor).size() - 1;
}

std::pair<size_t, int64_t> tuff::findVectorAxis(Value tensor) {
  ContiguitySearch search(tensor, std::nullopt, /*skipsSmall=*/true);
  return {search.axis.value_or(findInnermostAxis(tensor)), search.alignment};
}

bool tuff::movesChannels(Operation *op, bool toEnd) {
  auto permute = dyn_cast_if_present<PermuteOp>(op);
  if (!permute || permute.getAxes().size() < 3)
    return false;
  SmallVector<int64_t> axes = permute.getAxes();
  std::rotate(axes.begin() + 1, toEnd ? axes.end() - 1 : axes.begin() + 2,
              axes.end());
  return llvm::is_sorted(axes);
}

Shape tuff::getStoredOrder(Operation *anchor) {
  SetVector<Operation *> epilogue;
  epilogue.insert(anchor);
  for (size_t i = 0; i < epilogue.size(); ++i) {
    if (auto permute = dyn_cast<PermuteOp>(epilogue[i]))
      return Shape(ArrayRef(permute.getAxes()));
    if (!isa<kernel::YieldOp>(epilogue[i]) &&
        isa<kernel::FusionOp>(anchor->getParentOp()))
      epilogue.insert_range(epilogue[i]->getUsers());
  }
  return llvm::to_vector(
      llvm::seq<int64_t>(std::ssize(getExtents(anchor->getResult(0)))));
}
