tuff_add_part(TuffTransforms CheckLowerable.cpp Decompose.cpp FormFusions.cpp
  GENERATED TuffPassesGen USES TuffDialect TuffKernel)
