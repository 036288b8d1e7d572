tuff_add_part(TuffFiles Json.cpp Safetensors.cpp)
