// What other compilers may do to the machine, and what is left of them afterwards.
#include <gmock/gmock.h>

#include "tests/cli/cli_test.h"

namespace shrike {
namespace {

using ::testing::HasSubstr;

class ProcessesTest : public CliTest {
 protected:
  std::string SignatureOf(std::string_view arguments) const {
    const nlohmann::json line = Shrike(fmt::format("check --json {} add.comp", arguments)).Lines().at(0);
    return line.value("signature", line["verdict"].get<std::string>());
  }
};

// The tool leaves a child in a session of its own, and then hangs itself.
TEST_F(ProcessesTest, NothingOfAHungToolOutlivesTheCommand) {
  Put("tool.sh", R"sh([ "$(wc -c <"$1")" -gt 300 ] || exec cp "$1" "$2"
setsid sleep 600 &
echo "/proc/$$ /proc/$! $(dirname "$1")" >traces.part && mv traces.part traces
sleep 600)sh");
  Put("stop.sh", R"sh(rm -f traces
signal=$1 && shift
env --default-signal "$@" --timeout 600 --tool 'sh tool.sh {in} {out}' &
until [ -f traces ]; do sleep 0.05; done
kill -"$signal" $!
wait
for trace in $(cat traces); do
  for _ in $(seq 600); do [ ! -e "$trace" ] || sleep 0.05; done
  [ ! -e "$trace" ] || echo "$trace is left"
done)sh");
  for (const char* signal : {"INT", "TERM", "KILL"}) {
    for (const char* command : {"check add.comp", "gate add.comp", "fuzz --no-seeds -j 1"}) {
      const Call call = Shell(
          fmt::format("sh stop.sh {} '{}' {}", signal, std::filesystem::absolute("cli/shrike").native(), command));
      EXPECT_THAT(call.out, ::testing::Not(HasSubstr("is left"))) << signal << ' ' << command;
    }
  }
}

TEST_F(ProcessesTest, OnlyTheEndsOfALogAreKept) {
  const Call call =
      Shrike("check -v --tool 'echo first; yes | head -c 50000000; echo last; kill -ABRT $$ {in} {out}' add.comp");
  EXPECT_THAT(call.out, ::testing::AllOf(HasSubstr("first\n"), HasSubstr("last\n")));
  EXPECT_LT(call.out.size(), 256 << 10);
}

// tail keeps a line that never ends.
TEST_F(ProcessesTest, AToolHasAMemoryLimit) {
  EXPECT_EQ(SignatureOf("--timeout 600 --tool 'head -c 6000000000 /dev/zero | tail -n 1 | wc -c; cp {in} {out}'"),
            "crash/tool/out of memory");
}

// At the least priority, on one processor with a rival, its work takes many times the limit by the clock.
TEST_F(ProcessesTest, AStarvedToolDoesNotHangButASpinningOneDoes) {
  Put("tool.sh", R"sh(nice -n 19 sh -c 'i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done'; cp "$1" "$2")sh");
  Put("starve.sh", R"sh(taskset -cp "$(taskset -cp $$ | sed 's/.*[ ,-]//')" $$ >/dev/null
timeout 6 sh -c 'while :; do :; done' &
"$@"
kill $!)sh");
  const Call starved =
      Shell(fmt::format("sh starve.sh '{}' check --timeout 0.3 --tool 'sh tool.sh {{in}} {{out}}' add.comp",
                        std::filesystem::absolute("cli/shrike").native()));
  EXPECT_THAT(starved.out, HasSubstr("add.comp: pass"));
  EXPECT_EQ(SignatureOf("--timeout 0.3 --tool 'while :; do :; done; cp {in} {out}'"), "hang/tool/timeout");
}

}  // namespace
}  // namespace shrike
