// Lists the members of a structure that travels between processes, for cereal's archives.
#pragma once

#define SHRIKE_FIELDS(...)           \
  template <typename Archive>        \
  void serialize(Archive& archive) { \
    archive(__VA_ARGS__);            \
  }
