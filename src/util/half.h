/* IEEE 754 binary16 conversions. Denormals are kept. */
#pragma once

#include <stdint.h>

float util_half_to_float(uint16_t half);

/* These take a double so that a result computed more precisely is rounded only once. */
uint16_t util_half_round_even(double value);
uint16_t util_half_round_zero(double value);
