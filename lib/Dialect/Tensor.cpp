//===- Tensor.cpp - The methods of a tensor in a formula ------------------===//

#include "tuff/Dialect/Builder.h"

#include "ShapeRules.h"

using namespace mlir;
using namespace tuff;

int64_t Tensor::axis(int64_t dim) const { return normalizeDim(dim, rank()); }

Extent Tensor::size(int64_t dim) const { return getExtent(value, dim); }

Tensor Tensor::apply(StringRef name, Settings settings) const {
  return b.call(name, value, settings);
}

Tensor Tensor::combine(StringRef name, Arg other, Settings settings) const {
  return b.call(name, {value, other.beside(*this)}, settings);
}

Tensor Tensor::binary(StringRef name, Arg left, Arg right) {
  Tensor first = left.beside(right);
  if (name == "div" && !first.isFloat())
    return first.combine(name, right, {{"rounding_mode", "trunc"}});
  return first.combine(name, right);
}

Tensor Tensor::cast(Type element) const {
  return element == elementType() ? *this : b.call("cast", value, {}, element);
}

Tensor Tensor::castLike(Value other) const {
  return cast(getTensorType(other).getElementType());
}

Tensor Tensor::widen() const {
  return isPresent() && (elementType().isF16() || elementType().isBF16())
             ? cast(b.f32())
             : *this;
}

Tensor Tensor::bitcast(Type element) const {
  return element == elementType() ? *this
                                  : b.call("bitcast", value, {}, element);
}

Tensor Tensor::scalarLike(Scalar fill) const {
  return b.scalar(fill, elementType());
}

Tensor Tensor::fullLike(Scalar fill) const {
  return b.full(shape(), fill, elementType());
}

Tensor Tensor::ratioLike(const Extent &dividend, const Extent &divisor) const {
  if (dividend.isStatic() && divisor.isStatic())
    return scalarLike(static_cast<double>(dividend.getStatic()) /
                      static_cast<double>(divisor.getStatic()));
  return b.extent(dividend, elementType()) / divisor;
}

Tensor Tensor::retype(Type other) const {
  Sizes extents = getExtents(other);
  return isStatic(extents) && isStatic(shape()) ? *this : reshape(extents);
}

Tensor Tensor::square() const { return *this * *this; }
Tensor Tensor::maximum(Arg other) const { return combine("maximum", other); }
Tensor Tensor::minimum(Arg other) const { return combine("minimum", other); }

Tensor Tensor::clamp(Arg low, Arg high) const {
  return maximum(low).minimum(high);
}

Tensor tuff::where(const Tensor &condition, const TensorOrScalar &input,
                   const TensorOrScalar &other) {
  Tensor first = input.beside(other);
  return condition.builder().call(
      "where", {condition, first, other.beside(input)}, {}, first.type());
}

Tensor Tensor::reshape(const Sizes &extents) const {
  Sizes target(extents);
  if (Extent *unknown = llvm::find(target, -1); unknown != target.end()) {
    *unknown = 1;
    *unknown = floorDiv(numel(), getVolume(target));
  }
  if (target == shape())
    return *this;
  return b.call("reshape", value, {}, withExtents(type(), target));
}

/// Returns `shape` with `extents` in place of `count` axes from `first`.
static Sizes splice(const Sizes &shape, int64_t first, int64_t count,
                    const Sizes &extents) {
  Sizes result(shape.take_front(first));
  llvm::append_range(result, extents);
  llvm::append_range(result, shape.drop_front(first + count));
  return result;
}

Tensor Tensor::flatten(int64_t first, int64_t last) const {
  if (rank() == 0)
    return reshape({1});
  int64_t merged = axis(last) - axis(first) + 1;
  return reshape(splice(shape(), axis(first), merged,
                        getVolume(shape().slice(axis(first), merged))));
}

Tensor Tensor::unflatten(int64_t dim, const Sizes &extents) const {
  return reshape(splice(shape(), axis(dim), 1, extents));
}

Tensor Tensor::unsqueeze(int64_t dim) const {
  return reshape(splice(shape(), normalizeDim(dim, rank() + 1), 0, {1}));
}

Tensor Tensor::squeeze(int64_t dim) const {
  return rank() == 0 ? *this : unflatten(dim, {});
}

Tensor Tensor::permute(Ints dims) const {
  auto axes = llvm::map_to_vector(dims, [&](int64_t dim) { return axis(dim); });
  return llvm::is_sorted(axes) ? *this : apply("permute", {{"dims", axes}});
}

Tensor Tensor::transpose(int64_t first, int64_t second) const {
  if (axis(first) == axis(second))
    return *this;
  auto axes = llvm::to_vector(llvm::seq(rank()));
  std::swap(axes[axis(first)], axes[axis(second)]);
  return permute(axes);
}

Tensor Tensor::movedim(int64_t source, int64_t destination) const {
  if (axis(source) == axis(destination))
    return *this;
  auto axes = llvm::to_vector(llvm::seq(rank()));
  axes.erase(axes.begin() + axis(source));
  axes.insert(axes.begin() + axis(destination), axis(source));
  return permute(axes);
}

Tensor Tensor::expand(const Sizes &extents) const {
  if (extents == shape())
    return *this;
  return b.call("expand", value, {}, withExtents(type(), extents));
}

/// Returns a list that ends with `last` at `axis`, and has `others` before.
static Sizes endingAt(int64_t axis, const Extent &last, int64_t others) {
  Sizes list(axis, others);
  list.push_back(last);
  return list;
}

Tensor Tensor::slice(int64_t dim, const Extent &start, const Extent &end,
                     int64_t step) const {
  return sliceAxes(endingAt(axis(dim), start, 0),
                   splice(shape(), axis(dim), rank() - axis(dim), end),
                   endingAt(axis(dim), step, 1).getStatic());
}

Tensor Tensor::sliceAxes(const Sizes &start, const Sizes &end,
                         Ints step) const {
  if (llvm::all_of(start, [](const Extent &first) { return first == 0; }) &&
      llvm::all_of(step, [](int64_t stride) { return stride == 1; }) &&
      llvm::equal(shape().take_front(end.size()), end, isKnownAtMost))
    return *this;
  return apply("slice", {{"start", start}, {"end", end}, {"step", step}});
}

Tensor Tensor::narrow(int64_t dim, const Extent &start,
                      const Extent &length) const {
  Extent first =
      start.isStatic() && start.getStatic() < 0 ? start + size(dim) : start;
  Tensor part = slice(dim, first, first + length);
  // The shape rule has to allow for bounds outside the axis.
  RankedTensorType exact =
      withExtents(type(), splice(shape(), axis(dim), 1, length));
  if (part.value == value)
    return retype(exact);
  if (!part.type().hasStaticShape())
    part.value.setType(exact);
  return part;
}

Tensor Tensor::select(int64_t dim, const Extent &position) const {
  return narrow(dim, position, 1).squeeze(dim);
}

Tensor Tensor::flip(const Dims &dims) const {
  SmallVector<int64_t> step(rank(), 1);
  for (int64_t dim : dims)
    if (!isKnownAtMost(size(dim), 1))
      step[axis(dim)] = -1;
  return sliceAxes({}, {}, step);
}

Tensor Tensor::sliceAssign(const Tensor &values, int64_t dim,
                           const Extent &start, const Extent &end,
                           int64_t step) const {
  return sliceAssignAxes(values, endingAt(axis(dim), start, 0),
                         splice(shape(), axis(dim), rank() - axis(dim), end),
                         endingAt(axis(dim), step, 1).getStatic());
}

Tensor Tensor::sliceAssignAxes(const Tensor &values, const Sizes &start,
                               const Sizes &end, Ints step) const {
  if (values.numel() == 0)
    return *this;
  return combine("slice_assign", values,
                 {{"start", start}, {"end", end}, {"step", step}});
}

Tensor Tensor::pad(const Sizes &amounts, StringRef mode, Scalar fill) const {
  if (llvm::all_of(amounts, [](const Extent &amount) { return amount == 0; }))
    return *this;
  return apply("pad", {{"pad", amounts}, {"mode", mode}, {"value", fill}});
}

Tensor Tensor::padDim(int64_t dim, const Extent &before, const Extent &after,
                      Scalar fill) const {
  Sizes amounts(2 * (rank() - 1 - axis(dim)), 0);
  amounts.append({before, after});
  return pad(amounts, "constant", fill);
}

Tensor Tensor::unfold(int64_t dim, int64_t length, int64_t step) const {
  return apply("unfold_copy",
               {{"dimension", dim}, {"size", length}, {"step", step}});
}

Tensor tuff::cat(ArrayRef<Tensor> tensors, int64_t dim) {
  SmallVector<Value> parts;
  for (const Tensor &tensor : tensors)
    if (tensor.size(dim) != 0)
      parts.push_back(tensor);
  const TensorBuilder &b = tensors.front().builder();
  if (parts.size() < 2)
    return parts.empty() ? tensors.front() : b(parts.front());
  return b.call("cat", parts, {{"dim", dim}});
}

Tensor tuff::stack(ArrayRef<Tensor> tensors, int64_t dim) {
  return cat(llvm::map_to_vector<2>(
                 tensors, [&](const Tensor &x) { return x.unsqueeze(dim); }),
             dim);
}

Tensor Tensor::gather(int64_t dim, const Tensor &index) const {
  return combine("gather", index, {{"dim", dim}});
}

Tensor Tensor::indexSelect(int64_t dim, const Tensor &index) const {
  return combine("index_select", index, {{"dim", dim}});
}

Tensor Tensor::scatterReduce(int64_t dim, const Tensor &index,
                             const Tensor &source, StringRef reduce) const {
  return b.call("scatter_reduce", {value, index, source},
                {{"dim", dim}, {"reduce", reduce}});
}

Tensor Tensor::indexReduce(int64_t dim, const Tensor &index,
                           const Tensor &source, StringRef reduce) const {
  return b.call("index_reduce", {value, index, source},
                {{"dim", dim}, {"reduce", reduce}});
}

Tensor Tensor::reduce(StringRef name, const Dims &dims, bool keepdim) const {
  return apply(name, {{"dim", dims}, {"keepdim", keepdim}});
}

Tensor Tensor::sum(const Dims &dims, bool keepdim) const {
  return reduce("sum", dims, keepdim);
}

Tensor Tensor::prod(const Dims &dims, bool keepdim) const {
  return reduce("prod", dims, keepdim);
}

Tensor Tensor::amax(const Dims &dims, bool keepdim) const {
  if (count(dims) == 0)
    return b.full(getReducedShape(shape(), dims, keepdim),
                  getLowest(elementType()), elementType());
  return reduce("amax", dims, keepdim);
}

Tensor Tensor::amin(const Dims &dims, bool keepdim) const {
  if (count(dims) == 0)
    return b.full(getReducedShape(shape(), dims, keepdim),
                  getHighest(elementType()), elementType());
  return reduce("amin", dims, keepdim);
}

Tensor Tensor::mean(const Dims &dims, bool keepdim) const {
  return (widen().sum(dims, keepdim) / count(dims)).cast(elementType());
}

Extent Tensor::count(const Dims &dims) const {
  Extent total = dims.empty() ? numel() : 1;
  for (int64_t dim : dims)
    total *= size(dim);
  return total;
}

Tensor Tensor::cumsum(int64_t dim) const {
  return apply("cumsum", {{"dim", dim}});
}

Tensor Tensor::cumprod(int64_t dim) const {
  return apply("cumprod", {{"dim", dim}});
}

Tensor Tensor::matmul(const Tensor &other) const {
  return combine("matmul", other);
}

Tensor::Pair Tensor::callWithIndices(StringRef name, int64_t dim,
                                     Settings settings) const {
  SmallVector<Setting, 4> all(settings);
  all.emplace_back("dim", dim);
  Tensors results =
      b.callMany(name, value, all, {type(), b.indexType(size(dim))});
  return {results[0], results[1]};
}

Tensor::Pair Tensor::maxWithIndices(int64_t dim, bool keepdim) const {
  return callWithIndices("max_with_indices", dim, {{"keepdim", keepdim}});
}

Tensor::Pair Tensor::minWithIndices(int64_t dim, bool keepdim) const {
  return callWithIndices("min_with_indices", dim, {{"keepdim", keepdim}});
}

Tensor::Pair Tensor::cummax(int64_t dim) const {
  return callWithIndices("cummax", dim, {});
}

Tensor::Pair Tensor::cummin(int64_t dim) const {
  return callWithIndices("cummin", dim, {});
}

Tensor::Pair Tensor::sort(int64_t dim, bool descending) const {
  return callWithIndices("sort", dim, {{"descending", descending}});
}

Tensor::Pair Tensor::topk(int64_t k, int64_t dim, bool largest) const {
  return callWithIndices("topk", dim, {{"k", k}, {"largest", largest}});
}
