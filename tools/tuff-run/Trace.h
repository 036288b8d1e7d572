//===- Trace.h - A profile in the Trace Event format ----------------------===//

#ifndef TUFF_TOOLS_RUN_TRACE_H
#define TUFF_TOOLS_RUN_TRACE_H

#include "tuff/runtime.hpp"

#include <string>

namespace tuff::tools {

/// Returns JSON that Perfetto opens. The kernels were timed one by one, and are
/// laid end to end.
std::string makeTrace(const runtime::Profile &profile, const char *device);

} // namespace tuff::tools

#endif // TUFF_TOOLS_RUN_TRACE_H
