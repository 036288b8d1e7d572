#version 450
// Draws rings into three planes of 128 x 128 floats.

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Small { float small[3][128][128]; };

void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  float radius = length(vec2(at) + 0.5 - 64.0);
  for (int plane = 0; plane < 3; ++plane)
    small[plane][at.y][at.x] = 0.5 + 0.5 * cos(0.2 * radius + 2.0 * plane);
}
