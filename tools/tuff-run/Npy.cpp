//===- Npy.cpp - NumPy's .npy files ---------------------------------------===//
//
// Parses the header, checks it against the expected type, and only then touches
// the elements, so a damaged file cannot cause a large allocation.
//
//===----------------------------------------------------------------------===//

#include "tuff-run/Npy.h"

#include "tuff/Compiler/Tool.h"
#include "tuff/runtime.hpp"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>
#include <bit>
#include <optional>

using namespace llvm;

namespace tuff::tools {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr StringLiteral kMagic = "\x93NUMPY";

/// NumPy has no bf16. We write it as a record whose one field holds the bits,
/// and also read the bare pairs of bytes that ml_dtypes saves.
constexpr StringLiteral kBfloat16Field = "bfloat16";
constexpr StringLiteral kBfloat16Code = "V2";

struct Dtype {
  /// The descr, without its byte order.
  StringLiteral code;
  StringLiteral name;
  /// Missing if Tuff has no such type.
  std::optional<tuff_element_type> element;
};

constexpr std::array<Dtype, 16> kDtypes = {{
    {kBfloat16Code, "bfloat16", TUFF_ELEMENT_BF16},
    {"f2", "float16", TUFF_ELEMENT_F16},
    {"f4", "float32", TUFF_ELEMENT_F32},
    {"f8", "float64", TUFF_ELEMENT_F64},
    {"i1", "int8", TUFF_ELEMENT_I8},
    {"i2", "int16", TUFF_ELEMENT_I16},
    {"i4", "int32", TUFF_ELEMENT_I32},
    {"i8", "int64", TUFF_ELEMENT_I64},
    {"u1", "uint8", TUFF_ELEMENT_U8},
    {"u2", "uint16", TUFF_ELEMENT_U16},
    {"u4", "uint32", TUFF_ELEMENT_U32},
    {"u8", "uint64", TUFF_ELEMENT_U64},
    {"b1", "bool", TUFF_ELEMENT_BOOL},
    {"c8", "complex64", std::nullopt},
    {"c16", "complex128", std::nullopt},
    {"O", "object", std::nullopt},
}};

const Dtype &getDtype(tuff_element_type element) {
  for (const Dtype &dtype : kDtypes)
    if (dtype.element == element)
      return dtype;
  llvm_unreachable("unknown element type");
}

/// "float64 (f64)" for "f8"; a code that we do not know stays as it is.
std::string describeDtype(StringRef code) {
  for (const Dtype &dtype : kDtypes) {
    if (dtype.code != code)
      continue;
    if (!dtype.element)
      return dtype.name.str();
    return formatv("{0} ({1})", dtype.name, tuff_element_name(*dtype.element));
  }
  return formatv("'{0}'", code);
}

std::string formatShape(ArrayRef<int64_t> shape) {
  return formatv("({0:$[, ]}{1})", make_range(shape.begin(), shape.end()),
                 shape.size() == 1 ? "," : "");
}

struct Header {
  StringRef code;
  bool bigEndian = false;
  bool fortranOrder = false;
  SmallVector<int64_t> shape;
};

class HeaderParser {
public:
  explicit HeaderParser(StringRef text) : rest(text) {}

  Header parse() {
    Header header;
    SmallVector<StringRef> keys;
    expect("{");
    parseList("}", [&] {
      StringRef key = parseString();
      require(!is_contained(keys, key), "each key once");
      keys.push_back(key);
      expect(":");
      parseValue(key, header);
    });
    require(keys.size() == 3, "'descr', 'fortran_order' and 'shape'");
    require(rest.trim().empty(), "nothing after '}'");
    return header;
  }

private:
  static void require(bool holds, const Twine &expectation) {
    if (!holds)
      throw ToolError("has a damaged header: expected " + expectation);
  }

  bool consume(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  void expect(StringRef token) { require(consume(token), "'" + token + "'"); }

  void parseList(StringRef end, function_ref<void()> parseItem) {
    while (!consume(end)) {
      parseItem();
      if (!consume(",")) {
        expect(end);
        return;
      }
    }
  }

  StringRef parseString() {
    StringRef quote = consume("\"") ? "\"" : "'";
    require(quote == "\"" || consume(quote), "a string");
    StringRef text = rest.take_front(rest.find(quote));
    require(all_of(text, isPrint), "a printable string");
    rest = rest.drop_front(text.size());
    expect(quote);
    return text;
  }

  int64_t parseExtent() {
    int64_t extent = 0;
    rest = rest.ltrim();
    require(!rest.consumeInteger(10, extent) && extent >= 0, "an extent");
    // Python 2 wrote long integers with a suffix.
    consume("L");
    return extent;
  }

  void parseDescr(Header &header) {
    auto parseCode = [&] {
      StringRef descr = parseString();
      header.bigEndian = descr.starts_with(">");
      return descr.ltrim("<>|=");
    };
    if (!consume("["))
      header.code = parseCode();
    else if (consume("(") && parseString() == kBfloat16Field && consume(",") &&
             parseCode() == "u2" && consume(")") && consume("]"))
      header.code = kBfloat16Code;
    else
      throw ToolError("holds records, not plain numbers");
  }

  void parseValue(StringRef key, Header &header) {
    if (key == "descr") {
      parseDescr(header);
    } else if (key == "fortran_order") {
      header.fortranOrder = consume("True");
      require(header.fortranOrder || consume("False"), "True or False");
    } else {
      require(key == "shape", "no key '" + key + "'");
      expect("(");
      parseList(")", [&] { header.shape.push_back(parseExtent()); });
    }
  }

  StringRef rest;
};

/// Removes everything but the elements from `file`.
Header consumeHeader(StringRef &file) {
  if (file.empty())
    throw ToolError("is empty");
  if (!kMagic.starts_with(file.take_front(kMagic.size())))
    throw ToolError("is not a .npy, .npz or .safetensors file");

  auto take = [&](size_t count) {
    if (file.size() < count)
      throw ToolError("is truncated: it ends inside its header");
    StringRef taken = file.take_front(count);
    file = file.drop_front(count);
    return taken;
  };
  take(kMagic.size());
  unsigned major = take(1).bytes_begin()[0];
  unsigned minor = take(1).bytes_begin()[0];
  if (major < 1 || major > 3 || minor != 0)
    throw ToolError(formatv(
        "has .npy version {0}.{1}, but only 1.0, 2.0 and 3.0 can be read",
        major, minor));
  size_t length = major == 1 ? support::endian::read16le(take(2).data())
                             : support::endian::read32le(take(4).data());
  return HeaderParser(take(length)).parse();
}

void checkType(const Header &header, const TensorType &expected) {
  StringRef code = getDtype(expected.element).code;
  if (header.code != code)
    throw ToolError(formatv("holds {0} elements, but the argument takes {1}",
                            describeDtype(header.code), describeDtype(code)));
  if (!fits(header.shape, expected))
    throw ToolError(formatv("has shape {0}, but the argument is a {1}",
                            formatShape(header.shape), toString(expected)));
}

/// In Fortran order the first axis varies fastest: a 2x3 tensor is stored as
/// its row-major elements 0, 3, 1, 4, 2, 5.
void copyFromFortranOrder(StringRef elements, Tensor &tensor) {
  size_t width = tuff_element_size(tensor.type.element);
  for (size_t from = 0, count = tensor.getElementCount(); from < count;
       ++from) {
    size_t rest = from, to = 0;
    for (int64_t extent : getExtents(tensor.type)) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&tensor.bytes[to * width], elements.data() + from * width,
                width);
  }
}

std::string formatDescr(tuff_element_type element) {
  if (element == TUFF_ELEMENT_BF16)
    return formatv("[('{0}', '<u2')]", kBfloat16Field);
  return formatv("'{0}{1}'", tuff_element_size(element) == 1 ? "|" : "<",
                 getDtype(element).code);
}

void swapBytes(Tensor &tensor) {
  size_t width = tuff_element_size(tensor.type.element);
  for (size_t offset = 0; offset < tensor.bytes.size(); offset += width)
    std::reverse(&tensor.bytes[offset], &tensor.bytes[offset] + width);
}

} // namespace

Tensor parseNpy(StringRef file, const TensorType &expected) {
  Header header = consumeHeader(file);
  checkType(header, expected);
  TensorType type = makeType(expected.element, header.shape);
  uint64_t size = runtime::tensorSize(type);
  if (file.size() != size)
    throw ToolError(
        formatv("{0}: shape {1} takes {2} bytes, but {3} follow the header",
                file.size() < size ? "is truncated" : "is too long",
                formatShape(header.shape), size, file.size()));

  Tensor tensor(type);
  if (header.fortranOrder)
    copyFromFortranOrder(file, tensor);
  else
    copy(file, tensor.bytes.begin());
  if (header.bigEndian)
    swapBytes(tensor);
  tensor.normalizeBooleans();
  return tensor;
}

std::string makeNpyHeader(const TensorType &type) {
  std::string text =
      formatv("{{'descr': {0}, 'fortran_order': False, 'shape': {1}, }",
              formatDescr(type.element), formatShape(getExtents(type)));
  // Spaces and a newline bring the elements to a multiple of 64 bytes.
  size_t start = kMagic.size() + 4;
  size_t length = alignTo(start + text.size() + 1, 64) - start;
  text.resize(length - 1, ' ');
  std::string versionAndLength = {1, 0, static_cast<char>(length % 256),
                                  static_cast<char>(length / 256)};
  return kMagic.str() + versionAndLength + text + "\n";
}

} // namespace tuff::tools
