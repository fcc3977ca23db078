// The order of image addresses and results. runtime/image has its own tests of filtering and formats.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>

#include "runtime/base/random.h"
#include "runtime/image/layout.h"
#include "tests/compiler/emulator/bench.h"

namespace shrike::emulator {
namespace {

using testing::Each;
using testing::ElementsAre;

// One quad, and an image whose Nth texel holds N, with a nearest, repeating sampler.
class ImageBench {
 public:
  explicit ImageBench(ImageState state, std::string_view format = "R32_UINT") {
    state.format = image::FindFormat(format)->format;
    const bool floats = image::FindFormat(format)->kind == TexelKind::kFloat;
    const uint32_t size = image::ImageBytes(state);
    const Words texels = Tabulate(size / 4, [&](uint32_t i) { return floats ? std::bit_cast<uint32_t>(1.0F * i) : i; });
    bench_.launch.descriptors.push_back({.binding = 1,
                                         .memory = bench_.launch.AddMemory(ToBytes(texels)),
                                         .size = size,
                                         .image = state,
                                         .sampler = SamplerState()});
    bench_.kernel.bindings.push_back({0, 1});
  }

  // The address goes in v10 and up, the image in s[20:27] and the sampler in s[28:31].
  Words Results(std::initializer_list<std::string_view> address, std::string_view assembly) {
    return bench_.Results(Prologue(address) + std::string(assembly));
  }
  std::string FailedCheck(std::initializer_list<std::string_view> address, std::string_view assembly) {
    return bench_.FailedCheck(Prologue(address) + std::string(assembly));
  }

 private:
  static std::string Prologue(std::initializer_list<std::string_view> address) {
    std::string text =
        "s_load_dwordx8 s[20:27], s[0:1], 96\n s_load_dwordx4 s[28:31], s[0:1], 80\n s_waitcnt lgkmcnt(0)\n";
    uint32_t reg = 10;
    for (const std::string_view word : address) text += fmt::format("v_mov_b32 v{}, {}\n", reg++, word);
    return text;
  }

  Bench bench_{4};
};

TEST(Images, LoadStoreAndAtomics) {
  ImageBench bench({.extent = {4, 4, 1}, .layers = 2, .levels = 2});
  EXPECT_THAT(bench.Results({"v0", "1", "1", "1"}, "image_load_mip v5, v[10:13], s[20:27] dmask:1 dim:2D_ARRAY unorm"),
              ElementsAre(38, 39, 0, 0));
  EXPECT_THAT(bench.Results({"2"}, R"(image_store v4, [v10, v0], s[20:27] dmask:1 dim:2D unorm
                                      image_load v[5:6], [v0, v10], s[20:27] dmask:9 dim:2D unorm)"),
              ElementsAre(8, 9, 8, 11));
  EXPECT_THAT(
      bench.Results({"1", "1"}, "v_mov_b32 v5, 10\n image_atomic_add v5, v[10:11], s[20:27] dmask:1 dim:2D unorm glc"),
      ElementsAre(5, 15, 25, 35));
  EXPECT_THAT(bench.Results({}, "image_get_resinfo v5, v0, s[20:27] dmask:2 dim:2D_ARRAY unorm"),
              ElementsAre(4, 2, 0, 0));
  EXPECT_THAT(bench.Results({}, "image_get_resinfo v5, v1, s[20:27] dmask:8 dim:2D_ARRAY unorm"), Each(2));

  ImageBench multisampled({.extent = {2, 2, 1}, .samples = 4});
  EXPECT_THAT(multisampled.Results({"1", "0", "v0"}, "image_load v5, v[10:12], s[20:27] dmask:1 dim:2D_MSAA unorm"),
              ElementsAre(4, 5, 6, 7));
}

TEST(Images, SampleAtEachKindOfLod) {
  ImageBench bench({.extent = {4, 4, 1}, .levels = 3});
  const auto sample = [&](std::string_view opcode, std::initializer_list<std::string_view> address) {
    return bench.Results(address,
                         fmt::format("{} v5, v[10:{}], s[20:27], s[28:31] dmask:1 dim:2D", opcode, 9 + address.size()));
  };
  EXPECT_THAT(sample("image_sample_lz", {"0.3", "0.6"}), Each(9));
  EXPECT_THAT(sample("image_sample_lz_o", {"0x3f02", "0.3", "0.6"}), Each(7));
  EXPECT_THAT(sample("image_sample_l", {"0.3", "0.6", "1.0"}), Each(18));
  EXPECT_THAT(sample("image_sample_d", {"0", "0", "0.5", "0", "0.3", "0.6"}), Each(18));
  EXPECT_THAT(sample("image_sample_d_cl", {"0", "0", "0.5", "0", "0.3", "0.6", "2.0"}), Each(20));

  // x steps by half of the image across the quad, and the result overwrites it.
  const std::string ramp = "v_and_b32 v5, 1, v0\n v_cvt_f32_u32 v5, v5\n v_fmaak_f32 v5, 0.5, v5, 0.1\n";
  EXPECT_THAT(bench.Results({"0.6"}, ramp + "image_sample v5, [v5, v10], s[20:27], s[28:31] dmask:1 dim:2D"),
              ElementsAre(18, 19, 18, 19));
  EXPECT_THAT(
      bench.Results({"0.6", "-1.0"}, ramp + "image_sample_b v5, [v11, v5, v10], s[20:27], s[28:31] dmask:1 dim:2D"),
      ElementsAre(8, 10, 8, 10));
  EXPECT_THAT(bench.Results({"0.6"}, ramp + "image_get_lod v5, [v5, v10], s[20:27], s[28:31] dmask:2 dim:2D"),
              Each(0x3f800000));
}

TEST(Images, LodQueryNeedsNoLayer) {
  ImageBench bench({.extent = {4, 4, 1}, .layers = 2, .levels = 3});
  const auto run = [](std::string_view opcode, std::string_view rest, std::string_view dim) {
    return fmt::format(
        "v_and_b32 v5, 1, v0\n v_cvt_f32_u32 v5, v5\n v_fmaak_f32 v5, 0.5, v5, 0.1\n"
        "{} v5, [v5, {}], s[20:27], s[28:31] dmask:2 dim:{}",
        opcode, rest, dim);
  };
  // Nothing writes v11.
  EXPECT_THAT(bench.Results({"0.6"}, run("image_get_lod", "v10, v11", "2D_ARRAY")), Each(0x3f800000));
  // Nor need a load into the layer's register have arrived.
  const std::string pending = "image_get_lod v11, [v10, v10], s[20:27], s[28:31] dmask:2 dim:2D\n";
  EXPECT_THAT(bench.Results({"0.6"}, pending + run("image_get_lod", "v10, v11", "2D_ARRAY")), Each(0x3f800000));
  EXPECT_EQ(bench.FailedCheck({"0.6"}, pending + run("image_sample", "v10, v11", "2D_ARRAY")), "missing wait");
  const std::string use = "\n s_waitcnt vmcnt(0)\n image_load v5, [v5, v5], s[20:27] dmask:1 dim:2D unorm";
  EXPECT_EQ(bench.FailedCheck({"0.6"}, run("image_get_lod", "v11, v10", "2D_ARRAY") + use), "poisoned address");
  EXPECT_EQ(bench.FailedCheck({"0.6"}, run("image_get_lod", "v10, v11", "CUBE") + use), "poisoned address");
  EXPECT_EQ(bench.FailedCheck({"0.6"}, run("image_sample", "v10, v11", "2D_ARRAY") + use), "poisoned address");
}

TEST(Images, GatherCompareAndCubes) {
  EXPECT_THAT(ImageBench({.extent = {4, 4, 1}})
                  .Results({"0.5", "0.5"}, "image_gather4_lz v[5:8], v[10:11], s[20:27], s[28:31] dmask:1 dim:2D"),
              Each(9));
  EXPECT_THAT(
      ImageBench({.dim = ImageDim::k1D, .extent = {4, 1, 1}}, "R32_SFLOAT").Results({"0.3"}, R"(v_cvt_f32_u32 v11, v0
                                       image_sample_c_lz v5, [v11, v10], s[20:27], s[28:31] dmask:1 dim:1D)"),
      ElementsAre(0x3f800000, 0x3f800000, 0, 0));
  EXPECT_THAT(ImageBench({.dim = ImageDim::kCube, .layers = 12})
                  .Results({"1.5", "1.5", "11.0"}, "image_sample_lz v5, v[10:12], s[20:27], s[28:31] dmask:1 dim:CUBE"),
              Each(9));
}

// Where the hardware lacks the format, the launcher shows a copy in a wider one.
TEST(Images, EveryFormatLoadsAndStoresAsTheCaseMeans) {
  for (const image::FormatInfo& format : image::AllFormats()) {
    for (const ImageDim dim : {ImageDim::k1D, ImageDim::kBuffer}) {
      const ImageState state = {.format = format.format, .dim = dim, .extent = {2, 1, 1}};
      Random random(format.bytes);
      Bytes texels(2 * format.bytes);
      for (uint32_t i = 0; i < format.bytes; ++i) texels[i] = random.Next() & 0x3f;
      Bench bench(4);
      const MemoryId memory = bench.launch.AddMemory(texels);
      bench.launch.descriptors.push_back({.binding = 1, .memory = memory, .size = 2 * format.bytes, .image = state});
      bench.kernel.bindings.push_back({0, 1});
      const auto access = [&](std::string_view verb, std::string_view index) {
        return fmt::format(
                   fmt::runtime(dim == ImageDim::kBuffer ? "buffer_{}_format_xyzw v[8:11], {}, s[20:23], 0 idxen"
                                                         : "image_{} v[8:11], {}, s[20:27] dmask:15 dim:1D"),
                   verb, index) +
               "\n s_waitcnt 0\n";
      };
      const EmulatorRun run =
          bench.Run("s_load_dwordx8 s[20:27], s[0:1], 96\n s_waitcnt 0\n v_mov_b32 v6, 1\n" + access("load", "v1") +
                    access("store", "v6") + "ds_write_b128 v1, v[8:11]\n ds_read_b32 v5, v4");
      ASSERT_FALSE(run.fault) << format.name << ": " << run.fault->message;
      image::Texel texel = image::Fetch(state, texels, {}).value();
      const bool wide = format.value_bits == 64;
      const image::Texel words = wide ? image::Texel{texel[0], texel[0] >> 32, texel[1], texel[1] >> 32} : texel;
      EXPECT_EQ(ToWords(run.contents[0]), Words(words.begin(), words.end())) << format.name;
      // No shader reaches the later channels of a 64-bit format.
      if (wide && format.channel_count > 2) continue;
      image::Store(state, texels, {.position = {1}}, texel);
      EXPECT_EQ(run.contents[memory], texels) << format.name;
    }
  }
}

TEST(Images, OneThatNoDescriptorCanHoldIsUnsupported) {
  const auto width = [](uint32_t texels) {
    return Guard([&] {
      return ImageBench({.dim = ImageDim::k1D, .extent = {texels, 1, 1}})
          .Results({}, "image_get_resinfo v5, v1, s[20:27] dmask:1 dim:1D")[0];
    });
  };
  EXPECT_EQ(width(16384).value(), 16384);
  EXPECT_EQ(width(16385).error().kind, Error::Kind::kUnsupported);
}

TEST(Images, Faults) {
  ImageBench bench({});
  const std::string load = "\n image_load v5, v[10:11], s[20:27] dmask:1 dim:2D unorm";
  EXPECT_EQ(bench.FailedCheck({"0", "0"}, load), "");
  EXPECT_EQ(bench.FailedCheck({"0"}, load), "poisoned address");
  EXPECT_EQ(bench.FailedCheck({"0", "0"}, "s_mov_b32 s27, s22" + load), "bad descriptor");
  const std::string absent = "s_load_dwordx8 s[20:27], s[0:1], 96 + 128\n s_waitcnt lgkmcnt(0)";
  EXPECT_EQ(bench.FailedCheck({"0", "0"}, absent + load), "bad descriptor");
  EXPECT_EQ(bench.FailedCheck({"0", "0"}, absent + "\n s_mov_b32 exec_lo, 0" + load), "");
}

}  // namespace
}  // namespace shrike::emulator
