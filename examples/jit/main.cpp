// Compiles a program at run time, for the device at hand, and runs it.

#include <cstdio>
#include <tuff-c/compiler.h>
#include <tuff/runtime.hpp>

using namespace tuff::runtime;

static constexpr std::string_view kSource = R"(
func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
  %y = tuff.cumsum %x dim = 0 : tensor<4xi32>
  return %y : tensor<4xi32>
})";

static Module compile(const Device &device) {
  tuff_program *program = nullptr;
  tuff_compile_options *options = nullptr;
  tuff_bytes *bytes = nullptr;
  tuff_compiler_error *error =
      tuff_program_parse(kSource.data(), kSource.size(), "sums.mlir", &program);
  if (!error)
    error = tuff_compile_options_create(&options);
  if (!error)
    error = tuff_compile_options_add_target(options, device.info().description);
  if (!error)
    error = tuff_program_compile(program, options, &bytes);
  tuff_compile_options_release(options);
  tuff_program_release(program);
  if (std::shared_ptr<void> owner(error, tuff_compiler_error_release); error)
    throw std::runtime_error(tuff_compiler_error_message(error));
  std::shared_ptr<void> owner(bytes, tuff_bytes_release);
  return {device, tuff_bytes_data(bytes), tuff_bytes_size(bytes)};
}

int main() try {
  int32_t x[4] = {1, 2, 3, 4};
  Device device;
  Call call(compile(device));
  Buffer input(device, sizeof(x)), output(device, sizeof(x));
  call.bindInput(0, input);
  call.bindOutput(0, output);
  input.upload(x, sizeof(x));
  call.run();
  output.download(x, sizeof(x));
  std::printf("%d %d %d %d\n", x[0], x[1], x[2], x[3]);
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
