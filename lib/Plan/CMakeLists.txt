tuff_add_part(TuffPlan
  AssignBuffers.cpp
  Contents.cpp
  Expressions.cpp
  OrderLaunches.cpp
  PlaceBarriers.cpp
  PlanMemory.cpp
  Storage.cpp
  WriteModule.cpp
  WritePlan.cpp
  GENERATED TuffPassesGen USES TuffKernel TuffTarget tuff_format)
