//===- ControlFlow.h - Gradients of loops and branches --------------------===//

#ifndef TUFF_LIB_AUTODIFF_CONTROLFLOW_H
#define TUFF_LIB_AUTODIFF_CONTROLFLOW_H

#include "Sweep.h"
#include "tuff/Dialect/Control.h"

namespace tuff::autodiff {

/// Sweep::propagate() for each kind.
void propagateThrough(Sweep &sweep, Loop loop);
void propagateThrough(Sweep &sweep, Branch branch);

/// Adds to the gradients of what the op takes and captures. The uses of a loop
/// may pass to a copy of it that also saves its carried values.
void differentiate(Sweep &sweep, Loop loop);
void differentiate(Sweep &sweep, Branch branch);

} // namespace tuff::autodiff

#endif // TUFF_LIB_AUTODIFF_CONTROLFLOW_H
