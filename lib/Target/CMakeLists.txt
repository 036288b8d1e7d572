tuff_add_part(TuffTarget
  Buffers.cpp ConvertKernels.cpp LowerKernelOps.cpp Matrices.cpp
  NarrowElements.cpp Serialize.cpp TargetInfo.cpp
  GENERATED TuffPassesGen USES TuffFiles TuffKernel SPIRV-Tools)
