#version 450

layout(push_constant) uniform Paint { vec4 inner; vec2 centre; float radius; };

layout(location = 0) out vec4 color;

void main() {
    color = mix(inner, vec4(inner.bgr, 0.3), clamp(distance(gl_FragCoord.xy, centre) / radius, 0.0, 1.0));
}
