//===- FuzzModule.cpp - A libFuzzer target for the module reader ----------===//
//
// An input is a module whose sizes and checksums are first put right, so that
// what follows them is reached.
//
//===----------------------------------------------------------------------===//

#include "tuff/module_format.h"
#include "tuff/runtime.h"

using namespace tuff::format;

static void describe(std::span<const uint8_t> file) {
  tuff_report *report = nullptr;
  tuff_status status = tuff_report_create(file.data(), file.size(), &report);
  if (tuff_status_code(status) == TUFF_ERROR_INTERNAL)
    std::abort();
  tuff_status_release(status);
  tuff_report_release(report);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  describe({data, size});
  if (size < sizeof(Header))
    return 0;
  std::vector file(data, data + size);
  std::span body = std::span(file).subspan(sizeof(Header));
  Header header{};
  std::memcpy(&header, data, sizeof(header));
  header.dataSize = std::min<uint64_t>(header.dataSize, body.size());
  header.tablesSize = body.size() - header.dataSize;
  header.tablesChecksum = checksum(body.first(header.tablesSize));
  header.dataChecksum = checksum(body.last(header.dataSize));
  header.headerChecksum = checksum(header);
  std::memcpy(file.data(), &header, sizeof(header));
  describe(file);
  return 0;
}
