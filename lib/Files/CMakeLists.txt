tuff_add_part(TuffFiles Json.cpp OutputFile.cpp Read.cpp Safetensors.cpp Text.cpp)
