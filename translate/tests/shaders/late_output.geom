#version 450
// A vertex has the outputs that an earlier iteration wrote, though the writes come after the emit.
//! width 4
//! buffer 6 f32 0..24
//! expect 7 f32 0 1 2 3 0*12  0 9 10 11 0*12  0 0 18 19 0*12
//! uses invocations: 4, output_corners: 2
//! uses EndPrimitive
//! lacks PointSize
layout(triangles, invocations = 4) in;
layout(line_strip, max_vertices = 3) out;
layout(location = 0) in float given[];
layout(location = 0) out float shifted;

void main() {
    for (int corner = 0; corner <= min(gl_InvocationID + 1, 3); corner++) {
        if (corner > 0) EmitVertex();
        shifted = given[corner] + gl_InvocationID;
        gl_Position = vec4(0);
    }
    EndPrimitive();
}
