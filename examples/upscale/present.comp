#version 450
// Packs three planes of 512 x 512 floats into pixels.

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 1) readonly buffer Large { float large[3][512][512]; };
layout(binding = 2) writeonly buffer Screen { uint screen[512][512]; };

void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  vec4 colour = vec4(1.0);
  for (int plane = 0; plane < 3; ++plane)
    colour[plane] = large[plane][at.y][at.x];
  screen[at.y][at.x] = packUnorm4x8(colour);
}
