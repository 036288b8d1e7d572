//===- Storage.cpp - Where the plan keeps each tensor ---------------------===//
//
// An entry of the table is a dictionary, such as
// `{kind = "arena", size = #tuff.extents<400>, live = array<i64: 0, 2>}`.
//
//===----------------------------------------------------------------------===//

#include "Storage.h"

#include "tuff/Dialect/Control.h"
#include "tuff/Dialect/Ops/Shape.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::plan;

static constexpr std::array<StringLiteral, 5> kKindNames = {
    "argument", "result", "arena", "carried", "yielded"};

Extent plan::getByteSize(Value tensor) {
  return getVolume(tensor) *
         kernel::getElementSize(cast<ShapedType>(tensor.getType()));
}

bool plan::isCopy(Operation *op) {
  return isa<ReshapeOp>(op) && op->hasAttr(kBuffersAttr);
}

bool plan::isAlias(Operation *op) {
  return isa<ReshapeOp, kernel::EitherOp>(op) && !isCopy(op);
}

bool plan::isWriter(Operation *op) {
  return isa<kernel::DispatchOp>(op) || isCopy(op) || isLoop(op) ||
         isBranch(op) || getScalarKind(op) == ScalarKind::FromElements;
}

SmallVector<Donation> plan::getDonations(FunctionOpInterface function) {
  DenseMap<Type, SmallVector<unsigned>> results;
  for (unsigned i = function.getNumResults(); i-- > 0;)
    results[function.getResultTypes()[i]].push_back(i);
  SmallVector<Donation> donations;
  for (BlockArgument argument : function.getArguments()) {
    unsigned i = argument.getArgNumber();
    SmallVector<unsigned> &free = results[argument.getType()];
    if (function.getArgAttr(i, TuffDialect::kDonateAttrName) && !free.empty())
      donations.push_back({i, free.pop_back_val()});
  }
  return donations;
}

LoopBuffers::LoopBuffers(Operation *loop) {
  ArrayRef<int64_t> all = loop->getAttrOfType<DenseI64ArrayAttr>(kBuffersAttr);
  for (ArrayRef<int64_t> *list : {&results, &carried, &yielded, &spares}) {
    *list = all.take_front(loop->getNumResults());
    all = all.drop_front(list->size());
  }
}

static Attribute encode(Builder &builder, const Storage &storage) {
  NamedAttrList fields;
  fields.set("kind", builder.getStringAttr(
                         kKindNames[static_cast<size_t>(storage.kind)]));
  if (storage.overwrites != kNoBuffer)
    fields.set("overwrites", builder.getI64IntegerAttr(storage.overwrites));
  if (storage.kind == Storage::Kind::Arena) {
    fields.set("size",
               ExtentsAttr::get(builder.getContext(), Extents{storage.size}));
    fields.set("live",
               builder.getDenseI64ArrayAttr({storage.first, storage.last}));
    if (storage.offset)
      fields.set("offset", builder.getI64IntegerAttr(*storage.offset));
    if (!storage.conditions.empty())
      fields.set("when",
                 ExtentsAttr::get(builder.getContext(), storage.conditions));
  }
  return fields.getDictionary(builder.getContext());
}

static std::optional<Storage> decode(Attribute entry) {
  auto fields = dyn_cast<DictionaryAttr>(entry);
  auto name = fields ? fields.getAs<StringAttr>("kind") : nullptr;
  if (!name || !llvm::is_contained(kKindNames, name.getValue()))
    return std::nullopt;
  Storage storage{static_cast<Storage::Kind>(
      llvm::find(kKindNames, name.getValue()) - kKindNames.begin())};
  if (auto other = fields.getAs<IntegerAttr>("overwrites"))
    storage.overwrites = other.getInt();
  if (storage.kind != Storage::Kind::Arena)
    return storage;
  auto size = fields.getAs<ExtentsAttr>("size");
  auto live = fields.getAs<DenseI64ArrayAttr>("live");
  if (!size || size.getValues().size() != 1 || !live || live.size() != 2)
    return std::nullopt;
  storage.size = size.getValues().front();
  storage.first = live[0];
  storage.last = live[1];
  if (auto offset = fields.getAs<IntegerAttr>("offset"))
    storage.offset = offset.getInt();
  if (auto conditions = fields.getAs<ExtentsAttr>("when"))
    llvm::append_range(storage.conditions, conditions.getValues());
  return storage;
}

void plan::writeStorage(FunctionOpInterface function, ArrayRef<Storage> table) {
  Builder builder(function);
  function->setAttr(kStorageAttr, builder.getArrayAttr(llvm::map_to_vector(
                                      table, [&](const Storage &storage) {
                                        return encode(builder, storage);
                                      })));
}

LogicalResult StorageMap::addBuffers(Operation *op) {
  if (isAlias(op) && op->getNumOperands() > 0)
    sources[op->getResult(0)] = getSource(op->getOperand(0));
  if (!isWriter(op))
    return success();
  auto numbers = op->getAttrOfType<DenseI64ArrayAttr>(kBuffersAttr);
  if (!numbers ||
      numbers.size() != op->getNumResults() * (isLoop(op) ? 4L : 1L) ||
      llvm::any_of(numbers.asArrayRef(), [&](int64_t number) {
        return number < kNoBuffer || number >= std::ssize(table);
      }))
    return op->emitOpError("has no buffers; run --tuff-plan-memory first");
  for (auto [result, number] :
       llvm::zip(op->getResults(), numbers.asArrayRef()))
    buffers[result] = number;
  if (isLoop(op))
    for (auto [carried, number] :
         llvm::zip_equal(Loop{op}.getCarried(), LoopBuffers(op).carried))
      buffers[carried] = number;
  return success();
}

FailureOr<StorageMap> StorageMap::read(FunctionOpInterface function) {
  auto entries = function->getAttrOfType<ArrayAttr>(kStorageAttr);
  if (!entries || entries.size() < function.getNumArguments())
    return function.emitOpError(
        "has no memory plan; run --tuff-plan-memory first");
  StorageMap map;
  for (Attribute entry : entries) {
    std::optional<Storage> storage = decode(entry);
    if (!storage)
      return function.emitOpError() << "has a malformed buffer " << entry;
    map.table.push_back(*storage);
  }
  for (BlockArgument argument : function.getArguments())
    map.buffers[argument] = argument.getArgNumber();
  if (function
          ->walk<WalkOrder::PreOrder>(
              [&](Operation *op) -> WalkResult { return map.addBuffers(op); })
          .wasInterrupted())
    return failure();
  return map;
}

Value StorageMap::getSource(Value tensor) const {
  return sources.lookup_or(tensor, tensor);
}

int64_t StorageMap::getBuffer(Value tensor) const {
  return buffers.lookup_or(getSource(tensor), kNoBuffer);
}

int64_t StorageMap::getMemory(Value tensor) const {
  int64_t buffer = getBuffer(tensor);
  return buffer == kNoBuffer || table[buffer].overwrites == kNoBuffer
             ? buffer
             : table[buffer].overwrites;
}
