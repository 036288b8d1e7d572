#include "gelu.h" // Made from gelu.mlir by tuff_add_module().
#include <stdio.h>
#include <tuff/runtime.h>

int main(void) {
  float x[4] = {-1, 0, 1, 2}, y[4];
  tuff_device *device = NULL;
  tuff_module *module = NULL;
  tuff_call *call = NULL;
  tuff_buffer *input = NULL, *output = NULL;
  tuff_status status = tuff_device_open("auto", &device);
  if (status ||
      (status = tuff_module_load(device, gelu_data, gelu_size, &module)) ||
      (status = tuff_call_create(module, "main", &call)) ||
      (status = tuff_buffer_create(device, sizeof x, &input)) ||
      (status = tuff_buffer_create(device, sizeof y, &output)) ||
      (status = tuff_call_bind_input(call, 0, input, NULL)) ||
      (status = tuff_call_bind_output(call, 0, output)) ||
      (status = tuff_buffer_upload(input, 0, x, sizeof x)) ||
      (status = tuff_call_run(call)) ||
      (status = tuff_buffer_download(output, 0, y, sizeof y)))
    return fprintf(stderr, "%s\n", tuff_status_message(status)), 1;
  printf("%.4f %.4f %.4f %.4f\n", y[0], y[1], y[2], y[3]);
  tuff_buffer_release(input);
  tuff_buffer_release(output);
  tuff_call_release(call);
  tuff_module_release(module);
  tuff_device_release(device);
}
