#include "fuzz/targets/libfuzzer.h"

const shrike::fuzz::Target& shrike::fuzz::ThisTarget() { return kCaseReaderTarget; }
