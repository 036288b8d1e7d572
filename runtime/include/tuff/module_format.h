//===- module_format.h - The envelope of a .tuff file -----------*- C++ -*-===//
//
// A .tuff file is little-endian, and has three parts:
//
//   header   the 40 bytes of `Header`
//   tables   a FlatBuffer of module_format.fbs, then zeros up to a multiple of
//            kAlignment from the start of the file
//   data     the constants' bytes, ready to use where the file is mapped
//
// Each part has its own CRC-32 (that of zlib and PNG). Every version of the
// format starts with the same magic number, followed by its version.
//
//===----------------------------------------------------------------------===//

#ifndef TUFF_MODULE_FORMAT_H
#define TUFF_MODULE_FORMAT_H

#include "tuff/module_checks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

namespace tuff::format {

static_assert(std::endian::native == std::endian::little);

/// The high bit and the line ends show when a file was handled as text.
inline constexpr std::array<uint8_t, 8> kMagic = {0x89, 'T',  'U',  'F',
                                                  'F',  '\r', '\n', 0x1a};
/// The newest version. A file states the oldest that can run it.
inline constexpr uint32_t kVersion = 2;

struct Header {
  std::array<uint8_t, 8> magic;
  uint32_t version;
  /// Covers the fields below.
  uint32_t headerChecksum;
  /// Includes the padding.
  uint64_t tablesSize;
  uint64_t dataSize;
  uint32_t tablesChecksum;
  uint32_t dataChecksum;
};
static_assert(sizeof(Header) == 40);

/// Returns the CRC-32 of `bytes`, taking eight of them at a step.
inline uint32_t checksum(std::span<const uint8_t> bytes) {
  // tables[n][b] is the remainder of byte b followed by n zero bytes.
  static const auto tables = [] {
    std::array<std::array<uint32_t, 256>, 8> result{};
    for (uint32_t byte = 0; byte < 256; ++byte) {
      uint32_t crc = byte;
      for (auto &table : result) {
        for (int bit = 0; bit < 8; ++bit)
          crc = (crc >> 1) ^ (crc & 1 ? 0xedb88320 : 0);
        table[byte] = crc;
      }
    }
    return result;
  }();
  uint32_t crc = ~0U;
  for (; bytes.size() >= 8; bytes = bytes.subspan(8)) {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data(), 8);
    word ^= crc;
    crc = 0;
    for (int i = 0; i < 8; ++i)
      crc ^= tables[7 - i][(word >> (8 * i)) & 0xff];
  }
  for (uint8_t byte : bytes)
    crc = (crc >> 8) ^ tables[0][(crc ^ byte) & 0xff];
  return ~crc;
}

inline uint32_t checksum(const Header &header) {
  std::span bytes(reinterpret_cast<const uint8_t *>(&header), sizeof(header));
  return checksum(bytes.subspan(offsetof(Header, tablesSize)));
}

/// Version 2 added requirements, conditions, limits, shared values, blocks, the
/// actions other than Dispatch, and the alignment of addresses.
inline uint32_t getOldestVersion(const ModuleT &module) {
  bool isNew = false;
  for (const auto &function : module.functions)
    isNew |= !function->requirements.empty();
  for (const auto &target : module.targets) {
    for (const auto &kernel : target->kernels)
      isNew |= kernel->binding_scheme == BindingScheme::Addresses &&
               kernel->push_constant_count % 2 != 0;
    for (const auto &plan : target->plans) {
      isNew |= !plan->values.empty() || !plan->blocks.empty();
      for (const auto &launch : plan->launches)
        isNew |= launch->action != Action::Dispatch ||
                 !launch->conditions.empty() || !launch->limits.empty();
    }
  }
  return isNew ? 2 : 1;
}

/// Returns the file for `module`, whose Constant tables point into `data`.
inline std::vector<uint8_t> encodeModule(const ModuleT &module,
                                         std::span<const uint8_t> data) {
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(Module::Pack(builder, &module));
  size_t dataOffset = align(sizeof(Header) + builder.GetSize());

  std::vector<uint8_t> file(dataOffset + data.size());
  std::span tables(file.data() + sizeof(Header), file.data() + dataOffset);
  std::copy_n(builder.GetBufferPointer(), builder.GetSize(), tables.begin());
  std::copy(data.begin(), data.end(), file.data() + dataOffset);

  Header header{kMagic,
                getOldestVersion(module),
                0,
                tables.size(),
                data.size(),
                checksum(tables),
                checksum(data)};
  header.headerChecksum = checksum(header);
  std::memcpy(file.data(), &header, sizeof(header));
  return file;
}

enum class Defect : uint8_t { None, NotAModule, Truncated, Damaged, Newer };

struct DecodedModule {
  Defect defect = Defect::None;
  /// Describes the defect, if there is one.
  std::string message;
  ModuleT module;
  /// The data section, inside the bytes that were decoded.
  std::span<const uint8_t> data;
  uint32_t tablesChecksum = 0;
};

/// Reads a file of any alignment. If the result has no defect, its tables have
/// passed findTableDefect().
inline DecodedModule decodeModule(std::span<const uint8_t> file) {
  auto refuse = [](Defect defect, const std::string &message) {
    return DecodedModule{defect, message, {}, {}};
  };
  auto damaged = [&](const std::string &cause) {
    return refuse(Defect::Damaged, "the module is damaged: " + cause);
  };
  auto truncated = [&] {
    return refuse(Defect::Truncated, "the module is truncated: it ends after " +
                                         std::to_string(file.size()) +
                                         " bytes");
  };

  if (file.empty())
    return refuse(Defect::NotAModule, "not a Tuff module: it is empty");
  if (std::memcmp(file.data(), kMagic.data(),
                  std::min(file.size(), kMagic.size())) != 0)
    return refuse(Defect::NotAModule,
                  "not a Tuff module: the magic number is missing");
  if (file.size() < sizeof(Header))
    return truncated();
  Header header{};
  std::memcpy(&header, file.data(), sizeof(header));
  if (header.version > kVersion)
    return refuse(Defect::Newer,
                  "the module has format version " +
                      std::to_string(header.version) +
                      ", which is newer than this runtime's version " +
                      std::to_string(kVersion));
  if (header.version == 0 || header.headerChecksum != checksum(header))
    return damaged("its header does not match its checksum");

  std::span body = file.subspan(sizeof(Header));
  if (header.tablesSize > body.size() ||
      header.dataSize > body.size() - header.tablesSize)
    return truncated();
  std::span tables = body.first(header.tablesSize);
  std::span data = body.subspan(header.tablesSize);
  if (data.size() != header.dataSize)
    return damaged("it goes on past its end");
  if (header.tablesChecksum != checksum(tables))
    return damaged("its tables do not match their checksum");
  if (header.dataChecksum != checksum(data))
    return damaged("its constants do not match their checksum");

  // The copy gives FlatBuffers the alignment that it needs. A table takes at
  // least four bytes, which bounds what shared references can unpack to.
  std::vector<uint8_t> aligned(tables.begin(), tables.end());
  flatbuffers::Verifier::Options options;
  options.max_tables = aligned.size() / 4;
  if (aligned.size() >= FLATBUFFERS_MAX_BUFFER_SIZE)
    return damaged("its tables are too large");
  flatbuffers::Verifier verifier(aligned.data(), aligned.size(), options);
  if (!VerifyModuleBuffer(verifier))
    return damaged("its tables are malformed");

  DecodedModule decoded;
  GetModule(aligned.data())->UnPackTo(&decoded.module);
  if (auto defect = findTableDefect(decoded.module, data.size()))
    return damaged(*defect);
  decoded.data = data;
  decoded.tablesChecksum = header.tablesChecksum;
  return decoded;
}

} // namespace tuff::format

#endif // TUFF_MODULE_FORMAT_H
