#include "validate/isolate/service.h"

#include <variant>

#include "validate/isolate/blame.h"

namespace shrike::validate {
namespace {

// Whatever a compiler leaks goes with its worker.
constexpr uint32_t kRequestsPerWorker = 1000;

using Ending = std::variant<std::string, Error, Finding>;

void Serve(const std::function<std::string(std::string)>& handler, double step_seconds) {
  while (std::optional<std::string> request = this_worker::Receive()) {
    this_worker::Hold("");
    this_worker::LimitSteps(step_seconds);
    this_worker::Enter("", step::kLoad);
    Ending ending;
    // A finding without a step gets the one in the worker's note.
    const Result<std::optional<Finding>> outcome = Blame("").Try([&] { ending = handler(*std::move(request)); });
    if (!outcome) ending = outcome.error();
    if (outcome && *outcome) ending = **outcome;
    this_worker::Send(ToMessage(ending));
  }
}

}  // namespace

// A worker that died between two requests is no fault of the second.
bool RawService::IsWarm() const {
  return worker_ && worker_->process().mine() && !worker_->process().Ended() && requests_ < kRequestsPerWorker;
}

void RawService::Send(std::string_view request, std::optional<double> seconds) {
  if (!IsWarm()) {
    Reset();
    worker_ = std::make_unique<Worker>([&] { Serve(handler_, step_seconds_); }, step_seconds_);
  }
  worker_->process().log().clear();
  worker_->Send(request);
  watchdog_ = seconds ? std::optional(Watchdog(*seconds)) : std::nullopt;
  ++requests_;
  busy_ = true;
}

std::optional<Answer<std::string>> RawService::Receive() {
  if (!busy_) return std::nullopt;
  const bool ended = worker_->process().Ended();
  if (std::optional<std::string> message = worker_->Take()) {
    busy_ = false;
    Ending ending = FromMessage<Ending>(*std::move(message));
    if (auto* reply = std::get_if<std::string>(&ending)) return std::move(*reply);
    if (auto* error = std::get_if<Error>(&ending)) throw InputError{std::move(*error)};
    auto& finding = std::get<Finding>(ending);
    if (finding.step.empty()) finding.step = worker_->note().step.Get();
    return std::unexpected(Failure{std::move(finding), worker_->held()});
  }
  std::optional<Finding> overrun = ended || !watchdog_ ? std::nullopt : watchdog_->Look(worker_->process().pid());
  if (!ended && !overrun) return std::nullopt;
  Failure failure = worker_->Autopsy(std::move(overrun));
  Reset();
  return std::unexpected(std::move(failure));
}

void RawService::Reset() {
  worker_.reset();
  requests_ = 0;
  busy_ = false;
}

}  // namespace shrike::validate
