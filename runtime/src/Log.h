//===- Log.h - Messages for the app's handler -----------------------------===//

#ifndef TUFF_RUNTIME_SRC_LOG_H
#define TUFF_RUNTIME_SRC_LOG_H

#include "Failure.h"

#include <mutex>

namespace tuff::impl {

class Log {
public:
  void setHandler(tuff_log_handler function, void *data) {
    std::scoped_lock lock(mutex);
    handler = function;
    userData = data;
  }

  template <typename... Parts>
  void say(tuff_log_level level, const Parts &...parts) const {
    std::scoped_lock lock(mutex);
    if (handler)
      handler(level, concat(parts...).c_str(), userData);
  }

private:
  mutable std::mutex mutex;
  tuff_log_handler handler = nullptr;
  void *userData = nullptr;
};

} // namespace tuff::impl

#endif // TUFF_RUNTIME_SRC_LOG_H
