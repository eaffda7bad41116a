// Texturing: nine weighted taps.
layout(location = 0) out vec4 color;

void main() {
    vec2 spacing = uintBitsToFloat(data[0].xy) / 128.0;
    color = vec4(0.0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            color += texture(image, uv + vec2(x, y) * spacing) * (float((2 - abs(x)) * (2 - abs(y))) / 16.0);
        }
    }
}
