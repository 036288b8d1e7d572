#include "gelu.h" // Made from gelu.mlir by tuff_add_module().
#include <stdio.h>
#include <stdlib.h>
#include <tuff/runtime.h>

static void check(tuff_status status) {
  if (status) {
    fprintf(stderr, "%s\n", tuff_status_message(status));
    exit(1);
  }
}

int main(void) {
  float x[4] = {-1, 0, 1, 2}, y[4];
  tuff_device *device;
  tuff_module *module;
  tuff_call *call;
  tuff_buffer *input, *output;
  check(tuff_device_open("auto", &device));
  check(tuff_module_load(device, gelu_data, gelu_size, &module));
  check(tuff_call_create(module, "main", &call));
  check(tuff_buffer_create(device, sizeof x, &input));
  check(tuff_buffer_create(device, sizeof y, &output));
  check(tuff_call_bind_input(call, 0, input, NULL));
  check(tuff_call_bind_output(call, 0, output));
  check(tuff_buffer_upload(input, 0, x, sizeof x));
  check(tuff_call_run(call));
  check(tuff_buffer_download(output, 0, y, sizeof y));
  printf("%.4f %.4f %.4f %.4f\n", y[0], y[1], y[2], y[3]);
}
