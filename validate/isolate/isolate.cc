#include "validate/isolate/isolate.h"

#include <list>
#include <map>
#include <memory>

#include "validate/isolate/process.h"

namespace shrike::validate {
namespace {

class Worker {
 public:
  Worker(size_t index, const IsolationOptions& options, const Task& task)
      : index_(index), child_([&] {
          const StageListener listener = [&](std::string_view name) {
            stage_->Set(name);
            SetDeadline(options.stage_seconds);
          };
          listener(stage::kLoad);
          result_.Append(task(index, listener));
        }) {}

  size_t index() const { return index_; }
  bool Ended() { return child_.Ended(); }

  std::expected<std::string, Finding> TakeResult() const {
    if (std::optional<Finding> failure = child_.Failure(stage_->Get())) return std::unexpected(*std::move(failure));
    return result_.Read();
  }

 private:
  size_t index_;
  Shared<StageNote> stage_;
  SharedFile result_;
  Child child_;
};

}  // namespace

void RunIsolated(size_t count, const IsolationOptions& options, const Task& task, const TaskDone& done) {
  std::list<Worker> workers;
  std::map<size_t, std::expected<std::string, Finding>> results;
  for (size_t started = 0, reported = 0; reported < count;) {
    while (started < count && workers.size() < options.processes) workers.emplace_back(started++, options, task);
    WaitForAnyChild();
    workers.remove_if(
        [&](Worker& worker) { return worker.Ended() && results.emplace(worker.index(), worker.TakeResult()).second; });
    for (; results.contains(reported); ++reported) done(reported, results.extract(reported).mapped());
  }
}

}  // namespace shrike::validate
