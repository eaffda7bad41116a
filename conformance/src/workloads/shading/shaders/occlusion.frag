#version 450

const int LOOKS = 12;
const float NEAR = 0.5, FAR = 100.0;

layout(binding = 0) uniform sampler2D depth;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

float distanceAt(vec2 at) {
    return NEAR * FAR / (FAR - texture(depth, at).r * (FAR - NEAR));
}

void main() {
    float here = distanceAt(uv), hidden = 0.0;
    ivec2 pixel = ivec2(gl_FragCoord.xy) & 3;
    float turn = float(pixel.x * 4 + pixel.y) * 0.3927;
    vec2 along = vec2(cos(turn), sin(turn));
    for (int i = 1; i <= LOOKS; i++) {
        along = mat2(-0.737, 0.675, -0.675, -0.737) * along;
        float nearer = here - distanceAt(uv + along * vec2(0.5625, 1.0) * (0.5 * i / LOOKS / here));
        hidden += smoothstep(0.02, 0.3, nearer) * (1.0 - smoothstep(1.0, 2.0, nearer));
    }
    color = vec4(vec3(1.0 - hidden / LOOKS), 1.0);
}
