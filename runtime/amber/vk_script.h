// The parser of VkScript, for compute tests.
#pragma once

#include "runtime/amber/script.h"
#include "runtime/amber/tokens.h"

namespace shrike::amber {

Script ParseVkScript(Tokens& tokens, const ScriptOrigin& origin);

}  // namespace shrike::amber
