//===- OutputFile.cpp - Files written whole or not at all -----------------===//
//
// Uses POSIX calls: LLVM's temporary files take any '%' in a folder's name for
// a placeholder, and replace a symbolic link with a file.
//
//===----------------------------------------------------------------------===//

#include "tuff/Files/OutputFile.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

#include <array>
#include <climits>
#include <csignal>
#include <fcntl.h>
#include <stdexcept>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

using namespace llvm;

namespace tuff {
namespace {

std::string resolveBeside(StringRef path, StringRef name) {
  if (sys::path::is_absolute(name))
    return name.str();
  SmallString<128> result = sys::path::parent_path(path);
  sys::path::append(result, name);
  return std::string(result);
}

/// Returns where a chain of links leads, whether or not a file is there. The
/// chain must not be a loop.
std::string followLinks(std::string path) {
  std::array<char, PATH_MAX> target;
  ssize_t length = 0;
  while ((length = readlink(path.c_str(), target.data(), target.size())) > 0)
    path = resolveBeside(path, StringRef(target.data(), length));
  return path;
}

} // namespace

bool isStandardOutput(StringRef path) {
  sys::fs::file_status file, output;
  return path == "-" || (!sys::fs::status(path, file) &&
                         !sys::fs::status(STDOUT_FILENO, output) &&
                         sys::fs::equivalent(file, output));
}

OutputFile::OutputFile(StringRef path, ArrayRef<StringRef> pieces,
                       bool handleSignals)
    : path(path), handleSignals(handleSignals) {
  open();
  for (StringRef piece : pieces)
    write(piece);
  if (!temporary.empty() && fsync(descriptor) != 0)
    fail();
  if (close(std::exchange(descriptor, -1)) != 0)
    fail();
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::open() {
  struct stat existing = {};
  if (isStandardOutput(path)) {
    descriptor = dup(STDOUT_FILENO);
  } else if (stat(path.c_str(), &existing) != 0) {
    if (errno == ENOENT && !path.empty())
      openBeside(0666 & ~sys::fs::getUmask());
  } else if (!S_ISREG(existing.st_mode)) {
    descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (access(path.c_str(), W_OK) == 0) {
    openBeside(existing.st_mode & 0777);
  }
  if (descriptor < 0)
    fail();
}

void OutputFile::openBeside(unsigned mode) {
  destination = followLinks(path);
  std::string name = resolveBeside(destination, ".tuff-XXXXXX");
  descriptor = mkstemp(name.data());
  if (descriptor < 0)
    return;
  temporary = std::move(name);
  if (handleSignals)
    sys::RemoveFileOnSignal(temporary);
  // This fails only on file systems that have no modes to keep.
  (void)fchmod(descriptor, mode);
}

void OutputFile::write(StringRef bytes) {
  while (!bytes.empty()) {
    ssize_t count = sys::RetryAfterSignal(-1, ::write, descriptor, bytes.data(),
                                          bytes.size());
    if (count < 0)
      fail();
    bytes = bytes.drop_front(count);
  }
}

void OutputFile::commit() {
  if (temporary.empty())
    return;
  if (rename(temporary.c_str(), destination.c_str()) != 0)
    fail();
  sys::DontRemoveFileOnSignal(temporary);
  temporary.clear();
}

void OutputFile::discard() {
  if (descriptor >= 0)
    close(std::exchange(descriptor, -1));
  if (!temporary.empty()) {
    unlink(temporary.c_str());
    sys::DontRemoveFileOnSignal(temporary);
  }
  temporary.clear();
}

void OutputFile::fail() {
  std::string reason = sys::StrError(errno);
  discard();
  throw std::runtime_error("cannot write '" + path + "': " + reason);
}

Error writeWhole(StringRef path, StringRef bytes) {
  sigset_t held, before;
  sigemptyset(&held);
  for (int signal : {SIGHUP, SIGINT, SIGTERM})
    sigaddset(&held, signal);
  pthread_sigmask(SIG_BLOCK, &held, &before);
  llvm::scope_exit release(
      [&] { pthread_sigmask(SIG_SETMASK, &before, nullptr); });
  try {
    OutputFile(path, {bytes}, /*handleSignals=*/false).commit();
  } catch (const std::runtime_error &error) {
    return createStringError(Twine(error.what()));
  }
  return Error::success();
}

} // namespace tuff
