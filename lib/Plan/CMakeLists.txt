tuff_add_part(TuffPlan PlaceBarriers.cpp PlanMemory.cpp WriteModule.cpp
  GENERATED TuffPassesGen USES TuffKernel TuffTarget tuff_format)
