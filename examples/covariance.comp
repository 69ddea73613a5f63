#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_control_flow_attributes : require

// Sums x * transpose(x) over samples of N features. Each subgroup writes one partial matrix.
// docs/tuning.md finds why it is slow on Intel; -D TRIANGLE is the fix.
#define N 8
#ifdef TRIANGLE
#define FIRST_COLUMN(row) row
#else
#define FIRST_COLUMN(row) 0
#endif

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Samples { float samples[][N]; };
layout(binding = 1) writeonly buffer Partials { float partials[][N][N]; };
layout(push_constant) uniform Push { uint count; };

void main()
{
   float sum[N][N];
   [[unroll]] for (int i = 0; i < N; i++)
      [[unroll]] for (int j = 0; j < N; j++)
         sum[i][j] = 0.0;

   for (uint s = gl_GlobalInvocationID.x; s < count; s += gl_NumWorkGroups.x * 64) {
      float x[N] = samples[s];
      [[unroll]] for (int i = 0; i < N; i++)
         [[unroll]] for (int j = FIRST_COLUMN(i); j < N; j++)
            sum[i][j] += x[i] * x[j];
   }

   uint slot = gl_WorkGroupID.x * gl_NumSubgroups + gl_SubgroupID;
   [[unroll]] for (int i = 0; i < N; i++)
      [[unroll]] for (int j = 0; j < N; j++)
         partials[slot][i][j] = subgroupAdd(j >= FIRST_COLUMN(i) ? sum[i][j] : sum[j][i]);
}
