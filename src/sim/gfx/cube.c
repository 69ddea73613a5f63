/* The faces of a cube map. */
#include <math.h>

#include "sim/gfx/filter.h"

typedef struct face_axes {
   uint8_t s, t;
   float s_sign, t_sign;
} face_axes;

/* In the order +x, -x, +y, -y, +z, -z. */
static const face_axes faces[SIM_CUBE_FACES] = {
   {2, 1, -1, -1}, {2, 1, 1, -1}, {0, 2, 1, 1}, {0, 2, 1, -1}, {0, 1, 1, -1}, {0, 1, -1, -1},
};

unsigned
sim_cube_face(const float direction[3])
{
   float x = fabsf(direction[0]), y = fabsf(direction[1]), z = fabsf(direction[2]);
   unsigned axis = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
   return 2 * axis + (direction[axis] < 0);
}

sim_face_vector
sim_cube_project(unsigned face, const float direction[3])
{
   const face_axes *axes = &faces[face];
   return (sim_face_vector){
      direction[axes->s] * axes->s_sign,
      direction[axes->t] * axes->t_sign,
      face % 2 ? -direction[face / 2] : direction[face / 2],
   };
}

void
sim_cube_direction(unsigned face, sim_face_vector vector, float direction[3])
{
   const face_axes *axes = &faces[face];
   direction[axes->s] = vector.s * axes->s_sign;
   direction[axes->t] = vector.t * axes->t_sign;
   direction[face / 2] = face % 2 ? -vector.major : vector.major;
}

/* Measured in half texels from the face's centre, every value here is a small whole number. */
void
sim_cube_cross_edge(uint32_t size, uint32_t *face, uint32_t *x, uint32_t *y)
{
   float side = (float)size, direction[3];
   sim_face_vector centre = {
      2 * (float)(int32_t)*x + 1 - side,
      2 * (float)(int32_t)*y + 1 - side,
      side,
   };
   sim_cube_direction(*face, centre, direction);
   *face = sim_cube_face(direction);

   sim_face_vector moved = sim_cube_project(*face, direction);
   *x = (uint32_t)fminf(fmaxf((moved.s + side - 1) / 2, 0), side - 1);
   *y = (uint32_t)fminf(fmaxf((moved.t + side - 1) / 2, 0), side - 1);
}
