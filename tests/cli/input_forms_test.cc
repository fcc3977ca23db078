// A file gives the same result however it was saved or named.
#include <algorithm>
#include <regex>

#include "tests/cli/cli_test.h"

namespace shrike {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kFormsScript = R"(#!amber
SHADER compute größe GLSL
{}END
BUFFER 数据 DATA_TYPE uint32 DATA 1 2 \
  3 4 END
PIPELINE compute pipeline
  ATTACH größe
  BIND BUFFER 数据 AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline 1 1 1  # naïve
EXPECT 数据 IDX 0 EQ 8 9 10 11
)";

constexpr std::string_view kFormsVkScript = R"([compute shader]
{}
[test]
ssbo 0 subdata uint 0 1 2 3 4
compute 1 1 1
probe ssbo uint 0 0 == 8 9 10 11
)";

std::string Rewritten(const std::string& text, const char* pattern, const char* replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

std::string InUtf16(const std::string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u'\ufeff' + std::filesystem::path(text).u16string()) {
    const auto low = static_cast<char>(unit);
    const auto high = static_cast<char>(unit >> 8);
    bytes += big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

class InputFormsTest : public CliTest {
 protected:
  void PutForms(const std::string& extension, const std::string& text) const {
    std::string upper_case = extension;
    std::ranges::transform(extension, upper_case.begin(), [](char letter) { return std::toupper(letter); });
    Put("forms/clean" + extension, text);
    Put("forms/ünï ☃/with 'two' spaces" + upper_case, text);
    Put("forms/crlf" + extension, Rewritten(text, "\n", "\r\n"));
    Put("forms/cr" + extension, Rewritten(text, "\n", "\r"));
    Put("forms/mark" + extension, "\xef\xbb\xbf" + text);
    Put("forms/tabs" + extension, Rewritten(text, " +", "\t"));
    Put("forms/no last newline" + extension, text.substr(0, text.find_last_not_of('\n') + 1));
    Put("forms/blank lines" + extension, Rewritten(text, "([^\\\\])\n", "$1 \n\n"));
    Put("forms/utf-16le" + extension, InUtf16(Rewritten(text, "\n", "\r\n"), false));
    Put("forms/utf-16be" + extension, InUtf16(text, true));
  }

  // Apart from its name, each file gets the same line, and passes.
  void ExpectAlike(const std::string& command, size_t files = 10) const {
    const Call call = Shrike(command + " --json forms");
    std::vector<nlohmann::json> lines = call.Lines();
    EXPECT_EQ(call.status, 0) << call.out << call.err;
    ASSERT_EQ(lines.size(), files) << call.out << call.err;
    for (nlohmann::json& line : lines) {
      const std::string file = line["file"];
      line.erase("file");
      EXPECT_EQ(line, lines[0]) << file;
      EXPECT_EQ(line.value("verdict", "pass"), "pass") << file;
    }
  }

  std::string Compiled(std::string_view form, const std::string& output) const {
    EXPECT_EQ(Shrike(fmt::format("compile add.comp --emit {} -o {}", form, output)).status, 0);
    return Get(output);
  }
};

TEST_F(InputFormsTest, Glsl) {
  PutForms(".comp", std::string(kShader) + "// größe\n#define TWO \\\n  2\nconst int two = TWO;\n");
  ExpectAlike("compile --stats");
}

TEST_F(InputFormsTest, Assembly) {
  PutForms(".spvasm", Rewritten(Compiled("spirv", "add.SPVASM"), "\"main\"", "\"größe\""));
  ExpectAlike("check");
}

TEST_F(InputFormsTest, TextIr) {
  PutForms(".sir", Rewritten(Compiled("ir", "add.sir"), "([%@])", "$1größe_"));
  ExpectAlike("check");
}

TEST_F(InputFormsTest, AmberScript) {
  PutForms(".amber", fmt::format(kFormsScript, kShader));
  ExpectAlike("run");
}

TEST_F(InputFormsTest, VkScript) {
  PutForms(".vkscript", fmt::format(kFormsVkScript, kShader));
  ExpectAlike("run");
}

TEST_F(InputFormsTest, CaseFile) {
  constexpr std::string_view kCase =
      R"({"version":1,"stage":"compute","subgroup_size":32,"workgroups":[1,1,1],"invocations":0,)"
      R"("invocations_per_primitive":1,"vertices_per_primitive":0,"max_emitted_vertices":0,"descriptors":[)"
      R"({"set":0,"binding":0,"element":0,"memory":0,"offset":0,"size":16}],)"
      R"("contents":["01000000020000000300000004000000"]})";
  const std::string binary = Compiled("spirv", "add.spv");
  std::vector<uint32_t> words(binary.size() / 4);
  std::memcpy(words.data(), binary.data(), binary.size());
  const nlohmann::json spirv = {
      {"entry_point", "main"}, {"stage", "compute"}, {"specialization", nlohmann::json::array()}, {"words", words}};
  const std::string header = R"({"shrike_case":1,"seed":0,"spirv":)" + spirv.dump() + "}";
  PutForms(".case", fmt::format("{0}\n{1}\n{1}\n", header, kCase));
  ExpectAlike("check");
  EXPECT_EQ(Shrike("check --json forms/clean.case").Lines().at(0)["compared"], 8);

  Put("stray.case", fmt::format("{}\nstray\n{}\n", header, kCase));
  EXPECT_THAT(Shrike("check stray.case").out, HasSubstr("invalid: line 2: expected a case"));
}

TEST_F(InputFormsTest, BinarySpirv) {
  std::string bytes = Compiled("spirv", "add.spv");
  Put("forms/little.spv", bytes);
  for (auto word = bytes.begin(); word != bytes.end(); word += 4) std::reverse(word, word + 4);
  Put("forms/big ☃.SPV", bytes);
  ExpectAlike("check", 2);
}

TEST_F(InputFormsTest, BinaryIr) {
  Put("forms/a.sirb", Compiled("ir", "add.SIRB"));
  Put("forms/b ☃.SIRB", Compiled("ir", "add.sirb"));
  EXPECT_EQ(Get("add.SIRB"), Get("add.sirb"));
  ExpectAlike("check", 2);
}

TEST_F(InputFormsTest, BrokenUtf16IsNotReadInPart) {
  Put("cut.comp", InUtf16(std::string(kShader), false) + 'x');
  Put("unmarked.spvasm", InUtf16("OpCapability Shader\n", false).substr(2));
  EXPECT_THAT(Shrike("check cut.comp").out, HasSubstr("invalid: line 5: a zero byte: the file is not UTF-8"));
  EXPECT_THAT(Shrike("check unmarked.spvasm").out, HasSubstr("invalid: line 1: a zero byte: the file is not UTF-8"));
}

}  // namespace
}  // namespace shrike
