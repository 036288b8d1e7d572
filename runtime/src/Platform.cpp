//===- Platform.cpp - What differs between operating systems --------------===//

#include "Platform.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace tuff::impl {

#ifdef _WIN32

const char *const kLoaderName = "vulkan-1.dll";

void *findSymbol(const char *library, const char *name, std::string &error) {
  HMODULE handle = LoadLibraryW(toPath(library).c_str());
  FARPROC symbol = handle ? GetProcAddress(handle, name) : nullptr;
  if (!symbol) {
    std::string cause = std::system_category().message(GetLastError());
    error = std::string(library) + ": " + cause;
  }
  return reinterpret_cast<void *>(symbol);
}

MappedFile mapFile(const std::filesystem::path &path) {
  HANDLE file = CreateFileW(path.c_str(), GENERIC_READ,
                            FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr,
                            OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file == INVALID_HANDLE_VALUE)
    return {};
  LARGE_INTEGER size{};
  HANDLE mapping =
      GetFileSizeEx(file, &size)
          ? CreateFileMappingW(file, nullptr, PAGE_READONLY, 0, 0, nullptr)
          : nullptr;
  CloseHandle(file);
  if (!mapping)
    return {};
  void *view = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
  CloseHandle(mapping);
  if (!view)
    return {};
  return {
      {view, UnmapViewOfFile},
      {static_cast<const uint8_t *>(view), static_cast<size_t>(size.QuadPart)}};
}

#else

#ifdef __APPLE__
const char *const kLoaderName = "libvulkan.1.dylib";
#else
const char *const kLoaderName = "libvulkan.so.1";
#endif

void *findSymbol(const char *library, const char *name, std::string &error) {
  void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  void *symbol = handle ? dlsym(handle, name) : nullptr;
  if (!symbol) {
    const char *cause = dlerror();
    error = cause ? cause : library;
  }
  return symbol;
}

MappedFile mapFile(const std::filesystem::path &path) {
  // Opening a pipe and closing it again would end its writer.
  struct stat info{};
  if (stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode))
    return {};
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return {};
  size_t size = fstat(file, &info) == 0 ? info.st_size : 0;
  void *view = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (view == MAP_FAILED)
    return {};
  return {{view, [size](void *start) { munmap(start, size); }},
          {static_cast<const uint8_t *>(view), size}};
}

#endif

} // namespace tuff::impl
