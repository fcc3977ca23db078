#version 460
// Local, private and constant arrays and structures: copies, comparisons, selections and dynamic indices.
layout(location = 0) in uvec4 a;
layout(location = 0) out uvec4 result;

struct Item { uvec2 key; uint counts[3]; bool used; };
const uint kPrimes[8] = uint[](2u, 3u, 5u, 7u, 11u, 13u, 17u, 19u);
uint grid[2][4] = uint[2][4](uint[4](1u, 2u, 3u, 4u), uint[4](5u, 6u, 7u, 8u));

void main() {
  Item items[2] = Item[](Item(a.xy, uint[](a.z, 1u, a.w), true), Item(a.zw, uint[](0u, 1u, 2u), false));
  Item chosen = a.x < a.y ? items[0] : items[1];
  items[a.z & 1u].counts[a.w % 3u] += kPrimes[a.x & 7u];
  items[a.y & 1u].key[a.x & 1u] = 9u;
  grid[a.x & 1u][a.y & 3u] = chosen.counts[2];
  result = uvec4(items[0].key, chosen == items[1], items[1].counts[a.y % 3u]);
  result[a.w & 3u] += grid[a.z & 1u][a.w & 3u] + uint(chosen.used);
}
