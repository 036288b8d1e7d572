//===- FileTest.cpp - The pipeline cache, and mapped modules --------------===//

#include "Programs.h"

#include "Shim.h"

#include <fstream>
#include <sys/stat.h>
#include <thread>

using namespace tuff::test;
using namespace tuff::runtime;
using testing::HasSubstr;

namespace {

namespace fs = std::filesystem;

/// Runs a function on a new device, and returns the log.
std::string runWithCache(const fs::path &folder) {
  ShimInUse inUse;
  std::string log;
  Device device = openDevice();
  device.setLog(collectLog, &log);
  device.setCacheDir(folder);
  Buffer output(device, 12);
  bindCall(loadPrograms(device), "sums", uploadTo(device, {1, 2, 3}), output)
      .run();
  EXPECT_EQ(download(output), Ints({6, 3, 1}));
  return log;
}

TEST(PipelineCache, IsReadByTheNextDevice) {
  Folder cache;
  EXPECT_THAT(runWithCache(cache.path / "new"),
              testing::Not(HasSubstr("cache")));
  EXPECT_EQ(getShim().cachedBytes, 0U);
  std::vector files(fs::directory_iterator(cache.path / "new"), {});
  ASSERT_EQ(files.size(), 1U);
  EXPECT_THAT(runWithCache(cache.path / "new"),
              HasSubstr("read the pipeline cache"));
  EXPECT_EQ(getShim().cachedBytes, files[0].file_size() - 24);
}

TEST(PipelineCache, NeverReachesTheDriverDamaged) {
  Folder cache;
  runWithCache(cache.path);
  fs::path file = *fs::directory_iterator(cache.path);
  auto expectReplaced = [&] {
    EXPECT_THAT(runWithCache(cache.path), HasSubstr("is damaged"));
    EXPECT_EQ(getShim().cachedBytes, 0U);
    EXPECT_THAT(runWithCache(cache.path), HasSubstr("read the pipeline cache"));
  };
  for (int offset : {0, 8, 12, 16, 24, 55}) {
    std::fstream bytes(file, std::ios::in | std::ios::out | std::ios::binary);
    int byte = bytes.seekg(offset).get();
    bytes.seekp(offset).put(static_cast<char>(byte ^ 1)).flush();
    expectReplaced();
  }
  for (size_t size : {size_t{5}, size_t{24}, fs::file_size(file) - 1}) {
    fs::resize_file(file, size);
    expectReplaced();
  }
}

TEST(PipelineCache, ThatCannotBeWrittenCostsAWarning) {
  EXPECT_THAT(
      runWithCache("/dev/null/cache"),
      HasSubstr("warning: cannot write the pipeline cache '/dev/null/cache/"));
}

using ModuleFiles = OnDevice;

TEST_F(ModuleFiles, AreMappedWhileTheyLoad) {
  Folder folder;
  fs::create_directory(folder.path);
  fs::path path = folder.path / "mapped.tuff";
  std::ofstream(path, std::ios::binary)
      .write(static_cast<const char *>(programs_data),
             static_cast<int64_t>(programs_size));
  static constexpr auto readMaps = [] {
    return std::string(
        std::istreambuf_iterator(std::ifstream("/proc/self/maps").rdbuf()), {});
  };
  std::string maps;
  device.setLog(
      [](tuff_log_level, const char *, void *out) {
        *static_cast<std::string *>(out) = readMaps();
      },
      &maps);
  Module module = Module::loadFile(device, path);
  device.setLog(nullptr);
  EXPECT_THAT(maps, HasSubstr("mapped.tuff"));
  EXPECT_THAT(readMaps(), testing::Not(HasSubstr("mapped.tuff")));
}

TEST_F(ModuleFiles, MayBePipes) {
  Folder pipe;
  ASSERT_EQ(mkfifo(pipe.path.c_str(), 0600), 0);
  std::jthread writer([&] {
    std::ofstream(pipe.path, std::ios::binary)
        .write(static_cast<const char *>(programs_data),
               static_cast<int64_t>(programs_size));
  });
  EXPECT_EQ(Module::loadFile(device, pipe.path).functionCount(), 6U);
}

} // namespace
