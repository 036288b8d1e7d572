//===- Zip.cpp - Zip archives in memory -----------------------------------===//
//
// minizip does the work, on a buffer that stands in for a file.
//
//===----------------------------------------------------------------------===//

#include "tuff-run/Zip.h"

#include "tuff-run/Tensor.h"
#include "tuff/Compiler/Tool.h"

#include <array>
#include <minizip/unzip.h>

using namespace llvm;

namespace tuff::tools {
namespace {

void require(bool holds) {
  if (!holds)
    throw ToolError("is a damaged or truncated zip archive");
}

class Archive {
public:
  explicit Archive(StringRef file) : file(file) {
    zlib_filefunc64_def calls = {};
    calls.opaque = this;
    calls.zopen64_file = [](void *self, const void *, int) { return self; };
    calls.zclose_file = calls.zerror_file = [](void *, void *) { return 0; };
    calls.ztell64_file = [](void *self, void *) -> ZPOS64_T {
      return static_cast<Archive *>(self)->position;
    };
    calls.zread_file = [](void *self, void *, void *place, uLong size) {
      return static_cast<Archive *>(self)->read(place, size);
    };
    calls.zseek64_file = [](void *self, void *, ZPOS64_T offset, int origin) {
      return static_cast<Archive *>(self)->seek(offset, origin);
    };
    handle = unzOpen2_64("", &calls);
    require(handle);
  }
  Archive(const Archive &) = delete;
  Archive &operator=(const Archive &) = delete;
  ~Archive() { unzClose(handle); }

  unzFile handle;

private:
  uLong read(void *place, uLong size) {
    StringRef bytes = file.substr(position, size);
    copy(bytes, static_cast<char *>(place));
    position += bytes.size();
    return bytes.size();
  }

  long seek(uint64_t offset, int origin) {
    offset += origin == ZLIB_FILEFUNC_SEEK_CUR   ? position
              : origin == ZLIB_FILEFUNC_SEEK_END ? file.size()
                                                 : 0;
    if (offset > file.size())
      return -1;
    position = offset;
    return 0;
  }

  StringRef file;
  uint64_t position = 0;
};

} // namespace

/// minizip cannot open an archive that opens with the end of its directory.
static bool isEmpty(StringRef file) { return file.starts_with("PK\x05\x06"); }

bool looksLikeZip(StringRef file) {
  return file.starts_with("PK\x03\x04") || isEmpty(file);
}

std::vector<ZipEntry> listZip(StringRef file) {
  if (isEmpty(file))
    return {};
  Archive archive(file);
  unz_global_info64 whole = {};
  require(unzGetGlobalInfo64(archive.handle, &whole) == UNZ_OK);
  std::vector<ZipEntry> entries;
  std::vector<char> name(UINT16_MAX);
  for (uint64_t i = 0; i < whole.number_entry; ++i) {
    unz_file_info64 info = {};
    unz64_file_pos place = {};
    require((i == 0 || unzGoToNextFile(archive.handle) == UNZ_OK) &&
            unzGetCurrentFileInfo64(archive.handle, &info, name.data(),
                                    name.size(), nullptr, 0, nullptr,
                                    0) == UNZ_OK &&
            unzGetFilePos64(archive.handle, &place) == UNZ_OK);
    entries.push_back({{name.data(), info.size_filename},
                       place.pos_in_zip_directory,
                       place.num_of_file});
  }
  return entries;
}

std::string extractZipEntry(StringRef file, const ZipEntry &entry,
                            uint64_t limit) {
  Archive archive(file);
  unz64_file_pos place = {entry.offset, entry.number};
  unz_file_info64 info = {};
  require(unzGoToFilePos64(archive.handle, &place) == UNZ_OK &&
          unzGetCurrentFileInfo64(archive.handle, &info, nullptr, 0, nullptr, 0,
                                  nullptr, 0) == UNZ_OK);
  bool isEncrypted = info.flag & 1;
  if (isEncrypted ||
      (info.compression_method != 0 && info.compression_method != Z_DEFLATED))
    throw ToolError("is encrypted, or compressed otherwise than by deflate");
  uint64_t size = std::min<uint64_t>(info.uncompressed_size, limit);
  requireHostMemory(size, "its contents");
  require(unzOpenCurrentFile(archive.handle) == UNZ_OK);

  // The stated size may be false, so memory is taken only as bytes arrive.
  std::string bytes;
  std::array<char, 1 << 16> piece;
  while (bytes.size() < size) {
    int count = unzReadCurrentFile(
        archive.handle, piece.data(),
        std::min<uint64_t>(piece.size(), size - bytes.size()));
    require(count > 0);
    bytes.append(piece.data(), count);
  }
  // This compares the checksum.
  require(unzCloseCurrentFile(archive.handle) == UNZ_OK);
  return bytes;
}

} // namespace tuff::tools
