//===- Block.cpp - One workgroup of an attention kernel -------------------===//

#include "Emitters/Attention/Block.h"

using namespace mlir;
using namespace tuff;
using kernel::MatrixType;

AttentionBlock::AttentionBlock(const LaunchSite &site,
                               const Attention &attention, StringRef role,
                               int64_t subgroups, const Extent &workgroups,
                               int64_t tileWords, int64_t pairs)
    : attention(attention), side(attention.side),
      lanesPerRow(attention.subgroupSize / side),
      pairShape{getElementType(attention.query), side, 2 * side},
      launch(site, role,
             {subgroups * attention.subgroupSize, workgroups, true}),
      e(launch.elemental), builder(launch.builder),
      memory(builder,
             tileWords + side * side + subgroups * pairs * pairShape.getWords(),
             4),
      subgroup(floorDiv(builder.getThreadId(), attention.subgroupSize)),
      lane(mod(builder.getThreadId(), attention.subgroupSize)),
      placesStart(e.constant(tileWords)),
      scratch(placesStart + side * side +
              subgroup * pairs * pairShape.getWords()) {
  // The barriers of keep() come before any use of the table.
  for (int64_t first = 0; first < side * side;
       first += builder.getShape().workgroupSize) {
    IndexExpr place = builder.getThreadId() + first;
    builder.when(Guard::below(place, side * side), [&] {
      memory.storeReal(placesStart + place, builder.apply(ScalarOp::IntToFloat,
                                                          builder.emit(place)));
    });
  }
}

int64_t AttentionBlock::countPassingWords(const Attention &attention,
                                          int64_t lines, int64_t subgroups) {
  int64_t words = 0;
  for (Value tensor : {attention.key, attention.value})
    words = std::max(
        {words, attention.getTileShape(tensor, lines).getWords(),
         subgroups * getStagingWords(attention.side, 4 * attention.side)});
  return words;
}

TilePieces AttentionBlock::fetch(Value tensor, int64_t lines, Locator locate) {
  return fetchTile(builder, attention.getTileShape(tensor, lines), 8,
                   [&](IndexExpr line, IndexExpr feature) {
                     auto [item, position] = locate(line);
                     return attention.read(e, tensor, item, position, feature);
                   });
}

IndexExpr AttentionBlock::separate(IndexExpr line) const {
  return floorDiv(line, 2 * side) * 2 * side + mod(line, 2) * side +
         mod(floorDiv(line, 2), side);
}

TilePieces AttentionBlock::separate(TilePieces pieces) const {
  for (TilePiece &piece : pieces)
    piece.outer = separate(piece.outer);
  return pieces;
}

SmallVector<Scalars, 2> AttentionBlock::keep(Value tensor, int64_t lines,
                                             Locator locate) {
  TileShape shape = attention.getTileShape(tensor, lines);
  MatrixTile tile(memory, e.constant(0), shape);
  tile.commit(fetch(tensor, lines, locate));
  builder.barrier();
  int64_t share =
      lines * attention.subgroupSize / builder.getShape().workgroupSize;
  SmallVector<Scalars, 2> kept;
  for (int64_t line = 0; line < share; line += side) {
    kept.emplace_back();
    for (int64_t feature = 0; feature < shape.inner; feature += side)
      kept.back().push_back(tile.load(attention.getType(MatrixType::Left),
                                      subgroup * share + line, feature, false));
  }
  builder.barrier();
  return kept;
}

void AttentionBlock::multiplyByLines(ArrayRef<Scalars> kept,
                                     const MatrixTile &tile, int64_t number,
                                     ArrayRef<Value *> sums) {
  for (int64_t i = 0; i < std::ssize(kept.front()); ++i) {
    Value right = tile.load(attention.getType(MatrixType::Right),
                            e.constant(number * side), i * side, true);
    for (auto [left, sum] : llvm::zip_equal(kept, sums))
      *sum = builder.multiplyMatrices(left[i], right, *sum);
  }
}

Value AttentionBlock::packPair(Value even, Value odd) {
  return builder.apply(ScalarOp::Bitcast,
                       builder.pack({even, odd}, pairShape.element));
}

SmallVector<Scalars, 2> AttentionBlock::unpack(ArrayRef<Value> words) {
  for (int64_t i = 0; i < std::ssize(words); ++i)
    memory.storeMatrix(words[i], scratch + i * pairShape.getWords(),
                       pairShape.getPitch());
  builder.subgroupBarrier();
  SmallVector<Scalars, 2> operands(words.size());
  for (int64_t i = 0; i < std::ssize(words); ++i)
    for (int64_t first : {int64_t{0}, side})
      operands[i].push_back(
          MatrixTile(memory, scratch + i * pairShape.getWords(), pairShape)
              .load(attention.getType(MatrixType::Left), e.constant(0), first,
                    false));
  builder.subgroupBarrier();
  return operands;
}

void AttentionBlock::addWeighted(ArrayRef<Scalars> weights,
                                 const MatrixTile &tile, int64_t pair,
                                 ArrayRef<Scalars *> sums) {
  for (int64_t half = 0; half < 2; ++half) {
    for (int64_t i = 0; i < std::ssize(*sums.front()); ++i) {
      Value right =
          tile.load(attention.getType(MatrixType::Right),
                    e.constant((2 * pair + half) * side), i * side, false);
      for (auto [left, sum] : llvm::zip_equal(weights, sums))
        (*sum)[i] = builder.multiplyMatrices(left[half], right, (*sum)[i]);
    }
  }
}

Value AttentionBlock::loadPlaces() {
  return memory.loadMatrix(attention.getType(MatrixType::Sums), placesStart,
                           side);
}

Index AttentionBlock::getPlace(Value places, Value slot) {
  Value place =
      builder.apply(ScalarOp::FloatToInt, builder.getElement(places, slot));
  // A driver may have spare slots, which hold anything.
  place = builder.apply(ScalarOp::And, place, builder.integer(side * side - 1));
  return unflatten(builder.bindVariable(place, 0, side * side - 1),
                   {side, side});
}

Value AttentionBlock::mergeRow(Value value, ScalarOp op) {
  for (int64_t mask = 1; mask < lanesPerRow; mask *= 2)
    value = builder.apply(op, value, builder.shuffleXor(value, mask));
  return value;
}

Value AttentionBlock::reduceRows(Value matrix, ScalarOp op) {
  memory.storeMatrix(matrix, scratch, pairShape.getPitch());
  builder.subgroupBarrier();
  int64_t share = side / lanesPerRow;
  Value result;
  for (Value word : memory.load(scratch + getOwnRow() * pairShape.getPitch() +
                                    mod(lane, lanesPerRow) * share,
                                share)) {
    Value value = builder.apply(ScalarOp::Bitcast, word);
    result = result ? builder.apply(op, result, value) : value;
  }
  builder.subgroupBarrier();
  return mergeRow(result, op);
}

Value AttentionBlock::spreadRows(Value value) {
  builder.when(Guard::below(mod(lane, lanesPerRow), 1),
               [&] { memory.storeReal(scratch + getOwnRow(), value); });
  builder.subgroupBarrier();
  Value matrix = memory.loadMatrix(attention.getType(MatrixType::Sums), scratch,
                                   0, /*isColumnMajor=*/true);
  builder.subgroupBarrier();
  return matrix;
}

void AttentionBlock::write(
    Value buffer, ArrayRef<Value> sums, int64_t features,
    function_ref<std::pair<IndexExpr, Guard>(IndexExpr)> locate) {
  int64_t width = kernel::getMaxVectorWidth(cast<ShapedType>(buffer.getType()));
  for (int64_t first = 0; first < std::ssize(sums); first += 4)
    unloadSums(memory, subgroup * getStagingWords(side, 4 * side),
               sums.drop_front(first).take_front(4), {width, 1},
               [&](ArrayRef<TileSum> taken) {
                 SmallVector<ElementWrite> writes;
                 for (const TileSum &sum : taken) {
                   auto [line, exists] = locate(sum.column);
                   IndexExpr feature = sum.row + first * side;
                   writes.push_back({line * features + feature, sum.value,
                                     exists & Guard::below(feature, features)});
                 }
                 launch.access.write(buffer, writes);
               });
}
