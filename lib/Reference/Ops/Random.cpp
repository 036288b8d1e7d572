//===- Random.cpp - Philox on the host ------------------------------------===//
//
// Philox4x32-10 is from Salmon, Moraes, Dror and Shaw, "Parallel random
// numbers: as easy as 1, 2, 3".
//
//===----------------------------------------------------------------------===//

#include "tuff/Dialect/Ops/Random.h"

#include "Evaluate.h"

#include <array>

using namespace mlir;
using namespace tuff;

using Words = std::array<uint32_t, 4>;

static Words philox(Words block, std::array<uint32_t, 2> key) {
  for (int round = 0; round < 10; ++round) {
    uint64_t first = uint64_t{0xD2511F53} * block[0];
    uint64_t second = uint64_t{0xCD9E8D57} * block[2];
    block = {llvm::Hi_32(second) ^ block[1] ^ key[0], llvm::Lo_32(second),
             llvm::Hi_32(first) ^ block[3] ^ key[1], llvm::Lo_32(first)};
    key[0] += 0x9E3779B9;
    key[1] += 0xBB67AE85;
  }
  return block;
}

namespace tuff::reference {
Evaluation evaluateRandom(Operation *op, Operands operands) {
  if (!isa<RandomBitsOp>(op))
    return std::nullopt;
  std::array<uint32_t, 2> key{};
  llvm::copy(operands[0]->toIntegers(), key.begin());
  Words counter{};
  if (operands.size() > 1)
    llvm::copy(operands[1]->toIntegers(), counter.begin());

  size_t count = getResultType(op).getNumElements();
  std::vector<int64_t> words;
  while (words.size() < count) {
    llvm::append_range(words, philox(counter, key));
    for (uint32_t &word : counter)
      if (++word != 0)
        break;
  }
  words.resize(count);
  return wrapToResult(op, words);
}
} // namespace tuff::reference
