#version 450
// Replaces each number with the Collatz steps it takes to reach 1.
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint numbers[]; };

void main() {
   uint n = numbers[gl_GlobalInvocationID.x], steps = 0;
   for (; n > 1; steps++)
      n = n % 2 == 0 ? n / 2 : 3 * n + 1;
   numbers[gl_GlobalInvocationID.x] = steps;
}
