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

namespace {
/// How the threads of a subgroup share a line of matrices of sums.
struct SumShares {
  SumShares(KernelBuilder &builder, ArrayRef<Value> sums, StoredBlock wanted)
      : type(cast<MatrixType>(sums.front().getType())), lines(type.getRows()),
        length(type.getColumns() * std::ssize(sums)),
        lanes(builder.getShape().subgroupSize),
        lane(mod(builder.getThreadId(), lanes)) {
    int64_t share = lines * length / lanes;
    block.columns = std::gcd(wanted.columns, std::gcd(share, lines));
    block.rows = std::gcd(wanted.rows, std::gcd(share / block.columns, length));
    turns = share / (block.rows * block.columns);
  }

  /// Adds the places of this thread's block, line by line.
  void place(IndexExpr turn, SmallVector<TileSum> &sums) const {
    Index at = unflatten(turn * lanes + lane,
                         {lines / block.columns, length / block.rows});
    for (int64_t j = 0; j < block.columns; ++j)
      for (int64_t i = 0; i < block.rows; ++i)
        sums.push_back({at[1] * block.rows + i, at[0] * block.columns + j});
  }

  MatrixType type;
  int64_t lines, length, lanes;
  IndexExpr lane;
  StoredBlock block;
  int64_t turns;
};
} // namespace

SmallVector<TileSum> tuff::foreseeSums(KernelBuilder &builder,
                                       ArrayRef<Value> sums,
                                       StoredBlock block) {
  SumShares shares(builder, sums, block);
  SmallVector<TileSum> places;
  for (int64_t turn = 0; turn < shares.turns; ++turn)
    shares.place(builder.getIndexContext().constant(turn), places);
  return places;
}

void tuff::unloadSums(SharedWords &memory, IndexExpr start,
                      ArrayRef<Value> sums, StoredBlock block,
                      SumConsumer consume, bool isUnrolled) {
  KernelBuilder &builder = memory.builder;
  SumShares shares(builder, sums, block);
  int64_t pitch = getStagingWords(1, shares.length), run = shares.block.rows;
  for (auto [i, matrix] : llvm::enumerate(sums))
    memory.storeMatrix(
        matrix, start + static_cast<int64_t>(i) * shares.type.getColumns(),
        pitch);
  builder.subgroupBarrier();

  // Each pass of a loop has its own copy of the epilogue for some eight
  // elements.
  int64_t perPass =
      isUnrolled
          ? shares.turns
          : std::gcd(shares.turns,
                     std::max<int64_t>(8 / (run * shares.block.columns), 1));
  auto runPass = [&](IndexExpr pass, Scalars none) {
    SmallVector<TileSum> taken;
    for (int64_t turn = 0; turn < perPass; ++turn)
      shares.place(pass * perPass + turn, taken);
    for (MutableArrayRef<TileSum> rest = taken; !rest.empty();)
      for (Value word :
           memory.load(start + rest[0].column * pitch + rest[0].row, run))
        rest.consume_front().value =
            shares.type.getElement().isFloat()
                ? builder.apply(ScalarOp::Bitcast, word)
                : word;
    consume(taken);
    return none;
  };
  builder.loop(builder.getIndexContext().constant(shares.turns / perPass), {},
               runPass);
  builder.subgroupBarrier();
}
