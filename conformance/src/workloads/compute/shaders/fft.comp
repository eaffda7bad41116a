#version 450

const uint POINTS = 512, BITS = 9;
const float PI = 3.14159265;

layout(local_size_x = POINTS / 2) in;

layout(binding = 0) readonly buffer Signals { vec2 signals[]; };
layout(binding = 1) writeonly buffer Spectra { vec2 spectra[]; };

shared vec2 values[POINTS];

void main() {
    uint pair = gl_LocalInvocationID.x, first = gl_WorkGroupID.x * POINTS;
    for (uint at = pair; at < POINTS; at += POINTS / 2) {
        values[bitfieldReverse(at) >> (32 - BITS)] = signals[first + at];
    }
    barrier();
    for (uint span = 1; span < POINTS; span *= 2) {
        uint within = pair & (span - 1), low = 2 * pair - within;
        float angle = -PI * float(within) / float(span);
        vec2 even = values[low], odd = values[low + span];
        odd = odd * cos(angle) + vec2(-odd.y, odd.x) * sin(angle);
        values[low] = even + odd;
        values[low + span] = even - odd;
        barrier();
    }
    for (uint at = pair; at < POINTS; at += POINTS / 2) {
        spectra[first + at] = values[at];
    }
}
