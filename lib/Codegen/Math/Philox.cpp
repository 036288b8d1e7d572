//===- Philox.cpp - The elements of random_bits ---------------------------===//
//
// Each element asks for its whole block. The builder reuses equal values, so
// lanes whose positions have the same quotient by 4 share one.
//
//===----------------------------------------------------------------------===//

#include "Philox.h"

#include "Elemental.h"
#include "Operators.h"

#include "tuff/Dialect/Ops/Random.h"

using namespace mlir;
using namespace tuff;
using namespace tuff::scalar;

using Words = SmallVector<Bits, 4>;

static Words readWords(Elemental &e, Value tensor) {
  SmallVector<Index> indices;
  for (int64_t word = 0; word < getExtents(tensor)[0].getStatic(); ++word)
    indices.push_back({e.constant(word)});
  return llvm::map_to_vector<4>(e.emit(tensor, indices),
                                [&](Value word) { return Bits(e.math, word); });
}

/// Adds `carry` to a number whose least significant word is first.
static Words advance(Words words, Bits carry) {
  for (Bits &word : words) {
    word = word + carry;
    carry = select(lessUnsigned(word, carry), word.like(1), 0);
  }
  return words;
}

static Words philox(Words block, Words key) {
  for (int round = 0; round < 10; ++round) {
    Bits first = multiplyWords(block[0], 0xD2511F53);
    Bits second = multiplyWords(block[2], 0xCD9E8D57);
    block = {highWord(second) ^ block[1] ^ key[0], lowWord(second),
             highWord(first) ^ block[3] ^ key[1], lowWord(first)};
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  return block;
}

bool tuff::isRandomBits(Operation *op) { return isa<RandomBitsOp>(op); }

Value tuff::emitRandomBits(Elemental &e, Operation *op, const Index &index) {
  auto random = cast<RandomBitsOp>(op);
  IndexExpr position =
      flatten(e.builder.getIndexContext(), index, getExtents(random));
  Bits number(e.math, e.builder.emit(floorDiv(position, 4)));
  Bits zero = number.like(0);
  Words counter = random.getCounter()
                      ? advance(readWords(e, random.getCounter()), number)
                      : Words{number, zero, zero, zero};
  Words block = philox(counter, readWords(e, random.getKey()));

  if (std::optional<int64_t> word = mod(position, 4).asConstant())
    return block[*word].value;
  Bits word(e.math, e.builder.emit(mod(position, 4)));
  Truth isEven = (word & 1) == 0;
  Bits lower = select(isEven, block[0], block[1]);
  Bits upper = select(isEven, block[2], block[3]);
  return select(word < 2, lower, upper).value;
}
