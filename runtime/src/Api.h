//===- Api.h - What the functions of the C API share ----------------------===//
//
// They check pointers and turn exceptions into statuses.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_API_H
#define TUFF_RUNTIME_SRC_API_H

#include "Call.h"
#include "Failure.h"

struct tuff_error {
  tuff_code code;
  std::string message;
};
struct tuff_device {
  std::shared_ptr<tuff::impl::Device> device;
};
struct tuff_buffer {
  std::shared_ptr<tuff::impl::Buffer> buffer;
};
struct tuff_module {
  std::shared_ptr<tuff::impl::Module> module;
};
struct tuff_call {
  tuff::impl::Call call;
};

namespace tuff::impl {

/// Reports that memory ran out, without needing any.
inline tuff_error outOfMemory{TUFF_ERROR_OUT_OF_MEMORY, "out of host memory"};

inline tuff_status makeStatus(tuff_code code, const char *message) noexcept {
  try {
    return new tuff_error{code, message};
  } catch (const std::bad_alloc &) {
    return &outOfMemory;
  }
}

template <typename Body>
tuff_status guard(Body body) noexcept {
  try {
    body();
    return nullptr;
  } catch (const Failure &failure) {
    return makeStatus(failure.code, failure.what());
  } catch (const std::bad_alloc &) {
    return &outOfMemory;
  } catch (const std::exception &exception) {
    return makeStatus(TUFF_ERROR_INTERNAL, exception.what());
  }
}

template <typename T>
T *require(T *pointer, const char *name) {
  if (!pointer)
    fail(TUFF_ERROR_INVALID_ARGUMENT, "the argument '", name, "' is NULL");
  return pointer;
}
#define NOT_NULL(pointer) require(pointer, #pointer)

/// Stores what `compute` returns in `*out`, or else zero.
template <typename T, typename Compute>
tuff_status produce(T *out, Compute compute) noexcept {
  return guard([&] {
    *NOT_NULL(out) = {};
    *out = compute();
  });
}

/// Data may be null only if there is none.
template <typename T>
T *requireData(T *data, size_t size) {
  return size ? NOT_NULL(data) : data;
}

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_API_H
