// Chooses, at run time, the vector instructions that a function's loops over lanes are compiled to.
#pragma once

namespace shrike::emulator {

#ifdef __x86_64__
template <auto kFunction, typename... Arguments>
[[gnu::target("avx2,fma,bmi,bmi2"), gnu::flatten]] void WithAvx2(Arguments... arguments) {
  kFunction(arguments...);
}
#endif

// The function, or a copy of it for AVX2 if the processor has that. Both give the same results.
template <auto kFunction>
decltype(kFunction) Widest() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    return WithAvx2<kFunction>;
  }
#endif
  return kFunction;
}

}  // namespace shrike::emulator
