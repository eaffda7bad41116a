#version 450

layout(local_size_x = 8, local_size_y = 8) in;

const vec3 EYE = vec3(0.0, 0.0, 3.0);
const float FAR = 100.0;

struct Node { vec3 low; uint first; vec3 high; uint count; };
struct Triangle { vec3 a; vec3 b; vec3 c; };

layout(binding = 0) readonly buffer Nodes { Node nodes[]; };
layout(binding = 1) readonly buffer Triangles { Triangle triangles[]; };
layout(binding = 2) writeonly buffer Distances { float distances[]; };
layout(push_constant) uniform Parameters { uint side; };

float enter(uint index, vec3 inverse, float nearest) {
    vec3 one = (nodes[index].low - EYE) * inverse, other = (nodes[index].high - EYE) * inverse;
    vec3 near = min(one, other), far = max(one, other);
    float first = max(max(near.x, near.y), max(near.z, 0.0));
    return first <= min(min(far.x, far.y), min(far.z, nearest)) ? first : FAR;
}

// Möller and Trumbore's test.
float hit(Triangle triangle, vec3 direction) {
    vec3 ab = triangle.b - triangle.a, ac = triangle.c - triangle.a, from = EYE - triangle.a;
    vec3 p = cross(direction, ac), q = cross(from, ab);
    vec3 uvt = vec3(dot(from, p), dot(direction, q), dot(ac, q)) / dot(ab, p);
    return uvt.x >= 0.0 && uvt.y >= 0.0 && uvt.x + uvt.y <= 1.0 && uvt.z > 0.0 ? uvt.z : FAR;
}

void main() {
    vec3 direction = normalize(vec3((vec2(gl_GlobalInvocationID.xy) + 0.5) / float(side) - 0.5, -1.2));
    vec3 inverse = 1.0 / direction;
    float nearest = FAR;
    uint stack[32];
    int depth = 0;
    stack[depth++] = 0;
    while (depth > 0) {
        Node node = nodes[stack[--depth]];
        if (node.count > 0) {
            for (uint i = 0; i < node.count; i++) {
                nearest = min(nearest, hit(triangles[node.first + i], direction));
            }
            continue;
        }
        float left = enter(node.first, inverse, nearest), right = enter(node.first + 1, inverse, nearest);
        uint closer = left <= right ? 0 : 1;
        if (max(left, right) < FAR) {
            stack[depth++] = node.first + 1 - closer;
        }
        if (min(left, right) < FAR) {
            stack[depth++] = node.first + closer;
        }
    }
    distances[gl_GlobalInvocationID.y * side + gl_GlobalInvocationID.x] = nearest;
}
