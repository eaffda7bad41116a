#version 450

layout(binding = 0) uniform sampler2D picture;
layout(push_constant) uniform Picture { vec2 texel; };

layout(location = 0) out vec4 color;

vec3 near(vec2 offset) {
    return textureLod(picture, (gl_FragCoord.xy + offset) * texel, 0.0).rgb;
}

float luma(vec3 rgb) {
    return dot(rgb, vec3(0.299, 0.587, 0.114));
}

void main() {
    vec3 own = near(vec2(0.0));
    vec4 corners = vec4(luma(near(vec2(-1, -1))), luma(near(vec2(1, -1))), luma(near(vec2(-1, 1))), luma(near(vec2(1, 1))));
    float least = min(luma(own), min(min(corners.x, corners.y), min(corners.z, corners.w)));
    float most = max(luma(own), max(max(corners.x, corners.y), max(corners.z, corners.w)));
    if (most - least < max(0.03, most * 0.125)) {
        color = vec4(own, 1.0);
        return;
    }
    vec2 along = vec2(corners.z + corners.w - corners.x - corners.y, corners.x + corners.z - corners.y - corners.w);
    along = clamp(along / (min(abs(along.x), abs(along.y)) + max(dot(corners, vec4(0.03125)), 0.008)), -8.0, 8.0);
    vec3 inner = 0.5 * (near(-along / 6.0) + near(along / 6.0));
    vec3 wide = 0.5 * inner + 0.25 * (near(-0.5 * along) + near(0.5 * along));
    color = vec4(luma(wide) < least || luma(wide) > most ? inner : wide, 1.0);
}
