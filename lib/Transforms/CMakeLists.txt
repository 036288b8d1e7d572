tuff_add_part(TuffTransforms BindExtents.cpp CheckLowerable.cpp Decompose.cpp
  Empty.cpp FormFusions.cpp Inline.cpp
  GENERATED TuffPassesGen USES TuffDialect TuffKernel)
