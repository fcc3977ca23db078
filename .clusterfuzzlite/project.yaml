language: c++
fuzzing_engines:
  - libfuzzer
# MemorySanitizer would need SPIRV-Tools and glslang built with it, and they come ready-made.
sanitizers:
  - address
  - undefined
architectures:
  - x86_64
