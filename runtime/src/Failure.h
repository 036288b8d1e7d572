//===- Failure.h - How the runtime reports errors -------------------------===//
//
// Inside the runtime a failure is an exception. Api.h turns it into a status
// before it reaches the caller.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_RUNTIME_SRC_FAILURE_H
#define TUFF_RUNTIME_SRC_FAILURE_H

#include "tuff/runtime.h"

#include <stdexcept>
#include <string>
#include <type_traits>

namespace tuff::impl {

struct Failure : std::runtime_error {
  Failure(tuff_code code, const std::string &message)
      : std::runtime_error(message), code(code) {}
  tuff_code code;
};

/// Joins strings and integers.
template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::string text;
  auto append = [&]<typename Part>(const Part &part) {
    if constexpr (std::is_integral_v<Part>)
      text += std::to_string(part);
    else
      text += part;
  };
  (append(parts), ...);
  return text;
}

template <typename... Parts>
[[noreturn]] void fail(tuff_code code, const Parts &...parts) {
  throw Failure(code, concat(parts...));
}

/// Appends `item` to a list in prose or JSON.
inline void appendItem(std::string &list, const std::string &item,
                       const char *separator = ", ") {
  if (!list.empty())
    list += separator;
  list += item;
}

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_FAILURE_H
