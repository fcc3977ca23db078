// A function that runs in a long-lived worker, so that its crash or hang is a finding and the caller goes on.
#pragma once

#include <algorithm>
#include <deque>
#include <expected>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "validate/isolate/message.h"
#include "validate/isolate/watchdog.h"
#include "validate/isolate/worker.h"

namespace shrike::validate {

// The processor time after which one of our own steps hangs: on any input, and on the small ones of a fuzzer.
inline constexpr double kStepSeconds = 300;
inline constexpr double kFuzzingStepSeconds = 25;

template <typename Reply>
using Answer = std::expected<Reply, Failure>;

// Service, on messages. The worker starts at the first request, and is replaced after its death and now and then.
class RawService {
 public:
  RawService(std::function<std::string(std::string)> handler, double step_seconds)
      : handler_(std::move(handler)), step_seconds_(step_seconds) {}

  void Send(std::string_view request, std::optional<double> seconds);
  std::optional<Answer<std::string>> Receive();

  // Whether the next request goes to a worker that has served one before.
  bool IsWarm() const;
  bool busy() const { return busy_; }
  std::vector<int> descriptors() const { return busy_ ? worker_->descriptors() : std::vector<int>(); }
  // Null before the first request, and after a death.
  Worker* worker() const { return worker_.get(); }
  // Ends the worker, whatever it is doing.
  void Reset();

 private:
  std::function<std::string(std::string)> handler_;
  double step_seconds_;
  std::unique_ptr<Worker> worker_;
  std::optional<Watchdog> watchdog_;
  uint32_t requests_ = 0;
  bool busy_ = false;
};

// The worker sees all that its parent had when it started. If the handler abandons its Guard, so does Poll. If it
// throws a finding or any other exception, that is its Failure.
template <typename Request, typename Reply>
class Service : public RawService {
 public:
  explicit Service(std::function<Reply(Request)> handler, double step_seconds = kStepSeconds)
      : RawService([handler = std::move(handler)](
                       std::string bytes) { return ToMessage(handler(FromMessage<Request>(std::move(bytes)))); },
                   step_seconds) {}

  // With `seconds`, a watchdog holds the worker to that time, and to the limit on memory.
  void Start(const Request& request, std::optional<double> seconds = {}) { Send(ToMessage(request), seconds); }

  // The answer, once there is one.
  std::optional<Answer<Reply>> Poll() {
    std::optional<Answer<std::string>> answer = Receive();
    if (!answer) return std::nullopt;
    if (!*answer) return std::unexpected(std::move(answer->error()));
    return FromMessage<Reply>(**std::move(answer));
  }

  Answer<Reply> Call(const Request& request, std::optional<double> seconds = {}) {
    for (Start(request, seconds);; WaitForAny(descriptors(), kWatchSeconds)) {
      if (std::optional<Answer<Reply>> answer = Poll()) return *std::move(answer);
    }
  }
};

// One call, in a worker of its own.
template <typename Work>
auto CallApart(const Work& work, double step_seconds = kStepSeconds) {
  return Service<bool, decltype(work())>([&](bool) { return work(); }, step_seconds).Call({});
}

struct PoolOptions {
  size_t processes = 1;
  double step_seconds = kStepSeconds;
  // Asked several times a second. If it returns false, the tasks at hand are dropped.
  std::function<bool()> goes_on = [] { return true; };
};

// Runs `task(index)` for each index below `count` in workers, and `done(index, answer)` here, in that order.
template <typename Task, typename Done>
void RunPool(size_t count, const PoolOptions& options, const Task& task, const Done& done) {
  using Reply = decltype(task(size_t{}));
  std::deque<Service<size_t, Reply>> services;
  std::vector<size_t> indices(std::min(options.processes, count));
  while (services.size() < indices.size()) services.emplace_back(std::cref(task), options.step_seconds);
  std::map<size_t, Answer<Reply>> answers;
  for (size_t started = 0, reported = 0; reported < count && options.goes_on();) {
    std::vector<int> descriptors;
    for (size_t slot = 0; slot < services.size(); ++slot) {
      if (std::optional<Answer<Reply>> answer = services[slot].Poll())
        answers.emplace(indices[slot], *std::move(answer));
      if (!services[slot].busy() && started < count) services[slot].Start(indices[slot] = started++);
      std::ranges::copy(services[slot].descriptors(), std::back_inserter(descriptors));
    }
    for (; answers.contains(reported) && options.goes_on(); ++reported)
      done(reported, std::move(answers.extract(reported).mapped()));
    if (!descriptors.empty()) WaitForAny(descriptors, kWatchSeconds);
  }
}

}  // namespace shrike::validate
