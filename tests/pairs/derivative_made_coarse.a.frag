#version 450
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 ink;
void main() {
  ink = vec4(0.25);
  ink.x = dFdx(at.x * at.y);
}
