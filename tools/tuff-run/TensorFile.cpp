//===- TensorFile.cpp - A .npy, .npz or .safetensors file -----------------===//

#include "tuff-run/TensorFile.h"

#include "tuff-run/Npy.h"
#include "tuff-run/Zip.h"
#include "tuff/Compiler/Tool.h"
#include "tuff/Files/Safetensors.h"
#include "tuff/runtime.hpp"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tuff::tools {
namespace {

struct Member {
  std::string name;
  TensorReader read;
};

std::vector<Member> listNpz(StringRef file) {
  std::vector<Member> members;
  for (const ZipEntry &entry : listZip(file)) {
    StringRef name = entry.name;
    if (!name.consume_back(".npy"))
      continue;
    auto read = [file, entry](const TensorType &expected) {
      // An array that is too large is refused for what its header says.
      constexpr uint64_t kHeaderRoom = 1 << 20;
      uint64_t limit = isDynamic(expected)
                           ? UINT64_MAX
                           : runtime::tensorSize(expected) + kHeaderRoom;
      return parseNpy(extractZipEntry(file, entry, limit), expected);
    };
    members.push_back({name.str(), read});
  }
  return members;
}

Tensor readStored(const StoredTensor &stored, const TensorType &expected) {
  if (stored.element != tuff_element_name(expected.element) ||
      !fits(stored.shape, expected))
    throw ToolError("holds a " + stored.getType() + ", but the argument is a " +
                    toString(expected));
  Tensor tensor(makeType(expected.element, stored.shape));
  copy(stored.bytes, tensor.bytes.begin());
  tensor.normalizeBooleans();
  return tensor;
}

std::vector<Member> listSafetensors(StringRef file) {
  Expected<StoredTensors> tensors = parseSafetensors(file);
  if (!tensors)
    throw ToolError(toString(tensors.takeError()));
  std::vector<Member> members;
  for (const auto &[name, stored] : *tensors)
    members.push_back({name, std::bind_front(readStored, stored)});
  return members;
}

std::string listNames(ArrayRef<Member> members) {
  constexpr size_t kShown = 8, kLongest = 100;
  std::string text;
  raw_string_ostream os(text);
  interleaveComma(members.take_front(kShown), os, [&](const Member &member) {
    os << "'";
    printEscapedString(StringRef(member.name).take_front(kLongest), os);
    os << "'";
  });
  if (members.size() > kShown)
    os << " and " << members.size() - kShown << " more";
  return text;
}

} // namespace

std::vector<TensorReader> findTensors(StringRef file,
                                      const std::optional<std::string> &key) {
  bool isNpz = looksLikeZip(file);
  if (!isNpz && !looksLikeSafetensors(file)) {
    if (key)
      throw ToolError("is not a .npz or .safetensors file, so it has no '" +
                      *key + "'");
    return {std::bind_front(parseNpy, file)};
  }
  std::vector<Member> members = isNpz ? listNpz(file) : listSafetensors(file);
  if (members.empty())
    throw ToolError("holds no tensor");
  if (!key && !isNpz && members.size() > 1)
    throw ToolError("keeps its tensors in no order, so name one after a ':'; "
                    "it has " +
                    listNames(members));
  std::vector<TensorReader> readers;
  for (const Member &member : members)
    if (!key || (member.name == *key && readers.empty()))
      readers.push_back(member.read);
  if (key && readers.empty())
    throw ToolError("has no tensor '" + *key + "'; it has " +
                    listNames(members));
  return readers;
}

} // namespace tuff::tools
