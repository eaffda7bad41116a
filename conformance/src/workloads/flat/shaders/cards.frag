#version 450

layout(location = 0) in vec2 from_center;
layout(location = 1) flat in vec2 half_size;
layout(location = 2) flat in vec4 paint;
layout(location = 0) out vec4 color;

vec4 erf(vec4 x) {
    vec4 a = abs(x), t = 1.0 + (0.278393 + (0.230389 + 0.078108 * a * a) * a) * a;
    t *= t;
    return sign(x) * (1.0 - 1.0 / (t * t));
}

void main() {
    vec2 lowered = from_center - vec2(0.0, 4.0);
    vec4 edges = 0.5 + 0.5 * erf(vec4(lowered + half_size, lowered - half_size) / 7.0);
    float shadow = 0.4 * (edges.x - edges.z) * (edges.y - edges.w);

    vec2 corner = abs(from_center) - half_size + paint.w;
    float outside = length(max(corner, 0.0)) + min(max(corner.x, corner.y), 0.0) - paint.w;
    vec3 fill = mix(paint.rgb, vec3(1.0), 0.3 - 0.2 * from_center.y / half_size.y);
    fill = mix(fill, paint.rgb * 0.5, smoothstep(-2.5, -1.5, outside));
    color = mix(vec4(0.0, 0.0, 0.0, shadow), vec4(fill, 1.0), clamp(0.5 - outside, 0.0, 1.0));
}
