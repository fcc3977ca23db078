#include "validate/job/load.h"

#include <gtest/gtest.h>

namespace shrike::validate {
namespace {

// 280 MiB are more than a script's first run keeps.
TEST(LoadTest, ALargeScriptKeepsEveryLaunch) {
  constexpr std::string_view kScript = R"(#!amber
SHADER compute s GLSL
#version 450
layout(binding = 0) buffer B { uint count; };
void main() { count++; }
END
BUFFER b DATA_TYPE uint32 SIZE 1048576 FILL 0
PIPELINE compute p
ATTACH s
BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0
END
REPEAT 70
RUN p 1 1 1
END
)";
  const std::vector<Job> jobs = LoadJobs("large.amber", AsBytes(kScript)).value();
  ASSERT_EQ(jobs.size(), 1);
  ASSERT_EQ(jobs[0].cases.size(), 70);
  for (size_t i = 0; i < 70; ++i) EXPECT_EQ(LoadBits(jobs[0].cases[i].contents.at(0), 0, 4), i);
}

}  // namespace
}  // namespace shrike::validate
