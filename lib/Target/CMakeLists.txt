tuff_add_part(TuffTarget
  ConvertKernels.cpp Serialize.cpp Storage.cpp TargetInfo.cpp
  GENERATED TuffPassesGen USES TuffKernel SPIRV-Tools)
