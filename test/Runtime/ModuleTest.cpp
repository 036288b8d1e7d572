//===- ModuleTest.cpp - Loading modules, and choosing a target ------------===//

#include "Fixture.h"

#include <filesystem>
#include <fstream>
#include <unistd.h>

using namespace tuff;
using namespace tuff::test;
using runtime::Module;

namespace {

using Modules = OnDevice;

TEST_F(Modules, DescribeTheirFunctions) {
  format::ModuleT tables = makeIncrement();
  tables.functions[0]->arguments.push_back(vectorType("2 3 *"));
  Module module = load(tables);
  ASSERT_EQ(module.functionCount(), 1U);
  const tuff_function_info &info = module.function(0);
  EXPECT_STREQ(info.name, "main");
  ASSERT_EQ(info.input_count, 2U);
  EXPECT_EQ(info.inputs[0].extents[0], TUFF_DYNAMIC_EXTENT);
  EXPECT_EQ(info.inputs[1].extents[0], 6);
  ASSERT_EQ(info.output_count, 1U);
  EXPECT_STREQ(tuff_element_name(info.outputs[0].element), "i32");
  EXPECT_FAILS(runtime::Call(module, "other"), TUFF_ERROR_INVALID_ARGUMENT,
               "no function 'other'; it has 'main'");
}

TEST_F(Modules, LoadFromFiles) {
  std::string path =
      testing::TempDir() + "module " + std::to_string(getpid()) + ".tuff";
  auto loadBytes = [&](std::span<const uint8_t> bytes) {
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char *>(bytes.data()), std::ssize(bytes));
    return Module::loadFile(device, path);
  };
  std::vector<uint8_t> file =
      format::encodeModule(makeIncrement(), std::vector<uint8_t>(200'000));
  EXPECT_EQ(run(loadBytes(file), {4}), Ints({5}));
  EXPECT_FAILS(loadBytes({file.data(), 100}), TUFF_ERROR_TRUNCATED_MODULE,
               path);
  file.back() = 1;
  EXPECT_FAILS(loadBytes(file), TUFF_ERROR_DAMAGED_MODULE, "checksum");
  file[8] = 3;
  EXPECT_FAILS(loadBytes(file), TUFF_ERROR_NEWER_MODULE, "version 3");
  file[0] = 'x';
  EXPECT_FAILS(loadBytes(file), TUFF_ERROR_NOT_A_MODULE, "not a Tuff module");
  std::filesystem::remove(path);
  EXPECT_FAILS(Module::loadFile(device, path), TUFF_ERROR_IO, "No such file");
  EXPECT_FAILS(Module::loadFile(device, "."), TUFF_ERROR_IO, "directory");
}

TEST_F(Modules, TakeTheFirstTargetThatFits) {
  format::ModuleT tables = makeIncrement();
  for (const char *name : {"second", "third"})
    tables.targets
        .emplace_back(std::make_unique<format::TargetT>(getTarget(tables)))
        ->name = name;
  EXPECT_STREQ(load(tables).target(), "plain");
  getKernel(tables).features = {"telepathy"};
  EXPECT_STREQ(load(tables).target(), "second");
}

TEST_F(Modules, NameAllThatTheDeviceLacks) {
  format::ModuleT tables = makeIncrement();
  format::KernelT &kernel = getKernel(tables);
  kernel.features = {"telepathy"};
  kernel.workgroup_size = 1 << 20;
  kernel.workgroup_memory = 1 << 30;
  kernel.subgroup_size = 1 << 10;
  getVariant(tables).grid[1] = expr("4294967296");
  for (const char *text : {"'plain' needs the feature 'telepathy'",
                           "1048576 invocations in a workgroup",
                           "1073741824 bytes of workgroup memory", "subgroups",
                           "4294967296 workgroups"})
    EXPECT_FAILS(load(tables), TUFF_ERROR_UNSUPPORTED, text);
}

TEST_F(Modules, GetTheSubgroupSizeThatTheyRequire) {
  if (!std::strstr(device.info().description, "full_subgroups"))
    GTEST_SKIP() << "the device cannot fix a subgroup size";
  auto lanes = static_cast<int32_t>(getLimit("subgroup_size"));
  format::ModuleT tables = makeIncrement();
  getKernel(tables).spirv = assembleAddSubgroupSize();
  getKernel(tables).subgroup_size = lanes;
  EXPECT_EQ(run(load(tables), {0, 1}), Ints({lanes, lanes + 1}));
}

TEST_F(Modules, BindTheirConstants) {
  format::ModuleT tables = makeIncrement();
  auto &constant =
      tables.constants.emplace_back(std::make_unique<format::ConstantT>());
  constant->offset = 256;
  constant->size = 8;
  getVariant(tables).bindings[0]->space = format::Space::Constant;
  std::vector<uint8_t> data(264);
  data[256] = 10;
  data[260] = 20;
  EXPECT_EQ(run(load(tables, data), {0, 0}), Ints({11, 21}));
}

} // namespace
