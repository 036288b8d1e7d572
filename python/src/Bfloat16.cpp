//===- Bfloat16.cpp - bf16 across DLPack ----------------------------------===//
//
// NumPy does the rest of DLPack for the package, but has no bf16. These
// functions relabel bf16 as uint16 and back, and copy nothing.
//
//===----------------------------------------------------------------------===//

#include "Bindings.h"

namespace tuff::python {
namespace {

using AnyArray = nb::ndarray<nb::ro, nb::device::cpu>;

constexpr nb::dlpack::dtype kBfloat16 = {
    static_cast<uint8_t>(nb::dlpack::dtype_code::Bfloat), 16, 1};

template <typename Framework>
nb::ndarray<Framework> relabel(const AnyArray &array, nb::dlpack::dtype from,
                               nb::dlpack::dtype to) {
  if (array.dtype() != from)
    throw nb::type_error("the array has another element type");
  std::vector<size_t> shape(array.shape_ptr(),
                            array.shape_ptr() + array.ndim());
  nb::capsule owner(new AnyArray(array), [](void *kept) noexcept {
    delete static_cast<AnyArray *>(kept);
  });
  return nb::ndarray<Framework>(const_cast<void *>(array.data()), shape.size(),
                                shape.data(), owner, array.stride_ptr(), to,
                                nb::device::cpu::value);
}

} // namespace

void bindBfloat16(nb::module_ &module) {
  module.def("bfloat16_as_bits", [](const AnyArray &array) {
    return relabel<nb::numpy>(array, kBfloat16, nb::dtype<uint16_t>());
  });
  module.def("bits_as_bfloat16", [](const AnyArray &array) {
    return relabel<nb::array_api>(array, nb::dtype<uint16_t>(), kBfloat16);
  });
}

} // namespace tuff::python
