//===- MatrixMemory.cpp - Workgroup memory for cooperative matrices -------===//

#include "Tile/MatrixMemory.h"

#include <numeric>

using namespace mlir;
using namespace tuff;
using kernel::MatrixType;

SharedWords::SharedWords(KernelBuilder &builder, int64_t count, int64_t width)
    : builder(builder), width(width),
      memory(builder.allocateShared(builder.getTypes().getI32Type(),
                                    llvm::divideCeilSigned(count, 4) * 4)) {}

Scalars SharedWords::load(IndexExpr position, int64_t count) {
  Scalars words;
  int64_t part = std::min(count, width);
  for (int64_t done = 0; done < count; done += part)
    words.append(builder.load(
        memory, builder.emit(floorDiv(position + done, part)), part));
  return words;
}

void SharedWords::store(IndexExpr position, ArrayRef<Value> words) {
  int64_t part = std::min<int64_t>(std::ssize(words), width);
  for (int64_t done = 0; done < std::ssize(words); done += part)
    builder.store(memory, builder.emit(floorDiv(position + done, part)),
                  words.slice(done, part));
}

void SharedWords::storeReal(IndexExpr position, Value value) {
  store(position, builder.apply(ScalarOp::Bitcast, value));
}

Value SharedWords::loadMatrix(MatrixType type, IndexExpr position,
                              int64_t pitch, bool isColumnMajor) {
  return builder.loadMatrix(type, memory, floorDiv(position, width),
                            pitch / width, width, isColumnMajor);
}

void SharedWords::storeMatrix(Value matrix, IndexExpr position, int64_t pitch) {
  builder.storeMatrix(matrix, memory, floorDiv(position, width), pitch / width,
                      width);
}

/// Short lines that are stored together must lie apart, to fall on other banks.
static IndexExpr spreadLines(IndexExpr line, const TileShape &shape) {
  int64_t words = shape.inner / shape.getElementsPerWord();
  if ((words != 8 && words != 16) || shape.outer % 8 != 0)
    return line;
  int64_t together = 32 / words, apart = 8 / together;
  return mod(line, together) * apart + mod(floorDiv(line, together), apart) +
         floorDiv(line, 8) * 8;
}

TilePieces
tuff::fetchTile(KernelBuilder &builder, const TileShape &shape, int64_t length,
                function_ref<MaskedElement(IndexExpr, IndexExpr)> read) {
  length = std::gcd(length, shape.inner);
  int64_t across = shape.inner / length, total = across * shape.outer;
  TilePieces pieces;
  for (int64_t first = 0; first < total;
       first += builder.getShape().workgroupSize) {
    IndexExpr share = builder.getThreadId() + first;
    // Spare threads load copies.
    Index at = unflatten(mod(share, total), {shape.outer, across});
    TilePiece &piece = pieces.emplace_back(TilePiece{
        spreadLines(at[0], shape), at[1] * length, Guard::below(share, total)});
    for (int64_t lane = 0; lane < length; ++lane)
      piece.elements.push_back(read(piece.outer, piece.inner + lane));
  }
  return pieces;
}

TilePieces tuff::getTrailingParts(KernelBuilder &builder, TilePieces pieces) {
  auto subtract = [&](MaskedElement &element, Value bits) {
    element.value = builder.apply(ScalarOp::SubF, element.value,
                                  builder.apply(ScalarOp::Bitcast, bits));
  };
  for (TilePiece &piece : pieces) {
    for (size_t i = 0; i < piece.elements.size(); i += 2) {
      MaskedElement &low = piece.elements[i], &high = piece.elements[i + 1];
      Value word = builder.pack({low.value, high.value},
                                builder.getTypes().getBF16Type());
      subtract(low,
               builder.apply(ScalarOp::ShiftLeft, word, builder.integer(16)));
      subtract(high,
               builder.apply(ScalarOp::And, word, builder.integer(0xffff0000)));
    }
  }
  return pieces;
}

IndexExpr MatrixTile::locate(IndexExpr outer, IndexExpr inner) const {
  return start + outer * shape.getPitch() +
         floorDiv(inner, shape.getElementsPerWord());
}

/// Masks the word, not its elements, so that loaded ones are never converted.
static Value packWord(KernelBuilder &builder, ArrayRef<MaskedElement> elements,
                      Type element) {
  Value word = builder.pack(
      llvm::map_to_vector(elements,
                          [](const MaskedElement &each) { return each.value; }),
      element);
  const Guard &first = elements.front().exists;
  if (llvm::all_of(elements, [&](const MaskedElement &each) {
        return each.exists == first;
      }))
    return builder.select(first, word, builder.integer(0));
  int64_t bits = element.getIntOrFloatBitWidth();
  for (auto [lane, each] : llvm::enumerate(elements))
    word = builder.apply(
        ScalarOp::And, word,
        builder.select(
            each.exists, builder.integer(-1),
            builder.integer(~(((int64_t{1} << bits) - 1) << (lane * bits)))));
  return word;
}

void MatrixTile::commit(const TilePieces &pieces) const {
  KernelBuilder &builder = memory->builder;
  size_t count = shape.getElementsPerWord();
  for (const TilePiece &piece : pieces) {
    Scalars words;
    for (size_t i = 0; i < piece.elements.size(); i += count)
      words.push_back(packWord(
          builder, ArrayRef(piece.elements).slice(i, count), shape.element));
    builder.when(piece.isInTile, [&] {
      memory->store(locate(piece.outer, piece.inner), words);
    });
  }
}

Value MatrixTile::load(MatrixType type, IndexExpr outer, IndexExpr inner,
                       bool isColumnMajor) const {
  return memory->loadMatrix(type, locate(outer, inner), shape.getPitch(),
                            isColumnMajor);
}

void tuff::unloadSums(SharedWords &memory, IndexExpr start,
                      ArrayRef<Value> sums, StoredBlock block,
                      SumConsumer consume) {
  KernelBuilder &builder = memory.builder;
  auto type = cast<MatrixType>(sums.front().getType());
  int64_t lines = type.getRows(), length = type.getColumns() * std::ssize(sums),
          pitch = getStagingWords(1, length),
          lanes = builder.getShape().subgroupSize;
  for (auto [i, matrix] : llvm::enumerate(sums))
    memory.storeMatrix(
        matrix, start + static_cast<int64_t>(i) * type.getColumns(), pitch);
  builder.subgroupBarrier();

  int64_t share = lines * length / lanes;
  block.columns = std::gcd(block.columns, std::gcd(share, lines));
  block.rows = std::gcd(block.rows, std::gcd(share / block.columns, length));
  // Each pass has its own copy of the epilogue for some eight elements.
  int64_t blocks = share / (block.rows * block.columns),
          perPass = std::gcd(
              blocks, std::max<int64_t>(8 / (block.rows * block.columns), 1));
  auto runPass = [&](IndexExpr pass, Scalars none) {
    SmallVector<TileSum> taken;
    for (int64_t turn = 0; turn < perPass; ++turn) {
      Index at = unflatten((pass * perPass + turn) * lanes +
                               mod(builder.getThreadId(), lanes),
                           {lines / block.columns, length / block.rows});
      for (int64_t j = 0; j < block.columns; ++j) {
        IndexExpr line = at[0] * block.columns + j, row = at[1] * block.rows;
        for (Value word : memory.load(start + line * pitch + row, block.rows))
          taken.push_back({std::exchange(row, row + 1), line,
                           type.getElement().isFloat()
                               ? builder.apply(ScalarOp::Bitcast, word)
                               : word});
      }
    }
    consume(taken);
    return none;
  };
  builder.loop(builder.getIndexContext().constant(blocks / perPass), {},
               runPass);
  builder.subgroupBarrier();
}
