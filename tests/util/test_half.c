#include "harness/test.h"
#include "util/half.h"

TEST(half, every_number_survives_a_round_trip)
{
   for (uint32_t half = 0; half <= 0xffff; half++) {
      if ((half & 0x7fff) > 0x7c00)
         continue;
      EXPECT_EQ(util_half_round_even(util_half_to_float((uint16_t)half)), half);
      EXPECT_EQ(util_half_round_zero(util_half_to_float((uint16_t)half)), half);
   }
}

TEST(half, a_midpoint_goes_to_the_even_neighbour_or_towards_zero)
{
   for (uint16_t half = 0; half < 0x7bff; half++) {
      double middle = ((double)util_half_to_float(half) + util_half_to_float(half + 1)) / 2;
      EXPECT_EQ(util_half_round_even(middle), half + (half & 1));
      EXPECT_EQ(util_half_round_zero(middle), half);
   }
}

TEST(half, overflow_gives_infinity_only_when_rounding_to_even)
{
   EXPECT_EQ(util_half_round_even(65520.0), 0x7c00);
   EXPECT_EQ(util_half_round_zero(-1e9), 0xfbff);
}
