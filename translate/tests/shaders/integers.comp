#version 450
// Integer operations at their edges, including those that trap on a CPU.
//! buffer 1 0 -1 -2147483648 -7 3 0xf0f0
//! expect 0 -7 -2147483648 -2 2 -4 7 -1 -1 4 15 2 -1 8 0x0f0f0000
//! expect 0 0xf -1 0 -1 0xf3f0 0xf0f0 2 1 1 -21 -1
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { int results[]; };
layout(binding = 1) readonly buffer Operands { int zero, minus_one, least, minus_seven, three, pattern; };

void main() {
    uint carry, borrow;
    int high, low;
    uint sum = uaddCarry(minus_one, three, carry);
    usubBorrow(zero, three, borrow);
    imulExtended(minus_seven, three, high, low);
    int found[] = int[](
        minus_seven / zero, least / minus_one, minus_seven / three, minus_seven % three, minus_seven >> 1,
        abs(minus_seven), sign(minus_seven), findLSB(zero), findLSB(pattern), findMSB(pattern), findMSB(minus_seven),
        findMSB(minus_one), bitCount(pattern), bitfieldReverse(pattern),
        int(bitfieldExtract(uint(pattern), 4, 4)), bitfieldExtract(pattern, 4, 4), bitfieldExtract(pattern, 5, zero),
        bitfieldExtract(minus_one, zero, 32), bitfieldInsert(pattern, three, 8, 4), bitfieldInsert(three, pattern, zero, 32),
        int(sum), int(carry), int(borrow), low, high);
    for (int k = 0; k < found.length(); k++) results[k] = found[k];
}
