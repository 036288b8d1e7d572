//===- Scalar.cpp - An integer or a float ---------------------------------===//

#include "tuff/Dialect/Scalar.h"

#include "mlir/IR/Builders.h"

#include <array>
#include <charconv>
#include <cmath>

using namespace mlir;
using namespace tuff;

bool Scalar::isScalar(Attribute attribute) {
  if (auto real = dyn_cast<FloatAttr>(attribute))
    return real.getType().isF64();
  auto integer = dyn_cast<IntegerAttr>(attribute);
  return integer && integer.getType().isInteger(64);
}

Scalar Scalar::fromAttr(Attribute attribute) {
  if (auto real = dyn_cast<FloatAttr>(attribute))
    return real.getValueAsDouble();
  auto integer = cast<IntegerAttr>(attribute);
  if (integer.getType().isUnsignedInteger())
    return integer.getUInt();
  return integer.getValue().getSExtValue();
}

TypedAttr Scalar::toAttr(MLIRContext *context) const {
  Builder builder(context);
  if (!integer)
    return builder.getF64FloatAttr(real);
  if (bits < 0 && real > 0)
    return toElement(builder.getIntegerType(64, /*isSigned=*/false));
  return builder.getI64IntegerAttr(bits);
}

int64_t Scalar::toInteger() const {
  if (integer)
    return bits;
  if (std::isnan(real))
    return 0;
  if (real < 0)
    return static_cast<int64_t>(std::max(real, -0x1p63));
  return static_cast<int64_t>(real < 0x1p64 ? static_cast<uint64_t>(real)
                                            : UINT64_MAX);
}

TypedAttr Scalar::toElement(Type type) const {
  if (type.isFloat())
    return FloatAttr::get(type, real);
  unsigned width = type.getIntOrFloatBitWidth();
  return IntegerAttr::get(
      type, APInt(64, width == 1 ? real != 0 : toInteger()).trunc(width));
}

bool Scalar::fits(Type type) const {
  if (type.isFloat() || type.isInteger(1))
    return true;
  if (!integer && !(real >= -0x1p63 && real < 0x1p64))
    return false;
  if (real <= -1)
    return toInteger() >= getLowest(type).toInteger();
  return static_cast<uint64_t>(toInteger()) <=
         static_cast<uint64_t>(getHighest(type).toInteger());
}

std::string Scalar::str() const {
  if (integer)
    return real < 0 ? std::to_string(bits)
                    : std::to_string(static_cast<uint64_t>(bits));
  if (std::isnan(real))
    return "nan";
  std::array<char, 32> buffer;
  std::string text(
      buffer.data(),
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), real).ptr);
  return text.find_first_of(".ei") == std::string::npos ? text + ".0" : text;
}

Scalar tuff::getLowest(Type type) {
  if (type.isFloat())
    return -HUGE_VAL;
  if (type.isUnsignedInteger() || type.isInteger(1))
    return 0;
  return llvm::minIntN(type.getIntOrFloatBitWidth());
}

Scalar tuff::getHighest(Type type) {
  if (type.isFloat())
    return HUGE_VAL;
  if (type.isUnsignedInteger() || type.isInteger(1))
    return llvm::maxUIntN(type.getIntOrFloatBitWidth());
  return llvm::maxIntN(type.getIntOrFloatBitWidth());
}
