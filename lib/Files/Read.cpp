//===- Read.cpp - Whole files, within a limit -----------------------------===//

#include "tuff/Files/Read.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"

#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace tuff {

using Buffer = Expected<std::unique_ptr<MemoryBuffer>>;

uint64_t getHostMemory() {
  return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

static Buffer readPipe(fs::file_t file, StringRef name, uint64_t limit) {
  // One buffer that doubled would need three times the limit to reach it.
  constexpr size_t kPieceSize = size_t{1} << 20;
  std::vector<std::string> pieces;
  uint64_t size = 0;
  while (true) {
    size_t offset = size % kPieceSize;
    if (offset == 0)
      pieces.emplace_back(kPieceSize, '\0');
    Expected<size_t> count =
        fs::readNativeFile(file, {&pieces.back()[offset], kPieceSize - offset});
    if (!count)
      return count.takeError();
    if (*count == 0)
      break;
    size += *count;
    if (size > limit)
      return createStringError("it gives more than " + Twine(limit >> 20) +
                               " MiB, the limit for a pipe or a device");
  }
  auto buffer = WritableMemoryBuffer::getNewUninitMemBuffer(size, name);
  if (!buffer)
    return createStringError("out of memory");
  pieces.back().resize(size % kPieceSize);
  char *place = buffer->getBufferStart();
  for (const std::string &piece : pieces)
    place = copy(piece, place);
  return buffer;
}

static Buffer readOpenFile(fs::file_t file, StringRef name, SizeLimits limits) {
  fs::file_status status;
  if (std::error_code error = fs::status(file, status))
    return errorCodeToError(error);
  // Standard input may be a file of which a part has been read already.
  if (!fs::is_regular_file(status) || lseek(file, 0, SEEK_CUR) != 0)
    return readPipe(file, name, std::min(limits.pipe, limits.file));
  uint64_t size = status.getSize();
  if (size > limits.file)
    return createStringError("it has " + Twine(size) +
                             " bytes, and the limit for its kind is " +
                             Twine(limits.file >> 20) + " MiB");
  if (size > getHostMemory())
    return createStringError("it has " + Twine(size) +
                             " bytes, more than this machine's memory");
  return errorOrToExpected(MemoryBuffer::getOpenFile(
      file, name, size, /*RequiresNullTerminator=*/true, /*IsVolatile=*/true));
}

Buffer readFile(StringRef path, SizeLimits limits) {
  Expected<fs::file_t> file = fs::openNativeFileForRead(path);
  if (!file)
    return file.takeError();
  llvm::scope_exit closer([&] { close(*file); });
  return readOpenFile(*file, path, limits);
}

Buffer readStandardInput(SizeLimits limits) {
  return readOpenFile(fs::getStdinHandle(), "<stdin>", limits);
}

} // namespace tuff
