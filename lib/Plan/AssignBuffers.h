//===- AssignBuffers.h - Decides which tensors share a buffer -------------===//

#ifndef TUFF_LIB_PLAN_ASSIGNBUFFERS_H
#define TUFF_LIB_PLAN_ASSIGNBUFFERS_H

#include "Storage.h"

namespace tuff::plan {

/// Orders the launches of `function`, adds the copies that it needs, and gives
/// each op its buffers. Returns their table, without offsets.
std::vector<Storage> assignBuffers(mlir::FunctionOpInterface function);

} // namespace tuff::plan

#endif // TUFF_LIB_PLAN_ASSIGNBUFFERS_H
