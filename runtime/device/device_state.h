// What a device does around a shader, and what a pass may move into it.
#pragma once

namespace shrike {

struct DeviceState {
  bool operator==(const DeviceState&) const = default;
};

}  // namespace shrike
