// A divergent loop with two exits.
layout(location = 0) out vec4 color;

void main() {
    vec4 tint = uintBitsToFloat(data[0]);
    int limit = 64 + int(tint.w * 8.0), steps = 0;
    vec2 c = uv * vec2(3.0, 2.0) - vec2(2.0, 1.0), z = c;
    for (; steps < limit; steps++) {
        if (dot(z, z) > 4.0) {
            break;
        }
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
    }
    color = vec4(tint.rgb * (float(steps) / float(limit)), 1.0);
}
