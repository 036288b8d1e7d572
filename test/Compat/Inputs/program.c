/* A program written against the first release. It takes version-2.tuff. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tuff-c/compiler.h>
#include <tuff/runtime.h>

#define EXPECT(condition)                                                      \
  do {                                                                         \
    if (!(condition)) {                                                        \
      fprintf(stderr, "line %d failed\n", __LINE__);                           \
      exit(1);                                                                 \
    }                                                                          \
  } while (0)

/* Calls main on two rows of three, and expects two rows of two. */
static void run(tuff_device *device, tuff_module *module, const float *wanted) {
  float x[6] = {0, 1, 2, 3, 4, 5}, y[4];
  tuff_tensor_type type = {TUFF_ELEMENT_F32, 2, {2, 3}};
  uint64_t size = 0;
  tuff_call *call;
  tuff_buffer *input, *output;
  EXPECT(!tuff_call_create(module, "main", &call));
  EXPECT(tuff_call_function_info(call)->inputs[0].extents[0] ==
         TUFF_DYNAMIC_EXTENT);
  EXPECT(!tuff_buffer_create(device, sizeof x, &input));
  EXPECT(!tuff_buffer_upload(input, 0, x, sizeof x));
  EXPECT(!tuff_call_bind_input(call, 0, input, &type));
  EXPECT(!tuff_call_output_type(call, 0, &type));
  EXPECT(!tuff_tensor_size(&type, &size) && size == sizeof y);
  EXPECT(!tuff_buffer_create(device, size, &output));
  EXPECT(!tuff_call_bind_output(call, 0, output));
  EXPECT(!tuff_call_submit(call) && !tuff_call_wait(call));
  EXPECT(!tuff_buffer_download(output, 0, y, sizeof y));
  for (int i = 0; i < 4; ++i)
    EXPECT(y[i] == wanted[i]);
  tuff_buffer_release(input);
  tuff_buffer_release(output);
  tuff_call_release(call);
  tuff_module_release(module);
}

int main(int argc, char **argv) {
  const char *source =
      "func.func @main(%x: tensor<?x3xf32>) -> tensor<?x2xf32> {\n"
      "  %y = tuff.narrow %x dim = 1 start = 1 length = 2\n"
      "      : (tensor<?x3xf32>) -> tensor<?x2xf32>\n"
      "  return %y : tensor<?x2xf32>\n"
      "}";
  tuff_device *device;
  tuff_module *module;
  tuff_program *program;
  tuff_compile_options *options;
  tuff_bytes *bytes;
  tuff_status status;
  EXPECT(argc == 2 && !tuff_device_open("auto", &device));
  EXPECT(!tuff_module_load_file(device, argv[1], &module));
  run(device, module, (float[]){13, 16, 53, 68});

  EXPECT(!tuff_program_parse(source, strlen(source), "source", &program));
  EXPECT(!tuff_compile_options_create(&options));
  EXPECT(!tuff_compile_options_add_target(
      options, tuff_device_get_info(device)->description));
  EXPECT(!tuff_program_compile(program, options, &bytes));
  EXPECT(!tuff_module_load(device, tuff_bytes_data(bytes),
                           tuff_bytes_size(bytes), &module));
  run(device, module, (float[]){1, 2, 4, 5});

  status = tuff_module_load(device, source, strlen(source), &module);
  EXPECT(tuff_status_code(status) == 6 && *tuff_status_message(status));
  tuff_status_release(status);
  tuff_bytes_release(bytes);
  tuff_compile_options_release(options);
  tuff_program_release(program);
  tuff_device_release(device);
  return 0;
}
