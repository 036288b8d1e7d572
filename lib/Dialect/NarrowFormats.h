//===- NarrowFormats.h - The formats of codes and scales ------------------===//
//
// Converts between f32 and the formats of quantization with plain arithmetic
// and bit operations, so that no device needs to know them. A code is an i32.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_LIB_DIALECT_NARROWFORMATS_H
#define TUFF_LIB_DIALECT_NARROWFORMATS_H

#include "tuff/Dialect/Builder.h"

namespace tuff {

constexpr double kSmallestNormal = 0x1p-126;

struct NarrowFormat {
  enum class Kind { Signed, Unsigned, Float, UnsignedFloat };
  /// The codes of a float that lie above its largest finite value.
  enum class Specials { None, Nan, InfinityAndNan };

  /// Returns the format that a `format` or `scale_format` clause names.
  static const NarrowFormat &get(llvm::StringRef name);

  bool isInteger() const {
    return kind == Kind::Signed || kind == Kind::Unsigned;
  }
  /// Returns the least finite value.
  double getLowest() const;
  /// Returns the element type of a tensor that holds one value in each element.
  mlir::Type getStorageType(mlir::MLIRContext *context) const;

  /// Returns the code of a float nearest to each f32, saturating.
  Tensor encode(const Tensor &values) const;
  /// Returns the f32 for each code of a float of at most 8 bits.
  Tensor decode(const Tensor &codes) const;
  /// Rounds positive normal f32 up, saturating, and gives the storage type.
  Tensor storeScale(const Tensor &scale) const;
  /// Returns a stored scale in f32. One that is a float may be of any format.
  Tensor loadScale(const Tensor &stored) const;

  llvm::StringLiteral name;
  Kind kind;
  int bits;
  double highest;
  int mantissaBits = 0;
  /// The exponent of the smallest normal value.
  int minExponent = 0;
  Specials specials = Specials::None;
};

/// Packs codes of `bits` bits along `dim` into unsigned words of `wordBits`.
Tensor packCodes(const Tensor &codes, int64_t dim, int bits, int wordBits);

/// Returns all the codes in `words`, in the order that packCodes() took them.
Tensor unpackCodes(const Tensor &words, int64_t dim, int bits, bool isSigned);

} // namespace tuff

#endif // TUFF_LIB_DIALECT_NARROWFORMATS_H
