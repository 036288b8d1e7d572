//===- Fixture.h - What the tests on a device share -------------*- C++ -*-===//

#ifndef TUFF_TEST_RUNTIME_FIXTURE_H
#define TUFF_TEST_RUNTIME_FIXTURE_H

#include "Modules.h"
#include "tuff/runtime.hpp"

#include <cstdlib>
#include <gmock/gmock.h>

/// Expects `statement` to fail with `expected`, and a message that holds
/// `text`.
#define EXPECT_FAILS(statement, expected, text)                                \
  try {                                                                        \
    statement;                                                                 \
    ADD_FAILURE() << #statement " did not fail";                               \
  } catch (const tuff::runtime::Error &error) {                                \
    EXPECT_EQ(error.code(), expected);                                         \
    EXPECT_THAT(error.what(), testing::HasSubstr(text));                       \
  }

namespace tuff::test {

using Ints = std::vector<int32_t>;

inline tuff_tensor_type intsType(int64_t length) {
  return {TUFF_ELEMENT_I32, 1, {length}};
}

inline runtime::Device openDevice() {
  const char *selector = std::getenv("TUFF_DEVICE");
  return runtime::Device(selector ? selector : "auto");
}

inline runtime::Buffer uploadTo(const runtime::Device &device,
                                const Ints &values) {
  runtime::Buffer buffer(device, values.size() * sizeof(int32_t));
  buffer.upload(values.data(), buffer.size());
  return buffer;
}

inline Ints download(const runtime::Buffer &buffer) {
  Ints values(buffer.size() / sizeof(int32_t));
  buffer.download(values.data(), buffer.size());
  return values;
}

class OnDevice : public testing::Test {
protected:
  runtime::Module load(const format::ModuleT &module,
                       std::span<const uint8_t> data = {}) const {
    return {device, format::encodeModule(module, data)};
  }

  runtime::Buffer upload(const Ints &values) const {
    return uploadTo(device, values);
  }

  /// Binds a function from one vector to another.
  static runtime::Call bind(const runtime::Module &module,
                            const runtime::Buffer &input,
                            const runtime::Buffer &output) {
    runtime::Call call(module);
    call.bindInput(0, input, intsType(static_cast<int64_t>(input.size() / 4)));
    call.bindOutput(0, output);
    return call;
  }

  Ints run(const runtime::Module &module, const Ints &input) const {
    runtime::Buffer output = upload(Ints(input.size(), -1));
    bind(module, upload(input), output).run();
    return download(output);
  }

  /// Returns the first number under `key` in the device's description.
  int64_t getLimit(const std::string &key) const {
    std::string text = device.info().description;
    return std::stoll(
        text.substr(text.find_first_of("0123456789", text.find(key))));
  }

  runtime::Device device = openDevice();
};

} // namespace tuff::test

#endif // TUFF_TEST_RUNTIME_FIXTURE_H
