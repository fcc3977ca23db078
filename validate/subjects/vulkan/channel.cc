#include "validate/subjects/vulkan/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <tuple>
#include <type_traits>

namespace shrike::validate {
namespace {

using vulkan::Job;

// The members of each structure that is more than its bytes.
template <typename T>
auto MembersOf(T& value) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, Job>) {
    return std::tie(value.programs, value.descriptors, value.push_constants, value.contents, value.workgroups,
                    value.subgroup_size, value.geometry, value.attributes, value.attachments);
  } else if constexpr (std::is_same_v<Plain, SpirvProgram>) {
    return std::tie(value.words, value.entry_point, value.stage, value.specialization);
  } else if constexpr (std::is_same_v<Plain, DriverReply>) {
    return std::tie(value.error, value.fault, value.contents, value.info.device, value.info.version,
                    value.info.subgroup_size, value.worker_id);
  } else if constexpr (std::is_same_v<Plain, Fault>) {
    return std::tie(value.kind, value.check, value.message);
  } else {
    return std::tie(value.kind, value.message);
  }
}

template <typename T>
concept PlainRange = std::ranges::contiguous_range<T> && std::is_trivially_copyable_v<std::ranges::range_value_t<T>>;

template <typename T>
void Pack(std::string& out, const T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (PlainRange<T>) {
    Pack(out, value.size());
    out.append(reinterpret_cast<const char*>(value.data()), std::span(value).size_bytes());
  } else if constexpr (std::ranges::range<T>) {
    Pack(out, value.size());
    for (const auto& element : value) Pack(out, element);
  } else if constexpr (requires { value.has_value(); }) {
    Pack(out, value.has_value());
    if (value) Pack(out, *value);
  } else {
    std::apply([&](const auto&... members) { (Pack(out, members), ...); }, MembersOf(value));
  }
}

void Take(std::string_view& in, void* bytes, size_t size) {
  in.remove_prefix(in.copy(static_cast<char*>(bytes), size));
}

// `value` starts empty.
template <typename T>
void Unpack(std::string_view& in, T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    Take(in, &value, sizeof value);
  } else if constexpr (std::ranges::range<T>) {
    size_t size = 0;
    Unpack(in, size);
    if constexpr (std::is_same_v<T, Specialization>) {
      for (std::pair<uint32_t, uint64_t> entry; size > 0; --size, value.insert(entry)) Take(in, &entry, sizeof entry);
    } else if constexpr (PlainRange<T>) {
      value.resize(size);
      Take(in, value.data(), std::span(value).size_bytes());
    } else {
      value.resize(size);
      for (auto& element : value) Unpack(in, element);
    }
  } else if constexpr (requires { value.has_value(); }) {
    bool present = false;
    Unpack(in, present);
    if (present) Unpack(in, value.emplace());
  } else {
    std::apply([&](auto&... members) { (Unpack(in, members), ...); }, MembersOf(value));
  }
}

}  // namespace

Channel::~Channel() { close(descriptor_); }

bool Channel::Move(bool sends, void* bytes, size_t size) {
  for (std::span rest(static_cast<char*>(bytes), size); !rest.empty();) {
    const ssize_t moved = sends ? send(descriptor_, rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL)
                                : recv(descriptor_, rest.data(), rest.size(), MSG_DONTWAIT);
    if (moved == 0 || (moved < 0 && errno != EAGAIN && errno != EINTR)) return false;
    if (moved > 0) {
      rest = rest.subspan(moved);
      continue;
    }
    const int64_t left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now()).count();
    timed_out_ = left <= 0;
    if (timed_out_) return false;
    pollfd ready = {descriptor_, static_cast<int16_t>(sends ? POLLOUT : POLLIN), 0};
    poll(&ready, 1, static_cast<int>(std::min<int64_t>(left, INT32_MAX)));
  }
  return true;
}

template <typename... Values>
bool Channel::SendValues(const Values&... values) {
  std::string message;
  (Pack(message, values), ...);
  size_t size = message.size();
  return Move(true, &size, sizeof size) && Move(true, message.data(), size);
}

template <typename... Values>
bool Channel::ReceiveValues(Values&... values) {
  size_t size = 0;
  if (!Move(false, &size, sizeof size)) return false;
  std::string message(size, '\0');
  if (!Move(false, message.data(), size)) return false;
  std::string_view rest = message;
  (Unpack(rest, values = {}), ...);
  return true;
}

bool Channel::Send(DriverTask task, const Job& job) { return SendValues(task, job); }
bool Channel::Send(const DriverReply& reply) { return SendValues(reply); }
bool Channel::Receive(DriverTask& task, Job& job) { return ReceiveValues(task, job); }
bool Channel::Receive(DriverReply& reply) { return ReceiveValues(reply); }

}  // namespace shrike::validate
