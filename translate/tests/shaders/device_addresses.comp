#version 450
// Each lane links a node into a list through its address, then walks from its own node to the end.
//! address 1
//! buffer 1 0*64
//! expect 0 1240 1240 1239 1235 1226 1210 1185 1149 1100 1036 955 855 734 590 421 225
//! expect 0 1 0 9 4 25 16 49 36 81 64 121 100 169 144 225 196
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; uint value; };
layout(buffer_reference) buffer Cells { uvec4 cells[]; };
layout(push_constant) uniform Push { Node first; };

void main() {
    uint i = gl_LocalInvocationIndex, sum = 0;
    Node own = Node(uint64_t(first) + 16 * i);
    own.value = i * i;
    own.next = i < 15 ? own + 1 : Node(uvec2(0));
    barrier();
    for (Node node = own; uint64_t(node) != 0; node = node.next) sum += node.value;
    results[i] = sum;
    results[16 + i] = Cells(first).cells[i ^ 1].z;
}
