#version 460
// Bit fields, counts and searches, and Boolean vectors.
layout(location = 0) in ivec4 a;
layout(location = 0) out ivec4 results[3];

void main() {
  int offset = a.z & 15;
  int count = min(a.w & 31, 32 - offset);
  results[0] = ivec4(bitfieldExtract(a.x, offset, count), bitfieldExtract(uint(a.x), offset, count),
                     bitfieldInsert(a.x, a.y, offset, count), bitfieldReverse(a.y));
  results[1] = ivec4(bitCount(a.x), findLSB(a.y), findMSB(a.z), findMSB(uint(a.w)));
  bvec4 rising = greaterThanEqual(a.yzwx, a);
  results[2] = mix(a, ivec4(all(rising), rising.x ^^ rising.y, not(rising).zw), notEqual(a & 1, ivec4(0)));
}
