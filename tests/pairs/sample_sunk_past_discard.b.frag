#version 450
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 ink;
layout(binding = 0) uniform sampler2D tex;
void main() {
  ink = vec4(0.25);
  if ((int(gl_FragCoord.x) & 1) != 0) discard;
  ink = texture(tex, at.xy);
}
